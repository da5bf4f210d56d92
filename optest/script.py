"""A stand-alone Python script while it is written: its imports, its names and its arrays."""

import keyword
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from optest.dtypes import Array, to_bits
from optest.records import Problem

MAX_INLINE_ELEMENTS = 200
MAX_INLINE_CHARACTERS = 8_000  # of all the arrays. The others go in a file beside the script
WIDTH = 96
MAX_PERIOD = 16  # of values that repeat
INFERRED_DTYPES = ("bool", "int64", "float64", "complex128")  # from Python's numbers
# What the code around a tensor's variable uses for itself.
_TAKEN = {"np", "paddle", "core", "results", "program", "block", "feed", "fetch", "gradients"}
_TAKEN |= {"place", "function", "dict", "zip", "list", "map", "getattr", "contextlib", "functools"}
_TAKEN |= {"view", "saved", "executor", "returned", "convert_dtype", "another_view", "compiled"}
_TAKEN |= {
    "entry",
    "folder",
    "model",
    "config",
    "predictor",
    "name",
    "lods",
    "os",
    "sys",
    "tempfile",
}
_TAKEN |= {"call_again", "forward", "other", "for_comparison", "got", "expected", "wrong", "steps"}
_TAKEN |= {"print", "len", "all", "any", "sum", "test", "range", "inputs", "rejected", "h", "i"}
_TAKEN |= {"parts", "dense", "require", "append", "scope"}
_TAKEN |= {"formulas", "evaluated", "sizes", "re", "analysis", "twin"}
_LABELS = {
    "mutated input": "{} after the run",
    "storage": "the result shares the storage",
    "version": "the result raises inplace_version",
    "checker": "outputs",
    **dict.fromkeys(("no outputs", "missing output"), "returned outputs"),
}


class NoScript(Exception):
    """It cannot be written as source. The message says why."""


@dataclass
class Script:
    # For a function that is not Paddle's: an expression, and the lines that must come before it.
    own_function: Callable[[Callable[..., Any]], tuple[str, Sequence[str]]]
    problems: Sequence[Problem] = ()  # a run hands back what it takes to show them
    public: bool = False  # call the operator's public function, and not its entry of `_C_ops`
    # Write what a person would, on a guess: that the gradients exist, and that a function with one
    # output returns a tensor. Only a run can confirm it.
    is_plain: bool = False
    is_seeded: bool = True
    is_whole: bool = False  # it keeps the outputs that are right too, as they decide what passes do
    # By label, an expression for each result of the run that was written last.
    found: dict[str, str] = field(default_factory=dict)
    named: dict[str, str] = field(default_factory=dict)  # the variables that hold some arrays
    modules: set[str] = field(default_factory=set)  # of the standard library
    preamble: dict[str, None] = field(default_factory=dict)  # blocks of code, in order
    saved: dict[str, Array] = field(default_factory=dict)
    _variables: dict[str, str] = field(default_factory=dict)
    _characters: int = 0

    def needs(self, *blocks: str) -> None:
        """Put each block of code at the top of the script, once."""
        self.preamble |= dict.fromkeys(blocks)

    def tensors_with(self, *kinds: str) -> list[str]:
        """The names of those that have a problem of one of these kinds."""
        return [problem.tensor for problem in self.problems if problem.kind in kinds]

    def variable(self, name: str) -> str:
        """The one identifier of a tensor. Its name is a user's text."""
        if name not in self._variables:
            words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[^A-Za-z0-9]+", "_", name).lower()
            stem = words if words[:1].isalpha() else f"t_{words}"
            while stem in _TAKEN or keyword.iskeyword(stem) or stem in self._variables.values():
                stem += "_"
            self._variables[name] = stem
        return self._variables[name]

    def variables(self, names: Iterable[str]) -> str:
        return listed(map(self.variable, names))

    def values(self, name: str, array: Array) -> str:
        """An expression for the array of an input or a cotangent."""
        return self.named.get(name) or self.array(array)

    def array(self, array: Array) -> str:
        """An expression for exactly these bits. bfloat16 is `uint16`, as Paddle has it."""
        array = to_bits(np.asarray(array))
        text = _inline(array)
        if text and self._characters + len(text) <= MAX_INLINE_CHARACTERS:
            self._characters += len(text)
            return text
        self.modules.add("pathlib")
        self.needs('saved = np.load(pathlib.Path(__file__).with_suffix(".npz"))')
        same = (key for key, each in self.saved.items() if _bits(each) == _bits(array))
        self.saved[key := next(same, f"array{len(self.saved)}")] = array
        return f'saved["{key}"]'


def label_of(problem: Problem) -> str:
    """What a script calls the thing that is wrong. It is a key of `Script.found`."""
    kind = problem.kind.removeprefix("unstated ")
    return _LABELS.get(kind, f"{kind} of {{}}").format(problem.tensor)


def quoted(text: str) -> str:
    literal = repr(str(text))
    return literal if '"' in literal or "\\" in literal else f'"{literal[1:-1]}"'


def listed(items: Iterable[str]) -> str:
    return f"[{', '.join(items)}]"


def mapping(items: Mapping[str, str]) -> str:
    """A dict of expressions, on one line if it fits."""
    pairs = [f"{quoted(name)}: {value}" for name, value in items.items()]
    if not any("\n" in pair for pair in pairs):
        return wrapped("{", pairs, "}")
    return "\n".join(["{", *indented(f"{pair}," for pair in pairs), "}"])


def wrapped(opening: str, items: Iterable[str], ending: str) -> str:
    """A list of items between `opening` and `ending`, with as many on a line as fit."""
    lines = [""]
    for item in items:
        lines += [""] * (len(lines[-1]) + len(item) > WIDTH - 10 and bool(lines[-1]))
        lines[-1] += f"{item}, "
    if len(lines) == 1 and len(opening + lines[0]) <= WIDTH - 10:
        return f"{opening}{lines[0].removesuffix(', ')}{ending}"
    return "\n".join([opening, *indented(map(str.rstrip, lines)), ending])


def indented(blocks: Iterable[str]) -> list[str]:
    return [textwrap.indent(block, "    ") for block in blocks]


def number(value: Any) -> str:
    """The shortest text that gives the same value of its own dtype again."""
    if isinstance(value, complex | np.complexfloating):
        is_plain = np.isfinite(value) and value.real and value.imag
        parts = number(value.real), number(value.imag)
        return str(value).strip("()") if is_plain else f"complex({', '.join(parts)})"
    return re.sub("nan|inf", r"np.\g<0>", str(value))


def period_of(array: Array) -> int:
    """After how many elements the values repeat. The array's size if that is not soon."""
    data, width = array.tobytes(), array.itemsize
    tries = range(1, min(MAX_PERIOD + 1, array.size))
    return next((n for n in tries if data[n * width :] == data[: -n * width]), array.size)


def _bits(array: Array) -> tuple[object, ...]:
    return array.shape, array.dtype, array.tobytes()


def _inline(array: Array) -> str:
    """An expression that holds the values, or "" if they are too many."""

    def nested(part: Any) -> str:
        return listed(map(nested, part)) if np.ndim(part) else number(part[()])

    shape, period = list(array.shape), period_of(array)
    dtype = f", {quoted(array.dtype.name)}" * (array.dtype.name not in INFERRED_DTYPES)
    if not array.size:
        return f"np.zeros({shape}, {quoted(array.dtype.name)})"
    if array.size > 3 and period == 1:
        return f"np.full({shape}, {number(array.flat[0])}{dtype})"
    if array.size > MAX_PERIOD >= period:
        return f"np.resize({_inline(array.ravel()[:period])}, {shape})"
    if array.size > MAX_INLINE_ELEMENTS:
        return ""
    if not shape or len(nested(array)) <= WIDTH // 2:
        return f"np.array({nested(array)}{dtype})"
    ending = f"]{dtype})" + f".reshape({shape})" * (len(shape) > 1)
    return wrapped("np.array([", map(number, array.flat), ending)
