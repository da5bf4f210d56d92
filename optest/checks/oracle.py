"""Choose the forward pass that a gradient check takes its differences from."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from optest.case import Case, Value, Values
from optest.checks.across_paths import Run, lazy_runs
from optest.checks.routes import Routes
from optest.compare import outside
from optest.dtypes import FLOAT32, FLOAT64, Array, DType, as_double, coarsest, epsilon, widened
from optest.numeric.loss import Loss
from optest.paths import Path
from optest.paths.base import Forward
from optest.records import PathName
from optest.runtime.definitions import definition, kernel_signature
from optest.runtime.kernels import principal_dtype
from optest.runtime.tensors import read_dtype
from optest.tolerance import OUTPUT_RTOL, rms


@dataclass(frozen=True)
class Oracle:
    case: Case  # in the widest dtype that has a kernel
    forward: Forward
    outputs: Values  # those that are differentiated
    running: Callable[[], AbstractContextManager[object]]

    def loss(self, input_name: str, cotangents: Values) -> Loss:
        inputs = self.case.inputs.values

        def function(array: Array) -> list[Array]:
            moved = {**inputs, input_name: replace(inputs[input_name], array=array)}
            with self.running():
                outputs = self.forward(moved).outputs
            return [outputs[name].array for name in cotangents]

        outputs = [self.outputs[name].array for name in cotangents]
        weights = [value.array for value in cotangents.values()]
        return Loss(function, inputs[input_name].array, outputs, weights)


def find_oracle(
    cases: Sequence[Case], routes: Routes, paths: Sequence[PathName], output_names: Sequence[str]
) -> Oracle | None:
    """The first that computes the stated outputs. If they are placeholders, the first that runs.

    A path whose forward is wrong would otherwise put the blame on those that are right.
    """
    first = None
    for oracle in (each for case in cases for each in _oracles(case, routes, paths, output_names)):
        if _computes(oracle.outputs, cases[-1].outputs.values):
            return oracle
        first = first or oracle
    return first


def widest_first(case: Case, wrt: Sequence[str], numeric_place: str) -> list[Case]:
    """The case in float64, in float32, and as it is: as far as those are not the same."""
    dtypes = [principal_dtype(case), *(case.inputs.values[name].array.dtype for name in wrt)]
    targets = [each for each in (FLOAT64, FLOAT32) if epsilon(each) < epsilon(coarsest(dtypes))]
    cases = [widen(case, target) for target in targets] + [case]
    if numeric_place != case.place:
        cases = [replace(each, place=numeric_place) for each in cases] + cases
    return cases


def _oracles(
    case: Case, routes: Routes, paths: Sequence[PathName], output_names: Sequence[str]
) -> Iterator[Oracle]:
    compiled: list[Forward] = []

    def run(path: Path) -> Run:
        compiled.append(path.compile(case))
        return Run(compiled[-1](case.inputs.values).outputs)

    runs = lazy_runs(case, routes, "grad2" if case.first_order else "output", run, backward=False)
    for name in paths:
        if isinstance(result := runs(name), Run) and result.values.keys() >= set(output_names):
            outputs = {output: result.values[output] for output in output_names}
            running = partial(
                routes.running, "grad2" if case.first_order else "grad", case.variant.name, name
            )
            yield Oracle(case, compiled[-1], outputs, running)


def _computes(outputs: Values, stated: Values) -> bool:
    for name, value in outputs.items():
        got, expected = value.array, stated[name].array
        rtol = max(1e-3, 8 * OUTPUT_RTOL.get(expected.dtype.name, 0))
        allowed = np.asarray(rtol * rms(expected) + rtol * np.abs(as_double(expected)))
        if got.shape != expected.shape or outside(got, expected, allowed, equal_nan=True).any():
            return False
    return True


def widen(case: Case, target: DType) -> Case:
    def wider(values: Values) -> Values:
        return {
            name: Value(value.array.astype(widened(value.array.dtype, target)), value.lod)
            for name, value in values.items()
        }

    known = definition(case.op_type)
    attrs = dict(case.attrs)
    for name in (known.dtype_attrs if known else set()) & attrs.keys():
        if (dtype := read_dtype(attrs[name])) is not None:
            attrs[name] = widened(dtype, target)
    # An input that stands for an attribute, such as a scale, has one dtype for all kernels.
    signature = kernel_signature(case)
    data = [slot for slot in case.inputs.members if not signature or slot not in signature.attrs]
    first = case.first_order
    return replace(
        case,
        first_order=first
        and replace(first, outputs=first.outputs.with_values(wider(first.outputs.values))),
        inputs=case.inputs.with_values(wider(case.inputs.only(data).values)),
        outputs=case.outputs.with_values(wider(case.outputs.values)),
        attrs=attrs,
    )
