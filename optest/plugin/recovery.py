"""Under xdist: record a worker's death as its test's, and keep the run going.

The test is then tried again without the run that crashed, so that the other paths get their turn.
"""

import pickle
import subprocess
from collections import defaultdict
from collections.abc import Generator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import msgspec
import pytest
from _pytest.junitxml import xml_key
from xdist.scheduler import LoadScopeScheduling

from optest.plugin.controller import Controller
from optest.plugin.messenger import WORKER_INPUT, new_position_file
from optest.results.crash import Crash
from optest.results.lines import Collected, Run
from optest.sandbox import cause_of_death

RERUN = "rerun"  # an outcome that pytest does not count as a failure
MAX_CRASHES_IN_A_TEST = 12  # each costs a new worker


class WorkerLink:
    """The controller's end of a worker's messenger. execnet calls `hear` in a thread of its own."""

    def __init__(self, node: Any) -> None:
        self.channel = node.gateway.newchannel()
        self.positions = new_position_file(node.config)
        self.opening: bytes | None = None
        self.crash: Crash | None = None
        self.gets_another_attempt = False
        self.channel.setcallback(self.hear)

    def hear(self, message: bytes | list[bytes]) -> None:
        if isinstance(message, list):
            (self.opening,) = message
        else:
            self.positions.write(message)


class Recovery:
    def __init__(self, config: pytest.Config, controller: Controller) -> None:
        self.config, self.controller = config, controller
        self.links: dict[Any, WorkerLink] = {}
        self.crashes_told: list[bytes] = []
        self.unreported: dict[str, list[Crash]] = defaultdict(list)  # by test, until it ends

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        link = self.links[node] = WorkerLink(node)
        is_local = node.gateway.spec.popen and not node.gateway.spec.via
        settings, positions = self.controller.settings, str(link.positions.path)
        if shard := self.controller.shard:  # it replaces one that has checked the device
            settings = replace(settings, devices={shard.run.place: shard.run.device})
        handed_over = link.channel, pickle.dumps(settings), positions if is_local else None
        node.workerinput[WORKER_INPUT] = handed_over

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodeready(self, node: Any) -> None:
        self.send(self.links[node], self.crashes_told)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, node: Any) -> None:
        if (opening := self.links[node].opening) and self.controller.shard is None:
            self.controller.begin(*msgspec.json.decode(opening, type=tuple[Run, Collected]))

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any, error: object) -> None:
        """The others must know before xdist hands them the dead worker's tests."""
        link = self.links[node]
        if error and (crash := link.positions.crash(_cause_of_death(node))):
            self.unreported[crash.test].append(crash)
            is_hopeless = len(self.unreported[crash.test]) > MAX_CRASHES_IN_A_TEST
            link.crash, link.gets_another_attempt = crash, crash.is_one_run and not is_hopeless
            left_out = crash.record if link.gets_another_attempt else None
            message = msgspec.json.encode((crash.test, left_out))
            self.crashes_told.append(message)
            for other in self.links.values():
                self.send(other, [message])

    @pytest.hookimpl(optionalhook=True, tryfirst=True)
    def pytest_handlecrashitem(self, crashitem: str, report: Any, sched: Any) -> None:
        if (shard := self.controller.shard) is None:
            return
        link = self.links[report.node]
        crash = link.crash or Crash(crashitem, "the process died")
        self.allow_one_more_restart()
        report.longrepr = f"{crash}\n\nRerun: {shard.rerun_command(crash.test)}"
        report.location = (*report.location[:2], crashitem.partition("::")[2].replace("::", "."))
        if not link.gets_another_attempt:
            self.write(self.unreported.pop(crash.test, [crash]))
            return
        report.outcome = RERUN
        if not isinstance(sched, LoadScopeScheduling):  # that one runs it again anyway
            sched.mark_test_pending(crashitem)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.when == "call" and hasattr(report, "optest"):  # its records hold the crashes
            self.unreported.pop(report.optest["test"], None)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        """A test may not have got as far as its checks again."""
        for crashes in self.unreported.values():
            self.write(crashes)
            self.controller.errors.append(f"{crashes[-1].test}: {crashes[-1]}")
        if junit := self.config.stash.get(xml_key, None):
            # An attempt that ended with no outcome would be a <testcase> with no name.
            cases = junit.node_reporters_ordered
            cases[:] = [case for case in cases if case.to_xml().get("name")]

    def write(self, crashes: list[Crash]) -> None:
        earlier = [crash.record for crash in crashes[:-1] if crash.record]
        self.controller.add([*earlier, *crashes[-1].lines])

    @pytest.hookimpl(wrapper=True)
    def pytest_report_teststatus(self, report: Any) -> Generator[None, Any, Any]:
        status = yield
        is_ours = report.outcome == RERUN and report.when == "???"
        return (RERUN, "R", "CRASHED, RUN AGAIN") if is_ours else status

    def allow_one_more_restart(self) -> None:
        """xdist's limit is for workers that die while collecting. Past it, tests never run."""
        session: Any = self.config.pluginmanager.getplugin("dsession")
        if self.config.option.maxworkerrestart is None and session._max_worker_restart is not None:
            session._max_worker_restart += 1

    @staticmethod
    def send(link: WorkerLink, messages: list[bytes]) -> None:
        with suppress(OSError):  # that worker is gone too
            for message in messages:
                link.channel.send(message)


def _cause_of_death(node: Any) -> str:
    """Only a local worker has an exit status to ask for."""
    status = None
    if process := getattr(node.gateway._io, "popen", None):
        with suppress(subprocess.TimeoutExpired):
            status = process.wait(timeout=5)
    return cause_of_death(status)
