"""What one input's gradient is judged against: differences, or the test's own values."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from optest.checks.outcome import Judgement
from optest.compare import describe_mismatch, outside, worst_first
from optest.dtypes import Array, DType, as_double
from optest.numeric.loss import Loss, components
from optest.numeric.verify import MAX_FAST_RUNS, Verdict, is_smooth, verify
from optest.records import Problem
from optest.tolerance import GradientTolerance, rms

MAX_KINKS_EXCUSED = 2000


@dataclass(frozen=True)
class Stated:
    """`user_defined_grads`."""

    label: str
    expected: Array
    tolerance: GradientTolerance
    dtype: DType

    def judge(self, got: Array) -> Judgement:
        if got.shape != self.expected.shape:
            shapes = f"{list(got.shape)}, user_defined_grads has {list(self.expected.shape)}"
            return Judgement((Problem("shape", f"{self.label}: shape is {shapes}"),))
        allowed = self.tolerance.allowed(self.expected, self.tolerance.relative(self.dtype))
        wrong = outside(got, self.expected, allowed, equal_nan=True)
        problems = describe_mismatch(self.label, got, self.expected, allowed, wrong)
        return Judgement(tuple(problems), _zero_note(self.label, not self.expected.any()))


@dataclass
class Measured:
    """One gradient is verified by differences; the others are compared with that one."""

    label: str
    loss: Loss
    candidates: Callable[[], Iterable[Array]]  # each path's gradient in the loss's own dtype
    tolerance: GradientTolerance
    dtype: DType  # the precision of the gradients that are judged
    rng: np.random.Generator
    exhaustive: bool
    first_step: float | None

    def __post_init__(self) -> None:
        self._verdicts: dict[tuple[bytes, float], Verdict] = {}

    def judge(self, got: Array) -> Judgement:
        rtol = self.tolerance.relative(self.dtype, self.loss.dtype)
        if self._verified is None:
            return self._from_verdict(got, self._verdict(got, rtol), rtol)
        expected, verdict = self._verified
        allowed = self.tolerance.allowed(expected, rtol)
        if verdict.zero:  # no scale of its own, so rounding is judged by the cotangent's
            allowed = np.maximum(allowed, min(rtol, 0.01) * rms(self.loss.weights))
        wrong = outside(got, expected, allowed)
        wrong.flat[_elements(verdict.no_claim, got)] = False
        for element in worst_first(got, expected, allowed, wrong)[:MAX_KINKS_EXCUSED]:
            if verdict.zero or is_smooth(self.loss, expected, int(element)):
                break
            wrong.flat[element] = False  # at a kink, each path may take its own side
        problems = describe_mismatch(self.label, got, expected, allowed, wrong)
        return self._judgement(problems, verdict, got)

    @cached_property
    def _verified(self) -> tuple[Array, Verdict] | None:
        rtol = self.tolerance.relative(self.loss.dtype, self.loss.dtype)
        verdicts = ((each, self._verdict(each, rtol)) for each in self.candidates())
        return next((pair for pair in verdicts if pair[1].right), None)

    def _verdict(self, gradient: Array, rtol: float) -> Verdict:
        key = (gradient.tobytes(), rtol)  # paths that share a kernel often share every bit
        if key not in self._verdicts:
            allowed = self.tolerance.allowed(gradient, rtol)
            self._verdicts[key] = verify(
                self.loss, gradient, allowed, self.rng, self.exhaustive, self.first_step
            )
        return self._verdicts[key]

    def _from_verdict(self, got: Array, verdict: Verdict, rtol: float) -> Judgement:
        parts = components(got).copy()
        parts[list(verdict.wrong)] = list(verdict.wrong.values())
        measured = parts.view(as_double(got).dtype).reshape(got.shape)
        wrong = np.zeros(got.shape, bool)
        wrong.flat[_elements(list(verdict.wrong), got)] = True
        allowed = self.tolerance.allowed(got, rtol)
        problems = describe_mismatch(
            self.label, got, measured, allowed, wrong, at_least=not verdict.complete
        )
        if not verdict.repeatable:
            text = f"{self.label}: the operator is random from run to run. Use user_defined_grads"
            problems = [Problem("random", text)]
        elif not problems and not verdict.complete:
            text = (
                f"{self.label}: {MAX_FAST_RUNS:,} runs could not settle it, as the operator is too "
                "rough here. Use a smaller input, max_relative_error or user_defined_grads"
            )
            problems = [Problem("unsettled", text)]
        return self._judgement(problems, verdict, got)

    def _judgement(self, problems: list[Problem], verdict: Verdict, got: Array) -> Judgement:
        unclaimed = np.unique(_elements(verdict.no_claim, got)).size
        if not unclaimed:
            return Judgement(tuple(problems), _zero_note(self.label, verdict.zero))
        note = f"{self.label} is not defined at {unclaimed:,} of {got.size:,} elements"
        return Judgement(tuple(problems), note, compared=unclaimed < got.size)


def _elements(parts: list[int], gradient: Array) -> Array:
    return np.array([part // 2 for part in parts] if gradient.dtype.kind == "c" else parts, int)


def _zero_note(label: str, zero: bool) -> str:
    return f"{label} is zero everywhere" if zero else ""
