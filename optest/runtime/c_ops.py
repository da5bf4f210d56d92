"""The modern signatures of `paddle._C_ops`.

Those functions take positional arguments, and read past the end of a list that is too short.
Python cannot see their parameters, but Paddle ships the C++ headers that they mirror.
"""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import paddle
from paddle.base import core

from optest.opdefs.syntax import python_value
from optest.runtime import capabilities

Kind = Literal[
    "tensor", "tensors", "scalar", "bool", "number", "list", "integers", "text", "dtype", "place"
]

REQUIRED = object()
_EAGER_FUNCTION = re.compile(r"^PADDLE_API (.*?) (\w+)\((.*)\);$", re.MULTILINE)
_PIR_BUILDER = re.compile(
    r'return "pd_op\.(\w+)"; }(?:\n .*)*?\n +static void Build\(.*? &argument(?:, )?(.*)\);'
)
_PARAMETER = re.compile(r"(?P<type>.+?) (?P<name>\w+)(?: ?= ?(?P<default>.+))?")
_TOP_LEVEL_COMMA = re.compile(r", (?![^{]*\})")
_KINDS: list[tuple[str, Kind]] = [
    ("vector<Tensor>", "tensors"),
    ("Tensor", "tensor"),
    ("pir::Value", "tensor"),
    ("vector", "list"),
    ("IntArray", "integers"),
    ("Scalar", "scalar"),
    ("bool", "bool"),
    ("string", "text"),
    ("DataType", "dtype"),
    ("Place", "place"),
]


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Kind
    default: Any = REQUIRED

    @property
    def is_input(self) -> bool:
        return self.kind in ("tensor", "tensors")

    @property
    def may_be_tensor(self) -> bool:
        return self.kind in ("scalar", "integers")


@dataclass(frozen=True)
class Prototype:
    """A function of `_C_ops`, and its parameters."""

    name: str
    parameters: tuple[Parameter, ...]

    @property
    def in_place(self) -> bool:
        return self.name.endswith("_")

    @property
    def function(self) -> Any:
        return getattr(paddle._C_ops, self.name)

    def for_pir(self) -> "Prototype":
        """The header is that of the eager functions. One PIR function has a parameter more."""
        extra = (Parameter("is_sorted", "bool", True),) if self.name == "unique" else ()
        return Prototype(self.name, self.parameters + extra)

    def is_defined(self, *, pir: bool) -> bool:
        return hasattr(core.pir.ops if pir else core.eager.ops, self.name)


@cache
def prototype(kernel: str) -> Prototype | None:
    """The function for a kernel. Optimiser steps have only an in-place one."""
    for name in (kernel, f"{kernel}_"):
        if name in _eager_functions():
            # 3.2 and 3.3 append an `out=` parameter, which Python passes by keyword.
            out = r"(, )?paddle::optional<[^=&]*> (predefined|input)_out = .*"
            return _parse(name, re.sub(out, "", _eager_functions()[name][1]))
    for name in (kernel, f"{kernel}_"):
        if name in _sparse_functions():
            return _parse(name, _sparse_functions()[name])
        if hasattr(core.pir.ops, name) and name in _pir_builders():
            return _parse(name, _pir_builders()[name])
    return None


def is_sparse(op_type: str) -> bool:
    """Whether it is an operator of `paddle.sparse`. `sparse_momentum` is none."""
    return op_type.startswith("sparse_") and not {op_type, f"{op_type}_"}.isdisjoint(
        _sparse_functions()
    )


def missing_function(kernel: str, *, pir: bool) -> str:
    """Why there is no function to call for a kernel, as the end of a sentence."""
    if pir and hasattr(core.pir.ops, kernel) and prototype(kernel) is None:
        return "a PIR function, but this Paddle ships no header that gives its parameters"
    return f"no {'PIR' if pir else 'eager'} function in paddle._C_ops"


def output_count(function: Prototype) -> int:
    return return_type(function.name).count("Tensor")


def return_type(name: str) -> str:
    return _eager_functions().get(name, ("Tensor", ""))[0]


def in_place_twin(out_of_place: Prototype) -> Prototype | None:
    twin = prototype(f"{out_of_place.name}_")
    return twin if twin and len(twin.parameters) == len(out_of_place.parameters) else None


def has_legacy_function(op_type: str) -> bool:
    """Whether there is an eager function that takes a legacy operator's own names."""
    return hasattr(paddle._legacy_C_ops, op_type)


@cache
def legacy_inputs() -> Any:
    """By operator, the inputs that its legacy eager function takes. It ignores any other."""
    return paddle._legacy_C_ops.get_core_ops_args_info()


@cache
def legacy_returns() -> Any:
    """By operator, the outputs that its legacy eager function returns."""
    return paddle._legacy_C_ops.get_core_ops_returns_info()


@cache
def _eager_functions() -> dict[str, tuple[str, str]]:
    """The return type and the parameters, by name."""
    header = capabilities.EAGER_HEADER.read_text(encoding="utf-8")
    return {name: (returns, rest) for returns, name, rest in _EAGER_FUNCTION.findall(header)}


@cache
def _sparse_functions() -> dict[str, str]:
    """The parameters, by name."""
    header = capabilities.SPARSE_HEADER.read_text(encoding="utf-8")
    return {f"sparse_{name}": rest for _, name, rest in _EAGER_FUNCTION.findall(header)}


@cache
def _pir_builders() -> dict[str, str]:
    """The parameters, by name. Static-only operators, such as `fc`, are in no other header."""
    if not capabilities.PIR_HEADER.is_file():
        return {}
    return dict(_PIR_BUILDER.findall(capabilities.PIR_HEADER.read_text(encoding="utf-8")))


def _parse(name: str, parameters: str) -> Prototype:
    return Prototype(name, tuple(map(_parameter, filter(None, _TOP_LEVEL_COMMA.split(parameters)))))


def _parameter(written: str) -> Parameter:
    match = _PARAMETER.fullmatch(written)
    assert match, f"cannot read the C++ parameter {written!r}"
    kind: Kind = next((kind for marker, kind in _KINDS if marker in match["type"]), "number")
    if match["type"] == "pir::Value":  # a builder does not say which inputs are optional
        return Parameter(match["name"].removesuffix("_"), kind, None)
    if "optional" in match["type"] or kind == "place":
        return Parameter(match["name"], kind, None)
    return Parameter(match["name"], kind, _default(match["default"]))


def _default(written: str | None) -> Any:
    if written and "UNDEFINED" in written:
        return "undefined"
    return REQUIRED if (value := python_value(written)) is None else value
