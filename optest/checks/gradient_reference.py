"""What gradients are judged against: one that differences have verified, or the test's own."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

import msgspec
import numpy as np

from optest.case import Case, Value, as_list, parse_value
from optest.checks.context import Context, Outcome
from optest.checks.differences import ForwardPass, cheapest_first
from optest.checks.plain import Results, gradient_label, run
from optest.checks.requests import GradientRequest
from optest.compare import compare_form, describe_mismatch, outside, worst_first
from optest.dtypes import Array, DType, as_double, coarsest
from optest.errors import CaseError
from optest.numeric.loss import Loss, components
from optest.numeric.verify import MAX_FAST_RUNS, Verdict, is_smooth, verify
from optest.paths.runner import Result
from optest.records import Problem
from optest.tolerance import rms

MAX_KINKS_EXCUSED = 2000

Reference = Callable[[Array, Result], Outcome]  # judges one input's gradient, from that run


@dataclass(frozen=True)
class References:
    case: Case
    context: Context
    by_input: dict[str, Reference]

    def judge(self, result: Result) -> Outcome:
        outcomes = [self._judge_one(name, result) for name in result.gradients]
        return Outcome.of(
            (problem for each in outcomes for problem in each.problems),
            "; ".join(each.note for each in outcomes if each.note),
            compared=all(each.status != "unchecked" for each in outcomes),
        )

    def _judge_one(self, name: str, result: Result) -> Outcome:
        got, point = result.gradients[name].array, self.case.inputs.values[name].array
        form = compare_form(gradient_label(name), Value(got), Value(point))
        if got.shape != point.shape:
            return Outcome.of(form)
        # Complex if the input is, and only then, so that a wrong dtype does not hide the values.
        got = got + 0j if point.dtype.kind == "c" else got.real
        try:
            values = self.by_input[name](got, result)
        except CaseError:
            raise
        except Exception as error:  # from the test's function, or the operator on a moved input
            values = _no_reference(name, error, self.context)
        return Outcome.of([*form, *values.problems]) if form else values


def references_for(
    case: Case,
    request: GradientRequest,
    context: Context,
    forward: ForwardPass | None,
    results: Results,
    rng: np.random.Generator,
) -> References:
    """A reference for each input. Unless the test states them, this is where they are verified."""
    assert case.backward is not None
    if not any(isinstance(each, Result) for each in results.values()):
        return References(case, context, {})
    is_wider = forward and (forward.case.inputs, forward.case.place) != (case.inputs, case.place)
    wide_results = (
        {} if is_wider else {path.name: results[path.name] for path in context.paths_on()}
    )

    def candidates(name: str, wide: Case) -> Iterator[Array]:
        """Each path's gradient in the forward pass's own dtype. A path runs when it is needed."""
        for path in cheapest_first(context):
            if path.name not in wide_results:
                wide_results[path.name] = context.attempt(wide, path, run)
            if isinstance(result := wide_results[path.name], Result):
                yield result.gradients[name].array

    by_input: dict[str, Reference] = {}
    for name in request.wrt:
        dtypes = [context.operator.dtype, case.inputs.values[name].array.dtype]
        try:
            if request.stated is not None:
                by_input[name] = Stated(name, case, request, coarsest(dtypes)).judge
                continue
            if forward is None:
                raise LookupError("no path runs the forward pass")
            dtypes += [value.array.dtype for value in forward.outputs.values()]
            loss = forward.loss(name, case.backward.cotangents, context)
            measured = Measured(gradient_label(name), loss, request, coarsest(dtypes), rng)
            measured.verify_one_of(candidates(name, replace(forward.case, backward=case.backward)))
            by_input[name] = measured.judge
        except CaseError:
            raise
        except Exception as error:  # from the operator, on an input that was moved a little
            failure = _no_reference(name, error, context)
            by_input[name] = lambda *_, failure=failure: failure
    return References(case, context, by_input)


def _no_reference(name: str, error: Exception, context: Context) -> Outcome:
    problem = context.operator.problem_of(error, lead="working out the reference ")
    return Outcome.of([msgspec.structs.replace(problem, tensor=gradient_label(name))])


@dataclass(frozen=True)
class Stated:
    """`user_defined_grads`."""

    name: str
    case: Case
    request: GradientRequest
    dtype: DType

    def judge(self, got: Array, result: Result) -> Outcome:
        label, stated, tolerance = (
            gradient_label(self.name),
            self.request.stated,
            self.request.tolerance,
        )
        assert self.case.backward is not None
        arrays = (
            stated(self.case.backward.cotangents, result.outputs) if callable(stated) else stated
        )
        expected = parse_arrays(as_list(arrays), self.request.wrt, "user_defined_grads")[self.name]
        if got.shape != expected.shape:
            shapes = f"{list(got.shape)}, user_defined_grads has {list(expected.shape)}"
            return Outcome.of([Problem("shape", label, f"shape is {shapes}")])
        allowed = tolerance.allowed(expected, tolerance.relative(self.dtype))
        wrong = outside(got, expected, allowed, equal_nan=True)
        problems = describe_mismatch(label, got, expected, allowed, wrong)
        return Outcome.of(problems, _zero_note(label, not expected.any()))


@dataclass
class Measured:
    """One gradient is verified by differences; the others are compared with that one."""

    label: str
    loss: Loss
    request: GradientRequest
    dtype: DType  # the precision of the gradients that are judged
    rng: np.random.Generator
    verified: tuple[Array, Verdict] | None = None
    # Paths that share a kernel often share every bit.
    _verdicts: dict[tuple[bytes, float], Verdict] = field(default_factory=dict)

    def verify_one_of(self, candidates: Iterator[Array]) -> None:
        rtol = self.request.tolerance.relative(self.loss.dtype, self.loss.dtype)
        for gradient in (each for each in candidates if each.shape == self.loss.shape):
            if (verdict := self._verdict(gradient, rtol)).right:
                self.verified = gradient, verdict
                return

    def judge(self, got: Array, _: Result) -> Outcome:
        tolerance = self.request.tolerance
        rtol = tolerance.relative(self.dtype, self.loss.dtype)
        if self.verified is None:
            return self._from_verdict(got, self._verdict(got, rtol), rtol)
        expected, verdict = self.verified
        if np.array_equal(got, expected):
            return self._outcome([], verdict, got)
        allowed = tolerance.allowed(expected, rtol)
        if verdict.zero:  # no scale of its own, so rounding is judged by the cotangent's
            allowed = np.maximum(allowed, min(rtol, 0.01) * rms(self.loss.weights))
        wrong = outside(got, expected, allowed)
        wrong.flat[_elements(verdict.no_claim, got)] = False
        for element in worst_first(got, expected, allowed, wrong)[:MAX_KINKS_EXCUSED]:
            if verdict.zero or is_smooth(self.loss, expected, int(element)):
                break
            wrong.flat[element] = False  # at a kink, each path may take its own side
        problems = describe_mismatch(self.label, got, expected, allowed, wrong)
        return self._outcome(problems, verdict, got)

    def _verdict(self, gradient: Array, rtol: float) -> Verdict:
        key, request = (gradient.tobytes(), rtol), self.request
        if key not in self._verdicts:
            allowed = request.tolerance.allowed(gradient, rtol)
            self._verdicts[key] = verify(
                self.loss, gradient, allowed, self.rng, request.exhaustive, request.first_step
            )
        return self._verdicts[key]

    def _from_verdict(self, got: Array, verdict: Verdict, rtol: float) -> Outcome:
        parts = components(got).copy()
        parts[list(verdict.wrong)] = list(verdict.wrong.values())
        measured = parts.view(as_double(got).dtype).reshape(got.shape)
        wrong = np.zeros(got.shape, bool)
        wrong.flat[_elements(list(verdict.wrong), got)] = True
        allowed = self.request.tolerance.allowed(got, rtol)
        problems = describe_mismatch(
            self.label, got, measured, allowed, wrong, at_least=not verdict.complete
        )
        if not verdict.repeatable:
            detail = "the operator is random from run to run. Use user_defined_grads"
            problems = [Problem("random", self.label, detail)]
        elif not problems and not verdict.complete:
            detail = (
                f"{MAX_FAST_RUNS:,} runs could not settle it, as the operator is too rough here. "
                "Use a smaller input, max_relative_error or user_defined_grads"
            )
            problems = [Problem("unsettled", self.label, detail)]
        return self._outcome(problems, verdict, got)

    def _outcome(self, problems: list[Problem], verdict: Verdict, got: Array) -> Outcome:
        if not verdict.no_claim:
            return Outcome.of(problems, _zero_note(self.label, verdict.zero))
        unclaimed = np.unique(_elements(verdict.no_claim, got)).size
        note = f"{self.label} is not defined at {unclaimed:,} of {got.size:,} elements"
        return Outcome.of(problems, note, compared=unclaimed < got.size)


def parse_arrays(items: Sequence[object], names: Collection[str], what: str) -> dict[str, Array]:
    if len(items) != len(names):
        raise CaseError(f"{what} has {len(items)} arrays, but needs one each for {list(names)}")
    return {name: parse_value(item, what).array for name, item in zip(names, items, strict=True)}


def _elements(parts: list[int], gradient: Array) -> Array:
    return np.array([part // 2 for part in parts] if gradient.dtype.kind == "c" else parts, int)


def _zero_note(label: str, zero: bool) -> str:
    return f"{label} is zero everywhere" if zero else ""
