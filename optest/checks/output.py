"""The `output` check: every path's outputs against the stated ones, or a checker of the test's."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from optest.case import Case, Value, Values, names_among
from optest.checks.context import Context, Outcome
from optest.checks.differences import choose_forward_pass
from optest.checks.plain import (
    Judge,
    PlainCheck,
    Results,
    judge_every_path,
    not_returned,
    run_on_every_path,
)
from optest.checks.requests import OutputRequest
from optest.compare import compare, compare_signs, outside
from optest.dtypes import Array
from optest.errors import CaseError
from optest.numeric.conditioning import conditioning
from optest.paths.runner import Result
from optest.records import Problem
from optest.tolerance import UNMEASURED, Conditioning, largest


def check_output(case: Case, request: OutputRequest, context: Context) -> PlainCheck:
    if not case.checked_outputs:
        why = "no_check_set covers every output" if case.unchecked else "self.outputs is empty"
        raise CaseError(f"there is nothing to compare: {why}")
    if request.checker:
        judge: Judge = partial(_ask_checker, context, request.checker)
    else:
        judge = _Stated(case, request, context).judge
    results = run_on_every_path(case, context)
    outcomes = judge_every_path(case, context, results, judge)
    for name, problems in _never_returned(case, context, results):
        outcomes[name] = outcomes[name].adding(problems)
    stated = [case.outputs.values[name].array for name in case.checked_outputs]
    exemptions = {
        "tolerance": any(map(request.tolerance.is_looser_than_default, stated)),
        "no_check_set": bool(case.unchecked),
    }
    return PlainCheck("output", context, case, request, judge, results, outcomes, exemptions)


def _never_returned(
    case: Case, context: Context, results: Results
) -> Iterator[tuple[str, list[Problem]]]:
    """By path. A function may leave out what another path, or the legacy operator, returns."""
    ran = {name: each for name, each in results.items() if isinstance(each, Result)}
    anywhere = {name for each in ran.values() for name in each.outputs}
    promised = case.outputs.resolve(names_among(case.outputs, case.api and case.api.returns), "")
    for path, result in ran.items():
        missing = [
            name
            for name in case.checked_outputs
            if name not in result.outputs
            and (name in promised or not (name in anywhere or context.operator.is_legacy))
        ]
        if missing and result.outputs and path not in context.off:
            yield path, not_returned(missing)


@dataclass
class _Stated:
    case: Case
    request: OutputRequest
    context: Context
    _conditioning: dict[str, Conditioning] = field(default_factory=dict)

    def judge(self, result: Result) -> Outcome:
        problems = [p for name, got in result.outputs.items() for p in self._compare(name, got)]
        left_out = ", ".join(n for n in self.case.checked_outputs if n not in result.outputs)
        return Outcome.of(problems, left_out and f"the function does not return {left_out}")

    def _compare(self, name: str, got: Value) -> list[Problem]:
        """Conditioning takes runs to measure, so it waits until an element is in doubt."""
        expected, request = self.case.outputs.values[name], self.request

        def allowed(array: Array) -> Array:
            inputs = self.case.inputs
            size = largest(*(inputs.values[each].array for each in inputs.inexact))
            strict = request.tolerance.allowed(array, size, UNMEASURED)
            mine = got.array.reshape(array.shape)
            is_in_doubt = outside(mine, array, strict, request.equal_nan) & np.isfinite(mine)
            if request.tolerance.atol is not None or not is_in_doubt.any():
                return strict
            return request.tolerance.allowed(array, size, self._measure(name))

        problems = compare(name, got, expected, allowed, request.equal_nan)
        return problems or (compare_signs(name, got, expected) if request.negative_zeros else [])

    def _measure(self, name: str) -> Conditioning:
        if name not in self._conditioning:
            stated = self.case.outputs.values[name]
            forward = choose_forward_pass([self.case], {name: stated}, self.context)

            def output_at(arrays: Mapping[str, Array]) -> Array | None:
                outputs = forward and forward.outputs_at(arrays, self.context)
                if outputs and outputs[name].array.shape == stated.array.shape:
                    return outputs[name].array
                return None

            inputs = {name: value.array for name, value in self.case.inputs.values.items()}
            self._conditioning[name] = conditioning(output_at, inputs)
        return self._conditioning[name]


def _ask_checker(context: Context, checker: Callable[[Values], object], result: Result) -> Outcome:
    try:
        objects = _objects(checker(result.outputs))
    except Exception as error:  # that is how a checker objects
        return Outcome.of([context.operator.problem_of(error, "checker", "the checker ")])
    if objects:
        return Outcome.of([Problem("checker", detail="the checker returned False")])
    return Outcome("passed")


def _objects(verdict: object) -> bool:
    """None is no objection, since that is what an assertion returns."""
    if hasattr(verdict, "__array__"):
        return not np.all(np.asarray(verdict))
    if isinstance(verdict, Iterable) and not isinstance(verdict, str):
        return any(map(_objects, verdict.values() if isinstance(verdict, Mapping) else verdict))
    return verdict is not None and not isinstance(verdict, str) and not verdict
