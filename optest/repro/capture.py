"""The pytest plugin of `optest repro`: run the tests that failed, and draft the scripts."""

import pickle
from pathlib import Path
from typing import Any

import pytest

from optest.plugin.worker import op_test_class, test_id
from optest.records import Record
from optest.repro.own_code import OwnCode
from optest.repro.rerun import OPTION, WANTED, drafts_file
from optest.repro.watching import watching


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(OPTION, type=Path, dest="optest_capture")


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(Capture(config.option.optest_capture))


class Capture:
    def __init__(self, folder: Path) -> None:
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
        running, wanted = item.instance._running, self.wanted[test_id(item)]
        running.observe, running.settings = watching(wanted, own, running.settings)
