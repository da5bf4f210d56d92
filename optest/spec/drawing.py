"""From a sample to arrays."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from optest.dtypes import Array, DType, is_inexact
from optest.sparse import Storage
from optest.spec import patterns
from optest.spec.declarations import Input, Takes
from optest.spec.layout import Layout
from optest.spec.patterns import Shape
from optest.spec.samples import (
    Sample,
    Slot,
    attrs_of,
    drawn_shapes,
    is_tensor,
    storages_of,
    tensors_of,
    with_tensors,
)

Domain = tuple[float, float]
# A function for each input, or one of all the inputs and the attributes.
Prepare = Mapping[str, Callable[[Array], Array]] | Callable[..., Mapping[str, Any]]
EVERYWHERE: Domain = (-np.inf, np.inf)
LARGEST_INTEGER = 9


class CannotDraw(Exception):
    """No values are valid for these shapes."""


@dataclass(frozen=True)
class Placeholder:
    """A tensor that is to be filled."""

    rng: np.random.Generator
    shape: Shape
    domain: Domain
    dtype: DType
    is_first: bool


Fill = Callable[[Placeholder], Array]


def ordinary(tensor: Placeholder) -> Array:
    """Of unit scale, and clear of the domain's ends. Integers are small, so little overflows."""
    rng, shape, (low, high) = tensor.rng, tensor.shape, tensor.domain
    if tensor.dtype.kind == "b":
        return np.asarray(rng.random(shape) < 0.5)
    if not is_inexact(tensor.dtype):
        small = np.arange(0 if tensor.dtype.kind == "u" else -LARGEST_INTEGER, LARGEST_INTEGER + 1)
        return np.asarray(rng.choice(small[(small > low) & (small < high)], shape), tensor.dtype)
    if np.isfinite(low) and np.isfinite(high):
        return np.asarray(low + (high - low) * rng.uniform(0.05, 0.95, shape))
    if np.isfinite(low):
        return np.asarray(low + rng.uniform(0.1, 3, shape))
    return np.asarray(
        high - rng.uniform(0.1, 3, shape) if np.isfinite(high) else rng.normal(size=shape)
    )


@dataclass(frozen=True)
class Rules:
    """What a sweep says about its arguments."""

    takes: Takes
    domain: Domain | Mapping[str, Domain]
    prepare: Prepare
    valid: Domain | Mapping[str, Domain] | None = None  # if `domain` is only where to draw from

    def domain_of(self, name: str) -> Domain:
        return _range_of(name, self.domain)

    def valid_range_of(self, name: str) -> Domain:
        return _range_of(name, self.domain if self.valid is None else self.valid)

    def is_prepared(self, name: str) -> bool:
        return callable(self.prepare) or name in self.prepare

    def fixed_dtype(self, sample: Sample, slot: Slot) -> DType | None:
        declared = self.takes.inputs.get(slot.name, Input(""))
        name = sample._dtypes.get(slot) or declared.dtype or (declared.below and "int64")
        return np.dtype(name) if name else None

    def data_slots(self, sample: Sample) -> list[Slot]:
        """The tensors that are drawn in the item's dtype."""
        return [slot for slot in drawn_shapes(sample) if self.fixed_dtype(sample, slot) is None]

    def index_bounds(self, sample: Sample, slot: Slot) -> Shape:
        """Several, if the index's last axis holds one number for each axis that it points into."""
        below = patterns.parse(self.takes.inputs[slot.name].below)
        return patterns.render(below, Layout.of(sample, self.takes).known())

    def attrs(self, sample: Sample, dtype: DType) -> dict[str, Any]:
        """An input that is None is absent, and is no attribute."""
        given = {n: each for n, each in attrs_of(sample).items() if n not in self.takes.inputs}
        return dict.fromkeys(self.takes.dtypes, dtype) | given

    @np.errstate(all="ignore")  # a value at a dtype's limit may overflow in `prepare`, or be cast
    def draw(
        self, sample: Sample, rng: np.random.Generator, dtype: DType, fill: Fill = ordinary
    ) -> dict[str, Any]:
        """The inputs, as `OpTest` takes them."""
        data = self.data_slots(sample)
        drawn, storages = {}, storages_of(sample)
        for slot, shape in drawn_shapes(sample).items():
            own = self.fixed_dtype(sample, slot) or dtype
            tensor = Placeholder(rng, shape, self.domain_of(slot.name), own, [slot] == data[:1])
            values = partial(self._values, sample, slot, fill=fill if slot in data else ordinary)
            drawn[slot] = (
                _sparse(tensor, storages[slot], values) if slot in storages else values(tensor)
            )
        filled = with_tensors(sample, drawn)
        if callable(self.prepare) and not sample._is_prepared:
            changes = self.prepare(self.inputs_among(filled), **self.attrs(sample, dtype))
            filled = Sample({**filled.arguments, **changes})
        cast = {
            slot: np.asarray(array).astype(self.fixed_dtype(sample, slot) or dtype)
            for slot, array in tensors_of(filled).items()
            if slot in drawn or array.dtype == np.float64
        }
        return self.inputs_among(with_tensors(filled, cast))

    def spoilt(
        self, inputs: Mapping[str, Any], sample: Sample, rng: np.random.Generator, fill: Fill
    ) -> dict[str, Any]:
        """The inputs, with the NaN and infinities of `fill`. `prepare` cannot take them out."""
        drawn = Sample(inputs)
        arrays = {slot: tensors_of(drawn)[slot].copy() for slot in self.data_slots(sample)}
        for slot, array in arrays.items():
            values = fill(
                Placeholder(rng, array.shape, self.domain_of(slot.name), array.dtype, True)
            )
            np.copyto(array, values.astype(array.dtype), where=~np.isfinite(values))
        return dict(with_tensors(drawn, arrays).arguments)

    def inputs_among(self, sample: Sample) -> dict[str, Any]:
        named = sample.arguments.items()
        return {name: each for name, each in named if is_tensor(each) or name in self.takes.inputs}

    def _values(self, sample: Sample, slot: Slot, tensor: Placeholder, fill: Fill) -> Array:
        declared = self.takes.inputs.get(slot.name)
        if declared and declared.below:
            values = _indices(tensor, self.index_bounds(sample, slot), declared)
        else:
            values = fill(tensor)
        if tensor.dtype.kind == "c" and values.dtype.kind != "c":
            values = values + 1j * tensor.rng.normal(size=tensor.shape)
        prepare = np.asarray if callable(self.prepare) else self.prepare.get(slot.name, np.asarray)
        return np.asarray(prepare(values))


def _sparse(tensor: Placeholder, storage: Storage, fill: Fill) -> Array:
    """Only the stored values are drawn, so each special value is among them."""
    try:
        mask = replace(storage, stored=storage.stored or "some").pattern(tensor.shape)
    except ValueError as why:
        raise CannotDraw(why) from None
    values = fill(replace(tensor, shape=(int(mask.sum()), *tensor.shape[mask.ndim :])))
    array = np.zeros(tensor.shape, values.dtype)
    array[mask] = values
    return array


def _range_of(name: str, ranges: Domain | Mapping[str, Domain]) -> Domain:
    return ranges.get(name, EVERYWHERE) if isinstance(ranges, Mapping) else ranges


def _indices(tensor: Placeholder, bounds: Shape, declared: Input) -> Array:
    """The last valid index is always among them, and comes twice where it may."""
    is_tuples = patterns.parse(declared.below)[0].is_group
    shape, room = tensor.shape[:-1] if is_tuples else tensor.shape, int(np.prod(bounds))
    count = int(np.prod(shape))
    if not room or not bounds:  # the reference will say that no index is valid
        return np.zeros(tensor.shape, int)
    if declared.distinct and count > room:
        raise CannotDraw(f"there are no {count} distinct indices below {room}")
    flat = tensor.rng.choice(room, count, replace=not declared.distinct)
    if count and room - 1 not in flat:
        flat[0] = room - 1
    if count > 2 and not declared.distinct:
        flat[0] = flat[-1] = room - 1
    found = np.stack(np.unravel_index(flat, bounds), axis=-1) if is_tuples else flat
    return found.reshape(tensor.shape)
