"""What gradients are judged against: one that differences have verified, or the test's own."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from optest.case import Case, Value, as_list, parse_value
from optest.checks.context import Context, Outcome
from optest.checks.differences import ForwardPass, cheapest_first, try_run, with_arrays
from optest.checks.plain import Results, gradient_label, run
from optest.checks.requests import GradientRequest
from optest.compare import compare_form, describe_mismatch, outside
from optest.dtypes import Array, DType, as_double, coarsest, epsilon
from optest.errors import CaseError
from optest.numeric.conditioning import conditioning
from optest.numeric.loss import Loss, components
from optest.numeric.probes import Claim
from optest.numeric.verify import Method, Verdict, verify
from optest.paths import Path
from optest.paths.runner import Result
from optest.records import Problem
from optest.tolerance import (
    UNMEASURABLE,
    UNMEASURED,
    Conditioning,
    GradientScales,
    largest,
    rms,
    typical,
)

LEAST_JUDGED = 0.5  # of an input's elements. With fewer, the check is `unchecked`

Gradients = Mapping[str, Array]  # by input


@dataclass
class Reference:
    """It serves every path and variant of one gradient check."""

    case: Case
    request: GradientRequest
    context: Context
    source: tuple[Case, Path] | None  # where gradients at other inputs come from
    _conditioning: dict[str, Conditioning] = field(default_factory=dict)

    def judge(self, result: Result) -> Outcome:
        problems, fitting = [], {}
        for name, value in result.gradients.items():
            got, point = value.array, self.case.inputs.values[name].array
            problems += compare_form(gradient_label(name), Value(got), Value(point))
            # Complex if the input is, and only then, so that a wrong dtype hides no value.
            if got.shape == point.shape:
                fitting[name] = got + 0j if point.dtype.kind == "c" else got.real
        values = self.judge_values(fitting, result) if fitting else Outcome("passed")
        return Outcome.of([*problems, *values.problems]) if problems else values

    def judge_values(self, gradients: Gradients, result: Result) -> Outcome:
        return _no_reference(gradients, LookupError("no path runs the forward pass"), self.context)

    def dtype_of(self, name: str) -> DType:
        return coarsest([self.context.operator.dtype, self.case.inputs.values[name].array.dtype])

    def scales(self, dtype: DType) -> GradientScales:
        return GradientScales(dtype, *self._cotangent_and_output)

    @cached_property
    def _cotangent_and_output(self) -> tuple[float, float]:
        assert self.case.backward is not None
        cotangents = self.case.backward.cotangents
        outputs = (self.case.outputs.values[name].array for name in cotangents)
        return max(rms(each.array) for each in cotangents.values()), largest(*outputs)

    def allowed(
        self, name: str, expected: Array, dtype: DType, rtol: float, relaxed: bool
    ) -> Array:
        measured = self._measure(name, expected.shape) if relaxed else UNMEASURED
        return self.request.tolerance.allowed(expected, rtol, self.scales(dtype), measured)

    def wrong_elements(
        self, name: str, got: Array, expected: Array, dtype: DType, rtol: float
    ) -> tuple[Array, Array]:
        """And what each was allowed. Conditioning is measured only if an element is in doubt."""
        for relaxed in (False, True):
            allowed = self.allowed(name, expected, dtype, rtol, relaxed)
            if not (wrong := outside(got, expected, allowed, equal_nan=True)).any():
                break
        return wrong, allowed

    def gradients_at(self, arrays: Mapping[str, Array]) -> Gradients | None:
        """The kernel's, with those inputs and cotangents in the place of the case's."""
        result = self.source and try_run(
            with_arrays(self.source[0], arrays), self.source[1], self.context
        )
        return {name: each.array for name, each in result.gradients.items()} if result else None

    def _measure(self, name: str, shape: tuple[int, ...]) -> Conditioning:
        if self.source is None or (backward := self.source[0].backward) is None:
            return UNMEASURABLE
        if name not in self._conditioning:
            cotangents = {f"{n}.cotangent": each for n, each in backward.cotangents.items()}
            values = {**self.source[0].inputs.values, **cotangents}
            self._conditioning[name] = conditioning(
                lambda arrays: (self.gradients_at(arrays) or {}).get(name),
                {name: value.array for name, value in values.items()},
                linear_in=cotangents,
            )
        measured = self._conditioning[name]
        return measured if np.shape(measured.spread) == shape else UNMEASURABLE


class Stated(Reference):
    """`user_defined_grads`."""

    def judge_values(self, gradients: Gradients, result: Result) -> Outcome:
        assert self.case.backward is not None
        arrays = stated = self.request.stated
        try:
            if callable(stated):
                arrays = as_list(stated(self.case.backward.cotangents, result.outputs))
        except CaseError:
            raise
        except Exception as error:  # from the test's function
            return _no_reference(gradients, error, self.context)
        expected = parse_arrays(as_list(arrays), self.request.wrt, "user_defined_grads")
        problems = [
            p for name in gradients for p in self._compare(name, gradients[name], expected[name])
        ]
        return Outcome.of(problems, _zero_note(n for n in gradients if not expected[n].any()))

    def _compare(self, name: str, got: Array, expected: Array) -> list[Problem]:
        label, dtype = gradient_label(name), self.dtype_of(name)
        if got.shape != expected.shape:
            shapes = f"{list(got.shape)}, user_defined_grads has {list(expected.shape)}"
            return [Problem("shape", label, f"shape is {shapes}")]
        rtol = self.request.tolerance.relative(dtype)
        wrong, allowed = self.wrong_elements(name, got, expected, dtype, rtol)
        return describe_mismatch(label, got, expected, allowed, wrong)


@dataclass
class Findings:
    """A verdict, input by input, with an entry for each element."""

    verdict: Verdict
    loss: Loss
    names: Sequence[str]

    def mask(self, name: str, of_components: Array) -> Array:
        number = self.names.index(name)
        like, part = self.loss.inputs[number], of_components[self.loss.parts[number]]
        return np.asarray(
            (part[::2] | part[1::2] if like.dtype.kind == "c" else part).reshape(like.shape)
        )

    def is_free(self, name: str) -> Array:
        """Where two right gradients may differ."""
        return self.mask(name, self.verdict.at_kinks | self.verdict.unjudged)


class Measured(Reference):
    """One path's gradient is verified by differences; the others are compared with that one."""

    def start(self, forward: ForwardPass, results: Results, rng: np.random.Generator) -> None:
        self._forward, self._rng = forward, rng
        self._findings: dict[tuple[object, ...], Findings] = {}  # paths often share every bit
        self._verified: tuple[Gradients, Findings] | None = None
        sources = []
        for source, gradients in self._candidates(results):
            self.source = source
            sources.append(source)
            if (found := self._verify(gradients, None)).verdict.right:
                self._verified = gradients, found
                return
        self.source = sources[0] if sources else None

    def judge_values(self, gradients: Gradients, result: Result) -> Outcome:
        if self._verified is None:
            found = self._verify(gradients, coarsest(map(self.dtype_of, gradients)))
            return self._outcome(self._problems_in(found, gradients), found, gradients)
        expected, verified = self._verified
        differing = {
            name: self.wrong_elements(
                name, got, expected[name], *self._precision(self.dtype_of(name))
            )
            for name, got in gradients.items()
            if not np.array_equal(got, expected[name], equal_nan=True)
        }
        if not any(wrong.any() for wrong, _ in differing.values()):
            return self._outcome([], verified, gradients)
        # At a kink each path may take its own side, so there this one is verified by itself.
        masks = [
            differing[n][0] if n in differing else np.zeros(g.shape, bool)
            for n, g in gradients.items()
        ]
        own = self._verify(gradients, coarsest(map(self.dtype_of, gradients)), masks)
        problems = []
        for name, (wrong, allowed) in differing.items():
            is_free = verified.is_free(name) | own.mask(name, own.verdict.at_kinks)
            label, got = gradient_label(name), gradients[name]
            problems += describe_mismatch(label, got, expected[name], allowed, wrong & ~is_free)
        return self._outcome(problems or self._problems_in(own, gradients), verified, gradients)

    def dtype_of(self, name: str) -> DType:
        outputs = (value.array.dtype for value in self._forward.outputs.values())
        return coarsest([super().dtype_of(name), *outputs])

    def allowed(
        self, name: str, expected: Array, dtype: DType, rtol: float, relaxed: bool
    ) -> Array:
        """A gradient that is nothing but rounding, as that of `x / |x|`, has no size to go by."""
        allowed, scales = super().allowed(name, expected, dtype, rtol, relaxed), self.scales(dtype)
        wide, x = self._forward.dtype(self.request.wrt), self.case.inputs.values[name].array
        natural = max(typical(each.array) for each in self._forward.outputs.values())
        noise = (
            epsilon(wide) ** (2 / 3) * min(natural / (typical(x) or 1.0), 1e4) * scales.cotangent
        )
        if largest(expected) > noise:
            return allowed
        is_narrower = epsilon(dtype) > epsilon(wide)
        return np.maximum(allowed, min(rtol, 0.01) * scales.cotangent if is_narrower else noise)

    def _precision(self, dtype: DType) -> tuple[DType, float]:
        return dtype, self.request.tolerance.relative(dtype, self._forward.dtype(self.request.wrt))

    def _candidates(self, results: Results) -> Iterator[tuple[tuple[Case, Path], Gradients]]:
        """Each path's gradient in the forward pass's own dtype. A path runs when it is needed."""
        case, wide = self.case, replace(self._forward.case, backward=self.case.backward)
        is_wider = (wide.inputs, wide.place) != (case.inputs, case.place)
        for path in cheapest_first(self.context):
            is_new = is_wider or path.name in self.context.off
            result = self.context.attempt(wide, path, run) if is_new else results[path.name]
            if isinstance(result, Result):
                gradients = {name: each.array for name, each in result.gradients.items()}
                points = (wide.inputs.values[name].array for name in gradients)
                if all(map(_has_the_form_of, gradients.values(), points)):
                    yield (wide, path), gradients

    def _verify(
        self, gradients: Gradients, dtype: DType | None, only: Sequence[Array] | None = None
    ) -> Findings:
        """`dtype` is the gradients' precision, if that is not the forward pass's."""
        assert self.case.backward is not None
        names, tolerance = list(gradients), self.request.tolerance
        dtype, rtol = self._precision(dtype or self._forward.dtype(self.request.wrt))
        key = (
            epsilon(dtype),
            only is None,
            *((n, hash(g.tobytes())) for n, g in gradients.items()),
        )
        if key in self._findings:
            return self._findings[key]
        loss = self._forward.loss(names, self.case.backward.cotangents, self.context)

        def by_component(arrays: Sequence[Array]) -> Array:
            counts = (2 if each.dtype.kind == "c" else 1 for each in loss.inputs)
            return np.concatenate(
                [np.repeat(a.ravel(), n) for a, n in zip(arrays, counts, strict=True)]
            )

        def allowed(relaxed: bool = True) -> Array:
            return by_component(
                [self.allowed(n, gradients[n], dtype, rtol, relaxed) for n in names]
            )

        def gradient_at(x: Array) -> Array | None:
            found = self.gradients_at(dict(zip(names, loss.as_inputs(x), strict=True)))
            flat = components(*(found[name] for name in names)) if found else None
            return flat if flat is not None and flat.size == x.size else None

        claim = Claim(loss, components(*gradients.values()), allowed(relaxed=False), rtol, dtype)
        step, exhaustive = self.request.first_step, self.request.exhaustive and only is None
        method = Method(self._rng, gradient_at, allowed, step, exhaustive, tolerance.judges_kinks)
        verdict = verify(loss, claim, method, by_component(only) if only else None)
        return self._findings.setdefault(key, Findings(verdict, loss, names))

    def _problems_in(self, found: Findings, gradients: Gradients) -> list[Problem]:
        verdict, loss = found.verdict, found.loss
        if not verdict.repeatable:
            detail = "the operator is random from run to run. Use user_defined_grads"
            return [Problem("random", gradient_label(name), detail) for name in gradients]
        problems = []
        measured, is_wrong = components(*gradients.values()).copy(), np.zeros(loss.x.size, bool)
        measured[list(verdict.wrong)] = list(verdict.wrong.values())
        is_wrong[list(verdict.wrong)] = True
        for (name, got), part in zip(gradients.items(), loss.parts, strict=True):
            if (wrong := found.mask(name, is_wrong)).any():
                expected = measured[part].view(as_double(got).dtype).reshape(got.shape)
                allowed = self.allowed(name, expected, *self._precision(self.dtype_of(name)), True)
                label, at_least = gradient_label(name), not verdict.complete
                problems += describe_mismatch(label, got, expected, allowed, wrong, at_least)
        for tie in () if problems else verdict.wrong_ties:
            is_wrong[:], is_wrong[tie] = False, True
            name = next(name for name in gradients if found.mask(name, is_wrong).any())
            index = np.argwhere(found.mask(name, is_wrong))[0].tolist()
            detail = (
                f"{tie.size:,} tied elements differ; the first is at {index}: their gradients "
                "do not add up to the slope of moving them together"
            )
            problems.append(Problem("tie", gradient_label(name), detail))
        return problems

    def _outcome(self, problems: list[Problem], found: Findings, gradients: Gradients) -> Outcome:
        notes, is_enough = [_zero_note(n for n, each in gradients.items() if not each.any())], True
        for name, got in gradients.items() if found.verdict.unjudged.any() else ():
            if unjudged := int(found.mask(name, found.verdict.unjudged).sum()):
                judged = f"{got.size - unjudged:,} of {got.size:,} elements"
                notes.append(f"{gradient_label(name)} could be judged at {judged}")
                is_enough &= got.size - unjudged >= LEAST_JUDGED * got.size
        return Outcome.of(problems, "; ".join(filter(None, notes)), compared=is_enough)


def reference_for(
    case: Case,
    request: GradientRequest,
    context: Context,
    forward: ForwardPass | None,
    results: Results,
    rng: np.random.Generator,
) -> Reference:
    """Unless the test states the gradients, this is where they are verified."""
    ran = [path for path in cheapest_first(context) if isinstance(results[path.name], Result)]
    if request.stated is not None:
        return Stated(case, request, context, (case, ran[0]) if ran else None)
    if forward is None or not any(isinstance(each, Result) for each in results.values()):
        return Reference(case, request, context, None)
    measured = Measured(case, request, context, None)
    measured.start(forward, results, rng)
    return measured


def parse_arrays(items: Sequence[object], names: Collection[str], what: str) -> dict[str, Array]:
    if len(items) != len(names):
        raise CaseError(f"{what} has {len(items)} arrays, but needs one each for {list(names)}")
    return {name: parse_value(item, what).array for name, item in zip(names, items, strict=True)}


def _has_the_form_of(gradient: Array, point: Array) -> bool:
    return gradient.shape == point.shape and (gradient.dtype.kind == "c") == (
        point.dtype.kind == "c"
    )


def _no_reference(names: Collection[str], error: Exception, context: Context) -> Outcome:
    problem = context.operator.problem_of(error, lead="working out the reference ")
    return Outcome.of(problem.replace(tensor=gradient_label(name)) for name in names)


def _zero_note(names: Iterator[str]) -> str:
    return "; ".join(f"{gradient_label(name)} is zero everywhere" for name in names)
