"""The pytest plugin of `optest repro`: run the tests that failed, and draft the scripts."""

import pickle
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from optest.checks.context import Failure
from optest.plugin.worker import op_test_class, test_id
from optest.records import FINITE_DIFFERENCES, UNSTATED, Record
from optest.repro.drafts import drafts
from optest.repro.own_code import OwnCode
from optest.repro.rerun import OPTION, WANTED, drafts_file
from optest.running_test import RunningTest
from optest.script import NoScript


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(OPTION, type=Path, dest="optest_capture")


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(
        Capture(config.option.optest_capture, config.option.optest_timeout)
    )


class Capture:
    def __init__(self, folder: Path, timeout: float) -> None:
        self.timeout = timeout
        self.wanted: dict[str, list[tuple[Path, Record]]] = {}  # by test
        for number, record in enumerate(pickle.loads((folder / WANTED).read_bytes())):
            self.wanted.setdefault(record.test, []).append((drafts_file(folder, number), record))

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        items[:] = [item for item in items if test_id(item) in self.wanted]

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_call(self, item: Any) -> None:
        if op_test_class(item) is None:
            return
        own = OwnCode(item.module, item.parent.name, item.name, item.instance)
        watch(item.instance._running, self.wanted[test_id(item)], own, self.timeout)


def watch(
    running: RunningTest, wanted: Sequence[tuple[Path, Record]], own: OwnCode, timeout: float
) -> None:
    """When the test meets one of these failures, the drafts of its script go to that file."""
    taken: set[Path] = set()

    def observe(failure: Failure) -> None:
        # Of the runs that might crash, the last is the one that did, unless one fails.
        might_crash = failure.record.status == "crashed"
        served = set()  # a test may make a check twice, and each failure is for one record
        for file, record in wanted:
            subjects = frozenset(each.subject for each in record.problems)
            if file not in taken and subjects not in served and _is_of(failure, record):
                file.write_bytes(pickle.dumps(_drafts_or_why_not(failure, record, own, timeout)))
                if not might_crash:
                    taken.add(file)
                    served.add(subjects)

    running.observe = observe
    # Only the crash itself tells which of the moved inputs brings it about.
    if any(record.variant == FINITE_DIFFERENCES for _, record in wanted):
        running.settings = replace(running.settings, run_crashes=True)


def _drafts_or_why_not(failure: Failure, wanted: Record, own: OwnCode, timeout: float) -> object:
    try:
        return drafts(_narrowed(failure, wanted), own, timeout)
    except NoScript as why:
        return str(why)


def _narrowed(failure: Failure, wanted: Record) -> Failure:
    """To the problems that the results file has, if it says which they are."""
    subjects = {each.subject for each in wanted.problems if each.kind != UNSTATED}
    problems = tuple(each for each in failure.problems if not subjects or each.subject in subjects)
    if failure.problems and not problems:
        raise NoScript(f"it fails in another way now: {failure.problems[0]}")
    return replace(failure, problems=problems)


def _is_of(failure: Failure, wanted: Record) -> bool:
    seen = failure.record
    if any(getattr(seen, key) != getattr(wanted, key) for key in ("op", "check", "path", "dtype")):
        return False
    if wanted.finding:  # compat has taken it out of the record that the check made
        return not set(seen.problems).isdisjoint(wanted.problems)
    if seen.variant != wanted.variant:
        return False
    if seen.status == "crashed":
        return not wanted.problems
    return wanted.status != "crashed" or not seen.problems
