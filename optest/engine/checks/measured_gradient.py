"""A reference that is measured: one path's gradient, which differences have verified."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from optest.case import Case
from optest.dtypes import Array, DType, as_double, coarsest, epsilon
from optest.engine.checks.context import Context, Outcome
from optest.engine.checks.differences import ForwardPass, cheapest_first
from optest.engine.checks.gradient_reference import Gradients, Reference, zero_note
from optest.engine.checks.plain import Results, run
from optest.engine.checks.requests import GradientRequest
from optest.engine.compare import describe_mismatch, shared, with_evidence
from optest.engine.numeric.element import Slopes
from optest.engine.numeric.loss import components
from optest.engine.numeric.probes import Claim
from optest.engine.numeric.search import Method, Verification
from optest.engine.numeric.verify import verify
from optest.engine.paths import ExecutionPath
from optest.engine.paths.runner import Result
from optest.engine.tolerance import largest, typical
from optest.records import Problem, gradient_label

LEAST_JUDGED = 0.5  # of an input's elements. With fewer, the check is `unchecked`
MAX_SLOPES_KEPT = 20


@dataclass(frozen=True, eq=False)
class Tie:
    """The evidence of tied elements whose gradients do not add up."""

    names: list[str]  # of inputs
    indices: Array  # among the components of all of them
    forward: ForwardPass


class Measured(Reference):
    """Verifies a gradient in the widest dtype, and compares each path's with that one."""

    def __init__(
        self,
        case: Case,
        request: GradientRequest,
        context: Context,
        forward: ForwardPass,
        results: Results,
        rng: np.random.Generator,
    ) -> None:
        super().__init__(case, request, context, None)
        self._forward, self._rng, self._wide = forward, rng, forward.dtype(request.wrt)
        self._verdicts: dict[tuple[object, ...], Verification] = {}  # paths often share every bit
        self._verified: dict[str, tuple[Array, Verification]] = {}
        self._refuted: dict[str, tuple[Array, Verification]] = {}  # of use if none is verified
        first = None
        for source, gradients in self._candidates(results):
            self.source, first = source, first or source
            for name in (name for name in gradients if name not in self._verified):
                if (verdict := self._verify({name: gradients[name]}, self._wide)).right:
                    self._verified[name] = shared(gradients[name]), verdict
                self._refuted.setdefault(name, (gradients[name], verdict))
            if self._verified.keys() == gradients.keys():
                return
        self.source = first

    def judge_values(self, gradients: Gradients, result: Result) -> Outcome:
        problems: list[Problem] = []
        notes, is_enough, kinks = [], True, {}
        for name, got in gradients.items():
            found, verdict = self._judge_one(name, got)
            problems, kinks[name] = problems + found, verdict.at_kinks
            if unjudged := int(_elements(verdict.unjudged, got).sum()):
                size = self.case.inputs.values[name].stored.size
                judged = f"{max(size - unjudged, 0):,} of {size:,} elements"
                notes.append(f"{gradient_label(name)} could be judged at {judged}")
                is_enough &= size - unjudged >= LEAST_JUDGED * size
            if self.is_lost_in_saturation(name, self._verified.get(name, [got])[0]):
                notes.append(f"{gradient_label(name)} is smaller than its own rounding")
                is_enough = False
        notes += (zero_note(name) for name, got in gradients.items() if not got.any())
        problems = problems or self._ties_between_inputs(gradients, kinks)
        return Outcome.of(problems, "; ".join(notes), compared=is_enough)

    def dtype_of(self, name: str) -> DType:
        return coarsest([super().dtype_of(name), self._forward.dtype([])])

    def rtol(self, dtype: DType) -> float:
        return self.request.tolerance.relative(dtype, self._wide)

    def allowed(self, name: str, expected: Array, dtype: DType, relaxed: bool) -> Array:
        """The allowances, with a floor for a gradient that is only rounding, as for `x / |x|`."""
        allowed, cotangent = super().allowed(name, expected, dtype, relaxed), self.scales.cotangent
        output = self._forward.largest_output
        slope = min(output / (typical(self.case.inputs.values[name].array) or 1.0), 1e4)
        if largest(expected) > (noise := epsilon(self._wide) ** (2 / 3) * slope * cotangent):
            return allowed
        is_verified = expected is self._verified.get(name, [None])[0]
        if is_verified and epsilon(dtype) > epsilon(self._wide):
            noise = min(self.rtol(dtype), 0.01) * cotangent
        return np.asarray(np.maximum(allowed, noise))

    def _candidates(
        self, results: Results
    ) -> Iterator[tuple[tuple[Case, ExecutionPath], Gradients]]:
        """Each path's gradient in the forward pass's own dtype. A path runs when it is needed."""
        case, wide = self.case, replace(self._forward.case, backward=self.case.backward)
        is_wider = (wide.inputs, wide.place) != (case.inputs, case.place)

        def gradients_on(path: ExecutionPath) -> Gradients | None:
            """A function of its own, so that the rest of a large result is freed."""
            is_new = is_wider or path.name in self.context.off
            result = self.context.attempt(wide, path, run) if is_new else results[path.name]
            return self.fitting(result) if isinstance(result, Result) else None

        for path in cheapest_first(self.context):
            if (gradients := gradients_on(path)) is not None:
                yield (wide, path), gradients

    def _judge_one(self, name: str, got: Array) -> tuple[list[Problem], Verification]:
        dtype = self.dtype_of(name)
        if name not in self._verified:
            verdict = self._shared_fault(name, got, dtype) or self._verify({name: got}, dtype)
            return self._problems(name, got, verdict), verdict
        expected, verdict = self._verified[name]
        if got is expected or np.array_equal(got, expected, equal_nan=True):
            return [], verdict
        is_free = _elements(verdict.at_kinks | verdict.unjudged, got)
        wrong, allowed = self.wrong_elements(name, got, expected, dtype, is_free)
        if not wrong.any():
            return [], verdict
        # At a kink each path may take its own side, so there this one is verified by itself.
        own = self._verify({name: got}, dtype, _components(wrong, got))
        wrong &= ~(is_free | _elements(own.at_kinks & ~own.unjudged, got))
        right, indices = components(expected), np.flatnonzero(_components(wrong, got))
        slopes = {i: Slopes(right[i], right[i]) for i in indices[:MAX_SLOPES_KEPT].tolist()}
        problems = describe_mismatch(gradient_label(name), got, expected, allowed, wrong)
        problems = self._with_slopes(problems, slopes, _components(allowed, got))
        own = replace(own, at_kinks=own.at_kinks | verdict.at_kinks, unjudged=verdict.unjudged)
        return problems or self._problems(name, got, own), own

    def _shared_fault(self, name: str, got: Array, dtype: DType) -> Verification | None:
        """Where a coarse gradient repeats an error of the wide one. Probes might not see that."""
        wide, verdict = self._refuted.get(name, (got, None))
        if verdict is None or not verdict.wrong or epsilon(dtype) == epsilon(self._wide):
            return None
        mine, theirs = components(got), components(wide)
        allowed = _components(self.allowed(name, wide, dtype, relaxed=False), got)
        wrong = {
            index: slopes
            for index, slopes in verdict.wrong.items()
            for slope in [slopes.nearest(theirs[index])]
            if 4 * abs(mine[index] - theirs[index]) < abs(theirs[index] - slope)
            and abs(mine[index] - slope) > max(self.rtol(dtype), 0.01) * abs(slope) * 2
            and abs(mine[index] - slope) > allowed[index]
        }
        return replace(verdict, wrong=wrong) if wrong else None

    def _ties_between_inputs(
        self, gradients: Gradients, kinks: Mapping[str, Array]
    ) -> list[Problem]:
        """Judge ties as in `maximum(x, y)`: each gradient may be valid, and their sum wrong."""
        if len(gradients) < 2 or not any(each.any() for each in kinks.values()):
            return []
        sizes = {n: np.abs(components(self.case.inputs.values[n].array)) for n in gradients}
        tied = [
            kinks[name]
            & np.isin(sizes[name], np.concatenate([sizes[n] for n in sizes if n != name]))
            for name in gradients
        ]
        if not (only := np.concatenate(tied)).any():
            return []
        dtype = coarsest(map(self.dtype_of, gradients))
        ties = self._verify(gradients, dtype, only).wrong_ties
        return [self._tie_problem(list(gradients), tie, "") for tie in ties]

    def _verify(
        self, gradients: Gradients, dtype: DType, only: Array | None = None
    ) -> Verification:
        """Test gradients by differences. `dtype` is the precision that they were worked out in."""
        assert self.case.backward is not None
        names, request = list(gradients), self.request
        key = epsilon(dtype), only is None, *((n, hash(g.tobytes())) for n, g in gradients.items())
        if key in self._verdicts:
            return self._verdicts[key]
        loss = self._forward.loss(names, self.case.backward.cotangents, self.context)

        def allowed(relaxed: bool = True) -> Array:
            pairs = gradients.items()
            return components(
                *(_components(self.allowed(n, g, dtype, relaxed), g) for n, g in pairs)
            )

        def gradient_at(x: Array) -> Array | None:
            found = self.gradients_at(dict(zip(names, loss.as_inputs(x), strict=True)))
            return components(*map(found.__getitem__, names)) if found.keys() >= {*names} else None

        claimed, strict = components(*gradients.values()), partial(allowed, relaxed=False)
        claim = Claim(loss, claimed, strict, self.rtol(dtype), dtype)
        exhaustive, kinks = request.exhaustive and only is None, request.tolerance.judges_kinks
        method = Method(self._rng, gradient_at, allowed, request.first_step, exhaustive, kinks)
        return self._verdicts.setdefault(key, verify(loss, claim, method, only))

    def _problems(self, name: str, got: Array, verdict: Verification) -> list[Problem]:
        label, is_wrong = gradient_label(name), np.zeros(verdict.at_kinks.size, bool)
        if not verdict.repeatable:
            detail = "the operator is random from run to run. Use user_defined_grads"
            return [Problem("random", label, detail)]
        for tie in () if verdict.wrong else verdict.wrong_ties:
            is_wrong[tie] = True
            where = f"; the first is at {np.argwhere(_elements(is_wrong, got))[0].tolist()}"
            return [self._tie_problem([name], tie, where)]
        if not verdict.wrong:
            return []
        measured = components(got).copy()
        for index, slopes in verdict.wrong.items():
            measured[index], is_wrong[index] = slopes.nearest(measured[index]), True
        expected = measured.view(as_double(got).dtype).reshape(got.shape)
        allowed = self.allowed(name, expected, self.dtype_of(name), relaxed=True)
        wrong = _elements(is_wrong, got)
        problems = describe_mismatch(label, got, expected, allowed, wrong, not verdict.complete)
        return self._with_slopes(problems, verdict.wrong, _components(allowed, got))

    def _with_slopes(
        self, problems: list[Problem], slopes: Mapping[int, Slopes], allowed: Array
    ) -> list[Problem]:
        bounds = {index: each.bounds(allowed[index]) for index, each in slopes.items()}
        return with_evidence(problems, source=self._forward, slopes=bounds)

    def _tie_problem(self, names: list[str], tie: Array, where: str) -> Problem:
        why = "their gradients do not add up to the slope of moving them together"
        label, evidence = gradient_label(" and ".join(names)), Tie(names, tie, self._forward)
        detail = f"{tie.size:,} tied elements differ{where}: {why}"
        return Problem("tie", label, detail, evidence=evidence)


def _elements(mask: Array, like: Array) -> Array:
    """From a mask of components to one of elements."""
    return (mask[::2] | mask[1::2] if like.dtype.kind == "c" else mask).reshape(like.shape)


def _components(of_elements: Array, like: Array) -> Array:
    """From a value for each element to one for each component."""
    return np.repeat(of_elements, 2) if like.dtype.kind == "c" else of_elements.ravel()
