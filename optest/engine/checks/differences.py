"""Run the operator on inputs that have been moved: for finite differences, and for conditioning."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from optest.case import Case, Slots, Value, Values
from optest.dtypes import FLOAT32, FLOAT64, Array, DType, as_double, coarsest, epsilon
from optest.engine.checks.context import Context, Outcome
from optest.engine.checks.plain import Results, run
from optest.engine.compare import outside, shared
from optest.engine.machine import blame_a_system_call
from optest.engine.numeric.loss import Loss, is_huge
from optest.engine.paths import PATHS, ExecutionPath
from optest.engine.paths.runner import Forward, Result, Runner
from optest.engine.tolerance import OUTPUT_RTOL, largest, rms
from optest.records import FINITE_DIFFERENCES


class ForwardPass:
    """The function that differences are taken of, in the widest dtype that has a kernel."""

    def __init__(self, case: Case, path: ExecutionPath, function: Forward, outputs: Values) -> None:
        self.case, self.path, self.function = case, path, function
        self._dtypes = {name: value.array.dtype for name, value in outputs.items()}
        self._outputs: Values | None = _shared(outputs)
        self._as_a_variant = replace(case, variant=FINITE_DIFFERENCES)

    @property
    def outputs(self) -> Values:
        """Those that were asked for, at the case's own inputs."""
        outputs = self._outputs or self.function(self.case.inputs.values)
        return {name: outputs[name] for name in self._dtypes}

    @cached_property
    def largest_output(self) -> float:
        return largest(*(value.array for value in self.outputs.values()))

    def forget_huge_outputs(self) -> None:
        """Make room for the second order. A verified gradient rarely needs them again."""
        if any(is_huge(value.array) for value in self.outputs.values()):
            self._outputs = None

    def dtype(self, inputs: Sequence[str]) -> DType:
        """The coarsest of those inputs and of the outputs."""
        values = self.case.inputs.values
        return coarsest([*(values[name].array.dtype for name in inputs), *self._dtypes.values()])

    def outputs_at(self, arrays: Mapping[str, Array], context: Context) -> Values | None:
        """The outputs for other inputs. None if the operator refuses them, which is no failure.

        It is no evidence either: what only they could have shown must stay unchecked.
        """
        values, moved = _with(self.case.inputs.values, arrays), self._as_a_variant
        if context.observe:  # nothing else reads the inputs of a run that may crash
            moved = replace(moved, inputs=moved.inputs.with_values(values))
        if context.foreseen_crash(moved, self.path):
            return None
        try:
            return self.function(values)
        except Exception as error:
            blame_a_system_call(error)
            context.operator.leave_if_the_device_has_died(moved.place, error)
            return None

    def loss(self, names: Sequence[str], cotangents: Values, context: Context) -> Loss:
        def function(arrays: Sequence[Array]) -> list[Array] | None:
            outputs = self.outputs_at(dict(zip(names, arrays, strict=True)), context)
            return None if outputs is None else [outputs[name].array for name in cotangents]

        inputs = [self.case.inputs.values[name].array for name in names]
        outputs = [value.array for value in map(self.outputs.__getitem__, cotangents)]
        return Loss(function, inputs, outputs, [value.array for value in cotangents.values()])


def with_arrays(case: Case, arrays: Mapping[str, Array]) -> Case:
    """The case with other inputs and cotangents. That of `Out` has the name `Out.cotangent`."""
    assert case.backward is not None
    cotangents = _with(case.backward.cotangents, arrays, ".cotangent")
    inputs = case.inputs.with_values(_with(case.inputs.values, arrays))
    backward = replace(case.backward, cotangents=cotangents, keep_outputs=False)
    return replace(case, inputs=inputs, backward=backward, variant=FINITE_DIFFERENCES)


def try_run(case: Case, path: ExecutionPath, context: Context) -> Result | None:
    result = context.attempt(case, path, run)
    return result if isinstance(result, Result) else None


def _with(values: Values, arrays: Mapping[str, Array], suffix: str = "") -> Values:
    return {
        name: value.with_array(arrays[name + suffix]) if name + suffix in arrays else value
        for name, value in values.items()
    }


def cheapest_first(context: Context) -> list[ExecutionPath]:
    """The paths that a reference may come from."""
    on = {path.name if path.cost else path.built_on for path in context.paths_on()}
    return sorted((path for path in PATHS if path.name in on), key=lambda path: path.cost or 0)


def choose_forward_pass(
    cases: Iterable[Case], stated: Values, context: Context
) -> ForwardPass | None:
    """The first case and path that computes the stated outputs, or else the first that runs.

    A path whose forward is wrong would otherwise put the blame on those that are right.
    """
    first = None
    for case in cases:
        # A crash here is the forward pass's, and the lists know it under that name.
        as_forward = context if case.first_order else context.for_check("output")
        for path in cheapest_first(context):
            if context.before_running(context.crash_of(path, FINITE_DIFFERENCES, case.place)):
                continue
            made = as_forward.attempt(case, path, _compile_and_run)
            if isinstance(made, Outcome) or not made[1].keys() >= stated.keys():
                continue
            found = ForwardPass(case, path, made[0], {name: made[1][name] for name in stated})
            if _are_close(found.outputs, stated, _cotangent_size(case)):
                return found
            first = first or found
    return first


def widest_first(
    case: Case, wrt: Sequence[str], numeric_place: str, context: Context
) -> Iterator[Case]:
    """The case in float64, in float32, and as it is: as far as those are not the same."""
    dtypes = [case.inputs.values[name].array.dtype for name in wrt]
    rounding = epsilon(coarsest([context.operator.dtype, *dtypes]))
    for place in dict.fromkeys([numeric_place, case.place]):
        there = replace(case, place=place)
        wider = (each for each in (FLOAT64, FLOAT32) if epsilon(each) < rounding)
        yield from (_compact(context.operator.widen(there, target)) for target in wider)
        yield there


def without_huge_outputs(results: Results) -> Results:
    """Save memory on results whose outputs have been compared already."""
    return {
        path: replace(each, outputs=_forms(each.outputs)) if isinstance(each, Result) else each
        for path, each in results.items()
    }


def _compact(case: Case) -> Case:
    """Save memory on a wider case, which is never compared with its stated outputs."""

    def forms(slots: Slots) -> Slots:
        return slots.with_values(_forms(slots.values))

    first = case.first_order and replace(case.first_order, outputs=forms(case.first_order.outputs))
    inputs = case.inputs.with_values(_shared(case.inputs.values))
    return replace(case, inputs=inputs, outputs=forms(case.outputs), first_order=first)


def _forms(values: Values) -> Values:
    """A huge tensor keeps only its shape, dtype and LoD, which take no memory."""
    return {
        name: Value(np.broadcast_to(np.zeros((), each.array.dtype), each.array.shape), each.lod)
        if is_huge(each.array)
        else each
        for name, each in values.items()
    }


def _shared(values: Values) -> Values:
    return {name: replace(each, array=shared(each.array)) for name, each in values.items()}


def _compile_and_run(runner: Runner, case: Case) -> tuple[Forward, Values]:
    function = runner.compile(case)
    return function, function(case.inputs.values)


def _cotangent_size(case: Case) -> float:
    """The size of a first order's cotangents. It is rounded at that scale, however small it is."""
    names = case.first_order.cotangents if case.first_order else ()
    return max((rms(case.inputs.values[name].array) for name in names), default=0.0)


@np.errstate(over="ignore")
def _are_close(outputs: Values, stated: Values, least_size: float) -> bool:
    for name, value in outputs.items():
        got, expected = value.array, stated[name].array
        rtol = max(1e-3, 8 * OUTPUT_RTOL.get(expected.dtype.name, 0))
        allowed = np.asarray(rtol * (max(rms(expected), least_size) + np.abs(as_double(expected))))
        if got.shape != expected.shape or outside(got, expected, allowed, equal_nan=True).any():
            return False
    return True
