"""The pytest plugin. It loads in every run, and does nothing until an `OpTest` is run."""

import pytest

from optest.plugin.compat_modules import CompatModules
from optest.plugin.controller import Controller
from optest.plugin.options import add_options, read_settings
from optest.plugin.worker import Worker


def pytest_addoption(parser: pytest.Parser) -> None:
    add_options(parser)


def pytest_configure(config: pytest.Config) -> None:
    settings = read_settings(config)
    config.pluginmanager.register(Worker(config, settings), "optest-worker")
    if settings.compat:
        config.pluginmanager.register(CompatModules(config, settings), "optest-compat")
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Controller(config, settings), "optest-controller")
