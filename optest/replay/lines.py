"""Read a line such as `paddle.cumsum(Tensor([2, 57],"float32"), axis=-1, )`. Nothing in it runs."""

import ast
import codecs
import math
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from optest.defects.files import read_bytes
from optest.dtypes import DType
from optest.records import DTYPES

MAX_FILE_BYTES = 2**28
MAX_LINE = 200_000  # characters
MAX_AXES = 32
_LABELS = re.compile(r"^(\[[^\]]*\]\s*)+")  # as in "[accuracy error] paddle.abs(...)" of a log
_EMPTY_LIST = re.compile(r'("[^"]*")|\blist\[\]')
_NAMES = {"Ellipsis": ..., "nan": math.nan, "math.nan": math.nan, "inf": math.inf}
_NAMES |= {"math.inf": math.inf}
_OTHER_DTYPES = {"bool_": "bool", "int": "int64", "float": "float64", "uint16": "bfloat16"}


class Unreadable(Exception):
    """The line is no call in this format. The message says why."""


@dataclass(frozen=True)
class Tensor:
    shape: tuple[int, ...]
    dtype: DType

    def __str__(self) -> str:
        return f"{self.dtype.name}({'x'.join(map(str, self.shape))})"


@dataclass(frozen=True)
class Line:
    function: str  # such as "paddle.Tensor.reshape"
    arguments: Sequence[Any]
    keywords: Mapping[str, Any]

    def leaves(self) -> list[Any]:
        """Each tensor, number and so on, also of the lists and slices."""
        found: list[Any] = []
        self.mapped(found.append)
        return found

    def mapped(self, change: Callable[[Any], Any]) -> "Line":
        """With each leaf changed."""

        def each(value: Any) -> Any:
            if isinstance(value, slice):
                return slice(*map(each, (value.start, value.stop, value.step)))
            return type(value)(map(each, value)) if type(value) in (list, tuple) else change(value)

        keywords = {name: each(value) for name, value in self.keywords.items()}
        return replace(self, arguments=each(list(self.arguments)), keywords=keywords)


def numbered_lines(path: Path) -> list[tuple[int, str]]:
    """Without the blank lines and the comments."""
    data = read_bytes(path, MAX_FILE_BYTES)
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if is_wide else "utf-8-sig", "replace")
    lines = enumerate(map(str.strip, re.split("\r\n|\r|\n", text)), start=1)
    return [(number, line) for number, line in lines if line and not line.startswith("#")]


def parse(text: str) -> Line:
    if len(text) > MAX_LINE:
        raise Unreadable(f"it is longer than the limit of {MAX_LINE:,} characters")
    text = _EMPTY_LIST.sub(lambda found: found[1] or "[]", _LABELS.sub("", text))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of a backslash in a string
            call = ast.parse(text, mode="eval").body
        if not isinstance(call, ast.Call) or not _name(call.func).startswith("paddle."):
            raise Unreadable("it is no call of a function under `paddle.`")
        return Line(_name(call.func), *_arguments(call))
    except (SyntaxError, ValueError, TypeError, OverflowError, RecursionError, MemoryError):
        raise Unreadable("it is not written as a call") from None


def _arguments(call: ast.Call) -> tuple[list[Any], dict[str, Any]]:
    if not all(each.arg for each in call.keywords):
        raise Unreadable("an argument is not data")
    return list(map(_value, call.args)), {str(k.arg): _value(k.value) for k in call.keywords}


def _value(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value) if not isinstance(value, bytes):
            return value
        case ast.UnaryOp(ast.USub(), operand) if isinstance(number := _value(operand), int | float):
            return -number
        case ast.Name() | ast.Attribute() if _name(node) in _NAMES:
            return _NAMES[_name(node)]
        case ast.List(members) | ast.Subscript(ast.Name("list"), ast.Tuple(members)):
            return list(map(_value, members))
        case ast.Subscript(ast.Name("list"), member):
            return [_value(member)]
        case ast.Tuple(members) | ast.Call(ast.Name("tuple"), members, []):
            return tuple(map(_value, members))
        case ast.Call(ast.Attribute(ast.Name("paddle"), "Size"), [sizes], []):
            return _value(sizes)
        case ast.Call(ast.Name("Tensor"), [shape, ast.Constant(str(dtype))], []):
            return Tensor(_shape(_value(shape)), _dtype(dtype))
        case ast.Call(ast.Name("Dtype" | "VarType" | "type"), [name], []):
            return _dtype(_name(name).rpartition(".")[2])
        case ast.Call(ast.Name("slice"), [_, _, _] as bounds, []):
            return slice(*map(_value, bounds))
        case ast.Call(ast.Name("complex"), [_, _] as parts, []):
            return complex(*map(_value, parts))
    raise Unreadable("an argument is not data")


def _shape(sizes: Any) -> tuple[int, ...]:
    is_list = isinstance(sizes, list) and len(sizes) <= MAX_AXES
    if not (is_list and all(type(each) is int and 0 <= each < 2**63 for each in sizes)):
        raise Unreadable("a tensor's shape is no list of sizes")
    return tuple(sizes)


def _dtype(name: str) -> DType:
    if (name := _OTHER_DTYPES.get(name, name)) not in DTYPES:
        raise Unreadable(f"optest does not know the dtype {name[:40]!r}")
    return np.dtype(name)


def _name(node: ast.expr) -> str:
    """A dotted name, or else ""."""
    if isinstance(node, ast.Attribute):
        return f"{owner}.{node.attr}" if (owner := _name(node.value)) else ""
    return node.id if isinstance(node, ast.Name) else ""
