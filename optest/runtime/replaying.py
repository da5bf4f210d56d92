"""Call a public function that a user's file names, if all that it does is to compute tensors."""

import inspect
import re
from typing import Any

import numpy as np
import paddle

from optest.dtypes import Array, DType, is_inexact, to_bits
from optest.errors import CaseError
from optest.runtime.tensors import from_eager, is_tensor

_NAMESPACES = re.compile(
    r"paddle(\.(Tensor|linalg|fft|signal|geometric|vision\.ops|audio\.functional|nn\.functional"
    r"|nn\.quant|incubate|incubate\.nn\.functional))?\.(?P<name>[a-zA-Z]\w*|__[a-z]+__)"
)
# Where such functions are written. Those that save, load, compile or set a mode are elsewhere.
_HOMES = re.compile(
    r"paddle\.(tensor|fft|signal|geometric|vision\.ops|audio\.functional|nn\.functional|nn\.quant"
    r"|incubate\.(nn\.functional|operators|tensor)|base\.dygraph\.(generated|math_op_patch))"
)
_NOT_THESE = {"read_file", "set_printoptions", "create_parameter", "from_numpy", "from_dlpack"}
# Written in C++, or beside methods that do other things.
_METHODS = re.compile(
    "clone|detach|item|tolist|numpy|contiguous|astype|__([ri]?(add|sub|mul|truediv|div|floordiv"
    "|mod|pow|matmul|and|or|xor)|[gl][et]|eq|ne|neg|abs|invert|[gs]etitem|nonzero|bool|len)__"
)
_WRITES = re.compile(r".*([^_]_|\.__setitem__|\.__i(add|sub|mul)__|\.increment)")


def public_function(name: str) -> Any:
    """Raises `CaseError` for anything else."""
    found, function = _NAMESPACES.fullmatch(name), paddle
    for part in name.split(".")[1:] if found else ():
        if (function := getattr(function, part, None)) is None:
            raise CaseError("this Paddle has no such function")
    if not found or found["name"] in _NOT_THESE or not _only_computes(name, function):
        raise CaseError("replay calls only public functions of dense tensors")
    return function


def _only_computes(name: str, function: Any) -> bool:
    owner, _, last = name.rpartition(".")
    if owner == "paddle.Tensor" and _METHODS.fullmatch(last):
        return True
    if inspect.isbuiltin(plain := inspect.unwrap(function)):
        return hasattr(paddle._C_ops, plain.__name__)
    return inspect.isfunction(plain) and bool(_HOMES.match(plain.__module__))


def tensor_for(name: str, array: Array) -> Any:
    """It wants its gradient. A function may write to such a tensor only if it is no leaf."""
    tensor = paddle.to_tensor(to_bits(array), stop_gradient=not is_inexact(array.dtype))
    return tensor.clone() if _WRITES.fullmatch(name) else tensor


def paddle_dtype(dtype: DType) -> Any:
    return getattr(paddle, dtype.name)


def as_array(result: Any) -> Array:
    return from_eager(result).array if is_tensor(result) else np.asarray(result)
