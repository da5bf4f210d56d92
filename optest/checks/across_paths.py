"""Run every path, whatever the others did, and judge each."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial

import numpy as np

from optest.case import Case, Value, Values
from optest.checks.outcome import CheckResult, Judgement, Outcome, not_run
from optest.checks.routes import Routes
from optest.compare import compare, compare_bits, compare_form
from optest.dtypes import DType
from optest.errors import CaseError, NotSupported
from optest.paths import ALL_PATHS, Path
from optest.records import CheckName, PathName, Problem, Status
from optest.runtime.kernels import missing_kernel
from optest.runtime.messages import describe_error
from optest.runtime.translation import missing_piece
from optest.runtime.validation import unknown_operator
from optest.tolerance import OutputTolerance

PRECISION_LIST_TOLERANCE = OutputTolerance(atol=1e-6, rtol=1e-6)


@dataclass(frozen=True)
class Run:
    """What a path computed, and anything that was wrong with it whatever the reference says."""

    values: Values
    problems: tuple[Problem, ...] = ()
    raised: Exception | None = None
    forward: Values = field(default_factory=dict)  # beside gradients: that run's outputs
    declared: Mapping[str, tuple[list[int], DType | None]] = field(default_factory=dict)


@dataclass(frozen=True)
class NotRun:
    reason: str
    status: Status = "unsupported"


Runs = Callable[[PathName], Run | NotRun]


def lazy_runs(
    case: Case, routes: Routes, check: CheckName, run: Callable[[Path], Run], *, backward: bool
) -> Runs:
    """Each path runs when it is first asked for, and only once."""
    unknown = unknown_operator(case)
    done: dict[PathName, Run | NotRun] = {}

    def attempt(name: PathName) -> Run | NotRun:
        with routes.running(check, case.variant.name, name) as crash:
            return NotRun(crash[1], crash[0]) if crash else run_if_possible(name)

    def run_if_possible(name: PathName) -> Run | NotRun:
        try:
            reason = (
                unknown
                or missing_kernel(case, eager=name == "eager", backward=backward)
                or ALL_PATHS[name].missing(case)
            )
            return NotRun(reason) if reason else run(ALL_PATHS[name])
        except NotSupported as answer:
            return NotRun(str(answer))
        except CaseError:
            raise
        except Exception as error:  # an operator that raises has failed
            text = f"raised {describe_error(error)}"
            text += missing_piece(case.op_type, text) if name == "translated" else ""
            return Run({}, (Problem("raised", text),), error)

    return lambda name: done[name] if name in done else done.setdefault(name, attempt(name))


def judge_run(
    path: PathName, run: Run | NotRun, judge: Callable[[Run], Judgement], only_that: bool = False
) -> Outcome:
    """`only_that` leaves out the run's own problems, which another check has reported."""
    if isinstance(run, NotRun):
        return not_run(path, run.status, run.reason)
    if run.raised is not None:
        return Outcome(path, "failed", Judgement(run.problems, raised=run.raised))
    judgement = judge(run)
    if not only_that:
        judgement = replace(judgement, problems=judgement.problems + run.problems)
    return Outcome(path, judgement.status, judgement)


def judge_paths(
    check: CheckName, routes: Routes, runs: Runs, judge: Callable[[Run], Judgement]
) -> CheckResult:
    legacy_outcome = cache(lambda: judge_run("legacy", runs("legacy"), judge))

    def outcome(name: PathName) -> Outcome:
        if name == "legacy":
            return legacy_outcome()
        return judge_run(name, runs(name), judge_translated if name == "translated" else judge)

    def judge_translated(run: Run) -> Judgement:
        values = run.values
        legacy = runs("legacy")
        if isinstance(legacy, Run) and legacy.raised is None:
            if routes.translation == "unchecked":
                return _against_legacy(values, legacy.values, compare_form, "on the no-check list")
            if legacy_outcome().status == "passed":
                comparison = compare_bits if routes.translation == "bits" else _compare_closely
                return _against_legacy(values, legacy.values, comparison)
        return judge(run)  # to match a wrong result proves nothing

    outcomes = [
        not_run(name, "off", routes.off[name]) if name in routes.off else outcome(name)
        for name in ALL_PATHS
    ]
    return CheckResult(check, outcomes, _agree_but_fail(outcomes, runs))


_compare_closely = partial(compare, allowed=PRECISION_LIST_TOLERANCE.allowed, equal_nan=True)


def _against_legacy(
    values: Values,
    legacy: Values,
    comparison: Callable[[str, Value, Value], list[Problem]],
    unchecked_because: str = "",
) -> Judgement:
    problems = [
        Problem(f"translated {problem.kind}", f"{problem.text} (against legacy)")
        for name in legacy
        for problem in comparison(name, values[name], legacy[name])
    ]
    return Judgement(tuple(problems), unchecked_because, compared=not unchecked_because)


def _agree_but_fail(outcomes: list[Outcome], runs: Runs) -> bool:
    judged = [each for each in outcomes if each.status in ("passed", "failed")]
    results = [run for each in judged if isinstance(run := runs(each.path), Run)]
    if len(judged) < 2 or any(each.status == "passed" for each in judged):
        return False
    if any(run.problems or not run.values for run in results):
        return False
    first = results[0].values
    with np.errstate(all="ignore"):
        return not any(
            compare(name, run.values[name], first[name], OutputTolerance().allowed, equal_nan=True)
            for run in results[1:]
            for name in run.values.keys() & first.keys()
        )
