"""Paddle's public tensor functions, and which of them are composed in Python."""

import inspect
import linecache
import re
from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import Any

import paddle

from optest.case import function_name
from optest.runtime.definitions import legacy_names
from optest.runtime.kernels import kernel_name, registered_name

_MODULES = ("linalg", "fft", "signal", "nn.functional")
# Where the functions that compute tensors are defined. The rest set modes, save files and so on.
_HOMES = re.compile(r"paddle\.(tensor|fft|signal|nn\.functional|base\.dygraph\.generated)")
# These are there too, but they return no tensor, or only make one of data that is not a tensor.
_OTHERS = {"is_tensor", "is_complex", "is_integer", "is_floating_point", "tolist"}
_OTHERS |= {"broadcast_shape", "broadcast_shapes", "set_printoptions", "create_parameter"}
_OTHERS |= {"to_tensor", "as_tensor", "asarray", "from_numpy", "tensor"}


def tensor_functions() -> dict[str, str]:
    """By name, the one operator that each calls. "" if it calls several, or other functions."""
    found = {function_name(each): _operator_of(each) for each in _public_functions()}
    kernels = {kernel_name(op_type): registered_name(op_type) for op_type in legacy_names()}
    return {
        name: kernels.get(found[name], found[name]) for name in sorted(found) if name not in _OTHERS
    }


def composed_functions() -> Iterator[tuple[str, Callable[..., Any]]]:
    """Those that call several operators or other functions, and their twins, by a full name."""
    for function in _public_functions():
        if (name := function_name(function)) not in _OTHERS and not _operator_of(function):
            yield f"paddle.{name}", function
            if getattr(paddle, name, None) is function and hasattr(paddle, f"{name}_"):
                yield f"paddle.{name}_", getattr(paddle, f"{name}_")


def _public_functions() -> Iterator[Callable[..., Any]]:
    """An in-place twin is checked with its function, and an alias is that function."""
    for module in (paddle, *(attrgetter(name)(paddle) for name in _MODULES)):
        for name in (name for name in module.__all__ if not name.endswith("_")):
            function = getattr(module, name, None)
            is_at_home = inspect.isfunction(function) and _HOMES.match(function.__module__)
            if function and (is_at_home or inspect.isbuiltin(function)):
                yield function


def _operator_of(function: Callable[..., Any]) -> str:
    if inspect.isbuiltin(function):
        return function.__name__
    code = inspect.unwrap(function).__code__  # `inspect.getsource` is too slow for every run
    last = max(line or 0 for _, _, line in code.co_lines())
    source = "".join(linecache.getlines(code.co_filename)[code.co_firstlineno : last])
    called = {name.removesuffix("_") for name in re.findall(r"_C_ops\.(\w+)", source)}
    return called.pop() if len(called) == 1 else ""
