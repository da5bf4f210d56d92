"""The path that runs an operator at once, in the dynamic graph."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np
import paddle

from optest.case import Case, Value, Values
from optest.devices import Helper
from optest.engine.numeric.loss import is_huge
from optest.engine.paths.eager_source import eager_source
from optest.engine.paths.runner import (
    Forward,
    Overwrite,
    Result,
    Runner,
    smaller_inputs,
    stale_result,
)
from optest.errors import NotSupported
from optest.runtime.binding import call_function, call_of, missing_function
from optest.runtime.binding.call import OUT
from optest.runtime.fallback import eager_on_device, may_fall_back_unseen
from optest.runtime.kernels import missing_kernel
from optest.runtime.state import eager_mode, seed_paddle
from optest.runtime.tensors import (
    another_view,
    cotangent_for,
    from_eager,
    is_absent,
    to_eager,
    to_eager_view,
)
from optest.script import Script


class EagerRunner(Runner):
    formats: Collection[str] = ("coo", "csr", "selected_rows")

    def missing(self, case: Case) -> str:
        missing = missing_kernel(case, eager=True) or missing_function(case, pir=False)
        return missing or may_fall_back_unseen(case, call_of(case, pir=False).is_legacy)

    def forward(self, case: Case) -> Result:
        with eager_mode(case.place), eager_on_device(case.place):
            tensors = {name: _tensor(case, value) for name, value in case.inputs.values.items()}
            other_view = case.read_through and another_view(tensors[case.read_through])
            out = {OUT: _tensor(case, stale_result(case))} if case.into_out else {}
            outputs = self._seeded_call(case, tensors | out)
            first = next(iter(outputs or case.checked_outputs), "")
            if case.into_out:
                outputs[first] = out[OUT]
            if case.read_through and not _has_only_new_strides(case, outputs[first], other_view):
                outputs[first] = other_view
            refused = _call_on_other_values(case) if case.second_call else ""
            return Result(
                _values(outputs),
                inputs={} if self.writes_to_inputs(case) else _values(tensors),
                overwritten=_overwritten(tensors, outputs) if case.in_place else {},
                refused=refused,
            )

    def echo(self, case: Case) -> Values:
        with eager_mode(case.place), eager_on_device(case.place):
            tensors = {name: _tensor(case, each) for name, each in case.inputs.values.items()}
            for name, value in case.inputs.values.items() if case.in_place else ():
                tensors[name] = _tensor(case, Value(np.zeros_like(value.array)))
                paddle.assign(to_eager(value, case.place), tensors[name])
            return _values(tensors)

    def helpers(self, case: Case) -> set[Helper]:
        writes_to_a_view = case.views and self.writes_to_inputs(case)
        return super().helpers(case) | ({"write"} if writes_to_a_view else set())

    def compile(self, case: Case) -> Forward:
        def forward(inputs: Values) -> Values:
            with eager_mode(case.place), eager_on_device(case.place):
                tensors = {name: _input(case, name, value) for name, value in inputs.items()}
                outputs = _detached(self._seeded_call(case, tensors))
                del tensors  # before the outputs are copied, since all may be large
                return _values(outputs)

        return forward

    def backward(self, case: Case) -> Result:
        backward, in_place = case.backward, self.writes_to_inputs(case)
        assert backward is not None
        with eager_mode(case.place), eager_on_device(case.place):
            leaves = {
                name: _input(case, name, value, name in backward.differentiable)
                for name, value in case.inputs.values.items()
            }
            # Paddle refuses to write to a leaf.
            written = (
                n for n, each in case.inputs.values.items() if in_place and not each.sparsity
            )
            tensors = leaves | {name: leaves[name].clone() for name in written}
            outputs = self._seeded_call(case, tensors)
            backward.require_outputs(outputs)
            targets, seeds = list[Any](), list[Any]()
            for name, value in backward.cotangents.items():
                if not outputs[name].stop_gradient:
                    # Paddle refuses one tensor twice, as a loop of no rounds may return it.
                    is_repeated = any(outputs[name] is each for each in targets)
                    targets.append(outputs[name].clone() if is_repeated else outputs[name])
                    seeds.append(_tensor(case, cotangent_for(outputs[name], value)))
            if targets:
                paddle.autograd.backward(targets, seeds)
            outputs = _detached(outputs)
            del targets, seeds  # before the results are copied, since all may be large
            returned = _values(outputs)
            del outputs
            gradients = _values({name: leaves[name].grad for name in backward.wrt})
            return Result(returned, gradients, {} if in_place else _values(leaves))

    def source(self, case: Case, script: Script) -> Iterable[str]:
        return eager_source(case, script)

    def writes_to_inputs(self, case: Case) -> bool:
        return call_of(case, pir=False).in_place

    def call(self, case: Case, tensors: Mapping[str, Any]) -> dict[str, Any]:
        return call_function(case, tensors, pir=False)

    def _seeded_call(self, case: Case, tensors: Mapping[str, Any]) -> dict[str, Any]:
        seed_paddle(case.seed)
        return self.call(case, tensors)


def _call_on_other_values(case: Case) -> str:
    """Returns the error if the operator refuses them."""

    def call(values: Values) -> None:
        call_function(case, {name: _tensor(case, each) for name, each in values.items()}, pir=False)

    try:
        call({**case.inputs.values, **smaller_inputs(case)})
    except Exception as error:
        call(case.inputs.values)  # if this raises too, the values were not at fault
        return type(error).__name__
    return ""


def _input(case: Case, name: str, value: Value, differentiable: bool = False) -> Any:
    """`paddle.grad` copies a cotangent before any kernel sees it, so we need not."""
    is_cotangent = case.first_order and name in case.first_order.cotangents
    if is_cotangent and case.place == "cpu" and is_huge(value.array):
        return to_eager(value, case.place, differentiable=differentiable, copy=False)
    return _tensor(case, value, differentiable)


def _tensor(case: Case, value: Value, differentiable: bool = False) -> Any:
    if not case.views:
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


def _detached(tensors: Mapping[str, Any]) -> dict[str, Any]:
    """Without the graph behind them, which holds every intermediate tensor."""
    return {name: each.detach() for name, each in tensors.items() if not is_absent(each)}


def _values(tensors: Mapping[str, Any]) -> Values:
    return {name: from_eager(tensor) for name, tensor in tensors.items() if not is_absent(tensor)}


def _has_only_new_strides(case: Case, result: Any, other_view: Any) -> bool:
    """A twin such as `transpose_` writes nothing, so no other view of the memory shows its work."""
    before = case.inputs.values[case.read_through].array
    is_untouched = from_eager(other_view).array.tobytes() == before.tobytes()
    return is_untouched and bool(result._is_shared_buffer_with(other_view))
