"""Run a candidate in a sandbox, and say what came of it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import Literal

from optest.dtypes import FLOAT32, FLOAT64, epsilon
from optest.engine.checks.refusal import is_clean
from optest.engine.context import Announce
from optest.engine.plan import Plan
from optest.engine.sandboxed import SandboxedChecks
from optest.engine.tolerance import ROUNDINGS
from optest.errors import CaseError
from optest.fuzz.candidates import Candidate, test_id
from optest.generate.running import check_item
from optest.records import DOUBLE, Problem, Record
from optest.results.causes import WrongOutputs
from optest.settings import Settings
from optest.spec.registry import Entry

Classification = Literal[
    "passed", "known", "not run", "new", "near miss", "refused", "invalid", "broken"
]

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
    goes_on_after_a_crash: bool = True


@dataclass(frozen=True)
class CandidateResult:
    records: Sequence[Record] = ()
    mistake: str = ""  # why the case cannot take the input
    unconfirmed: Sequence[Record] = ()  # these failed, but not again in a new process
    was_late: bool = False  # a run has timed out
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
    def outcome(self) -> Classification:
        if self.mistake:
            return "broken"
        if self.news:
            return "new"
        if self.near_misses:
            return "near miss"
        if any(each.status == "known" for each in self.records):
            has_run = any(each.problems or each.status == "passed" for each in self.records)
            return "known" if has_run else "not run"
        if self.refusals or any(each.limitation for each in self.records):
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
    def __init__(self, target: Entry, seconds: float) -> None:
        self.sandbox, self.seconds = SandboxedChecks(partial(_run, target)), seconds

    def verdict(self, task: Task) -> CandidateResult:
        try:
            checked = self.sandbox.run(
                task, self.seconds, lambda found: CandidateResult(found).news
            )
        except CaseError as error:
            return CandidateResult(mistake=str(error))
        return CandidateResult(
            checked.records, unconfirmed=checked.only_later, was_late=checked.was_late
        )

    def close(self) -> None:
        self.sandbox.close()


def _run(target: Entry, task: Task, crashes: Sequence[Record], announce: Announce) -> list[Record]:
    if crashes and not task.goes_on_after_a_crash:
        return []
    settings, runs = replace(task.settings, seed=task.candidate.seed), count()
    plan = Plan(settings=settings, test=test_id(target), crashes=crashes)
    records: list[Record] = []

    def before_a_run(record: Record) -> None:
        if next(runs) > MAX_RUNS:
            raise TooCostly
        announce(record)

    with suppress(TooCostly):  # the records say how far it came
        for record in check_item(target.spec, task.candidate.item, plan, before_a_run):
            records.append(record)
    return records
