"""Find specifications by any name of their operator. Only the files that have it are loaded."""

import importlib
import importlib.util
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from optest.engine.context import Announce
from optest.engine.paths import default_paths, paths_named
from optest.engine.plan import Plan, Switches
from optest.engine.sandboxed import SandboxedChecks, can_use_a_sandbox
from optest.errors import BadFile
from optest.names import bare_name
from optest.records import Record
from optest.runtime.kernels import spellings_of
from optest.settings import Settings
from optest.spec.calls import Adapt, Call, NotAccepted, accept
from optest.spec.specification import BrokenReference, Specification
from optest.spec.specified_call import SpecifiedCall
from optest.suite import SHIPPED_PACKAGE, case_files, files_about, shipped_cases, shipped_root

MAX_SECONDS = 600


@dataclass(frozen=True)
class Entry:
    """A specification, and where it is written."""

    spec: Specification
    module: ModuleType
    owner: type  # the class that declares it

    @property
    def name(self) -> str:
        return self.spec.id.rpartition("::")[2]

    @property
    def is_shipped(self) -> bool:
        return self.module.__name__.startswith(f"{SHIPPED_PACKAGE}.")


class Registry:
    """The specifications in some folders or files of cases, and after them the shipped suite's."""

    def __init__(self, *cases: str | os.PathLike[str], shipped: bool = True) -> None:
        roots = [Path(each) for each in cases] + [shipped_cases()] * shipped
        for root in roots:
            if not root.exists():
                raise BadFile(f"there are no cases at {root}")
        files = dict.fromkeys(file.resolve() for root in roots for file in case_files(root))
        self._shipped = tuple(filter(_is_shipped, files))
        self._own = [file for file in files if file not in self._shipped]

    def entries(self, *names: str) -> list[Entry]:
        """Of the operators that have one of these names. With no name, all of them."""
        wanted = frozenset(map(bare_name, names))
        # A user's case may inherit its operator from any file, so only the suite's are picked.
        files = [*self._own, *(_files_about(wanted, self._shipped) if wanted else self._shipped)]
        found = (entry for file in files for entry in _entries_in(file))
        return [each for each in found if not wanted or not wanted.isdisjoint(each.spec.names)]

    def find(self, name: str) -> list[Specification]:
        """By a kernel's name, a legacy name, or the name of a Python function."""
        return [each.spec for each in self.entries(name)]

    def match(self, call: Call, adapt: Adapt | None = None, answered: bool = True) -> SpecifiedCall:
        """With the first specification that accepts it. `NotAccepted` has the reason of each."""
        refusals = []
        for entry in (each for each in self.entries(call.op) if each.spec.is_about(call.op)):
            try:
                return accept(entry.spec, call, adapt, answered)
            except (NotAccepted, BrokenReference) as why:
                if isinstance(why, BrokenReference) and not entry.is_shipped:
                    raise  # or another specification would silently stand in for the user's
                refusals.append(f"{entry.spec.id}: {why}")
        raise NotAccepted("\n".join(refusals) or f"{call.op} has no specification")

    def judge(
        self,
        call: Call,
        paths: str | Sequence[str] = (),
        place: str = "cpu",
        seconds: float = MAX_SECONDS,
    ) -> list[Record]:
        """Check the call's outputs and gradients in a sandbox. A run may take `seconds`."""
        specified, named = self.match(call), paths if isinstance(paths, str) else " ".join(paths)
        settings = Settings(paths=paths_named(named) if paths else default_paths(), place=place)
        plan = Plan(Switches(specified.spec.switches), settings, specified.spec.id)

        def work(_: None, crashes: Sequence[Record], announce: Announce) -> list[Record]:
            return specified.check_fairly(replace(plan, crashes=crashes), announce)

        if not can_use_a_sandbox(settings):
            return work(None, (), lambda record: None)
        with closing(SandboxedChecks(work)) as sandbox:
            return sandbox.run(None, seconds).records


@cache
def _files_about(names: frozenset[str], files: tuple[Path, ...]) -> list[Path]:
    return list(files_about(spellings_of(names), files))


def _is_shipped(file: Path) -> bool:
    return file.is_relative_to(shipped_cases())


@cache
def _entries_in(file: Path) -> list[Entry]:
    root = shipped_root() if _is_shipped(file) else Path.cwd()
    location = Path(os.path.relpath(file, root)).as_posix()
    try:
        module = _load(file)
        return [
            Entry(replace(spec, id=f"{location}::{name}"), module, getattr(module, name))
            for name, spec in _specifications_of(module)
        ]
    except Exception as error:  # a case file is a program, and may raise anything
        raise BadFile(f"{location} does not load: {type(error).__name__}: {error}") from error


def _specifications_of(module: ModuleType) -> Iterator[tuple[str, Specification]]:
    for name, member in list(vars(module).items()):
        declares = isinstance(member, type) and getattr(member, "specification", None)
        if declares and not (_is_skipped(module) or _is_skipped(member)) and (spec := declares()):
            yield name, spec


def _is_skipped(owner: Any) -> bool:
    """By a decorator of unittest's or pytest's, as where the processor lacks an instruction."""
    marks = marks if isinstance(marks := getattr(owner, "pytestmark", []), list) else [marks]
    by_pytest = any(m.name == "skip" or (m.name == "skipif" and any(m.args)) for m in marks)
    return by_pytest or getattr(owner, "__unittest_skip__", False)


def _load(file: Path) -> ModuleType:
    if _is_shipped(file):
        return _import(file, shipped_root(), SHIPPED_PACKAGE)
    here = Path.cwd()
    root = here if file.is_relative_to(here) else file.parent
    # As under pytest, it can import its neighbours, and what lies in the current folder.
    sys.path += (str(each) for each in (file.parent, here) if str(each) not in sys.path)
    package = f"optest_cases_{abs(hash(root))}"
    for folder in reversed([each for each in file.parents if each.is_relative_to(root)]):
        if (folder / "conftest.py").is_file():  # it may load a device, or build an operator
            _import(folder / "conftest.py", root, package)
    return _import(file, root, package)


def _import(file: Path, root: Path, package: str) -> ModuleType:
    """The folder `root` becomes that package."""
    if list(getattr(sys.modules.get(package), "__path__", ()))[:1] != [str(root)]:
        sys.modules[package] = ModuleType(package)
        sys.modules[package].__path__ = [str(root)]
    parts = file.relative_to(root).with_suffix("").parts
    return importlib.import_module(".".join([package, *parts]))
