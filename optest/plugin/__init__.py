"""The pytest plugin. It loads in every run, and does nothing until an `OpTest` is collected."""

import os
from collections.abc import Generator, Sequence
from pathlib import Path
from typing import Any

import pytest

from optest.plugin import shipped
from optest.plugin.compat_modules import CompatModules
from optest.plugin.controller import Controller
from optest.plugin.messenger import WORKER_INPUT, LocalMessenger, Messenger, RemoteMessenger
from optest.plugin.options import add_options, is_asked_for, read_settings, results_path
from optest.plugin.previous_results import PreviousResults
from optest.plugin.recovery import Recovery
from optest.plugin.selection import Selection
from optest.plugin.timeout import Timeout
from optest.plugin.worker import Worker

# A worker's config does not say early enough that it is one. xdist's own variable does, but a
# pytest that a test starts inherits it; so a worker takes these out of its environment.
_IS_WORKER = "OPTEST_IS_WORKER"
# pytest takes the FILE of `--optest-results FILE` for a test path once it exists, so a worker that
# starts later would choose another rootdir.
_ROOTDIR = "OPTEST_ROOTDIR"
_PREVIOUS = pytest.StashKey[PreviousResults]()


def pytest_addoption(parser: pytest.Parser) -> None:
    add_options(parser)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes(config: pytest.Config, specs: Sequence[Any]) -> None:
    for spec in specs:
        spec.env[_IS_WORKER] = "1"
        if spec.popen and not (spec.via or spec.chdir):
            spec.env[_ROOTDIR] = str(config.rootpath)


@pytest.hookimpl(optionalhook=True, tryfirst=True)
def pytest_xdist_auto_num_workers(config: pytest.Config) -> int | None:
    is_ours = config.option.optest_shipped and "PYTEST_XDIST_AUTO_NUM_WORKERS" not in os.environ
    return shipped.worker_count(config) if is_ours else None


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, None, None]:
    """Old results are set aside before a conftest can fail to import Paddle."""
    option, is_worker = early_config.known_args_namespace, os.environ.pop(_IS_WORKER, None)
    if rootdir := os.environ.pop(_ROOTDIR, None):
        early_config._rootpath = Path(rootdir)
    if option.optest_shipped:
        shipped.adopt_the_suite(early_config)
    if is_worker or option.help or option.version or option.collectonly or option.markers:
        return (yield)
    previous = PreviousResults(results_path(early_config, option.optest_results))
    early_config.stash[_PREVIOUS] = previous
    yield
    if not is_asked_for(early_config):  # pytest may yet refuse its command line
        early_config.add_cleanup(previous.bring_back_unless_claimed)
    return None


def pytest_configure(config: pytest.Config) -> None:
    register = config.pluginmanager.register
    if config.option.optest_shipped:
        shipped.choose_tests(config)
    messenger: Messenger
    if handed_over := getattr(config, "workerinput", {}).pop(WORKER_INPUT, None):
        messenger = RemoteMessenger(*handed_over)
        settings = messenger.settings
    else:
        settings = read_settings(config)
        controller = Controller(
            config, settings, config.stash.get(_PREVIOUS, PreviousResults(None))
        )
        messenger = LocalMessenger(config, controller)
        register(controller, "optest-controller")
        register(Recovery(config, controller), "optest-recovery")
    register(Selection(config, settings, messenger), "optest-selection")
    register(Worker(config, settings, messenger), "optest-worker")
    if settings.timeout and not config.getoption("usepdb", False):
        register(Timeout(config, settings.timeout), "optest-timeout")
    if settings.compat:
        register(CompatModules(config, settings), "optest-compat")
