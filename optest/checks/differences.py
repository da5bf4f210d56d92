"""Choose the forward pass that a gradient check takes its finite differences from."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from optest.case import Case, Values
from optest.checks.context import CRASHED, Context, Outcome
from optest.checks.requests import GradientRequest
from optest.compare import outside
from optest.dtypes import FLOAT32, FLOAT64, Array, as_double, coarsest, epsilon
from optest.numeric.loss import Loss
from optest.paths import PATHS, Path
from optest.paths.runner import Forward, Runner
from optest.tolerance import OUTPUT_RTOL, rms

VARIANT = "finite differences"  # in the record of a crash that only a moved input brings about


@dataclass(frozen=True)
class ForwardPass:
    case: Case  # in the widest dtype that has a kernel
    path: Path
    function: Forward
    outputs: Values  # those that are differentiated

    def loss(self, input_name: str, cotangents: Values, context: Context) -> Loss:
        inputs, crash = self.case.inputs.values, context.record(self.path, VARIANT, CRASHED)

        def function(array: Array) -> list[Array]:
            context.before_running(crash)
            outputs = self.function(
                {**inputs, input_name: replace(inputs[input_name], array=array)}
            )
            return [outputs[name].array for name in cotangents]

        outputs = [self.outputs[name].array for name in cotangents]
        weights = [value.array for value in cotangents.values()]
        return Loss(function, inputs[input_name].array, outputs, weights)


def cheapest_first(context: Context) -> list[Path]:
    """The paths that a reference may come from."""
    on = {path.name if path.cost else path.built_on for path in context.paths_on()}
    return sorted((path for path in PATHS if path.name in on), key=lambda path: path.cost or 0)


def choose_forward_pass(
    case: Case, request: GradientRequest, context: Context
) -> ForwardPass | None:
    """The first that computes the stated outputs. If they are placeholders, the first that runs.

    A path whose forward is wrong would otherwise put the blame on those that are right.
    """
    # A crash here is the forward pass's, and the lists know it under that name.
    as_forward = context if case.first_order else context.for_check("output")
    first = None
    for wide in [case] if request.stated is not None else _widest_first(case, request, context):
        for path in cheapest_first(context):
            if context.before_running(context.record(path, VARIANT, CRASHED)):
                continue
            made = as_forward.attempt(wide, path, _compile_and_run)
            if isinstance(made, Outcome) or not made[1].keys() >= set(request.outputs):
                continue
            found = ForwardPass(wide, path, made[0], {n: made[1][n] for n in request.outputs})
            if _computes(found.outputs, case.outputs.values):
                return found
            first = first or found
    return first


def _widest_first(case: Case, request: GradientRequest, context: Context) -> Iterator[Case]:
    """The case in float64, in float32, and as it is: as far as those are not the same."""
    dtypes = [case.inputs.values[name].array.dtype for name in request.wrt]
    rounding = epsilon(coarsest([context.operator.dtype, *dtypes]))
    for place in dict.fromkeys([request.numeric_place, case.place]):
        there = replace(case, place=place)
        wider = (each for each in (FLOAT64, FLOAT32) if epsilon(each) < rounding)
        yield from (context.operator.widen(there, target) for target in wider)
        yield there


def _compile_and_run(runner: Runner, case: Case) -> tuple[Forward, Values]:
    function = runner.compile(case)
    return function, function(case.inputs.values)


def _computes(outputs: Values, stated: Values) -> bool:
    for name, value in outputs.items():
        got, expected = value.array, stated[name].array
        rtol = max(1e-3, 8 * OUTPUT_RTOL.get(expected.dtype.name, 0))
        allowed = np.asarray(rtol * rms(expected) + rtol * np.abs(as_double(expected)))
        if got.shape != expected.shape or outside(got, expected, allowed, equal_nan=True).any():
            return False
    return True
