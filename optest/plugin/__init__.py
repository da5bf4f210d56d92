"""The pytest plugin. It loads in every run, and does nothing until an `OpTest` is collected."""

import pytest

from optest.plugin.compat_modules import CompatModules
from optest.plugin.controller import SET_ASIDE, Controller
from optest.plugin.links import WORKER_INPUT, LocalLink, RemoteLink
from optest.plugin.old_results import set_aside
from optest.plugin.options import add_options, read_settings, results_path
from optest.plugin.recovery import Recovery
from optest.plugin.selection import Selection
from optest.plugin.timeout import Timeout
from optest.plugin.worker import Worker


def pytest_addoption(parser: pytest.Parser) -> None:
    add_options(parser)


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """Before a conftest can fail to import Paddle."""
    option = early_config.known_args_namespace
    if not (option.help or option.version or option.collectonly or option.markers):
        results = results_path(early_config, option.optest_results)
        early_config.stash[SET_ASIDE] = results.is_file()
        set_aside(results)


def pytest_configure(config: pytest.Config) -> None:
    register = config.pluginmanager.register
    link: LocalLink | RemoteLink
    if handed_over := getattr(config, "workerinput", {}).pop(WORKER_INPUT, None):
        link = RemoteLink(*handed_over)
        settings = link.settings
    else:
        settings = read_settings(config)
        controller = Controller(config, settings)
        link = LocalLink(config, controller)
        register(controller, "optest-controller")
        register(Recovery(config, controller), "optest-recovery")
    register(Selection(config, settings, link), "optest-selection")
    register(Worker(config, settings, link), "optest-worker")
    if settings.timeout:
        register(Timeout(config, settings.timeout), "optest-timeout")
    if settings.compat:
        register(CompatModules(config, settings), "optest-compat")
