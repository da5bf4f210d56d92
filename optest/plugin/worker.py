"""Where tests run: give each `OpTest` its trial, and put the records on pytest's report."""

import re
from collections.abc import Generator
from typing import Any

import msgspec
import pytest

from optest.errors import CaseError, CheckFailed
from optest.plugin.links import Link
from optest.plugin.options import rerun_command
from optest.records import Record
from optest.report.crash import Position
from optest.trial import Settings, Trial

_TRIAL = pytest.StashKey[Trial]()
_PADDLE_LOG_LINE = re.compile(
    r"^(?:[IW]\d{4} [\d:.]+ +\d+ \S+\] |WARNING: Logging before|.*--- Running PIR pass).*\n?", re.M
)


def op_test_class(item: pytest.Item) -> Any:
    """The item's class if it is an OpTest. `issubclass` would need Paddle to be imported."""
    cls = getattr(item, "cls", None)
    return cls if hasattr(cls, "_around_class_setup") else None


def test_id(item: pytest.Item) -> str:
    """The node id. pytest leaves out the name of a file that is outside its rootdir."""
    return item.path.name + item.nodeid if item.nodeid.startswith("::") else item.nodeid


class Worker:
    def __init__(self, config: pytest.Config, settings: Settings, link: Link) -> None:
        self.config = config
        self.settings = settings
        self.link = link
        self.position = Position()

    def move_to(self, position: Position) -> None:
        if self.link.is_open and position != self.position:
            self.position = position
            self.link.tell(position)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> Any:
        """`--dist loadscope` and `loadfile` would hand a crashed test out again, for ever."""
        if test_id(item) not in self.link.dead_tests:
            return None
        item.session._setupstate.teardown_exact(nextitem)
        return True

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None, None, None]:
        test, timeout = test_id(item), self.settings.timeout

        def announce(record: Record | None, bearable: bool) -> None:
            self.move_to(Position(test, timeout, record, bearable))

        announce(None, False)
        if op_test_class(item) is None:
            return (yield)
        case = item.instance  # type: ignore[attr-defined]
        crashes = self.link.crashes.get(test, ())
        case._trial = Trial(test, self.settings, crashes=crashes, announce=announce)
        item.stash[_TRIAL] = case._trial
        with case._around_class_setup():
            return (yield)

    def pytest_runtest_logfinish(self) -> None:
        self.move_to(Position())

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, Any, Any]:
        report = yield
        is_subtest = call.start == 0  # pytest makes a report of each `self.subTest`, untimed
        if not self.link.is_open or (is_subtest and not report.failed):
            return report
        trial = item.stash.get(_TRIAL, None) or Trial(test_id(item))
        if report.failed:
            self.shorten(report, item, call)
        elif report.passed and call.when == "call":
            _mark_known(report, trial)
        report.optest = {
            "test": trial.test,
            "op": _operator_of(item, trial),
            "error": call.excinfo.exconly() if call.excinfo and report.failed else "",
            # xdist sends one string fastest.
            "records": msgspec.json.encode([] if is_subtest else trial.records).decode(),
        }
        if not is_subtest:
            trial.records.clear()
            trial.failures.clear()  # their tracebacks hold the tensors
        return report

    def shorten(self, report: Any, item: pytest.Item, call: pytest.CallInfo[None]) -> None:
        error = call.excinfo.value if call.excinfo else None
        if isinstance(error, CheckFailed | CaseError) and not self.config.option.fulltrace:
            kind = "Mistake in the case: " if isinstance(error, CaseError) else ""
            report.longrepr = f"{kind}{error}\n\nRerun: {rerun_command(item)}"
            sections = ((title, _PADDLE_LOG_LINE.sub("", text)) for title, text in report.sections)
            report.sections = [(title, text) for title, text in sections if text.strip()]


def _operator_of(item: pytest.Item, trial: Trial) -> str:
    if trial.records:
        return trial.records[-1].op
    case = op_test_class(item) and (getattr(item, "_instance", None) or op_test_class(item))
    return op if isinstance(op := getattr(case, "op_type", ""), str) else ""


def _mark_known(report: Any, trial: Trial) -> None:
    """A test that met a known defect did not pass: pytest shows it as an expected failure."""
    if known := [record for record in trial.records if record.status == "known"]:
        report.outcome = "skipped"
        report.wasxfail = "known: " + known[0].reason.partition("\n")[0]
