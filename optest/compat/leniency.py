"""What Paddle's harness lets through. It does not gate, and is reported as a finding."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from optest.checks.outcome import CheckResult, Judgement, Outcome
from optest.dtypes import Array, as_double
from optest.records import PathName, Problem, Record
from optest.tolerance import GradientTolerance

FINDING_VARIANT = "strict"
NEVER_LOOKED_AT = (
    "declared shape",
    "dtype",
    "mutated input",
    "unstated LoD",
    "translated LoD",
    "declared dtype",
)


@dataclass(frozen=True)
class PaddleGradientTolerance(GradientTolerance):
    """Below `small`, Paddle's harness takes the relative tolerance as an absolute one."""

    small: float = 1e-3

    def allowed(self, gradient: Array, rtol: float) -> Array:
        size = np.abs(as_double(gradient))
        theirs = self.atol + rtol * np.where(size < self.small, 1.0, size)
        return np.asarray(np.fmax(theirs, super().allowed(gradient, rtol)))


def soften(
    strict: CheckResult, retry: Callable[[], list[CheckResult]] = list, finding: str = ""
) -> CheckResult:
    """`retry` repeats the check as Paddle's harness does it; `finding` names the difference."""

    @cache
    def lenient() -> dict[tuple[str, PathName], Outcome]:
        same_check = (result for result in retry() if result.check == strict.check)
        return {(each.variant, each.path): each for r in same_check for each in r.outcomes}

    outcomes = []
    for outcome in strict.outcomes:
        gating, findings = _split(outcome, NEVER_LOOKED_AT)
        if gating.status == "failed" and (again := lenient().get((outcome.variant, outcome.path))):
            second, _ = _split(again, NEVER_LOOKED_AT)
            if second.status == "passed":
                # That differences cannot reach a random operator is no fault of the operator's.
                if problems := [p for p in gating.judgement.problems if p.kind != "random"]:
                    findings.append(as_finding(outcome.path, problems, finding))
                gating = second
        outcomes += [gating, *findings]
    exemptions = [rule for rule in strict.exemptions if rule != "tolerance"]
    return replace(strict, outcomes=outcomes, exemptions=exemptions)


def as_finding(path: PathName, problems: Sequence[Problem], kind: str) -> Outcome:
    return Outcome(path, "failed", Judgement(tuple(problems)), FINDING_VARIANT, kind)


def never_compared(result: CheckResult, paths: Collection[PathName], kind: str) -> CheckResult:
    """On these paths Paddle's harness compares nothing, so any failure is a finding."""
    outcomes = [
        as_finding(each.path, each.judgement.problems, kind)
        if each.path in paths and each.status == "failed" and not each.finding
        else each
        for each in result.outcomes
    ]
    return replace(result, outcomes=outcomes)


def as_caught(record: Record, expected: bool, strict: bool) -> Record:
    """The test caught the failure: with `assertRaises` if it is expected, else with `except`."""
    if record.status != "failed" or record.finding:
        return record
    if expected:
        return record.but(status="unchecked", reason="it fails, as the test expects")
    return record.but(finding="failure caught by the test", gating=record.gating and strict)


def _split(outcome: Outcome, kinds: Collection[str]) -> tuple[Outcome, list[Outcome]]:
    """The outcome without the problems of those kinds, and a finding for each such kind."""
    problems = outcome.judgement.problems
    findings = [
        as_finding(outcome.path, found, kind)
        for kind in kinds
        if (found := [problem for problem in problems if problem.kind == kind])
    ]
    if not findings:
        return outcome, []
    rest = tuple(problem for problem in problems if problem.kind not in kinds)
    judgement = replace(outcome.judgement, problems=rest)
    return replace(outcome, status=judgement.status, judgement=judgement), findings
