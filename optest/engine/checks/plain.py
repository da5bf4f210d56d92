"""What the two plain checks have in common: run every path, then judge each."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from optest.case import Backward, Case, Value, Values
from optest.engine.checks.context import Context, Outcome
from optest.engine.checks.requests import GradientRequest, OutputRequest
from optest.engine.compare import compare, compare_bits, compare_form, is_identical, with_evidence
from optest.engine.paths import ExecutionPath
from optest.engine.paths.runner import Result, Runner
from optest.engine.tolerance import OutputTolerance
from optest.records import WRONG, Problem, Record, gradient_label

Comparison = Callable[[str, Value, Value], list[Problem]]
Judge = Callable[[Result], Outcome]
Inspection = Callable[[ExecutionPath, Result], Iterable[Problem]]
Results = Mapping[str, Result | Outcome]  # by path; an outcome where there is no result

BASELINE_COMPARISONS: dict[str, Comparison] = {
    "bits": compare_bits,
    "close": partial(compare, allowed=OutputTolerance(1e-6, 1e-6).allowed, equal_nan=True),
    "form": compare_form,
}
NO_CHECK = "on the no-check list"


@dataclass(frozen=True)
class PlainCheck:
    """A plain check that has been made. Further checks start from it."""

    name: str
    context: Context
    case: Case
    request: OutputRequest | GradientRequest
    judge: Judge  # it holds the reference, which serves every variant
    results: Results
    outcomes: Mapping[str, Outcome]
    exemptions: Mapping[str, bool]  # by rule: whether the request steps around it
    elements: int = 0
    varying: Collection[str] = ()  # the paths on which a known failure comes and goes

    def records(self, paths: Sequence[ExecutionPath]) -> list[Record]:
        agree = _agree_but_fail(self.outcomes, self.results)
        exemptions = tuple(rule for rule, is_used in self.exemptions.items() if is_used)
        records = self.record_each(paths, self.case.variant, (self.outcomes[p.name] for p in paths))
        return [
            record.replace(
                elements=self.elements,
                exemptions=exemptions,
                paths_agree=agree and record.status == "failed",
            )
            for record in records
        ]

    def repeat(
        self, case: Case, paths: Sequence[ExecutionPath], also: Inspection | None = None
    ) -> list[Record]:
        """Judge a variant as the plain case was judged. `also` finds more problems in a result."""
        outcomes = (self.obstacle(path) or self.outcome_of(case, path, also) for path in paths)
        return self.record_each(paths, case.variant, outcomes)

    def outcome_of(
        self, case: Case, path: ExecutionPath, also: Inspection | None = None
    ) -> Outcome:
        result = self.context.attempt(case, path, run)
        if isinstance(result, Outcome):
            return result
        lost = _lost_outputs(case, path, self.results[path.name], result)
        return self.judged(case, result).adding([*lost, *(also(path, result) if also else ())])

    def judged(self, case: Case, result: Result) -> Outcome:
        return _judged(self.context, case, result, self.judge)

    def gradients_only(self, **changes: Any) -> Backward | None:
        """The outputs have been compared. A variant keeps them only if the reference reads them."""
        keep_outputs = not self.request.is_repeatable
        return self.case.backward and replace(
            self.case.backward, keep_outputs=keep_outputs, **changes
        )

    def obstacle(self, path: ExecutionPath) -> Outcome | None:
        """A variant runs only where the plain check passed, so one defect gives one failure."""
        plain = self.outcomes[path.name]
        if self.has_failed(path.name):
            return Outcome.blocked_by(self.name)
        if plain.status != "off" and path.baseline and self.context.against_baseline == "form":
            return Outcome.off(NO_CHECK)
        return plain if plain.status in ("off", "unsupported") else None

    def has_failed(self, path: str) -> bool:
        """A pass by luck counts too. The next run of the operator may not have that luck."""
        status = self.outcomes[path].status
        return status in WRONG or (status == "passed" and path in self.varying)

    def record_each(
        self, paths: Sequence[ExecutionPath], variant: str, outcomes: Iterable[Outcome] | Outcome
    ) -> list[Record]:
        each = [outcomes] * len(paths) if isinstance(outcomes, Outcome) else outcomes
        return [
            self.context.record(path, variant, self._with_its_cure(path, outcome))
            for path, outcome in zip(paths, each, strict=True)
        ]

    def _with_its_cure(self, path: ExecutionPath, outcome: Outcome) -> Outcome:
        """Name a pass without which a predictor is right, unless the lists know the failure."""
        case = outcome.case
        if outcome.status != "failed" or case is None or "saved model" not in path.offers:
            return outcome
        if self.context.is_listed(self.name, case.variant, path.name):
            return outcome
        for name in path.runner().suspected_passes(case):
            if self.outcome_of(replace(case, without_pass=name), path).status == "passed":
                return replace(outcome, cure=f"It passes without {name}.")
        return outcome

    def where_it_did_not_fail(self) -> Context:
        failing = filter(self.has_failed, self.outcomes)
        return self.context.turning_off(dict.fromkeys(failing, Outcome.blocked_by(self.name)))


def run(runner: Runner, case: Case) -> Result:
    """With `backward`, every wanted input has a gradient: zeros, if Paddle gives it none.

    Only the stored elements of a sparse input are variables, so only theirs count.
    """
    result = runner.backward(case) if case.backward else runner.forward(case)
    inputs = _shared_with(case.inputs.values, result.inputs)
    gradients = {
        name: Value(case.inputs.values[name].with_array(result.gradients[name].array).array)
        if name in result.gradients
        else Value(np.zeros_like(case.inputs.values[name].array))
        for name in (case.backward.wrt if case.backward else ())
    }
    return replace(result, inputs=inputs, gradients=gradients, origin=(case, runner))


def run_on_every_path(case: Case, context: Context) -> Results:
    """Also on a path that is off, if one that is on has it as its baseline."""
    wanted = {name for path in context.paths_on() for name in (path.name, path.baseline)}
    results: dict[str, Result | Outcome] = {}
    first: Result | None = None
    for path in context.paths:
        if path.name not in wanted:
            found: Result | Outcome = context.off[path.name]
        elif _is_wrong_beneath(path, results):
            found = Outcome.wrong_on(path.built_on)
        else:
            found = context.attempt(case, path, run)
        if isinstance(found, Result) and first is None:
            first = found
        elif isinstance(found, Result) and first:
            outputs = _shared_with(first.outputs, found.outputs)
            found = replace(
                found, outputs=outputs, gradients=_shared_with(first.gradients, found.gradients)
            )
        results[path.name] = found
    return results


def _is_wrong_beneath(path: ExecutionPath, so_far: Results) -> bool:
    """Whether the path deploys, and the one that it is built on has gone wrong in this run."""
    beneath = so_far.get(path.built_on) if path.deploys else None
    return isinstance(beneath, Outcome) and beneath.status in WRONG


def _shared_with(others: Values, values: Values) -> Values:
    """Most runs give the very same bits, and one copy of a large tensor is enough."""
    return {
        name: others[name] if name in others and is_identical(value, others[name]) else value
        for name, value in values.items()
    }


def judge_every_path(
    case: Case, context: Context, results: Results, judge: Judge
) -> dict[str, Outcome]:
    outcomes: dict[str, Outcome] = {}
    for path in context.paths:
        mine, theirs, how = results[path.name], results.get(path.baseline), context.against_baseline
        if isinstance(mine, Outcome):
            outcomes[path.name] = mine
        # To match a baseline that is wrong proves nothing, so the reference then decides.
        elif isinstance(theirs, Result) and (
            how == "form" or outcomes[path.baseline].status == "passed"
        ):
            against = partial(_against, path.baseline, theirs, how)
            outcomes[path.name] = _judged(context, case, mine, against)
        else:
            lost = _lost_outputs(case, path, results.get(path.built_on), mine)
            outcomes[path.name] = _judged(context, case, mine, judge).adding(lost)
    outcomes |= context.off
    for path in context.paths:
        if outcomes[path.name].status == "failed" and _is_wrong_beneath(path, outcomes):
            outcomes[path.name] = Outcome.wrong_on(path.built_on)
    return outcomes


def compared_values(result: Result) -> Values:
    """The tensors that a check is about, by the names that its messages give them."""
    return {gradient_label(n): each for n, each in result.gradients.items()} or result.outputs


def differences_from(
    other: str, theirs: Result, mine: Result, comparison: Comparison = compare_bits
) -> list[Problem]:
    """Compare two runs with each other. `other` says which run `theirs` is."""
    values = compared_values(mine)
    return [
        problem.replace(against=other)
        for name, value in compared_values(theirs).items()
        for problem in with_evidence(comparison(name, values[name], value), source=theirs)
    ]


def _against(baseline: str, theirs: Result, how: str, mine: Result) -> Outcome:
    problems = differences_from(baseline, theirs, mine, BASELINE_COMPARISONS[how])
    return Outcome.of(problems, NO_CHECK if how == "form" else "", compared=how != "form")


def _judged(context: Context, case: Case, result: Result, judge: Judge) -> Outcome:
    outcome = judge(result).adding(_problems_of_the_run(context, case, result)).about(case, result)
    is_unproven = result.other_way and outcome.status == "passed"
    return Outcome.unsupported(result.other_way) if is_unproven else outcome


def _lost_outputs(
    case: Case, path: ExecutionPath, before: Result | Outcome | None, mine: Result
) -> list[Problem]:
    """To deploy a function must not cost it an output."""
    if not path.deploys or case.backward or not isinstance(before, Result):
        return []
    return not_returned(name for name in before.outputs if name not in mine.outputs)


def not_returned(outputs: Iterable[str]) -> list[Problem]:
    return [Problem("missing output", name, "it is not returned") for name in outputs]


def _problems_of_the_run(context: Context, case: Case, result: Result) -> Iterable[Problem]:
    """What is wrong with a run, whatever the reference says."""
    if not result.outputs and not case.backward:
        names = ", ".join(case.checked_outputs)
        yield Problem("no outputs", detail=f"the function returns none of {names}")
    for name in context.operator.read_only_inputs if result.inputs else ():
        for change in compare_bits(name, result.inputs[name], case.inputs.values[name]):
            yield change.replace(kind="mutated input")


def _agree_but_fail(outcomes: Mapping[str, Outcome], results: Results) -> bool:
    """Then the reference is wrong, or the kernel that all the paths share."""
    failed = [name for name, each in outcomes.items() if each.status == "failed"]
    if len(failed) < 2 or any(each.status == "passed" for each in outcomes.values()):
        return False
    kinds = {problem.kind for name in failed for problem in outcomes[name].problems}
    values = [compared_values(r) for name in failed if isinstance(r := results[name], Result)]
    if len(values) < len(failed) or kinds & {"no outputs", "mutated input"}:
        return False
    with np.errstate(all="ignore"):
        return not any(
            compare(name, each[name], values[0][name], OutputTolerance().allowed, equal_nan=True)
            for each in values[1:]
            for name in each.keys() & values[0].keys()
        )
