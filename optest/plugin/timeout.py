"""End a test that outlasts `--optest-timeout`.

Native code may hold the GIL, so only faulthandler's thread can do that.
"""

import faulthandler
import os
import sys
import time

import pytest

LEAST_GAIN = 0.01  # of the limit. A restart makes a new thread, which is not worth it for less


class Timeout:
    def __init__(self, config: pytest.Config, seconds: float) -> None:
        self.seconds = seconds
        self.deadline = 0.0
        assert sys.__stderr__ is not None
        self.stderr = os.dup(sys.__stderr__.fileno())  # the real one, before a test captures it
        config.add_cleanup(lambda: os.close(self.stderr))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self) -> None:
        self.deadline = 0.0
        self.restart()

    def restart(self) -> None:
        deadline = time.monotonic() + self.seconds
        if deadline - self.deadline > LEAST_GAIN * self.seconds:
            self.deadline = deadline
            self.arm()

    @pytest.hookimpl(trylast=True)
    def pytest_exception_interact(self, node: object) -> None:
        """pytest disarms faulthandler when a test fails, and its teardown may still hang."""
        if isinstance(node, pytest.Item):
            self.arm()

    def pytest_runtest_logfinish(self) -> None:
        faulthandler.cancel_dump_traceback_later()

    pytest_sessionfinish = pytest_runtest_logfinish

    def arm(self) -> None:
        left = max(self.deadline - time.monotonic(), 0.001)
        faulthandler.dump_traceback_later(left, exit=True, file=self.stderr)
