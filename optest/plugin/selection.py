"""Which of the suite's tests a run collects, and which it leaves out."""

import gc
import inspect
import os
import platform
import sys
from collections.abc import Generator
from functools import cache, cached_property
from pathlib import Path
from typing import Any
from unittest import TestCase

import pytest

from optest import __version__
from optest.engine.paths import PATHS
from optest.errors import CaseError, no_such_operator
from optest.plugin.messenger import Messenger
from optest.plugin.options import is_asked_for, rerun_options
from optest.plugin.worker import op_test_class, test_id
from optest.records import file_of
from optest.results.lines import Collected, Run
from optest.settings import Settings
from optest.suite import case_files, declarations, files_about, shipped_cases, shipped_root


class Selection:
    def __init__(self, config: pytest.Config, settings: Settings, messenger: Messenger) -> None:
        self.config, self.settings, self.messenger = config, settings, messenger
        self.items: list[pytest.Item] = []  # before any is deselected
        self.modules: dict[str, Path] = {}  # by node id
        self.unloaded: set[str] = set()  # those among them that failed, or skipped themselves
        self.classes: set[Any] = set()  # the sweeps, even those that have got no items
        self.had_errors = False

    @pytest.hookimpl(wrapper=True)
    def pytest_collection(self) -> Generator[None, Any, Any]:
        """What Paddle and the cases make as they load lives to the end, so no garbage is sought."""
        if not (self.settings.compat or is_asked_for(self.config)):  # the run may be none of ours
            return (yield)
        gc.disable()
        try:
            return (yield)
        finally:
            gc.enable()

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if isinstance(collector, pytest.Module):
            self.modules[collector.nodeid] = collector.path

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        """Of the suite's files, only those are imported that have one of the operators."""
        if collection_path.suffix == ".py" and collection_path in self.needless_files:
            self.modules[collection_path.relative_to(shipped_root()).as_posix()] = collection_path
            return True
        return None

    @cached_property
    def needless_files(self) -> set[Path]:
        """If a name is in none of them, all are loaded, so that the error can offer the nearest."""
        files, wanted = case_files(shipped_cases()), self.settings.operators
        if not wanted or self.config.rootpath != shipped_root():
            return set()
        from optest.runtime.kernels import spellings_of

        spellings = [spellings_of([name]) for name in wanted]
        needed = files_about(set().union(*spellings), files)
        found = set().union(*needed.values())
        return set(files).difference(needed) if all(found & each for each in spellings) else set()

    @pytest.hookimpl(tryfirst=True, wrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, Any]:
        """To find a sweep's items takes time, so one that `--optest-op` leaves out is spared."""
        if isinstance(collector, pytest.Class) and hasattr(cls := collector.obj, "_add_tests"):
            collect, wanted = collector.collect, self.settings.operators
            self.classes.add(cls)

            def add_tests_and_collect() -> Any:  # so that an error is this class's
                if wanted and cls._expansion and cls._expansion.spec.names.isdisjoint(wanted):
                    return []
                cls._add_tests(self.settings.depth, self.settings.lists)
                return collect()

            collector.collect = add_tests_and_collect  # type: ignore[method-assign]
        return (yield)

    @pytest.hookimpl(specname="pytest_make_collect_report", wrapper=True)
    def pytest_spare_the_harness(self, collector: pytest.Collector) -> Generator[None, Any, Any]:
        """pytest probes every attribute of every class for a fixture, and the harness has none."""
        with pytest.MonkeyPatch.context() as patch:
            is_class = isinstance(collector, pytest.Class)
            if is_class and (self.settings.compat or op_test_class(collector)):
                patch.setattr(TestCase, "__dir__", _names_beyond_the_harness)
            return (yield)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self.had_errors |= report.failed
        if not report.passed:
            self.unloaded.add(file_of(report.nodeid))

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self.items.append(item)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        chosen = self.about_the_operators(items) if self.settings.operators else items
        if shard := self.config.option.optest_shard:
            # Neighbours take about the same time, so the tests are dealt out like cards.
            chosen = sorted(chosen, key=test_id)[shard[0] - 1 :: shard[1]]
        if others := set(items) - set(chosen):
            self.config.hook.pytest_deselected(items=[item for item in items if item in others])
            items[:] = [item for item in items if item not in others]

    def about_the_operators(self, items: list[pytest.Item]) -> list[pytest.Item]:
        """A case that names its operator only while it runs is kept, and is sorted out then."""
        classes = {*map(op_test_class, self.items), *(c for c in self.classes if c._expansion)}
        names = {cls: possible_names(cls) for cls in classes if cls}
        declared, wanted = set().union(*names.values()), self.settings.operators
        all_are_named = all(names.values()) and not self.had_errors
        for name in sorted(set(wanted) - declared) if all_are_named else ():
            raise pytest.UsageError(f"--optest-op: {_why_no_case(name, declared)}")
        kept = {cls for cls, own in names.items() if not own or not own.isdisjoint(wanted)}
        return [item for item in items if op_test_class(item) in kept]

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        # pytest calls this even while an error is on its way out. xdist's hook would then ask for
        # tests, and the controller would die of sending them to a worker that has left.
        error = sys.exc_info()[1]
        if isinstance(error, pytest.UsageError) and hasattr(self.config, "workerinput"):
            raise error
        # If the cases fail to load, the last run's results must not stand for this one's.
        failed_to_load = self.had_errors and "optest.testing.op_test" in sys.modules
        runs_tests = not (self.config.option.collectonly or self.config.option.setuponly)
        if runs_tests and (failed_to_load or any(map(op_test_class, self.items))):
            from optest.runtime.state import die_plainly

            chosen = set(session.items)
            deselected = [test_id(item) for item in self.items if item not in chosen]
            tests = list(map(test_id, session.items))
            asked_for = self.files_asked_for(self.modules)
            loaded = {
                name: path for name, path in self.modules.items() if name not in self.unloaded
            }
            whole = [] if self.settings.operators else self.files_asked_for(loaded)
            self.messenger.open(self.run(), Collected(tests, deselected, whole, tuple(asked_for)))
            gc.freeze()  # thousands of items live to the end; keep the collector off them
            gc.set_threshold(20_000)  # and building a program makes thousands that do not
            if self.config.getoption("capture", "no") != "no":  # or its C++ traceback is of use
                die_plainly()

    def run(self) -> Run:
        from optest.compat.places import main_place
        from optest.engine.device import device_at
        from optest.runtime.inventory import describe_build

        settings = self.settings
        if settings.unreadable_lists:
            raise pytest.UsageError(settings.unreadable_lists)
        try:
            build = describe_build(main_place(settings, map(op_test_class, self.items)))
        except CaseError as error:
            raise pytest.UsageError(f"--optest-place: {error}") from None
        return Run(
            optest=__version__,
            python=platform.python_version(),
            seed=settings.seed,
            pir=settings.pir,
            depth=settings.depth,
            paths=settings.paths,
            passes=_passes_of(settings),
            operators=settings.operators,
            id=(self.config.option.optest_run_id or "").strip(),
            exhaustive=settings.exhaustive,
            compat=settings.compat,
            strict=settings.strict,
            lists=settings.lists_folder,
            shipped=settings.shipped,
            device=device_at(build["place"], settings),
            rootdir=os.path.relpath(self.config.rootpath, self.config.invocation_params.dir),
            options=tuple(rerun_options(self.config)),
            **build,
        )

    def files_asked_for(self, modules: dict[str, Path]) -> list[str]:
        """With a node id or `--lf`, pytest does not even collect the rest of a file."""
        if self.config.getoption("lf", False):
            return []
        folder = self.config.invocation_params.dir
        in_part = {(folder / file_of(a)).resolve() for a in self.config.args if "::" in a}
        files = modules.items()
        return sorted(name or path.name for name, path in files if path.resolve() not in in_part)


def _passes_of(settings: Settings) -> tuple[str, ...]:
    runners = (path.runner() for path in PATHS if path.name in settings.paths)
    return tuple(dict.fromkeys(name for runner in runners for name in runner.passes()))


def _classes_beyond_the_harness(cls: type) -> list[type]:
    harness = ("builtins", "optest.", "unittest.")
    return [each for each in cls.__mro__ if not each.__module__.startswith(harness)]


def _names_beyond_the_harness(case: TestCase) -> list[str]:
    names = (name for cls in _classes_beyond_the_harness(type(case)) for name in vars(cls))
    return [name for name in dict.fromkeys(names) if not name.startswith(("__", "test["))]


def possible_names(cls: type) -> set[str]:
    from optest.runtime.kernels import operator_names

    modules = filter(None, map(inspect.getmodule, _classes_beyond_the_harness(cls)))
    files = {file for module in modules if (file := getattr(module, "__file__", None))}
    stated = operator_names(getattr(cls, "op_type", ""), getattr(cls, "python_api", None))
    return stated.union(*map(_names_set_at_run_time, files))


@cache
def _names_set_at_run_time(file: str) -> set[str]:
    from optest.runtime.kernels import operator_names

    return set().union(*map(operator_names, declarations(Path(file)).at_run_time))


def _why_no_case(name: str, declared: set[str]) -> str:
    from optest.runtime.definitions import legacy_names
    from optest.runtime.kernels import kernel_names

    if name in (*kernel_names(), *legacy_names()):
        return f"none of the collected cases is about {name}"
    return no_such_operator(name, declared)
