"""Which of the suite's tests a run collects, and which it leaves out."""

import gc
import platform
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import pytest

from optest import __version__
from optest.errors import CaseError
from optest.plugin.links import Link
from optest.plugin.options import rerun_options
from optest.plugin.worker import op_test_class, test_id
from optest.report.lines import Collected, Run
from optest.trial import Settings


class Selection:
    def __init__(self, config: pytest.Config, settings: Settings, link: Link) -> None:
        self.config, self.settings, self.link = config, settings, link
        self.items: list[pytest.Item] = []  # before any is deselected
        self.modules: dict[str, Path] = {}  # by node id
        self.had_errors = False

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if isinstance(collector, pytest.Module):
            self.modules[collector.nodeid] = collector.path

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self.had_errors |= report.failed
        if not report.passed:
            self.modules.pop(report.nodeid.partition("::")[0], None)

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self.items.append(item)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        # If the cases fail to load, the last run's results must not stand for this one's.
        failed_to_load = self.had_errors and "optest.op_test" in sys.modules
        runs_tests = not (self.config.option.collectonly or self.config.option.setuponly)
        if runs_tests and (failed_to_load or any(map(op_test_class, self.items))):
            chosen = set(session.items)
            deselected = [test_id(item) for item in self.items if item not in chosen]
            tests = list(map(test_id, session.items))
            self.link.open(self.run(), Collected(tests, deselected, self.whole_files()))
            gc.freeze()  # thousands of items live to the end; keep the collector off them
            if self.config.getoption("capture", "no") != "no":  # or its C++ traceback is of use
                import_module("optest.runtime.state").die_plainly()

    def run(self) -> Run:
        settings = self.settings
        try:
            build: Any = import_module("optest.runtime.inventory").describe_build(settings.place)
        except CaseError as error:
            raise pytest.UsageError(f"--optest-place: {error}") from None
        return Run(
            optest=__version__,
            python=platform.python_version(),
            seed=settings.seed,
            pir=settings.pir,
            paths=settings.paths,
            lists=settings.lists_folder,
            options=tuple(rerun_options(self.config)),
            **build,
        )

    def whole_files(self) -> list[str]:
        """With a node id or `--lf`, pytest does not even collect the rest of a file."""
        if self.config.getoption("lf", False):
            return []
        folder = self.config.invocation_params.dir
        in_part = {(folder / a.partition("::")[0]).resolve() for a in self.config.args if "::" in a}
        files = self.modules.items()
        return sorted(name or path.name for name, path in files if path.resolve() not in in_part)
