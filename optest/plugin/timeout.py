"""`--optest-timeout`. Native code may hold the GIL, so only faulthandler's thread can end it."""

import faulthandler
import os
import sys
import time

import pytest


class Timeout:
    def __init__(self, config: pytest.Config, seconds: float) -> None:
        self.seconds = seconds
        self.deadline = 0.0
        assert sys.__stderr__ is not None
        self.stderr = os.dup(sys.__stderr__.fileno())  # the real one, before a test captures it
        config.add_cleanup(lambda: os.close(self.stderr))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self) -> None:
        self.restart()

    def restart(self) -> None:
        self.deadline = time.monotonic() + self.seconds
        self.arm()

    @pytest.hookimpl(specname="pytest_runtest_teardown", tryfirst=True)
    def pytest_arm_again(self) -> None:
        """pytest disarms faulthandler when a test fails."""
        self.arm()

    def pytest_runtest_logfinish(self) -> None:
        faulthandler.cancel_dump_traceback_later()

    def pytest_sessionfinish(self) -> None:
        faulthandler.cancel_dump_traceback_later()

    def arm(self) -> None:
        left = max(self.deadline - time.monotonic(), 0.001)
        faulthandler.dump_traceback_later(left, exit=True, file=self.stderr)
