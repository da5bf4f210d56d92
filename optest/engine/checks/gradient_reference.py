"""What gradients are judged against. `measured_gradient.py` has the usual kind of reference."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from optest.case import Case, Value, Values, as_list, parse_value
from optest.dtypes import Array, DType, as_double, as_dtype, coarsest
from optest.engine.checks.context import Context, Outcome
from optest.engine.checks.differences import try_run, with_arrays
from optest.engine.checks.requests import GradientRequest
from optest.engine.compare import (
    Expected,
    compare_form,
    describe_mismatch,
    in_the_shape_of,
    outside,
)
from optest.engine.numeric.conditioning import conditioning
from optest.engine.paths import ExecutionPath
from optest.engine.paths.runner import Result
from optest.engine.tolerance import (
    NO_FLOOR,
    UNMEASURABLE,
    UNMEASURED,
    Conditioning,
    GradientScales,
    largest,
    rms,
)
from optest.errors import CaseError
from optest.records import Problem, gradient_label

Gradients = Mapping[str, Array]  # by input


class Reference:
    """Judges the gradients of every path and variant of one check. By itself, it fails them all."""

    def __init__(
        self,
        case: Case,
        request: GradientRequest,
        context: Context,
        source: tuple[Case, ExecutionPath] | None,
    ) -> None:
        self.case, self.request, self.context = case, request, context
        self.source = source  # where gradients at other inputs come from
        self._conditioning: dict[tuple[str, bool], Conditioning] = {}

    def judge(self, result: Result) -> Outcome:
        problems = [
            problem
            for name, got in result.gradients.items()
            for problem in compare_form(gradient_label(name), got, Value(self._input(name)))
        ]
        gradients = self.fitting(result)
        values = self.judge_values(gradients, result) if gradients else Outcome("passed")
        measured = (each for (name, _), each in self._conditioning.items() if name in gradients)
        if any(each is UNMEASURABLE for each in measured):
            values = values.in_doubt(NO_FLOOR)
        return Outcome.of([*problems, *values.problems]) if problems else values

    def judge_values(self, gradients: Gradients, result: Result) -> Outcome:
        return self.failure(gradients, LookupError("no path runs the forward pass"))

    def failure(self, names: Collection[str], error: Exception) -> Outcome:
        problem = self.context.operator.problem_of(error, lead="working out the reference ")
        return Outcome.of(problem.replace(tensor=gradient_label(name)) for name in names)

    def fitting(self, result: Result) -> Gradients:
        """The gradients that have the right shape, each complex only if its input is."""
        return {
            name: array + 0j if self._input(name).dtype.kind == "c" else array.real
            for name, got in result.gradients.items()
            if (array := in_the_shape_of(got.array, self._input(name))) is not None
        }

    def dtype_of(self, name: str) -> DType:
        return coarsest([self.context.operator.dtype, self._input(name).dtype])

    def rtol(self, dtype: DType) -> float:
        return self.request.tolerance.relative(dtype)

    @cached_property
    def scales(self) -> GradientScales:
        """What rounding is in proportion to. A second order has that of the outputs too."""
        assert self.case.backward is not None
        cotangents, first = self.case.backward.cotangents, self.case.first_order
        outputs = [self.case.outputs.values[name].array for name in cotangents]
        if first:
            outputs += (first.outputs.values[name].array for name in first.cotangents.values())
        cotangent = max(rms(each.array) for each in cotangents.values())
        dtype, order = self.context.operator.dtype, 1 + bool(first) + bool(first and first.inner)
        return GradientScales(dtype, cotangent, largest(*outputs), order=order)

    def allowed(self, name: str, expected: Array, dtype: DType, relaxed: bool) -> Array:
        measured = self._measure(name, dtype) if relaxed else UNMEASURED
        scales = replace(self.scales, dtype=dtype)
        return self.request.tolerance.allowed(expected, self.rtol(dtype), scales, measured)

    def is_lost_in_saturation(self, name: str, expected: Array) -> bool:
        """Whether a second order is all below its rounding, so that zeros would pass as well."""
        if not self.case.first_order or self.request.tolerance.rtol is not None:
            return False
        top, scales = largest(expected), replace(self.scales, dtype=self.dtype_of(name))
        if not 0 < top <= scales.saturation(top):  # so most checks measure nothing
            return False
        return top <= scales.saturation(top, self._measure(name, scales.dtype).unsaturated)

    def wrong_elements(
        self, name: str, got: Array, expected: Array, dtype: DType, is_free: Array | bool = False
    ) -> tuple[Array, Array]:
        """A mask of them, and each element's allowance. It is relaxed only if one is in doubt."""
        with np.errstate(over="ignore"):  # a slope beyond the dtype's range is rightly infinite
            overflows = np.isinf(got) & (got == as_dtype(expected, got.dtype))
        for relaxed in (False, True):
            allowed = self.allowed(name, expected, dtype, relaxed)
            wrong = outside(got, expected, allowed, equal_nan=True) & ~overflows
            if not (wrong > is_free).any():
                break
        return wrong, allowed

    def gradients_at(self, arrays: Mapping[str, Array], case: Case | None = None) -> Gradients:
        """The kernel's gradients, with those inputs and cotangents and not the case's."""
        if self.source is None:
            return {}
        result = try_run(with_arrays(case or self.source[0], arrays), self.source[1], self.context)
        return self.fitting(result) if result else {}

    def _double_cotangents(self) -> Values:
        assert self.case.backward is not None
        cotangents = self.case.backward.cotangents.items()
        return {name: each.with_array(as_double(each.array)) for name, each in cotangents}

    def _input(self, name: str) -> Array:
        return self.case.inputs.values[name].array

    def _measure(self, name: str, dtype: DType) -> Conditioning:
        """The gradient's conditioning in that precision, since the kernel's own rounding counts."""
        if self.source is None:
            return self._conditioning.setdefault((name, True), UNMEASURABLE)
        case = self.case if dtype == self.dtype_of(name) else self.source[0]
        if (key := (name, case is self.case)) not in self._conditioning:
            cotangents = {f"{n}.cotangent": each for n, each in self._double_cotangents().items()}
            self._conditioning[key] = conditioning(
                lambda arrays: self.gradients_at(arrays, case).get(name),
                {name: value.array for name, value in {**case.inputs.values, **cotangents}.items()},
                linear_in=[*cotangents, *(case.first_order.cotangents if case.first_order else ())],
            )
        return self._conditioning[key]


class Unverified(Reference):
    """Leaves a variant's gradient unchecked, where no path has given a plain one to verify."""

    def judge_values(self, gradients: Gradients, result: Result) -> Outcome:
        return Outcome("unchecked", note="no plain gradient has run, so there is no reference")


class Stated(Reference):
    """The gradients that the test states in `user_defined_grads`."""

    def judge_values(self, gradients: Gradients, result: Result) -> Outcome:
        stated = self.request.stated
        try:
            arrays = (
                stated(self._double_cotangents(), result.outputs) if callable(stated) else stated
            )
        except CaseError:
            raise
        except Exception as error:  # from the test's function
            return self.failure(gradients, error)
        expected = parse_arrays(as_list(arrays), self.request.wrt, "user_defined_grads")
        problems = [p for n, got in gradients.items() for p in self._compare(n, got, expected[n])]
        notes = (zero_note(name) for name in gradients if not expected[name].any())
        if any(expected[name].size and np.isnan(expected[name]).all() for name in gradients):
            return Outcome.of(problems, "user_defined_grads is NaN throughout", compared=False)
        return Outcome.of(problems, "; ".join(notes))

    def _compare(self, name: str, got: Array, expected: Array) -> list[Problem]:
        if got.shape != expected.shape:
            shapes = f"{list(got.shape)}, user_defined_grads has {list(expected.shape)}"
            evidence = Expected(Value(expected))
            return [Problem("shape", gradient_label(name), f"shape is {shapes}", evidence=evidence)]
        expected = self.case.inputs.values[name].with_array(expected).array
        wrong, allowed = self.wrong_elements(name, got, expected, self.dtype_of(name))
        return describe_mismatch(gradient_label(name), got, expected, allowed, wrong)


def parse_arrays(items: Sequence[object], names: Collection[str], what: str) -> dict[str, Array]:
    if len(items) != len(names):
        raise CaseError(f"{what} has {len(items)} arrays, but needs one each for {list(names)}")
    return {name: parse_value(item, what).array for name, item in zip(names, items, strict=True)}


def zero_note(name: str) -> str:
    return f"{gradient_label(name)} is zero everywhere"
