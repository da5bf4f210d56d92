"""The sweeps to fuzz. pytest finds them, so that they load as they do in a test run."""

import io
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import ModuleType
from typing import Any

import pytest

from optest.arguments import read_api
from optest.case import Case, Slots
from optest.errors import BadUsage, CaseError
from optest.plugin.worker import test_id
from optest.records import Record
from optest.runtime.kernels import registered_name
from optest.runtime.places import place_name
from optest.settings import Settings
from optest.sweep import OpSweep
from optest.sweep.items import Item, Sweep


@dataclass(frozen=True)
class Target:
    id: str  # as in "cases/unary/test_signs.py::TestAbs"
    cls: type[OpSweep]
    module: ModuleType
    file: str  # seen from the current folder

    @property
    def location(self) -> str:
        return f"{self.file}::{self.id.partition('::')[2]}"

    @cached_property
    def subject(self) -> Record:
        """What all its records have in common, but for the place."""
        op_type, none = getattr(self.cls, "op_type", ""), Slots({}, {})
        name = Case(op_type, none, none, api=read_api(self.cls())).name
        kernel = registered_name(op_type) if op_type else ""
        return Record(self.id, name, kernel, "output", "", "", "", "", "off", True, "")

    @property
    def name(self) -> str:
        return self.id.rpartition("::")[2]

    @property
    def sweep(self) -> Sweep:
        assert self.cls._sweep is not None
        return self.cls._sweep

    @cached_property
    def items(self) -> Mapping[str, Item]:
        """Those of the full depth too, by pytest's node id."""
        self.cls._deepen()
        return {f"{self.id}::test[{name}]": item for name, item in self.cls._items.items()}


@dataclass(eq=False)
class Suite:
    """It is also the plugin that fills it."""

    targets: dict[str, Target] = field(default_factory=dict)
    others: set[str] = field(default_factory=set)  # the classes that cannot be fuzzed
    settings: Settings = field(default_factory=Settings)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        selection: Any = session.config.pluginmanager.getplugin("optest-selection")
        self.settings = selection.settings
        for item in session.items:
            cls, name = getattr(item, "cls", None), test_id(item).split("::test")[0]
            if cls and issubclass(cls, OpSweep) and cls._sweep and cls.edges and _runs(item):
                module: ModuleType = item.module  # type: ignore[attr-defined]
                self.targets.setdefault(name, Target(name, cls, module, os.path.relpath(item.path)))
            else:
                self.others.add(name)


def collect(paths: Sequence[str], options: Sequence[str]) -> Suite:
    suite, said = Suite(), io.StringIO()
    arguments = ["--collect-only", "-qq", "-n0", "--tb=short", "--color=no", *options, "--", *paths]
    with redirect_stdout(said), redirect_stderr(said):
        status = pytest.main(arguments, [suite])
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
        lines = [line for line in said.getvalue().splitlines() if line.strip()]
        causes = [line for line in lines if re.match(r"E |ERROR(?!: usage)|.*: error: ", line)]
        causes = causes or lines[-3:]
        raise BadUsage("pytest cannot collect the cases: " + " ".join(" ".join(causes).split()))
    if not suite.targets:
        raise BadUsage("there is nothing to fuzz: it takes an OpSweep that has edges")
    try:
        suite.settings = replace(suite.settings, place=place_name(suite.settings.place))
    except CaseError as error:
        raise BadUsage(f"--place: {error}") from None
    return suite


def _runs(item: pytest.Item) -> bool:
    conditions = (each for mark in item.iter_markers("skipif") for each in mark.args)
    return not (item.get_closest_marker("skip") or any(conditions))
