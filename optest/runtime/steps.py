"""Call the steps of a program: one alone on arrays, or all of them as one Python function."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import paddle

from optest.case import Value
from optest.dtypes import Array
from optest.program import Program, Step
from optest.runtime import c_ops
from optest.runtime.jit import unconverted
from optest.runtime.recorded import as_plain
from optest.runtime.state import eager_mode
from optest.runtime.tensors import api_dtype, from_eager, to_eager

HERE = paddle.framework._current_expected_place


def call_alone(step: Step, arguments: Mapping[str, Any]) -> dict[str, Array]:
    """On the CPU. It gets arrays of its own, so no other call can have a part in its results."""

    def tensor(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(tensor, value))
        return to_eager(Value(value), "cpu") if isinstance(value, np.ndarray) else value

    with eager_mode("cpu"):
        given = {
            each.name: (tensor if each.is_input else as_plain)(arguments[each.name])
            for each in parameters_of(step)
        }
        return {name: from_eager(each).array for name, each in _call(step, given).items()}


def as_function(program: Program) -> Callable[..., Any]:
    """From the program's tensors to its outputs, both in order. It serves every mode but legacy."""

    def model(*tensors: Any) -> list[Any]:
        results = program.run(_call, dict(zip(program.tensors, tensors, strict=True)))
        return [results[name] for name in program.outputs.values()]

    vars(model)["program"] = program  # for a runner that looks at the steps
    return unconverted(model)


def parameters_of(step: Step) -> tuple[c_ops.Parameter, ...]:
    entry = c_ops.prototype(step.op)
    assert entry is not None, step.op
    return entry.parameters


def returns_one_tensor(step: Step) -> bool:
    return c_ops.return_type(step.op) == "Tensor"


def _call(step: Step, arguments: Mapping[str, Any]) -> dict[str, Any]:
    return step.named(getattr(paddle._C_ops, step.op)(*_in_order(step, arguments)))


def _in_order(step: Step, arguments: Mapping[str, Any]) -> Iterator[Any]:
    for parameter in parameters_of(step):
        value = arguments[parameter.name]
        if parameter.kind == "place":
            yield HERE()
        elif parameter.kind == "dtype":
            yield paddle.base.core.DataType.UNDEFINED if value is None else api_dtype(value)
        else:
            yield value
