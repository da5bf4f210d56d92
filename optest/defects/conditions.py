"""The `when` of a rule: an expression about a call. docs/lists.md gives its words."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from optest.expressions import NO_VALUE, Language
from optest.names import loose
from optest.records import ONLY, Record
from optest.summaries import CallSummary, SparseSummary, TensorSummary, summary_in

_NOT_FINITE = {"nan": math.nan, "inf": math.inf, "-inf": -math.inf}
OF_ANY_CALL = ("inputs", "outputs", "out", "nan", "inf")  # these names
_BOUNDS = ("min", "max", "smallest", "largest")
_OF_SPARSE = SparseSummary.__struct_fields__
SPARSE_TRAITS = ("repeats", "unsorted", "dense_axes", "empty_batch", "empty_row")


class Tensor:
    """A bound that it lacks, as an empty tensor does, is NaN. No comparison with that holds."""

    min: float
    max: float
    smallest: float
    largest: float

    def __init__(
        self, summary: TensorSummary, asked: Collection[Any], frozen: bool = False
    ) -> None:
        """The summary tells only of the `asked` numbers whether the tensor holds them."""
        self._asked = asked
        self.shape, self.dtype, self.lod = summary.shape, summary.dtype, summary.lod
        self.ndim, self.size = len(self.shape), math.prod(self.shape)
        self.empty, self.frozen = not self.size, frozen
        self.ties, self.negative_zero = summary.ties, summary.negative_zero
        self.holds = [_value(each) for each in summary.holds]
        self.finite = all(map(math.isfinite, self.holds))
        for name in _BOUNDS:
            setattr(self, name, math.nan if (bound := getattr(summary, name)) is None else bound)
        for name in _OF_SPARSE:
            setattr(self, name, getattr(summary.sparse, name))

    def __contains__(self, number: float) -> bool:
        if (
            isinstance(number, int | float)
            and self.min <= number <= self.max
            and number not in self._asked
        ):
            raise ValueError(f"it is not known whether the tensor holds {number}")
        return number in self.holds  # NaN is found, since it is always the same object

    def __eq__(self, other: object) -> bool:
        if isinstance(other, int | float):
            raise TypeError("a tensor is no number")
        return self is other


class Tensors(Sequence[Tensor]):
    """Several tensors, which also answer as one."""

    def __init__(self, members: Sequence[Tensor], ties: bool = False) -> None:
        self._members = members
        self.ndim = max((each.ndim for each in members), default=0)
        self.size = sum(each.size for each in members)
        self.finite = all(each.finite for each in members)
        self.ties = ties or any(each.ties for each in members)
        for name in ("empty", "frozen", "negative_zero", *SPARSE_TRAITS):
            setattr(self, name, any(getattr(each, name) for each in members))
        for name, pick in zip(_BOUNDS, (min, max, min, max), strict=True):
            bounds = (getattr(each, name) for each in members)
            setattr(self, name, pick((b for b in bounds if b == b), default=math.nan))

    def __getitem__(self, index: Any) -> Any:
        return self._members[index]

    def __len__(self) -> int:
        return len(self._members)

    def __contains__(self, number: Any) -> bool:
        return any(number in each for each in self._members)


def _of_one_or_many(function: Callable[..., Any]) -> Callable[..., Any]:
    """An attribute such as `axis` may be a number or a list."""
    return lambda *some: function(_as_list(some[0]) if len(some) == 1 else some)


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | Tensors) else [] if value is None else [value]


def _axes(tensor: Tensor, axis: Any) -> list[int]:
    return [each % tensor.ndim for each in _as_list(axis)] or list(range(tensor.ndim))


FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{each.__name__: _of_one_or_many(each) for each in (min, max, sum, any, all)},
    "prod": _of_one_or_many(
        lambda values: math.prod(each + 0.0 for each in values)
    ),  # a float is bounded
    "distinct": _of_one_or_many(lambda values: len(set(map(str, values)))),
    "abs": abs,
    "len": len,
    "axes": _axes,
    "sizes": lambda tensor, axis: [tensor.shape[each] for each in _axes(tensor, axis)],
}
ATTRIBUTES: tuple[str, ...] = (
    "shape",
    "ndim",
    "size",
    "dtype",
    "lod",
    "empty",
    "frozen",
    "finite",
    "ties",
)
ATTRIBUTES += ("negative_zero", *_BOUNDS, *_OF_SPARSE)
LANGUAGE = Language(FUNCTIONS, ATTRIBUTES, tuples_are_lists=True)


class Names(dict[str, Any]):
    """What a condition can name. Case and underscores may differ from the call's own names."""

    def __init__(self, call: CallSummary, only: str = "") -> None:
        """With `only`, no other input's gradient is wanted."""
        asked = [0, 1, -1, *call.attrs.values()]
        tensors = {
            each.name: Tensor(each, asked, each.name != only if only else each.name in call.frozen)
            for each in _flat(call.inputs)
        }
        inputs = {
            slot: Tensors([tensors[one.name] for one in each])
            if isinstance(each, list)
            else tensors[each.name]
            for slot, each in call.inputs.items()
        }
        outputs = [Tensor(each, asked) for each in _flat(call.outputs)]
        self.arguments = {name: _value(each) for name, each in call.attrs.items()} | inputs
        super().__init__(self.arguments, nan=math.nan, inf=math.inf)
        self["inputs"] = Tensors([tensors[each.name] for each in _flat(call.inputs)], call.ties)
        self["outputs"], self["out"] = Tensors(outputs), outputs[0] if outputs else None
        self._loosely = {
            loose(n): each for n, each in (dict.fromkeys(call.absent) | self.arguments).items()
        }

    def __missing__(self, name: str) -> Any:
        return self._loosely.get(loose(name))

    def has(self, name: str) -> bool:
        return name in self or loose(name) in self._loosely


def holds(condition: str, record: Record) -> bool:
    """Whether the record's call meets it. It does not if the condition has no value there."""
    return bool(record.call) and _holds(condition, record.call, _only_input_of(record))


def why_it_does_not_hold(condition: str, record: Record) -> str:
    lacked = unknown_names(condition, [record])
    return f"a call where {condition}" + f", and this has no {' or '.join(lacked)}" * bool(lacked)


def unknown_names(condition: str, records: Iterable[Record]) -> list[str]:
    """Those that none of these calls has or could have."""
    unknown = LANGUAGE.names_in(condition)
    for call in dict.fromkeys(each.call for each in records if each.call):
        if not (unknown := [name for name in unknown if not _names(call, "").has(name)]):
            break
    return unknown


def names_of(record: Record) -> Names:
    return _names(record.call, _only_input_of(record))


@lru_cache(maxsize=2**14)
def _holds(condition: str, call: str, only: str) -> bool:
    try:
        return bool(LANGUAGE.evaluate(condition, _names(call, only)))
    except NO_VALUE:
        return False


@lru_cache(maxsize=2**12)
def _names(call: str, only: str) -> Names:
    return Names(summary_in(call), only)


def _only_input_of(record: Record) -> str:
    return record.variant.removeprefix(ONLY) if record.variant.startswith(ONLY) else ""


def _flat(slots: dict[str, TensorSummary | list[TensorSummary]]) -> Iterator[TensorSummary]:
    for each in slots.values():
        yield from each if isinstance(each, list) else [each]


def _value(stored: Any) -> Any:
    if isinstance(stored, list):
        return list(map(_value, stored))
    return _NOT_FINITE.get(stored, stored) if isinstance(stored, str) else stored
