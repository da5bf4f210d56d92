"""The dynamic graph."""

from collections.abc import Mapping
from typing import Any

import paddle

from optest.case import Case, Value, Values
from optest.errors import NotSupported
from optest.paths.base import Backward, Forward, Gradients, Overwrite, Path, Result
from optest.records import PathName
from optest.runtime.binding import call_function, is_in_place, is_legacy_function, missing_function
from optest.runtime.fallback import eager_on_device
from optest.runtime.kernels import dtypes_on, registered_name
from optest.runtime.state import eager_mode, seed_paddle
from optest.runtime.tensors import cotangent_for, from_eager, is_absent, to_eager, to_eager_view


class EagerPath(Path):
    name: PathName = "eager"

    def missing(self, case: Case) -> str:
        return missing_function(case, pir=False)

    def may_write_to_inputs(self, case: Case) -> bool:
        return is_in_place(case, pir=False)

    def compile(self, case: Case) -> Forward:
        def forward(inputs: Values) -> Result:
            with eager_mode(case.place), eager_on_device(case.place):
                tensors = {name: _tensor(case, value) for name, value in inputs.items()}
                seed_paddle(case.seed)
                outputs = call_function(case, tensors, pir=False)
                values = _values(outputs)
                overwritten = _overwritten(tensors, outputs) if case.variant.twin else {}
            return Result(values, lambda name: from_eager(tensors[name]), overwritten=overwritten)

        return forward

    def vjp(self, case: Case, backward: Backward) -> Gradients:
        gradient = registered_name(f"{case.op_type}_grad")
        if case.place != "cpu" and is_legacy_function(case) and not dtypes_on(case.place, gradient):
            raise NotSupported("the gradient of a legacy eager function may fall back to the CPU")
        with eager_mode(case.place), eager_on_device(case.place):
            leaves = {
                name: _tensor(case, value, name in backward.differentiable)
                for name, value in case.inputs.values.items()
            }
            tensors = leaves
            if self.may_write_to_inputs(case):  # Paddle refuses to write to a leaf
                tensors = {name: leaf.clone() for name, leaf in leaves.items()}
            seed_paddle(case.seed)
            outputs = call_function(case, tensors, pir=False)
            backward.require_outputs(outputs)
            targets, seeds = [], []
            for name, value in backward.cotangents.items():
                if not outputs[name].stop_gradient:
                    targets.append(outputs[name])
                    seeds.append(_tensor(case, cotangent_for(outputs[name], value)))
            if targets:
                paddle.autograd.backward(targets, seeds)
            found = {name: leaves[name].grad for name in backward.wrt}
            return Gradients(_values(found), _values(outputs if backward.keep_outputs else {}))


def _tensor(case: Case, value: Value, differentiable: bool = False) -> Any:
    if not case.variant.views:
        return to_eager(value, case.place, differentiable=differentiable)
    view = to_eager_view(value, case.place, differentiable=differentiable)
    if view.is_contiguous() and value.array.size > 1 and not value.lod:
        raise NotSupported(f"Paddle makes no views of {value.array.dtype} on {case.place}")
    return view


def _overwritten(tensors: Mapping[str, Any], outputs: Mapping[str, Any]) -> dict[str, Overwrite]:
    first = list(outputs.values())[:1]
    return {
        name: Overwrite(
            any(each is tensor or each._is_shared_buffer_with(tensor) for each in first),
            tensor.inplace_version > 0,
        )
        for name, tensor in tensors.items()
    }


def _values(tensors: Mapping[str, Any]) -> Values:
    return {name: from_eager(tensor) for name, tensor in tensors.items() if not is_absent(tensor)}
