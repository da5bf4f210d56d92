"""A test while it runs: its settings, its random numbers, and the records that it gathers."""

import sys
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn
from unittest import SkipTest

from optest.errors import CheckFailed
from optest.records import WRONG, Record
from optest.results.failure import describe_failure
from optest.settings import Settings, seed_of

if TYPE_CHECKING:  # they bring NumPy, and the plugin loads in every pytest run
    from optest.engine.checks.context import Failure, Observer
    from optest.testing.debugging import Scene


@dataclass
class RunningTest:
    id: str  # pytest's node id
    settings: Settings = field(default_factory=Settings)
    crashes: Sequence[Record] = ()  # of earlier attempts at this test
    announce: Callable[[Record], None] = lambda record: None  # see `run_checks`
    leave_a_run: Callable[[], None] = lambda: None  # a death from here on is outside any check
    records: list[Record] = field(default_factory=list)
    failed: list[Sequence[Record]] = field(default_factory=list)  # the records of each such call
    checks_started: int = 0
    reached_its_end: bool = False
    left_out_a_check: bool = False  # because of `--optest-op`
    observe: "Observer | None" = None
    scenes: list["Scene"] = field(default_factory=list)  # under `--pdb`
    fails_on_known: bool = False  # `--runxfail`
    has_fixtures: bool = False  # of pytest, apart from those that serve unittest
    restart_the_clock: Callable[[], None] = lambda: None  # of `--optest-timeout`

    def keep_for_the_debugger(self, failure: "Failure") -> None:
        from optest.testing.debugging import Scene

        if failure.problems:
            self.scenes.append(Scene.of(failure))

    @property
    def is_debugged(self) -> bool:
        return self.observe == self.keep_for_the_debugger

    def wants(self, names: Set[str]) -> bool:
        """Whether `--optest-op` asks for an operator of these names."""
        is_wanted = not self.settings.operators or not names.isdisjoint(self.settings.operators)
        self.left_out_a_check |= not is_wanted
        return is_wanted

    def seed_for(self, purpose: str) -> int:
        return seed_of(self.settings.seed, self.id, purpose)

    def class_seed(self) -> int:
        """The same for all tests of a class, since any of them may be the one to set it up."""
        return seed_of(self.settings.seed, "::".join(self.id.split("::")[:2]), "class")

    def next_check_seed(self) -> int:
        self.checks_started += 1
        return self.seed_for(f"check {self.checks_started}")

    def add(self, records: Sequence[Record]) -> None:
        """Keep the records of one call of a check, and raise if any of them gates."""
        self.records += records
        if any(record.is_gating_failure for record in records):
            self.failed.append(records)
            if self.settings.shipped:  # one run is to show all that needs an entry
                return
            problems = (p for record in records if record.gating for p in record.problems)
            exception = next((problem.exception for problem in problems), "")
            self._fail([records], exception)
        elif self.fails_on_known and any(map(_is_let_pass, records)):
            self.failed.append(list(map(_as_a_failure, records)))

    def _fail(self, calls: Sequence[Sequence[Record]], exception: str = "") -> NoReturn:
        failing = {r.where for records in calls for r in records if r.is_gating_failure}
        if scenes := [each for each in self.scenes if each.failure.record.where in failing]:
            from optest.testing.debugging import AT_HAND, raise_amid

            message = f"{describe_failure(calls)}\n\nAt hand in the debugger: {AT_HAND}"
            raise_amid(scenes, CheckFailed(message, exception))
        raise CheckFailed(describe_failure(calls), exception)

    def conclude(self) -> None:
        """The test method has returned. It may pass only if a comparison came out right."""
        self.reached_its_end = True
        if self.failed:  # something caught the error: a sweep, `subTest`, or the test itself
            self._fail(self.failed)
        if any(record.status == "known" for record in self.records):
            return
        if any(record.status == "passed" for record in self.records):
            for record in _never_judged(self.records):
                raise SkipTest(
                    f"the rest is right, but the {record.check} check compared too little: "
                    f"{record.reason}"
                )
            return
        reasons = dict.fromkeys(record.explanation.partition("\n")[0] for record in self.records)
        otherwise = "not in --optest-op" if self.left_out_a_check else "the test calls no check"
        raise SkipTest(f"nothing was compared: {'; '.join(reasons) or otherwise}")


def node_id_of(cls: type, method: str) -> str:
    """The id that pytest would give: it goes by the file, and by the name that the class has there.

    The script comes first, since it also runs the classes that it has imported.
    """
    for module in map(sys.modules.get, ("__main__", cls.__module__)):
        members = vars(module) if module else {}
        names = [name for name, value in members.items() if value is cls]
        if names and members.get("__file__"):
            name = cls.__name__ if cls.__name__ in names else names[0]
            return f"{Path(members['__file__']).stem}.py::{name}::{method}"
    return f"{cls.__module__.rpartition('.')[2]}.py::{cls.__name__}::{method}"


def _never_judged(records: Sequence[Record]) -> list[Record]:
    """Those of a plain check that ran, and that no path could judge."""
    plain = [r for r in records if r.check in ("output", "grad", "refusal") and not r.variant]
    judged = {(r.check, r.op, r.dtype) for r in plain if r.status == "passed"}
    unchecked = (r for r in plain if r.status == "unchecked" and not r.finding)
    return [r for r in unchecked if (r.check, r.op, r.dtype) not in judged]


def _is_let_pass(record: Record) -> bool:
    """A finding of compat has `--optest-strict` for that."""
    return record.status == "known" or (record.status in WRONG and not record.finding)


def _as_a_failure(record: Record) -> Record:
    if not _is_let_pass(record):
        return record
    return record.replace(status="failed" if record.problems else "crashed", gating=True)
