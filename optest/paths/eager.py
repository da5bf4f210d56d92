"""The dynamic graph."""

from collections.abc import Mapping
from typing import Any

import paddle

from optest.case import Case, Values
from optest.paths.base import Backward, Forward, Gradients, Path, Result
from optest.runtime.binding import call_function, is_in_place, missing_function
from optest.runtime.state import eager_mode, seed_paddle
from optest.runtime.tensors import cotangent_for, from_eager, is_absent, to_eager


class EagerPath(Path):
    def missing(self, case: Case) -> str:
        return missing_function(case, pir=False)

    def may_write_to_inputs(self, case: Case) -> bool:
        return is_in_place(case, pir=False)

    def compile(self, case: Case) -> Forward:
        def forward(inputs: Values) -> Result:
            with eager_mode(case.place):
                tensors = {name: to_eager(value, case.place) for name, value in inputs.items()}
                seed_paddle(case.seed)
                outputs = call_function(case, tensors, pir=False)
                values = _values(outputs)
            return Result(values, lambda name: from_eager(tensors[name]))

        return forward

    def vjp(self, case: Case, backward: Backward) -> Gradients:
        with eager_mode(case.place):
            leaves = {
                name: to_eager(value, case.place, differentiable=name in backward.differentiable)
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
                    seeds.append(to_eager(cotangent_for(outputs[name], value), case.place))
            if targets:
                paddle.autograd.backward(targets, seeds)
            found = {name: leaves[name].grad for name in backward.wrt}
            return Gradients(_values(found), _values(outputs if backward.keep_outputs else {}))


def _values(tensors: Mapping[str, Any]) -> Values:
    return {name: from_eager(tensor) for name, tensor in tensors.items() if not is_absent(tensor)}
