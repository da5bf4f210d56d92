"""Run a candidate in a copy of the process, and say what came of it."""

import unittest
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Literal

from optest.checks.refusal import is_clean
from optest.dtypes import FLOAT32, FLOAT64, epsilon
from optest.engine.isolation import Copy
from optest.errors import CaseError, CheckFailed
from optest.fuzz.candidates import Candidate
from optest.fuzz.targets import Target
from optest.records import DOUBLE, Problem, Record
from optest.report.causes import WrongOutputs
from optest.repro.capture import watch
from optest.repro.own_code import OwnCode
from optest.settings import Settings
from optest.sweep.running import ItemRun
from optest.tolerance import ROUNDINGS

Outcome = Literal["passed", "known", "new", "near miss", "refused", "invalid", "broken"]

MAX_RUNS = 1_500  # of the operator, for one input. Many kinks may take far more
# Among many thousands of inputs, rounding alone takes a few beyond their allowance.
NEAR_MISS = 10  # allowances
NEGLIGIBLE = ROUNDINGS * epsilon(FLOAT32)  # as of `exp(x) - 1`, however small its result is
NEGLIGIBLE_SLOPE = epsilon(FLOAT32) ** 0.5  # below float64, where a gradient's large terms cancel
GROSS = 0.03  # a relative error. It is 4 roundings of bfloat16


class TooCostly(BaseException):
    """The engine would take an `Exception` for the operator's."""


@dataclass(frozen=True)
class Task:
    candidate: Candidate
    settings: Settings
    wanted: tuple[Path, Record] | None = None  # a failure, and the file for its script's drafts
    goes_on_after_a_crash: bool = True


@dataclass(frozen=True)
class Verdict:
    records: Sequence[Record] = ()
    mistake: str = ""  # why the case cannot take the input
    unconfirmed: Sequence[Record] = ()  # these failed, but not again in a fresh copy
    lasting: Sequence[Record] = ()  # these gross misses have come with other values too

    @property
    def failures(self) -> list[Record]:
        """A wrong gradient is none where the output is wrong."""
        outputs = WrongOutputs(self.records)
        return [r for r in self.records if r.is_gating_failure and not outputs.behind(r)]

    @property
    def refusals(self) -> list[Record]:
        return [each for each in self.failures if _has_only(is_clean, each)]

    @property
    def near_misses(self) -> list[Record]:
        near = (each for each in self.failures if _has_only(partial(_is_near, each), each))
        return [each for each in near if each not in self.lasting]

    @property
    def gross_misses(self) -> list[Record]:
        """They may be near only because the allowance is wide, or because the values are small."""
        return [r for r in self.near_misses if any(_is_gross(r, each) for each in r.problems)]

    @property
    def news(self) -> list[Record]:
        harmless = [*self.refusals, *self.near_misses]
        return [each for each in self.failures if each not in harmless]

    @property
    def outcome(self) -> Outcome:
        if self.mistake:
            return "broken"
        if self.news:
            return "new"
        if self.near_misses:
            return "near miss"
        if any(each.status == "known" for each in self.records):
            return "known"
        if self.refusals:
            return "refused"
        return "passed" if any(each.status == "passed" for each in self.records) else "invalid"


def _has_only(test: Callable[[Problem], bool], record: Record) -> bool:
    return bool(record.problems) and all(map(test, record.problems))


def _is_near(record: Record, problem: Problem) -> bool:
    wrong = problem.mismatch
    if wrong is None or wrong.not_finite or problem.kind != "values":
        return False
    is_a_rough_slope = record.check == "grad" and record.dtype not in DOUBLE
    negligible = NEGLIGIBLE_SLOPE if is_a_rough_slope else NEGLIGIBLE
    if {*wrong.got_classes, *wrong.expected_classes} == {"zero"}:
        return True  # two paths that are compared bit for bit differ in its sign
    allowed = float(wrong.allowed)  # 0 for integers and truth values
    if allowed and abs(complex(wrong.got) - complex(wrong.expected)) <= NEAR_MISS * allowed:
        return wrong.error > 0
    return 0 < wrong.error <= negligible


def _is_gross(record: Record, problem: Problem) -> bool:
    wrong = problem.mismatch
    assert wrong is not None
    noise = ROUNDINGS * epsilon(FLOAT64 if record.dtype in DOUBLE else FLOAT32)
    is_widespread = wrong.at_least or 2 * wrong.count >= wrong.size
    return is_widespread and wrong.relative_error > GROSS and wrong.error > noise


class CandidateRunner:
    def __init__(self, target: Target, seconds: float) -> None:
        self.copy = Copy(partial(_run, target), seconds)

    def verdict(self, task: Task) -> Verdict:
        try:
            records = self.copy.run(task, lambda found: Verdict(found).news)
            return Verdict(records, unconfirmed=self.copy.unconfirmed)
        except CaseError as error:
            return Verdict(mistake=str(error))

    def close(self) -> None:
        self.copy.close()


def _run(
    target: Target,
    task: Task,
    crashes: Sequence[Record],
    announce: Callable[[Record | None], None],
) -> list[Record]:
    if crashes and not task.goes_on_after_a_crash:
        return []
    test, mistakes, runs = target.cls(), [], count()

    def before_a_run(record: Record | None) -> None:
        if next(runs) > MAX_RUNS:
            raise TooCostly
        announce(record)

    running = task.candidate.running(target, task.settings)
    test._running = running = replace(running, crashes=crashes, announce=before_a_run)
    if task.wanted:
        own = OwnCode(target.module, target.name, f"test[{target.cls._first_item.name}]", test)
        watch(running, [task.wanted], own, task.settings.timeout)

    def run_the_item() -> None:
        try:
            ItemRun(test, task.candidate.item).run()
        except (CheckFailed, unittest.SkipTest, TooCostly):
            pass  # the records say how far it came
        except Exception as error:
            mistakes.append(f"{type(error).__name__}: {error}")

    test.runTest = run_the_item  # type: ignore[attr-defined]
    unittest.TestSuite([test]).run(result := unittest.TestResult())  # with the class's set-up
    mistakes += (text.strip().rpartition("\n")[2] for _, text in result.errors)
    if mistakes:
        raise CaseError(mistakes[0])
    return running.records
