"""Every test here needs Paddle. Say so once, not once a file."""

from importlib.util import find_spec

import pytest

from optest.errors import PADDLE_MISSING

pytest_plugins = ["optest.plugin", "pytester"]


def pytest_configure() -> None:
    if find_spec("paddle") is None:
        raise pytest.UsageError(PADDLE_MISSING)
