"""Run a candidate in a sandbox, and say what came of it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import Literal

from optest.engine.checks.refusal import is_clean
from optest.engine.context import Announce
from optest.engine.plan import Plan
from optest.engine.sandboxed import SandboxedChecks
from optest.errors import CaseError
from optest.fuzz.candidates import Candidate, test_id
from optest.generate.running import check_item
from optest.records import Record
from optest.results.causes import WrongOutputs
from optest.settings import Settings
from optest.spec.registry import Entry

Classification = Literal[
    "passed", "known", "not run", "new", "near miss", "refused", "invalid", "broken"
]

MAX_RUNS = 1_500  # of the operator, for one input. Many kinks may take far more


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

    @property
    def failures(self) -> list[Record]:
        """A wrong gradient is none where the output is wrong."""
        outputs = WrongOutputs(self.records)
        return [r for r in self.records if r.is_gating_failure and not outputs.behind(r)]

    @property
    def refusals(self) -> list[Record]:
        return [each for each in self.failures if _is_a_refusal(each)]

    @property
    def near_misses(self) -> list[Record]:
        return [each for each in self.records if each.near_miss]

    @property
    def news(self) -> list[Record]:
        return [each for each in self.failures if each not in self.refusals]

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


def _is_a_refusal(record: Record) -> bool:
    return bool(record.problems) and all(map(is_clean, record.problems))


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

    def before_a_run(record: Record) -> None:
        if next(runs) > MAX_RUNS:
            raise TooCostly
        announce(record)

    with suppress(TooCostly):
        return list(check_item(target.spec, task.candidate.item, plan, before_a_run))
    return []
