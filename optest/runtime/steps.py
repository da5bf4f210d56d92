"""Call the steps of a program: one alone on arrays, or all of them as one Python function."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np
import paddle

from optest.case import Value
from optest.dtypes import Array
from optest.program import Arrays, Program, Step
from optest.runtime import c_ops
from optest.runtime.binding.operator_call import for_public_signature
from optest.runtime.capabilities import SAVES_PIR
from optest.runtime.jit import unconverted
from optest.runtime.state import eager_mode
from optest.runtime.tensors import api_dtype, from_eager, is_absent, is_tensor, to_eager

HERE = object()
_SAME_FORM = ("scale", "clip", "pow", "tril", "triu")


def call_alone(step: Step, arguments: Mapping[str, Any]) -> dict[str, Array]:
    """On the CPU. It gets arrays of its own, so no other call can have a part in its results."""
    with eager_mode("cpu"):
        given = {name: _as_tensors(each) for name, each in arguments.items()}
        return {name: from_eager(each).array for name, each in _call(step, given).items()}


def gradients_alone(
    step: Step, operands: Arrays, wrt: Collection[str], cotangents: Arrays
) -> dict[str, Array]:
    """The backward pass of this one call. An operand that gets no gradient is left out."""
    with eager_mode("cpu"):
        given = {n: to_eager(Value(a), "cpu", differentiable=n in wrt) for n, a in operands.items()}
        results = _call(step, step.filled_in(given))
        if names := [name for name in cotangents if not results[name].stop_gradient]:
            seeds = [_as_tensors(cotangents[name]) for name in names]
            paddle.autograd.backward([results[name] for name in names], seeds)
        found = {name: given[name].grad for name in wrt}
        return {n: from_eager(each).array for n, each in found.items() if not is_absent(each)}


def shares_memory(step: Step, operands: Arrays) -> bool:
    """Whether a result of the dynamic graph is an operand, or a view of one."""
    with eager_mode("cpu"):
        given = {name: _as_tensors(operands[name]) for name in step.operands}
        results = _call(step, step.filled_in(given)).values()
        return any(a._is_shared_buffer_with(b) for a in results for b in given.values())


def has_a_public_twin(step: Step) -> bool:
    """Whether `x.op_(...)` takes the other arguments of `_C_ops.op(x, ...)` as they are."""
    is_plain = all(each.kind == "tensor" for each in parameters_of(step)) or step.op in _SAME_FORM
    return is_plain and hasattr(paddle.Tensor, f"{step.op}_")


def as_function(program: Program) -> Callable[..., Any]:
    """From the program's tensors to its outputs, both in order. The program is straight."""

    def model(*tensors: Any) -> list[Any]:
        results = program.run(_call, dict(zip(program.tensors, tensors, strict=True)))
        return [results[name] for name in program.outputs.values()]

    return unconverted(model)


def parameters_of(step: Step) -> tuple[c_ops.Parameter, ...]:
    return _entry(step).parameters


def attributes_of(step: Step) -> dict[str, c_ops.Kind]:
    """With the kind of each. In a program, such an argument may yet be a tensor."""
    return {each.name: each.kind for each in parameters_of(step) if not each.is_input}


def returns_one_tensor(step: Step) -> bool:
    return c_ops.return_type(step.op) == "Tensor"


def positional(step: Step, arguments: Mapping[str, Any]) -> list[Any]:
    """The arguments as the function takes them. `HERE` stands for the place that is in use."""
    special = {"place": HERE, "dtype": paddle.base.core.DataType.UNDEFINED}
    values = [
        special.get(each.kind) if arguments[each.name] is None else arguments[each.name]
        for each in parameters_of(step)
    ]
    return for_public_signature(_entry(step), values)


def name_in_pir(step: Step) -> str:
    """A model has the in-place form of batch norm there, and the passes look only for that."""
    return "batch_norm_" if step.op == "batch_norm" and SAVES_PIR else step.op


def only_in_pir(step: Step) -> list[Any]:
    """The further arguments that its function takes there."""
    return [each.default for each in _entry(step).for_pir().parameters[len(parameters_of(step)) :]]


def _entry(step: Step) -> c_ops.Prototype:
    entry = c_ops.prototype(step.op)
    assert entry is not None, step.op
    return entry


def _call(step: Step, arguments: Mapping[str, Any]) -> dict[str, Any]:
    if paddle.in_dynamic_mode():  # there Paddle's own functions give an attribute as numbers
        arguments = {
            **arguments,
            **{name: _numbers(arguments[name], kind) for name, kind in attributes_of(step).items()},
        }
    function, given = _entry(step).function, positional(step, arguments)
    if not paddle.in_dynamic_mode():
        function = getattr(paddle._C_ops, name_in_pir(step), function)
        given += only_in_pir(step)
    return step.named(function(*map(_for_this_mode, given)))


def _as_tensors(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_as_tensors, value))
    return to_eager(Value(value), "cpu") if isinstance(value, np.ndarray) else value


def _numbers(value: Any, kind: c_ops.Kind) -> Any:
    if isinstance(value, list):
        return [each.item() if is_tensor(each) else each for each in value]
    if not is_tensor(value):
        return value
    return value.numpy().ravel().tolist() if kind in ("integers", "list") else value.item()


def _for_this_mode(value: Any) -> Any:
    if isinstance(value, np.dtype):
        return api_dtype(value)
    return paddle.framework._current_expected_place() if value is HERE else value
