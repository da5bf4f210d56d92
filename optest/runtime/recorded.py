"""Read a call that somebody else has made, in the dynamic graph or in a PIR program."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from paddle.base import core

from optest.dtypes import Array
from optest.errors import CaseError
from optest.runtime import c_ops, capabilities
from optest.runtime.capabilities import OpResult
from optest.runtime.tensors import from_eager, is_absent, is_paddle_dtype, is_tensor, read_dtype

Recorded = tuple[str, dict[str, Any], list[str]]  # the operator, its arguments, the frozen inputs
_ALL_AXES = ("flatten", "reduce_all")
_OVERWRITING = ("full_", "assign_value_")  # their first argument is only written to


def eager_call(name: str, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> Recorded:
    if name == "assign_out_":  # its second argument is only written to
        name, arguments = "assign", arguments[:1]
    entry = _entry(name)
    names = [each.name for each in entry.parameters if each.name != "output"]
    arguments = arguments[name in _OVERWRITING :]
    # A public function has no such flag, and says "all axes" with `axis=None`.
    flags = [each for each in names if each in _ALL_AXES and capabilities.is_public_function(name)]
    given = dict(zip((n for n in names if n not in flags), arguments, strict=False))
    given |= {key: value for key, value in keywords.items() if key not in ("name", "out")}
    if flags and given.get("axis") is None:
        given |= {flags[0]: True, "axis": -1}
    frozen = [key for key, value in given.items() if _is_frozen(value)]
    values = {key: _read(value, lambda t: from_eager(t).array) for key, value in given.items()}
    return entry.name.removesuffix("_"), values, frozen


def pir_call(operation: Any, array_of: Callable[[Any], Array]) -> Recorded:
    entry = _entry(operation.name().partition(".")[2])
    operands = map(members_of, operation.operands_source())
    given = dict(zip(operation.get_input_names(), operands, strict=True))
    given.pop("output", None)
    frozen = [p.name for p in entry.parameters if p.is_input and _is_frozen(given.get(p.name))]
    given |= {key: operation.attrs()[key] for key in operation.get_attr_names()}

    def contents(value: Any) -> Array:
        source = value.get_defining_op()
        if source.name() == "pd_op.full_int_array":
            return np.array(source.attrs()["value"], np.int64)
        if source.name() == "pd_op.full":
            attrs = source.attrs()
            return np.full(attrs["shape"], attrs["value"], read_dtype(attrs["dtype"]))
        return np.asarray(array_of(value))

    return entry.name.removesuffix("_"), {k: _read(v, contents) for k, v in given.items()}, frozen


def as_plain(value: Any) -> Any:
    """An attribute as numbers and lists, even if it has come as tensors."""
    if isinstance(value, list | tuple):
        return [each.item() if isinstance(each, np.ndarray) else each for each in value]
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _entry(name: str) -> c_ops.Prototype:
    if (entry := c_ops.prototype(name.removesuffix("_"))) is None:
        raise CaseError(f"paddle._C_ops has no operator {name!r}")
    return entry


def members_of(operand: Any) -> Any:
    """PIR packs a variadic input into one operand."""
    operand = _as_a_result(operand)
    if is_absent(operand) or (source := operand.get_defining_op()).name() != "builtin.combine":
        return operand
    return list(map(_as_a_result, source.operands_source()))


def _as_a_result(operand: Any) -> Any:
    """In Paddle 2 an operand says little of itself, until it is taken from its operator."""
    if isinstance(operand, OpResult):
        return operand
    source = operand.get_defining_op()
    return source and next(each for each in source.results() if hash(each) == hash(operand))


def _is_frozen(value: Any) -> bool:
    members = value if isinstance(value, list | tuple) else [value]
    tensors = [each for each in members if is_tensor(each) and not is_absent(each)]
    return bool(tensors) and all(each.stop_gradient for each in tensors)


def _read(value: Any, contents: Callable[[Any], Array]) -> Any:
    if isinstance(value, list | tuple):
        return [_read(each, contents) for each in value]
    if is_tensor(value):
        return None if is_absent(value) else contents(value)
    return plain_attribute(value)


def plain_attribute(value: Any) -> Any:
    if is_paddle_dtype(value):
        return read_dtype(value)
    if isinstance(value, core.Scalar):
        return value.value()
    return None if "Place" in type(value).__name__ else value  # the run chooses its own place
