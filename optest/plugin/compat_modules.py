"""`--optest-compat`: make `op_test` ours, and keep the test files apart."""

import sys
from collections.abc import Generator
from functools import cached_property, partial
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import pytest

from optest.settings import Settings

PACKAGES = ("tests", "legacy_test", "test", "test.legacy_test")
ALIASES = {"op_test", "eager_op_test", *(f"{package}.op_test" for package in PACKAGES)}


class AliasFinder:
    """Goes first, so that it wins over an `op_test.py` beside the test."""

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in ALIASES else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        from optest.compat.module import op_test_module

        sys.modules[module.__name__] = op_test_module()


class PackageFinder:
    """Goes last: `tests.op_test` needs a `tests` even where the user has none."""

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        return ModuleSpec(name, None, is_package=True) if name in PACKAGES[:2] else None


class CompatModules:
    def __init__(self, config: pytest.Config, settings: Settings) -> None:
        self.settings = settings
        self.folders: dict[pytest.Collector, Any] = {}
        finders = AliasFinder(), PackageFinder()
        sys.meta_path[:] = [finders[0], *sys.meta_path, finders[1]]
        for finder in finders:
            config.add_cleanup(partial(sys.meta_path.remove, finder))

    @cached_property
    def files(self) -> Any:
        from optest.compat.isolation import FileStates  # xdist's controller does without Paddle

        return FileStates()

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, Any]:
        if isinstance(collector, pytest.Directory):
            return self.folders.setdefault(collector, (yield))
        if not isinstance(collector, pytest.Module):
            return (yield)
        static = self.settings.lists.static_mode.has(collector.path.name)
        with self.files.importing(collector.path, static):
            return (yield)

    @pytest.hookimpl(specname="pytest_make_collect_report", tryfirst=True)
    def pytest_folder_seen_before(self, collector: pytest.Collector) -> Any:
        """pytest lists a folder again for each file named in it: a minute, for Paddle's."""
        return self.folders.get(collector)

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        """Paddle's harness is `op_test.py`, `prim_op_test.py` and so on: pytest's other pattern."""
        is_harness = collection_path.name.endswith("op_test.py")
        return True if is_harness and not collection_path.name.startswith("test_") else None

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        """unittest's order. Files make classes in the order of a set, which workers disagree on."""
        files = {path: rank for rank, path in enumerate(dict.fromkeys(item.path for item in items))}
        items.sort(key=lambda item: (files[item.path], item.nodeid.split("::")[1:-1]))

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: Any, obj: object) -> list[Any] | None:
        """Paddle's files are written for unittest, so `test_with_pir_api(func)` is a helper."""
        if isinstance(collector, pytest.Module) and isinstance(obj, FunctionType):
            names = vars(collector.obj)
            if "unittest" in names and "pytest" not in names:
                return []
        return None

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, Any]:
        self.files.enter(item.path)
        return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        """Before pytest obeys a skip that was decided without a name that `op_test` lacks."""
        __tracebackhide__ = True
        from optest.compat.missing import MissingName, name_in_the_definition

        if not (isinstance(item, pytest.Function) and item.cls):
            return
        if name := name_in_the_definition(item.cls, item.originalname):
            raise MissingName(name)

    @pytest.hookimpl(wrapper=True)
    def pytest_pyfunc_call(self) -> Generator[None, Any, Any]:
        from optest.compat.missing import failing_on_a_use

        with failing_on_a_use():
            return (yield)
