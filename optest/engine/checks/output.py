"""The `output` check: every path's outputs against the stated ones, or a checker of the test's."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from numbers import Number

import numpy as np

from optest.case import Case, Value, names_among
from optest.dtypes import Array
from optest.engine.checks.context import Context, Outcome
from optest.engine.checks.differences import choose_forward_pass
from optest.engine.checks.plain import (
    Judge,
    PlainCheck,
    Results,
    judge_every_path,
    not_returned,
    run_on_every_path,
)
from optest.engine.checks.requests import OutputRequest
from optest.engine.compare import compare, compare_form, compare_signs, outside
from optest.engine.numeric.conditioning import conditioning
from optest.engine.paths.runner import Result
from optest.engine.tolerance import NO_FLOOR, UNMEASURABLE, UNMEASURED, Conditioning, largest
from optest.errors import MAX_QUOTED, CaseError, shortened
from optest.records import Problem


def check_output(case: Case, request: OutputRequest, context: Context) -> PlainCheck:
    if not case.checked_outputs:
        why = "no_check_set covers every output" if case.unchecked else "self.outputs is empty"
        raise CaseError(f"there is nothing to compare: {why}")
    if request.checker:
        judge: Judge = partial(_ask_checker, case, request, context)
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
        outcome = Outcome.of(problems, _what_is_left_out(self.case, result))
        is_loose = any(each is UNMEASURABLE for each in self._conditioning.values())
        return outcome.in_doubt(NO_FLOOR) if is_loose else outcome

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


def _what_is_left_out(case: Case, result: Result) -> str:
    absent = ", ".join(name for name in case.checked_outputs if name not in result.outputs)
    notes = [f"the function does not return {absent}"] * bool(absent)
    notes += (f"{name} is not compared: {why}" for name, why in (case.not_compared or {}).items())
    return "; ".join(notes)


def _ask_checker(case: Case, request: OutputRequest, context: Context, result: Result) -> Outcome:
    """The checker judges the values. Shapes, dtypes and LoD are compared as always."""
    assert request.checker is not None
    problems = [
        problem
        for name, got in result.outputs.items()
        for problem in compare_form(name, got, case.outputs.values[name])
        if request.any_shape is not None
        and (problem.kind == "dtype" or name not in request.any_shape)
    ]
    try:
        objections = list(_objections(request.checker(result.outputs)))
        problems += (Problem("checker", detail=f"the checker returned {o}") for o in objections[:1])
    except CaseError:
        raise
    except Exception as error:  # that is how a checker objects
        problems.append(context.operator.problem_of(error, "checker", "the checker "))
    return Outcome.of(problems, _what_is_left_out(case, result))


def _objections(verdict: object) -> Iterator[str]:
    """Only True approves, and None, which is what an assertion returns."""
    if isinstance(verdict, str | bytes | BaseException):
        yield from [shortened(repr(verdict), MAX_QUOTED)] * bool(verdict)
    elif hasattr(verdict, "__array__") or isinstance(verdict, Number):
        truths = np.asarray(verdict)
        if not truths.all():
            yield "False"
        elif (
            truths.size and truths.dtype != bool
        ):  # perhaps a count of faults, or the size of an error
            raise _neither_yes_nor_no(verdict)
    elif isinstance(verdict, Iterable):
        for member in verdict.values() if isinstance(verdict, Mapping) else verdict:
            yield from _objections(member)
    elif verdict is not None:
        raise _neither_yes_nor_no(verdict)


def _neither_yes_nor_no(verdict: object) -> CaseError:
    return CaseError(
        f"the checker returned {shortened(repr(verdict), MAX_QUOTED)}, which says neither yes nor "
        "no. Return True or nothing to approve. Raise, or return False or a message, to object"
    )
