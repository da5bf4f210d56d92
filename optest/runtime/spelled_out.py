"""Spell out what Python has called in the dynamic graph, as calls that the registry knows.

`x * 2` is `scale`, `linear` is `matmul` and `add`, and a legacy function is its modern twin.
Nothing here launches a kernel or draws a random number, so the caller's results stay the same.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from optest.case import Case, Slots, Value
from optest.dtypes import Array, as_double, is_inexact
from optest.errors import CaseError
from optest.runtime import c_ops, capabilities
from optest.runtime.binding.call import InputArgument
from optest.runtime.binding.operator_call import modern_call
from optest.runtime.definitions import definition
from optest.runtime.recorded import Recorded, eager_call, plain_attribute
from optest.runtime.tensors import from_eager, is_absent, is_tensor

Reader = Callable[[str, Sequence[Any], Mapping[str, Any]], list[Recorded]]

OPERATORS = {
    "add": "add",
    "sub": "subtract",
    "mul": "multiply",
    "truediv": "divide",
    "floordiv": "floor_divide",
    "mod": "remainder",
    "pow": "elementwise_pow",
    "matmul": "matmul",
    "gt": "greater_than",
    "ge": "greater_equal",
    "lt": "less_than",
    "le": "less_equal",
    "eq": "equal",
    "ne": "not_equal",
}
_PROMOTING = {*OPERATORS.values(), "maximum", "minimum", "fmax", "fmin", "where", "atan2"}
# PyTorch's names, which the functions that Paddle 3.3 has moved into C++ take as well.
_ALIASES = {"input": "x", "other": "y", "mat2": "y", "tensor": "y", "dim": "axis", "dims": "axis"}
_ALIASES |= {"dim1": "axis1", "dim2": "axis2"}


def of_c_ops(name: str, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> list[Recorded]:
    if name == "_run_custom_op":
        raise CaseError(f"{arguments[0]} is a custom operator")
    if name == "linear":
        return _of_linear(*arguments)
    entry = c_ops.prototype(name.removesuffix("_"))
    own = {each.name for each in entry.parameters} if entry else set()
    keywords = {key if key in own else _ALIASES.get(key, key): v for key, v in keywords.items()}
    op, given, frozen = eager_call(name, arguments, keywords)
    for each in entry.parameters if entry else ():
        if each.kind == "scalar" and isinstance(text := given.get(each.name), str):
            given[each.name] = int(text) if text.lstrip("-").isdecimal() else float(text)
    if isinstance(given.get("approximate"), str):
        given["approximate"] = given["approximate"] == "tanh"
    return [_promoted(op, given, frozen)]


def of_legacy_ops(name: str, arguments: Sequence[Any], _: Mapping[str, Any]) -> list[Recorded]:
    """The inputs come first, then any outputs, and then each attribute after its name."""
    op_type = name.removesuffix("_")
    if (known := definition(op_type)) is None:
        raise CaseError(f"{op_type} has no definition")
    count = next((n for n, each in enumerate(arguments) if isinstance(each, str)), len(arguments))
    given = dict(zip(c_ops.legacy_inputs()[op_type], arguments[:count], strict=False))
    attrs = dict(zip(arguments[count::2], arguments[count + 1 :: 2], strict=True))
    inputs = [slot for slot in known.inputs if given.get(slot) is not None]
    case = Case(op_type, _stand_ins(inputs), _stand_ins(list(known.outputs)), attrs)
    if isinstance(call := modern_call(case, pir=False), str):
        raise CaseError(call)
    modern = [given[a.slot] if isinstance(a, InputArgument) else a for a in call.arguments]
    return of_c_ops(call.function.__name__, modern, {})


def of_operator(method: str, arguments: Sequence[Any], _: Mapping[str, Any]) -> list[Recorded]:
    """A method such as `__rsub__`. With a number, Paddle takes a cheaper kernel if it has one."""
    word, (tensor, other) = method.strip("_"), arguments
    is_reflected, word = word not in OPERATORS, word if word in OPERATORS else word[1:]
    x, frozen = from_eager(tensor).array, [] if _is_trained(tensor) else ["x"]
    if isinstance(other, Real):
        if not is_inexact(x.dtype) and (word == "truediv" or not isinstance(other, Integral)):
            x = x.astype(np.float32)
        elif x.dtype == bool and word in ("add", "sub", "mul"):
            x = x.astype(np.int64)
        if cheaper := _with_a_number(word, is_reflected, float(other)):
            return [(cheaper[0], {"x": x, **cheaper[1]}, frozen)]
        y = np.full((), other).astype(x.dtype)
    elif is_tensor(other) or isinstance(other, np.ndarray | complex):
        y = from_eager(other).array if is_tensor(other) else np.array(other)
    else:
        return []  # as in `x == None`
    names = ("y", "x") if is_reflected else ("x", "y")
    frozen = [name for name, each in zip(names, arguments, strict=True) if not _is_trained(each)]
    return [_promoted(OPERATORS[word], dict(zip(names, (x, y), strict=True)), frozen)]


def of_subscript(_: str, arguments: Sequence[Any], __: Mapping[str, Any]) -> list[Recorded]:
    """`x[key]` or `x[key] = value`. Its kernels differ by version, so it is judged as a whole."""
    x, key, *value = arguments
    arrays: list[Array] = []
    parts = [_written(each, arrays) for each in (key if isinstance(key, tuple) else [key])]
    given = {"x": from_eager(x).array, **dict(zip("ij", arrays, strict=False))}
    given["key"] = ", ".join(parts or ["..."]) + "," * (len(parts) == 1)  # type: ignore[assignment]
    frozen = [] if _is_trained(x) else ["x"]
    if not value:
        return [("paddle.Tensor.subscript", given, frozen)]
    if isinstance(value[0], Real):
        return [("paddle.Tensor.setitem_number", given | {"value": value[0]}, frozen)]
    given["value"] = np.asarray(_plain(value[0])).astype(given["x"].dtype)
    return [("paddle.Tensor.setitem", given, frozen + ["value"] * (not _is_trained(value[0])))]


def of_function(function: Callable[..., Any]) -> Reader:
    """A public function that is composed in Python. What is left at its default is left out."""

    def read(name: str, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> list[Recorded]:
        signature = inspect.signature(function)
        given = {
            key: value
            for key, value in signature.bind(*arguments, **keywords).arguments.items()
            if key != "name" and not _is_default(value, signature.parameters[key].default)
        }
        frozen = [key for key, each in given.items() if is_tensor(each) and each.stop_gradient]
        return [(name.rstrip("_"), {key: _plain(each) for key, each in given.items()}, frozen)]

    return read


def _of_linear(x: Any, weight: Any, bias: Any) -> list[Recorded]:
    product = eager_call("matmul", [x, weight, False, False], {})
    if is_absent(bias):
        return [product]
    left, right = product[1]["x"], product[1]["y"]
    given = {"x": (as_double(left) @ as_double(right)).astype(left.dtype), "y": _plain(bias)}
    frozen = ["x"] * (len(product[2]) == 2) + ["y"] * bias.stop_gradient
    return [product, ("add", given, frozen)]


def _with_a_number(word: str, is_reflected: bool, n: float) -> tuple[str, dict[str, Any]] | None:
    if word == "pow" and not is_reflected:
        return "pow", {"y": n}
    if word == "truediv" and not is_reflected and capabilities.DIVIDES_BY_A_NUMBER:
        return "div_scale", {"scale": n}
    factors = {"add": (1.0, n), "mul": (n, 0.0), "sub": (-1.0, n) if is_reflected else (1.0, -n)}
    if word == "truediv" and not is_reflected:
        factors[word] = (1 / n if n else np.inf, 0.0)
    if word not in factors:
        return None
    return "scale", {"scale": factors[word][0], "bias": factors[word][1], "bias_after_scale": True}


def _promoted(op: str, given: dict[str, Any], frozen: list[str]) -> Recorded:
    """Paddle casts two operands to one dtype before the kernel runs."""
    x, y = given.get("x"), given.get("y")
    if op in _PROMOTING and isinstance(x, np.ndarray) and isinstance(y, np.ndarray):
        kinds = {"b": 0, "u": 1, "i": 1, "c": 3}
        dtype = max(x, y, key=lambda a: (kinds.get(a.dtype.kind, 2), a.ndim > 0, a.itemsize)).dtype
        dtype = np.dtype(np.float32) if op == "divide" and not is_inexact(dtype) else dtype
        frozen = sorted({*frozen, *(name for name in "xy" if not is_inexact(given[name].dtype))})
        given |= {"x": x.astype(dtype, copy=False), "y": y.astype(dtype, copy=False)}
    return op, given, frozen


def _written(part: Any, arrays: list[Array]) -> str:
    """One part of a key, as the suite's cases write it. The arrays are called i and j."""
    if part is None or part is Ellipsis:
        return "..." if part else "None"
    if isinstance(part, slice):
        bounds = (part.start, part.stop, part.step)[: 2 if part.step is None else 3]
        written = ("" if each is None else str(_plain(each).item()) for each in map(_array, bounds))
        return ":".join(written).replace("::", ": :")
    if (array := _array(part)).ndim == 0:
        return str(array.item())
    arrays.append(array)
    if len(arrays) > 2:
        raise CaseError("the key has more than two arrays")
    return "ij"[len(arrays) - 1]


def _array(part: Any) -> Any:
    if part is not None and (part := np.array(_plain(part))).dtype.kind not in "biu":
        raise CaseError(f"the key holds a value of {part.dtype}")
    return part


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return from_eager(value).array if is_tensor(value) else plain_attribute(value)


def _is_trained(value: Any) -> bool:
    return is_tensor(value) and not value.stop_gradient


def _is_default(value: Any, default: Any) -> bool:
    return value is default or (isinstance(value, str | Real) and bool(value == default))


def _stand_ins(slots: list[str]) -> Slots:
    return Slots({slot: slot for slot in slots}, dict.fromkeys(slots, Value(np.zeros(1))))
