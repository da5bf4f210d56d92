"""The small languages inside the strings of Paddle's YAML. Each raises ValueError."""

import ast
import re
from dataclasses import dataclass
from typing import Any

from optest.errors import quoted

_ARGUMENT = re.compile(
    r"(?P<type>\w+(?:\s*\(\w+\))?(?:\[\])?)\s*(?<=[\s\])])(?P<name>\w+)\s*(?:=\s*(?P<default>.+))?",
    re.S | re.A,
)
_OUTPUT = re.compile(
    r"(?P<type>\w+(?:\[\])?)\s*(?:\(\s*(?P<name>\w+)(?:@\w+)?\s*\))?\s*(?:\{.*\})?", re.S | re.A
)
_FORWARD = re.compile(r"(?P<name>\w+)\s*(?P<args>\(.*\))\s*->(?P<outputs>.+)", re.S)
_NAMES = re.compile(r"(?P<modern>\w+)\s*(?:\(\s*(?P<legacy>\w+)\s*\))?", re.A)
_NAME = re.compile(r"\w+", re.A)
_PIECE = re.compile(r"\"[^\"]*\"|'[^']*'|.", re.S)
MAX_LENGTH = 20_000


@dataclass(frozen=True)
class Argument:
    """An input, an attribute or an output."""

    type: str
    name: str
    default: str | None = None  # as C++

    @property
    def is_tensor(self) -> bool:
        return self.type in ("Tensor", "Tensor[]")

    def __str__(self) -> str:
        return f"{self.type} {self.name}"


@dataclass(frozen=True)
class Signature:
    name: str
    arguments: tuple[Argument, ...]
    outputs: tuple[Argument, ...]

    @property
    def inputs(self) -> list[Argument]:
        return [each for each in self.arguments if each.is_tensor]

    @property
    def attrs(self) -> list[Argument]:
        return [each for each in self.arguments if not each.is_tensor]


def split(text: str) -> list[str]:
    """Split at the commas that are in no bracket or quote."""
    if len(text) > MAX_LENGTH:
        raise ValueError(f"it is longer than {MAX_LENGTH:,} characters")
    parts, depth = [""], 0
    for piece in _PIECE.findall(text):
        depth += (piece in "({[") - (piece in ")}]")
        if piece == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += piece
    if depth:
        raise ValueError(f"the brackets of {quoted(text.strip())} do not match")
    return [" ".join(part.split()) for part in parts if part.strip()]


def name(text: str) -> str:
    return _match(_NAME, text.strip(), "a name")[0]


def arguments(text: str) -> tuple[Argument, ...]:
    """Parse `(Tensor x, Scalar(int) axis = -1)`."""
    text = text.strip()
    if not (text.startswith("(") and text.endswith(")")):
        raise ValueError(f"{quoted(text)} is not an argument list in brackets")
    matches = (_match(_ARGUMENT, part, "a type and a name") for part in split(text[1:-1]))
    return tuple(Argument(m["type"].replace(" ", ""), m["name"], m["default"]) for m in matches)


def outputs(text: str) -> tuple[Argument, ...]:
    """Parse `Tensor(out), Tensor[](parts){num}`. An output with no name is `out`."""
    matches = (_match(_OUTPUT, part, "an output such as Tensor(out)") for part in split(text))
    return tuple(Argument(match["type"], match["name"] or "out") for match in matches)


def forward(text: str) -> Signature:
    """Parse `tanh (Tensor x) -> Tensor(out)`."""
    split(text)
    match = _match(_FORWARD, text.strip(), "name (arguments) -> outputs")
    return Signature(match["name"], arguments(match["args"]), outputs(match["outputs"]))


def name_pairs(text: str) -> dict[str, str]:
    """Legacy names by modern name, from `sum_grad (reduce_sum_grad), sum_double_grad`."""
    matches = (_match(_NAMES, part, "name (legacy_name)") for part in split(text))
    return {match["modern"]: match["legacy"] or match["modern"] for match in matches}


def arrows(text: str) -> list[tuple[str, str]]:
    """Parse `(x -> out), (y -> y_out)`. The brackets mean nothing."""
    pattern = re.compile(r"(\w+) ?-> ?(\w+)")
    parts = split(text.replace("(", " ").replace(")", " "))
    return [(m[1], m[2]) for m in (_match(pattern, part, "(input -> output)") for part in parts)]


def _match(pattern: re.Pattern[str], text: str, expected: str) -> re.Match[str]:
    if (match := pattern.fullmatch(text)) is None:
        raise ValueError(f"expected {expected}, not {quoted(text)}")
    return match


def python_value(cpp: str | None) -> Any:
    """A default as Python's value. None if there is none, or it is a C++ expression."""
    if cpp is None or cpp == "DataType::UNDEFINED":
        return None
    if "DataType::" in cpp:
        return cpp.rpartition("::")[2].lower()
    literal = cpp
    if '"' not in cpp:
        literal = re.sub(r"(?<=[\d.])f\b", "", cpp)  # as in 0.5f
        literal = literal.replace("true", "True").replace("false", "False")
    try:
        value = ast.literal_eval(re.sub(r"^\{(.*)\}$", r"[\1]", literal))
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
        return None
    return value if _is_attribute(value) else None


def _is_attribute(value: Any) -> bool:
    # Python has literals that C++ lacks, and some of them cannot be printed back.
    items = value if isinstance(value, list) else [value]
    return all(
        isinstance(item, str | float) or (isinstance(item, int) and item.bit_length() <= 64)
        for item in items
    )
