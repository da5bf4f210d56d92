"""The modern signatures of `paddle._C_ops`.

Those functions take positional arguments, and read past the end of a list that is too short.
Python cannot see their parameters, but every build ships the C++ header that they mirror.
"""

import re
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal

import paddle
from paddle.base import core

from optest.opdefs.syntax import python_value

Kind = Literal[
    "tensor", "tensors", "scalar", "bool", "number", "list", "integers", "text", "dtype", "place"
]

REQUIRED = object()
_HEADER = "include/paddle/phi/api/include/api.h"
_DECLARATION = re.compile(r"^PADDLE_API (.*?) (\w+)\((.*)\);$", re.MULTILINE)
_PARAMETER = re.compile(r"(?P<type>.+?) (?P<name>\w+)(?: = (?P<default>.+))?")
_TOP_LEVEL_COMMA = re.compile(r", (?![^{]*\})")
_KINDS: list[tuple[str, Kind]] = [
    ("vector<Tensor>", "tensors"),
    ("Tensor", "tensor"),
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
class Entry:
    name: str
    parameters: tuple[Parameter, ...]

    @property
    def in_place(self) -> bool:
        return self.name.endswith("_")

    @property
    def function(self) -> Any:
        return getattr(paddle._C_ops, self.name)

    def for_pir(self) -> "Entry":
        """The header is that of the eager functions. One PIR function has a parameter more."""
        extra = (Parameter("is_sorted", "bool", True),) if self.name == "unique" else ()
        return Entry(self.name, self.parameters + extra)

    def is_defined(self, *, pir: bool) -> bool:
        return hasattr(core.pir.ops if pir else core.eager.ops, self.name)


@cache
def entry(kernel: str) -> Entry | None:
    """The function for a kernel. Optimiser steps have only an in-place one."""
    name = next((name for name in (kernel, f"{kernel}_") if name in _declarations()), None)
    if name is None:
        return None
    # 3.x appends an `out=` parameter, which Python passes by keyword.
    written = re.sub(
        r"(, )?paddle::optional<[^=&]*> predefined_out = .*", "", _declarations()[name][1]
    )
    return Entry(name, tuple(map(_parameter, filter(None, _TOP_LEVEL_COMMA.split(written)))))


def output_count(function: Entry) -> int:
    return _declarations().get(function.name, ("Tensor", ""))[0].count("Tensor")


def in_place_twin(out_of_place: Entry) -> Entry | None:
    twin = entry(f"{out_of_place.name}_")
    return twin if twin and len(twin.parameters) == len(out_of_place.parameters) else None


def legacy_entry(op_type: str) -> Any:
    """The eager function that takes a legacy operator's own names, or None."""
    return getattr(paddle._legacy_C_ops, op_type, None)


def custom_entry(op_type: str) -> Any:
    run = getattr(paddle._C_ops, "_run_custom_op", None) or core.eager._run_custom_op
    return partial(run, op_type)


def legacy_returns(op_type: str) -> list[str]:
    """The outputs that the legacy eager function returns."""
    return list(_legacy_returns().get(op_type, ()))


@cache
def _legacy_returns() -> Any:
    return paddle._legacy_C_ops.get_core_ops_returns_info()


@cache
def _declarations() -> dict[str, tuple[str, str]]:
    """The return type and the parameters, by name."""
    header = (Path(paddle.__file__).parent / _HEADER).read_text(encoding="utf-8")
    return {name: (returns, rest) for returns, name, rest in _DECLARATION.findall(header)}


def _parameter(written: str) -> Parameter:
    match = _PARAMETER.fullmatch(written)
    assert match, f"cannot read {written!r} in {_HEADER}"
    kind: Kind = next((kind for marker, kind in _KINDS if marker in match["type"]), "number")
    if "optional" in match["type"] or kind == "place":
        return Parameter(match["name"], kind, None)
    return Parameter(match["name"], kind, _default(match["default"]))


def _default(written: str | None) -> Any:
    if written and "UNDEFINED" in written:
        return "undefined"
    return REQUIRED if (value := python_value(written)) is None else value
