"""Say why a program fails on a path: which of its steps, which pass, and what cures it."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from optest.case import Case
from optest.defects.symptom import CRASHED, Symptom
from optest.engine.checks.context import Outcome
from optest.engine.paths.runner import Runner
from optest.program import Step
from optest.programs.reduction import Reducer
from optest.programs.running import IN_PLACE_PASS, Trial
from optest.records import FAILURES, Record
from optest.runtime import inference
from optest.sandbox import Died

MAX_CAUSES = 3  # one may hide the next


@dataclass(frozen=True)
class Cause:
    reduced: Trial | None  # None if it does not fail once it is built from its calls
    guilty_pass: str  # the failure goes away without it. Empty if there is no such pass
    without: Sequence[str]  # the passes of earlier causes, which were left out to find this one
    failure: Record  # of the whole program
    is_last: bool  # without its pass too, the whole program no longer fails


def shows(symptom: Symptom, outcome: Outcome) -> bool:
    if outcome.status == "crashed":
        return CRASHED in symptom.kind
    return any(map(symptom.fits, outcome.problems))


def causes(
    whole: Trial,
    failure: Record,
    of_whole: Runner,
    of_parts: Runner,
    suspects: Sequence[Sequence[Step]] = (),
) -> Iterator[Cause]:
    """A saved model runs from its own file, and its parts are built anew. So there are two runners.

    A pass is sought in the reduced program, which is quick, and then tried on the whole one.
    """
    without: list[str] = []
    for _ in range(MAX_CAUSES):
        symptom = Symptom.broad(failure)
        reduced = Reducer(whole, partial(fails_as, symptom, of_parts, without)).reduce(suspects)
        guilty = guilty_pass(reduced or whole, of_parts if reduced else of_whole, without)
        after = whole.outcome_on(of_whole, [*without, guilty]) if guilty else None
        is_last = after is not None and _is_cured(after)
        yield Cause(reduced, guilty, without, failure, is_last)
        if after is None or after.status not in FAILURES:
            return
        without, failure = [*without, guilty], failure.replace(problems=after.problems)


def fails_as(symptom: Symptom, runner: Runner, without: Collection[str], trial: Trial) -> bool:
    return shows(symptom, trial.outcome_on(runner, without))


def guilty_pass(trial: Trial, runner: Runner, without: Sequence[str] = ()) -> str:
    for name in _suspected_passes(trial, runner, without):
        if name not in without and _is_cured(trial.outcome_on(runner, [*without, name])):
            return name
    return ""


def _suspected_passes(trial: Trial, runner: Runner, without: Sequence[str]) -> list[str]:
    if runner.reuses_buffers:
        return [IN_PLACE_PASS]
    try:
        return trial.bench.isolated(partial(_suspects_in, runner, trial.case_for(runner, without)))
    except Died:  # and took the log with it, so any pass may have matched
        return inference.suspects(dict.fromkeys(trial.bench.isolated(runner.passes), True))


def _suspects_in(runner: Runner, make_case: Callable[[], Case]) -> list[str]:
    return runner.suspected_passes(make_case())


def _is_cured(outcome: Outcome) -> bool:
    return outcome.status == "passed"
