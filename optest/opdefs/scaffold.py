"""The text of a new case."""

import json
import keyword
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from textwrap import wrap
from typing import Any

from optest.opdefs.checkout import Checkout
from optest.opdefs.shapes import PLAIN, Guess, guess_inputs
from optest.opdefs.syntax import Argument, python_value

WIDTH = 80


@dataclass(frozen=True)
class SlotSketch:
    name: str
    variadic: bool = False
    optional: bool = False


@dataclass(frozen=True)
class Sketch:
    """An operator, under the names that a case uses."""

    op_type: str
    inputs: Sequence[SlotSketch]
    outputs: Sequence[SlotSketch]  # without those that only its backward needs
    attrs: Mapping[str, Any]  # the defaults, or None
    has_gradient: bool

    @cached_property
    def guesses(self) -> dict[str, Guess]:
        required_first = sorted(self.inputs, key=lambda slot: slot.optional)
        return guess_inputs(self.op_type, [slot.name for slot in required_first], self.attrs)


def sketch_from_source(checkout: Checkout, name: str) -> Sketch:
    definitions, compat = checkout.definitions[name], checkout.compat_of(name)
    # The legacy graph's own definition, where it has one, is the one that `op_type` stands for.
    legacy = [each for each in definitions if "static_ops" in each.file and not each.is_for_pir]
    definition = (legacy or definitions)[0]
    signature = definition.signature

    def slot(argument: Argument, legacy_names: Mapping[str, str]) -> SlotSketch:
        name = legacy_names.get(argument.name, argument.name)
        return SlotSketch(name, argument.type == "Tensor[]", argument.name in definition.optional)

    public = [each for each in signature.outputs if each.name not in definition.intermediate]
    attrs = {a.name: python_value(a.default) for a in signature.attrs if a.type != "Place"}
    return Sketch(
        (compat.legacy if compat else name).removesuffix("_"),
        [slot(each, compat.inputs if compat else {}) for each in signature.inputs],
        [slot(each, compat.outputs if compat else {}) for each in public],
        {compat.attrs.get(key, key) if compat else key: value for key, value in attrs.items()},
        has_gradient=any(each.backward for each in definitions),
    )


def case_text(sketch: Sketch) -> str:
    title = "".join(word.capitalize() for word in re.split(r"[\W_]+", sketch.op_type))
    body = "".join(f"    {line}\n" if line else "\n" for line in _class_body(sketch))
    names = "Input, OpSweep" if re.search(r"^[^#\n]*Input\(", body, re.M) else "OpSweep"
    return f"from optest import {names}\n\n\nclass Test{title}(OpSweep):\n{body}"


def _class_body(sketch: Sketch) -> Iterator[str]:
    outputs = [slot.name for slot in sketch.outputs if not slot.optional]
    yield f"op_type = {_literal(sketch.op_type)}"
    yield f"output_names = {_literal(outputs)}"
    if sketch.has_gradient:
        yield "# It has a gradient, which is checked for every floating input and output."
        yield "no_gradient = []"
    else:
        yield "no_gradient = output_names"
    if any(guess != PLAIN for guess in sketch.guesses.values()):
        yield "# Sizes of one name belong together. These are guessed from the inputs' names."
        yield from _block("takes = {", _takes(sketch), "}")
    yield "# A tuple is the shape of a tensor to draw, and an array is a fixed tensor."
    if any(isinstance(value, float) for value in sketch.attrs.values()):
        yield "# Most float attributes are stored as float32: prefer values that it holds exactly."
    yield from _block("samples = [", _block("{", _sample(sketch), "},"), "]")
    yield ""
    parameters = ", ".join(_parameters(sketch))
    if len(parameters) < WIDTH:
        yield f"def reference({parameters}):"
    else:
        yield from _block("def reference(", wrap(parameters, WIDTH), "):")
    returns = ", ".join(outputs) or "its outputs"
    advice = f"return {returns}, computed in NumPy"
    yield f"    raise NotImplementedError({_literal(advice)})"


def _block(opening: str, lines: Iterable[str], closing: str) -> list[str]:
    return [opening, *(f"    {line}" for line in lines), closing]


def _takes(sketch: Sketch) -> Iterator[str]:
    for slot in sketch.inputs:
        guess = sketch.guesses[slot.name]
        keywords = list(filter(None, [guess.keywords, "optional=True" * slot.optional]))
        value = ", ".join([_literal(guess.pattern), *keywords])
        line = f"{_literal(slot.name)}: {f'Input({value})' if keywords else value},"
        if guess.pattern:
            yield f"# {line}" if slot.optional else line


def _sample(sketch: Sketch) -> Iterator[str]:
    for slot in sketch.inputs:
        shape = sketch.guesses[slot.name].shape
        line = f"{_literal(slot.name)}: {[shape, shape] if slot.variadic else shape},"
        yield f"# {line}  # optional" if slot.optional else line
    for name, default in sketch.attrs.items():
        remark = "  # it has no default" if default is None else ""
        yield f"{_literal(name)}: {_literal(default)},{remark}"


def _parameters(sketch: Sketch) -> list[str]:
    """The reference's parameters. Inputs come by position, and attributes by name."""
    attrs = [name for name in sketch.attrs if name.isidentifier() and not keyword.iskeyword(name)]
    names: list[str] = []
    for slot in (slot for slot in sketch.inputs if not slot.optional):
        name = re.sub(r"\W|(?<=[a-z])(?=[A-Z])", "_", slot.name).lower()
        name = name if name.isidentifier() else f"_{name}"
        while keyword.iskeyword(name) or name in (*names, *attrs, "self"):
            name += "_"
        names.append(name)
    rest = ["**other_attrs"] if len(attrs) < len(sketch.attrs) else []
    return names + attrs + rest


def _literal(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    return json.dumps(value) if isinstance(value, str) else repr(value)
