"""The pytest plugin of `optest repro`: run the tests that failed, and draft the scripts."""

import pickle
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from optest.errors import CaseError
from optest.plugin.worker import op_test_class, test_id
from optest.records import Record
from optest.repro.header import heading_of
from optest.repro.own_code import OwnCode
from optest.repro.rerun import OPTION, WANTED, drafts_files
from optest.repro.sweeps import smallest, write_drafts
from optest.repro.watching import watching
from optest.sandbox import NeedsItsParent
from optest.spec.registry import Entry
from optest.testing.op_sweep import OpSweep


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(OPTION, type=Path, dest="optest_capture")


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(Capture(config.option.optest_capture))


class Capture:
    def __init__(self, folder: Path) -> None:
        records, self.shrinks = pickle.loads((folder / WANTED).read_bytes())
        self.wanted: dict[str, list[tuple[tuple[Path, Path], Record]]] = {}  # by test
        for number, record in enumerate(records):
            self.wanted.setdefault(record.test, []).append((drafts_files(folder, number), record))

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        items[:] = [item for item in items if test_id(item) in self.wanted]

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_call(self, item: Any) -> None:
        if op_test_class(item) is None:
            return
        if drafts_of := getattr(item.instance, "_drafts_of", None):  # the witness of a program
            for (_, file), record in self.wanted[test_id(item)]:
                file.write_bytes(pickle.dumps(drafts_of(record)))
            return
        own = OwnCode(item.module, item.parent.name, item.name, item.instance)
        running, wanted = item.instance._running, self.wanted[test_id(item)]
        for (file, _), record in wanted if self.shrinks else ():
            _draft_the_smallest(item, record, file)
        as_they_came = [(file, record) for (_, file), record in wanted]
        running.observe, running.settings = watching(as_they_came, own, running.settings)


def _draft_the_smallest(test: Any, record: Record, file: Path) -> None:
    """Only an item of a sweep can be shrunk, and only if its test has no state of its own."""
    case, name = test.instance, test.name.removeprefix("test[").removesuffix("]")
    if not isinstance(case, OpSweep) or case._is_set_up_alone or not case._can_use_a_sandbox:
        return
    if not case._expansion or name not in case._expansion.names(record.depth) or file.exists():
        return
    entry = Entry(replace(case._expansion.spec, id=test.parent.name), test.module, type(case))
    item, running = case._expansion.item(name), case._running
    with suppress(CaseError, NeedsItsParent):  # the script is then of the failure as it came
        found = smallest(entry, item, record, running.settings, running.restart_the_clock)
        if found:
            write_drafts(entry, *found, running.settings, file, heading_of(record))
    running.restart_the_clock()
