"""A witness is one call of a sweep, written as one line of data.

    TestGatherFunction(X=(1, 2, 2), Index=array(1), axis=1)
    TestSilu(X=array([-100.0]), item=dict(dtype='float32'))

The arguments are those of a sample, so a tuple is a shape to draw. `array`, `full`, `resize` and
`dtype` are NumPy's. An array of floats that names no dtype takes the item's. `drawn(shape, dtype)`
is drawn in a dtype of its own. `sample(2)` stands for this argument in the sweep's third sample,
which may be a function, or without a name for all of them. `item` has the fields of `Options`.
"""

import ast
import keyword
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import msgspec
import numpy as np

from optest.dtypes import FLOAT64, Array, DType, as_double, is_inexact
from optest.errors import CaseError, hint, quoted
from optest.expressions import MAX_LENGTH, NO_VALUE, Language
from optest.generate import further_checks
from optest.generate.running import NOT_FINITE, why_undefined
from optest.records import DTYPES
from optest.script import INFERRED_DTYPES, MAX_PERIOD, listed, number, period_of
from optest.script import quoted as in_double_quotes
from optest.sparse import coo, csr, selected_rows
from optest.spec.drawing import ordinary
from optest.spec.samples import (
    Sample,
    Slot,
    drawn_shapes,
    has_lod,
    is_shape,
    is_tensor,
    options_of,
    storage_of,
    tensors_of,
    with_tensors,
)
from optest.spec.specification import Aim, Item, Specification

MAX_ELEMENTS = 1_000_000  # of all the tensors together
MAX_SPELT_OUT = 8  # elements of an array whose values repeat
_NOT_VALID: tuple[type[Exception], ...] = (*NO_VALUE, CaseError)
_NAMES = {"nan": math.nan, "inf": math.inf, "Ellipsis": ...}


class Options(msgspec.Struct, forbid_unknown_fields=True):
    """What a witness says beside its arguments."""

    dtype: str = ""  # by default, the sweep's main one
    aim: Aim = "output and gradient"
    twice: tuple[str, str] | None = None  # these two inputs are one tensor
    no_gradient: tuple[str, ...] = ()
    since: str = ""
    prepared: bool = False  # the arrays are what the sweep's function `prepare` has returned
    frozen: tuple[str, ...] = ()  # Paddle is told to give these inputs no gradient


def written(spec: Specification, item: Item) -> str:
    """The item as a witness. An array that makes the text too long keeps only some values."""
    item = item if item.fill is ordinary else with_values(spec, item)
    sample = item.sample
    options = Options(
        item.dtype.name if item.dtype != spec.main_dtype else "",
        item.aim,
        item.twice and (str(item.twice[0]), str(item.twice[1])),
        tuple(sorted(sample.no_gradient)),
        sample.since,
        sample._is_prepared and callable(spec.rules.prepare),
        item.frozen,
    )
    writer = _Writer(spec, item, _in_single_quotes)
    arguments = {_identifier(name): text for name, text in writer.arguments().items()}
    usual = Options()
    if given := {
        n: v for n, v in msgspec.structs.asdict(options).items() if v != getattr(usual, n)
    }:
        arguments["item"] = _call("dict", {n: writer.value(each) for n, each in given.items()})
    text = _call(spec.id.rpartition("::")[2], arguments)
    if len(text) <= MAX_LENGTH:
        return text
    arrays = {s: a for s, a in tensors_of(sample).items() if not is_shape(a)}
    if not (long := [slot for slot, array in arrays.items() if period_of(array) > MAX_PERIOD]):
        raise ValueError(f"{quoted(text)} is over the limit of {MAX_LENGTH:,} characters")
    slot = max(long, key=lambda each: len(writer.tensor(each, arrays[each])))
    shorter = with_tensors(sample, {slot: _abridged(arrays[slot])})
    return written(spec, replace(item, sample=shorter))


def sweep_in(text: str) -> str:
    """The name of the sweep's class."""
    return text.partition("(")[0].strip().rpartition(".")[2]


def read(spec: Specification, text: str) -> Item:
    """The item that a witness stands for. A `ValueError` says what is wrong with the text."""
    if sweep_in(text) != (name := spec.id.rpartition("::")[2]) or "(" not in text:
        raise ValueError(f"the witness {quoted(text)} does not start with `{name}(`")
    try:
        return _Reader(spec).item(f"dict({text.partition('(')[2]}")
    except _NOT_VALID as error:
        why = getattr(error, "message", error)
        raise ValueError(f"the witness {quoted(text)} is not valid: {why}") from None


def with_values(spec: Specification, item: Item) -> Item:
    """The same call with arrays in the place of shapes, so that no seed plays a part."""
    if item.edge in NOT_FINITE and why_undefined(spec, item):  # as its run makes them
        rng = np.random.default_rng(item.seed)
        inputs = spec.rules.draw(item.sample, rng, item.dtype)
        inputs = spec.rules.spoilt(inputs, item.sample, rng, item.fill)
    else:
        inputs = dict(spec.inputs_of(item))
    sample = replace(item.sample, arguments={**item.sample.arguments, **inputs}, name="")
    return replace(item, sample=replace(sample, _is_prepared=True), fill=ordinary)


def as_a_sample(spec: Specification, item: Item, has_values: bool = False) -> str:
    """The item as Python, to paste among the sweep's `samples`."""
    sample, rules = item.sample, spec.rules
    if callable(rules.prepare):  # it is called on a sample's arrays too
        spec = replace(spec, rules=replace(rules, prepare={}))
    arrays = tensors_of(Sample(spec.inputs_of(item)))
    fixed = [slot for slot in drawn_shapes(sample) if has_values or slot in sample._dtypes]
    sample = with_tensors(sample, {s: arrays[s] for s in fixed if arrays[s].size})
    writer = _Writer(spec, replace(item, sample=sample), in_double_quotes, is_python=True)
    pairs = (f"{in_double_quotes(name)}: {text}" for name, text in writer.arguments().items())
    data = dict.fromkeys(slot.name for slot in rules.data_slots(item.sample))
    options = {
        "dtype": item.dtype.name if item.dtype != spec.main_dtype else "",
        "no_gradient": list(data if item.aim == "output" and has_values else sample.no_gradient),
        "since": sample.since,
    }
    arguments = f"{{{', '.join(pairs)}}}"
    given = [f"{name}={writer.value(each)}" for name, each in options.items() if each]
    return f"Sample({', '.join([arguments, *given])})" if given else arguments


@dataclass(frozen=True)
class _Writer:
    """Writes an item's arguments, for a witness or as Python."""

    spec: Specification
    item: Item
    quote: Callable[[str], str]
    is_python: bool = False

    def arguments(self) -> dict[str, str]:
        return {name: self._argument(name, v) for name, v in self.item.sample.arguments.items()}

    def value(self, value: Any) -> str:
        """Raises a `TypeError` for what is no data."""
        if isinstance(value, np.ndarray):
            return self._array(value, value.dtype)
        if isinstance(value, list):
            return listed(map(self.value, value))
        if isinstance(value, tuple):
            return f"({', '.join(map(self.value, value))}{',' * (len(value) == 1)})"
        if isinstance(value, slice):
            return f"slice{self.value((value.start, value.stop, value.step))}"
        if isinstance(value, np.dtype):
            return self._numpy(f"dtype({self.quote(value.name)})")
        if isinstance(value, str):
            return self.quote(value)
        if isinstance(value, int | float | complex | np.generic):
            return self._number(value.item() if isinstance(value, np.generic) else value)
        if value is None or value is ...:
            return repr(value)
        if self.is_python:
            return str(getattr(value, "__name__", repr(value)))
        raise TypeError(f"a {type(value).__name__} is no data")

    def tensor(self, slot: Slot, tensor: Any) -> str:
        if storage := storage_of(tensor):
            options = (f", {name}={self.value(each)}" for name, each in options_of(tensor).items())
            return f"{storage.format}({self.tensor(slot, tensor[0])}{''.join(options)})"
        if has_lod(tensor):
            return f"({self.tensor(slot, tensor[0])}, {tensor[1]})"
        if is_shape(tensor):
            own = None if self.is_python else self.item.sample._dtypes.get(slot)
            return f"drawn({tensor}, {self.quote(own.name)})" if own else str(tensor)
        taken = self.spec.rules.fixed_dtype(self.item.sample, slot) or self.item.dtype
        if tensor.dtype == FLOAT64 and slot in self.item.sample._dtypes:
            return self._array(tensor.astype(taken), taken)
        is_declared = slot not in self.item.sample._dtypes or taken == self.item.dtype
        follows = tensor.dtype == taken and is_declared and is_inexact(taken) and taken.kind != "c"
        return self._array(tensor, FLOAT64 if follows else tensor.dtype)

    def _argument(self, name: str, value: Any) -> str:
        samples = enumerate(() if self.is_python else [*self.spec.samples, *self.spec.refuses])
        named = next((f"sample({n})" for n, s in samples if s.arguments.get(name) is value), "")
        if not is_tensor(value):
            try:
                return self.value(value)
            except TypeError as why:
                if not named:
                    raise ValueError(f"{name} cannot be written: {why}") from None
                return named
        if isinstance(value, list):
            text = listed(self.tensor(Slot(name, at), each) for at, each in enumerate(value))
        else:
            text = self.tensor(Slot(name), value)
        return named if named and len(text) > MAX_LENGTH // 10 else text

    def _array(self, array: Array, dtype: DType) -> str:
        def nested(part: Any) -> str:
            return listed(map(nested, part)) if np.ndim(part) else self._number(part[()])

        name = f", {self.quote(dtype.name)}" * (dtype.name not in INFERRED_DTYPES)
        period = period_of(array)
        if not array.size:
            return self._numpy(f"full({array.shape}, {self._number(dtype.type(0))}{name})")
        if array.size <= MAX_SPELT_OUT or period > min(MAX_PERIOD, array.size / 2):
            return self._numpy(f"array({nested(array)}{name})")
        if period == 1:
            return self._numpy(f"full({array.shape}, {nested(array.flat[0])}{name})")
        return self._numpy(f"resize({self._array(array.ravel()[:period], dtype)}, {array.shape})")

    def _number(self, value: Any) -> str:
        text = number(value)
        if is_inexact(np.asarray(value).dtype) and re.fullmatch(r"-?\d+", text):
            text += ".0"  # bfloat16 prints a whole number as an integer
        return text if self.is_python else text.replace("np.", "")

    def _numpy(self, call: str) -> str:
        return "np." * self.is_python + call


class _Drawn(NamedTuple):
    shape: tuple[int, ...]
    dtype: DType


@dataclass(frozen=True)
class _OfASample:
    arguments: Mapping[str, Any]

    def __iter__(self) -> Iterator[tuple[str, "_OfASample"]]:
        """Without a name, it stands for all the arguments."""
        return ((_identifier(name), self) for name in self.arguments)


class _Reader:
    """Reads one witness, and counts its elements before it makes them."""

    def __init__(self, spec: Specification) -> None:
        self.spec, self.samples = spec, [*spec.samples, *spec.refuses]
        self.elements = 0
        self.dtypes: dict[Slot, DType] = {}

    def item(self, text: str) -> Item:
        given = self._evaluated(text)
        try:
            options = msgspec.convert(given.pop("item", {}), Options)
        except msgspec.ValidationError as error:
            raise ValueError(str(error)) from None
        known = [*(n for s in self.samples for n in s.arguments), *self.spec.rules.takes.values]
        known += [*self.spec.rules.takes.inputs, *self.spec.rules.takes.dtypes]
        names = {_identifier(name): name for name in known}
        for name in given.keys() - names.keys() if not options.prepared else ():
            raise ValueError(f"the sweep has no argument {name}. {hint(name, names)}")
        arguments = {names.get(n, n): self._argument(names.get(n, n), v) for n, v in given.items()}
        limits = options.dtype, options.no_gradient, options.since
        sample = Sample(arguments, "", *limits, self.dtypes, options.prepared)
        for shape in drawn_shapes(sample).values():
            self._count(shape)
        if not options.prepared:
            self._require_in_order(sample)
        slots = {str(slot): slot for slot in tensors_of(sample)}
        for name in {*(options.twice or ())} - slots.keys():
            raise ValueError(f"`twice` has {name!r}, which is no input. {hint(name, slots)}")
        twice = options.twice and (slots[options.twice[0]], slots[options.twice[1]])
        dtype = _dtype(options.dtype or self.spec.main_dtype.name)
        for name in {*options.frozen} - arguments.keys():
            raise ValueError(f"`frozen` has {name!r}, which is no input. {hint(name, arguments)}")
        item = Item("sample", "", sample, dtype, further_checks.ALL, options.aim, is_drawn=True)
        return replace(item, twice=twice, frozen=options.frozen)

    def _require_in_order(self, sample: Sample) -> None:
        """The reference takes the inputs by their position."""
        given, *orders = (list(self.spec.rules.inputs_among(s)) for s in [sample, *self.samples])
        fitting = [order for order in orders if set(order) >= set(given)]
        if fitting and not any(order[: len(given)] == given for order in fitting):
            raise ValueError(f"give the inputs as {', '.join(fitting[0])}, with None for a gap")

    def _evaluated(self, text: str) -> dict[str, Any]:
        functions: dict[str, Callable[..., Any]] = {
            "array": _array,
            "full": lambda shape, *value: self._resize(_array(*value), shape),
            "resize": self._resize,
            "drawn": lambda shape, dtype: _Drawn(_shape(shape), _dtype(dtype)),
            "sample": lambda at: _OfASample(self.samples[at].arguments),
        }
        functions |= {"dict": dict, "complex": complex, "slice": slice, "dtype": _dtype}
        functions |= {each.__name__: each for each in (coo, csr, selected_rows)}
        language = Language(functions)
        tree = language.parse(text)
        unnamed = map(ast.unparse, tree.args) if isinstance(tree, ast.Call) else [""]
        if not all(each.startswith("sample(") for each in unnamed):
            raise ValueError("it must be one call, in which each argument has a name")
        if any(isinstance(node, ast.comprehension) for node in ast.walk(tree)):
            raise ValueError("a `for` is not allowed here")
        return dict(language.evaluate(text, _NAMES))

    def _argument(self, name: str, value: Any, member: int | None = None) -> Any:
        if isinstance(value, _OfASample):
            if name not in value.arguments:
                raise ValueError(f"that sample has no {name}")
            return value.arguments[name]
        if isinstance(value, _Drawn):
            self.dtypes[Slot(name, member)] = value.dtype
            return value.shape
        if isinstance(value, list) and member is None:
            return [self._argument(name, each, at) for at, each in enumerate(value)]
        if isinstance(value, tuple) and value and isinstance(value[0], _Drawn):  # with a LoD
            return self._argument(name, value[0], member), *value[1:]
        return value

    def _resize(self, values: Any, shape: Any) -> Array:
        self._count(_shape(shape))
        return np.resize(_array(values), shape)

    def _count(self, shape: Iterable[int]) -> None:
        self.elements += math.prod(max(size, 1) for size in _shape(shape))
        if self.elements > MAX_ELEMENTS:
            raise ValueError(f"its tensors have more than {MAX_ELEMENTS:,} elements")


def _array(values: Any, dtype: Any = None) -> Array:
    if (given := np.array(values)).dtype.name not in DTYPES:
        raise ValueError(f"an array holds numbers, and not {quoted(str(values))}")
    with np.errstate(all="ignore"):
        array = given if dtype is None else given.astype(_dtype(dtype))
    if not is_inexact(array.dtype) and (array != given).any():
        raise ValueError(f"{array.dtype} does not hold {quoted(str(values))}")
    return array


def _dtype(name: Any) -> DType:
    if str(name) not in DTYPES:
        raise ValueError(f"there is no dtype {name}. {hint(str(name), DTYPES)}")
    return np.dtype(str(name))


def _shape(sizes: Any) -> tuple[int, ...]:
    if not is_shape(sizes) or min(sizes, default=0) < 0:
        raise ValueError(f"{quoted(str(sizes))} is no shape")
    return tuple(sizes)


def _abridged(array: Array) -> Array:
    """It repeats the first values, the extreme ones, and those that are zero or not finite."""
    flat, values = array.ravel(), as_double(array).real.ravel()
    finite = np.where(np.isfinite(values), values, 0)
    marks = [np.isnan(values), values == np.inf, values == -np.inf, values == 0, finite, -finite]
    places = {*range(7), *(int(np.argmax(each)) for each in marks)}
    return np.resize(flat[sorted(places)], array.shape)


def _identifier(name: str) -> str:
    word = re.sub(r"\W|^(?=\d)", "_", name)
    return word + "_" * (keyword.iskeyword(word) or word == "item")


def _call(function: str, arguments: Mapping[str, str]) -> str:
    return f"{function}({', '.join(f'{name}={text}' for name, text in arguments.items())})"


def _in_single_quotes(text: str) -> str:
    escaped = text.encode("unicode_escape").decode().replace("'", r"\x27").replace('"', r"\x22")
    return f"'{escaped}'"
