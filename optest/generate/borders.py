"""Probe the border of a contract: take a valid call, and break one thing in it.

Nothing here asks whether a probe is valid. The reference decides that when the probe runs.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from optest.dtypes import Array
from optest.generate.argument_edges import attribute_values
from optest.generate.axes import Axes
from optest.generate.running import ON_INTEGERS, why_undefined
from optest.records import Edge
from optest.spec.declarations import is_integers
from optest.spec.samples import (
    Sample,
    Slot,
    attrs_of,
    dtypes_in,
    label,
    show,
    slots_with_lod,
    storages_of,
    tensors_of,
    with_arguments,
    with_tensors,
)
from optest.spec.specification import BrokenReference, Item, Refused, Specification

NEGATIVE = -2  # -1 often has a meaning of its own
OTHER_WIDTH = {"float64": "float32", "float32": "float64", "int64": "int32", "int32": "int64"}
OTHER_WIDTH |= {"complex128": "complex64", "complex64": "complex128"}


@dataclass(frozen=True, eq=False)
class Start:
    """A valid call. Its values are drawn before it is broken, since `prepare` needs a valid one."""

    spec: Specification
    item: Item

    @cached_property
    def sample(self) -> Sample:
        arguments = {**self.item.sample.arguments, **self.spec.inputs_of(self.item)}
        return replace(self.item.sample, arguments=arguments, name="", _is_prepared=True)

    @cached_property
    def tensors(self) -> dict[Slot, Array]:
        return tensors_of(self.sample)

    @property
    def to_break(self) -> dict[Slot, Array]:
        """Of a variadic input only the last member, which a kernel is the least likely to check."""
        return dict({slot.name: (slot, each) for slot, each in self.tensors.items()}.values())

    @cached_property
    def modes(self) -> set[Hashable]:
        """What may send the call to other code: its switches, its words, and its inputs."""
        attrs = self.spec.rules.attrs(self.sample, self.item.dtype)
        chosen = {(n, each) for n, each in attrs.items() if isinstance(each, bool | str)}
        chosen -= set(dtypes_in(self.sample).items())
        return {*chosen, frozenset(slot.name for slot in self.tensors)}

    @property
    def too_large(self) -> int:
        return 1 + max((size for each in self.tensors.values() for size in each.shape), default=3)

    def with_tensor(self, slot: Slot, array: Array) -> Sample:
        return with_tensors(self.sample, {slot: array})

    def is_valid_with(self, slot: Slot, array: Array) -> bool:
        return _has_results(self.spec, replace(self.item, sample=self.with_tensor(slot, array)))


class Break(NamedTuple):
    way: Hashable  # the same for the same break of another call
    label: str
    sample: Sample
    in_every_mode: bool = False  # otherwise it is tried once
    slot: Slot | None = None  # the input whose values or dtype it changes


def probes(spec: Specification) -> Iterator[Item]:
    starts = list(_starts(spec))
    for edge, breaks_of in KINDS.items():
        for start, each in _covering([(s, each) for s in starts for each in breaks_of(s)]):
            yield _probe(edge, start, each)


def other_indices(spec: Specification) -> Iterator[Item]:
    """The probes that most users make: an index in the other width, and one from the end."""
    left = {(name, edge) for name in spec.rules.takes.indices for edge in ON_INTEGERS}
    for start in _starts(spec) if left else ():
        for edge in ON_INTEGERS:
            for each in KINDS[edge](start):
                if each.slot and (each.slot.name, edge) in left:
                    left.remove((each.slot.name, edge))
                    yield _probe(edge, start, each)
        if not left:
            return


def _probe(edge: Edge, start: Start, broken: Break) -> Item:
    name = f"{broken.label}-in-{label(start.item.sample)}"
    item = Item(edge, name, broken.sample, start.item.dtype, aim="probe", on_one_path=True)
    return replace(item, control=start.sample)


def _starts(spec: Specification) -> Iterator[Start]:
    """The samples, and a call for each declared mode that none of them has."""
    seen: set[Hashable] = set()
    for item in chain((spec.item("sample", each) for each in spec.samples), attribute_values(spec)):
        start = Start(spec, item)
        if storages_of(item.sample) or why_undefined(spec, item) or not _has_results(spec, item):
            continue
        is_small = all(0 < each.size <= 10_000 for each in start.tensors.values())
        if is_small and (item.edge == "sample" or start.modes - seen):
            seen |= start.modes
            yield start


def _has_results(spec: Specification, item: Item) -> bool:
    try:
        return not isinstance(spec.try_reference(item), Refused)
    except BrokenReference:
        return False


def _covering(found: Sequence[tuple[Start, Break]]) -> list[tuple[Start, Break]]:
    """Few of them, so that each way is tried, and each call is broken in some way."""
    chosen, met = [], set[Hashable]()
    for start, each in found:
        modes = start.modes if each.in_every_mode else [None]
        if pairs := {(each.way, mode) for mode in modes} - met:
            met |= pairs
            chosen.append((start, each))
    for turn, start in enumerate(dict.fromkeys(start for start, _ in found)):
        if not any(start is other for other, _ in chosen):
            own = [pair for pair in found if pair[0] is start]
            chosen.append(own[turn % len(own)])
    return chosen


def _attributes(start: Start) -> Iterator[Break]:
    spec, sample = start.spec, start.sample
    attrs, axes = attrs_of(sample), Axes.of(sample, spec.rules.takes)
    for name, value in attrs.items():
        if name in dtypes_in(sample) or name in spec.rules.takes.numbers:
            continue
        if axes and name in axes.values:
            if start.item.sample is spec.first:
                continue  # `refusals` has done that
            wrong = dict(enumerate([each[name] for each in axes.invalid() if name in each][:2]))
        else:
            wrong = _beyond(value, start.too_large)
        for way, each in wrong.items():
            if each != value:
                broken, is_a_count = with_arguments(sample, {name: each}), is_integers(value)
                is_crossed = is_a_count and way not in ("short", "long", 1)
                yield Break((name, way), f"{name}={show(each)}", broken, is_crossed)


def _beyond(value: object, too_large: int) -> dict[Any, Any]:
    """Values of the same type that many attributes cannot take."""
    if isinstance(value, str):
        return {"unknown": "unknown"}
    if isinstance(value, float):
        return {"zero": 0.0, "negative": float(NEGATIVE)}
    if not is_integers(value) or value == []:
        return {}
    numbers = {"zero": 0, "negative": NEGATIVE, "large": too_large}
    if not isinstance(value, list):
        return numbers
    lists = {way: [*value[:-1], each] for way, each in numbers.items()}
    return lists | {"short": value[:-1], "long": [*value, value[-1]]}


def _resized(array: Array, axis: int, size: int) -> Array:
    return array.take(np.arange(size), axis, mode="wrap")


def _axes(start: Start) -> Iterator[tuple[Slot, Array, int]]:
    with_lod = slots_with_lod(start.sample)
    for slot, array in start.to_break.items():
        yield from ((slot, array, axis) for axis in range(slot in with_lod, array.ndim))


def _reshaped(
    start: Start, slot: Slot, way: Hashable, array: Array, in_every_mode: bool = False
) -> Break:
    return Break(
        (slot, way), f"{slot}={show(array)}", start.with_tensor(slot, array), in_every_mode
    )


def _windows(start: Start) -> Iterator[Break]:
    """A size that may shrink, but not to 1: just below the least that is valid, and at 1."""
    for slot, array, axis in _axes(start):
        sizes = [_resized(array, axis, size) for size in range(1, array.shape[axis])]
        if len(sizes) < 2 or start.is_valid_with(slot, sizes[0]):
            continue
        if start.is_valid_with(slot, sizes[-1]):
            least = next(
                at for at, each in enumerate(sizes) if at and start.is_valid_with(slot, each)
            )
            yield _reshaped(start, slot, (axis, "just"), sizes[least - 1], True)
            if least > 1:
                yield _reshaped(start, slot, (axis, "far"), sizes[0], True)


def _sizes(start: Start) -> Iterator[Break]:
    """A size that is tied to another is one too short, so a kernel that trusts it goes astray."""
    for slot, array, axis in _axes(start):
        shorter = _resized(array, axis, array.shape[axis] - 1)
        if shorter.size and not start.is_valid_with(slot, shorter):
            yield _reshaped(start, slot, axis, shorter)


def _ranks(start: Start) -> Iterator[Break]:
    """A single number is left alone, as operators take that with any number of axes."""
    with_lod = slots_with_lod(start.sample)
    for slot, array in start.to_break.items():
        if array.size > 1 and slot not in with_lod:
            yield _reshaped(start, slot, "fewer", np.asarray(array[0]))
            yield _reshaped(start, slot, "more", np.stack([array, array]))


def _dtypes(start: Start) -> Iterator[Break]:
    """The other width. The first input that has the call's dtype keeps it."""
    leading = [slot for slot, each in start.tensors.items() if each.dtype == start.item.dtype][:1]
    for slot, array in start.to_break.items():
        if (other := OTHER_WIDTH.get(array.dtype.name)) and slot not in leading:
            changed = start.with_tensor(slot, array.astype(other))
            changed = replace(changed, _dtypes={**changed._dtypes, slot: np.dtype(other)})
            yield Break(slot, f"{slot}={other}", changed, slot=slot)


def _indices(start: Start) -> Iterator[Break]:
    """Any integers beside the data may be indices, labels or lengths."""
    for slot, array in start.to_break.items():
        is_beside = array.dtype != start.item.dtype or slot.name in start.spec.rules.takes.indices
        if is_beside and array.dtype.name in ("int32", "int64"):
            for way, value in (("negative", NEGATIVE), ("large", start.too_large + array.max())):
                (wrong := array.copy()).flat[-1] = value
                broken = start.with_tensor(slot, wrong)
                yield Break((slot, way), f"{slot}={value}", broken, True, slot)


KINDS: dict[Edge, Callable[[Start], Iterator[Break]]] = {
    "border-attribute": _attributes,
    "border-window": _windows,
    "border-index": _indices,
    "border-dtype": _dtypes,
    "border-size": _sizes,
    "border-rank": _ranks,
}
