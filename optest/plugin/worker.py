"""Where tests run: give each `OpTest` its trial, and put the records on pytest's report."""

import re
from collections.abc import Generator
from typing import Any

import msgspec
import pytest

from optest.errors import CaseError, CheckFailed
from optest.plugin.options import rerun_command
from optest.trial import Settings, Trial

_TRIAL = pytest.StashKey[Trial]()
_PADDLE_LOG_LINE = re.compile(
    r"^(?:[IW]\d{4} [\d:.]+ +\d+ \S+\] |WARNING: Logging before|.*--- Running PIR pass).*\n?", re.M
)


def op_test_class(item: pytest.Item) -> Any:
    """The item's class if it is an OpTest. `issubclass` would need Paddle to be imported."""
    cls = getattr(item, "cls", None)
    return cls if hasattr(cls, "_describe_build") else None


def test_id(item: pytest.Item) -> str:
    """The node id. pytest leaves out the name of a file that is outside its rootdir."""
    return item.path.name + item.nodeid if item.nodeid.startswith("::") else item.nodeid


class Worker:
    def __init__(self, config: pytest.Config, settings: Settings) -> None:
        self.config = config
        self.settings = settings
        self.build_sent = False

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None, None, None]:
        if op_test_class(item) is None:
            return (yield)
        case = item.instance  # type: ignore[attr-defined]
        case._trial = item.stash[_TRIAL] = Trial(test_id(item), self.settings)
        with case._around_class_setup():
            return (yield)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, Any, Any]:
        report = yield
        is_subtest = call.start == 0  # pytest makes a report of each `self.subTest`, untimed
        if (cls := op_test_class(item)) is None or is_subtest:
            return report
        trial = item.stash.get(_TRIAL, None) or Trial(test_id(item))
        if report.failed:
            self.shorten(report, item, call)
        elif report.passed and call.when == "call":
            _mark_known(report, trial)
        records = msgspec.json.encode(trial.records).decode()  # xdist sends one string fastest
        report.optest = {"test": trial.test, "records": records}
        trial.records.clear()
        trial.failures.clear()  # their tracebacks hold the tensors
        if not self.build_sent:
            report.optest["build"], self.build_sent = cls._describe_build(self.settings.place), True
        return report

    def shorten(self, report: Any, item: pytest.Item, call: pytest.CallInfo[None]) -> None:
        error = call.excinfo.value if call.excinfo else None
        if isinstance(error, CheckFailed | CaseError) and not self.config.option.fulltrace:
            kind = "Mistake in the case: " if isinstance(error, CaseError) else ""
            report.longrepr = f"{kind}{error}\n\nRerun: {rerun_command(item)}"
            sections = ((title, _PADDLE_LOG_LINE.sub("", text)) for title, text in report.sections)
            report.sections = [(title, text) for title, text in sections if text.strip()]


def _mark_known(report: Any, trial: Trial) -> None:
    """A test that met a known defect did not pass: pytest shows it as an expected failure."""
    if known := [record for record in trial.records if record.status == "known"]:
        report.outcome = "skipped"
        report.wasxfail = "known: " + known[0].reason.partition("\n")[0]
