"""Draw a sample: start from one of the author's, and change all that the sweep lets change.

A change is kept only if the reference accepts it, so nearly every draw is valid. The first choice
of each draw is the simplest one, and that is where the fuzzer shrinks to.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from packaging.version import Version

from optest.generate import sparse_edges
from optest.generate.axes import Axes
from optest.spec.drawing import EVERYWHERE
from optest.spec.layout import Dimension, Layout
from optest.spec.patterns import Misfit, Shape, parse, render
from optest.spec.reference import arrays_in
from optest.spec.samples import (
    Sample,
    attrs_of,
    dtypes_in,
    is_tensor,
    shape_of,
    slots_with_lod,
    storages_of,
    tensors_of,
    with_arguments,
)
from optest.spec.specification import Refused, Specification

MAX_GROWTH = 8  # the outputs together may have so many times the elements that the inputs may
MAX_MEMBERS = 4  # of a variadic input
# A value that stands several times is drawn more often.
RANKS = (0, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6)
SIZES = (*[1] * 6, *[2] * 7, *[3] * 6, 4, 4, 4, 5, 5, 6, 7, 8, 9, 12, 16, 17, 32, 33, 64, 65)
LONG_SIZES = (129, 256, 257, 1_024, 1_031)  # around those at which a kernel may change its method
RELATIONS = (*["unrelated"] * 9, "equal", "equal", "long", "long", "empty")  # of the sizes
ABSENT = "<absent>"
# It gets the kind of each option, and the name of their feature if it has one. It returns an index.
Chooser = Callable[[Sequence[Any], str], int]


def _kind_of_size(size: int) -> str:
    return "one" if size == 1 else "few" if size < 8 else "many"


def _place_in(values: Sequence[Any], value: Any) -> str:
    """Kernels often have other code for the first or the last axis, and at the end of a range."""
    return "last" if value == values[-1] else "first" if value == values[0] else "inner"


def _holds_integers(tensor: object) -> bool:
    return isinstance(tensor, np.ndarray) and tensor.dtype.kind in "iu"


@dataclass
class Drawing:
    choose: Chooser
    spec: Specification
    guesses_a_batch: bool = False  # where no pattern is declared. Paddle may rightly refuse one
    max_rank: int = 9  # of any tensor. Paddle holds no more, and many kernels stop at 6
    max_elements: int = 8_192  # of all the inputs together

    def sample(self) -> Sample:
        start = self.spec.samples[self.choice(range(len(self.spec.samples)), "sample")]
        layout = next((each for each in self.spec.layouts if each.start is start), None)
        sample = self.reshaped(layout) if layout else self.in_other_modes(start)
        sample = self.with_other_storage(sample) if storages_of(sample) else sample
        frozen = {*sample.no_gradient, *self.spec.frozen_with(attrs_of(sample))}
        return replace(sample, no_gradient=sorted(frozen), since=self.since(sample, start))

    def in_other_modes(self, sample: Sample) -> Sample:
        """One that does not have the declared form gets only other flags and other words."""
        modes = () if "attribute" in self.spec.undefined else self.spec.rules.takes.values.items()
        for name, values in (each for each in modes if each[0] in attrs_of(sample)):
            if not callable(values) and all(isinstance(each, bool | str) for each in values):
                other = with_arguments(sample, {name: self.choice(values, name)})
                sample = other if self.accepts(other) else sample
        return sample

    def reshaped(self, layout: Layout) -> Sample:
        layout = self.with_other_inputs(layout).with_undeclared_twins()
        has_a_batch = self.guesses_a_batch and self.rarely(2)
        layout = layout.with_a_batch() if has_a_batch else layout.with_any_rank()
        layout = self.with_other_attributes(layout, follow_sizes=False)
        layout = self.with_other_axes(self.with_other_ranks(layout))
        relation = self.choice(RELATIONS, "sizes")
        layout = self.with_other_sizes(layout, relation)
        layout = self.with_other_attributes(layout, follow_sizes=True)
        layout = self.emptied(layout) if relation == "empty" else layout
        broadcast = self.broadcast(layout)
        return broadcast if broadcast and self.accepts(broadcast) else self.sample_of(layout)

    def since(self, sample: Sample, start: Sample) -> str:
        """An argument that comes from another sample may need a newer Paddle."""
        new = sample.arguments.keys() - start.arguments.keys()
        lenders = (each for each in self.spec.samples if new & each.arguments.keys())
        return max((each.since for each in (start, *lenders)), key=lambda v: Version(v or "0"))

    def choice(
        self, options: Sequence[Any], feature: str = "", kind: Callable[[Any], str] | None = None
    ) -> Any:
        return options[self.choose(list(map(kind, options)) if kind else options, feature)]

    def rarely(self, one_in: int, feature: str = "") -> bool:
        return bool(self.choice([False] * (one_in - 1) + [True], feature))

    def accepts(self, sample: Sample) -> bool:
        shapes = [shape_of(each) for each in tensors_of(sample).values()]
        if sum(map(math.prod, shapes)) > self.max_elements:
            return False
        if isinstance(results := self.spec.results_of(sample), Refused):
            return False
        arrays = list(arrays_in(results))
        if any(len(each) > self.max_rank for each in (*shapes, *map(np.shape, arrays))):
            return False
        # A NaN from ordinary values is mostly the mean of a window that holds nothing.
        has_nan = any(np.any(each != each) for each in arrays)
        return not has_nan and sum(each.size for each in arrays) <= MAX_GROWTH * self.max_elements

    def first_valid(self, tries: Sequence[Layout | None], otherwise: Layout) -> Layout:
        return next((each for each in tries if each and self.is_valid(each)), otherwise)

    def is_valid(self, layout: Layout) -> bool:
        try:
            is_valid = layout.is_valid() and self.keeps_fixed_arrays(layout)
            return is_valid and self.accepts(layout.sample())
        except (Misfit, TypeError, ZeroDivisionError):  # a pattern cannot take such a value
            return False

    def keeps_fixed_arrays(self, layout: Layout) -> bool:
        """Integers such as lengths cannot be drawn, unless the sweep says which are valid."""
        rules, given = self.spec.rules, tensors_of(layout.start)
        for slot, shape in layout.shapes().items():
            array, declared = given[slot], rules.takes.inputs.get(slot.name)
            if shape == shape_of(array) or not _holds_integers(array):
                continue
            is_bounded = rules.domain_of(slot.name) != EVERYWHERE or (declared and declared.below)
            can_be_drawn = is_bounded or rules.is_prepared(slot.name)
            if not can_be_drawn or slot in slots_with_lod(layout.start):
                return False
        return True

    def sample_of(self, layout: Layout) -> Sample:
        """The author's own sample may broadcast, which its patterns do not say."""
        return layout.sample() if self.is_valid(layout) else layout.start

    def with_other_storage(self, sample: Sample) -> Sample:
        for feature in ("storage", "more of the storage"):
            name = self.choice(["", "", "", *sparse_edges.CHANGES], feature)
            sample = (name and sparse_edges.changed(self.spec, sample, name)) or sample
        return sample

    def with_other_inputs(self, layout: Layout) -> Layout:
        """With other optional ones, and with more or fewer members of the variadic ones."""
        arguments, takes = layout.start.arguments, layout.takes
        optional = (name for name in arguments if getattr(takes.inputs.get(name), "optional", 0))
        tries: list[dict[str, Any]] = [
            {name: None} for name in optional if self.rarely(3, f"without {name}")
        ]
        new = self.inputs_that_no_sample_gives(layout)
        tries += (each for each in new if self.rarely(2, f"with {min(each)}"))
        lists = {n: v for n, v in arguments.items() if isinstance(v, list) and is_tensor(v)}
        if lists and not isinstance(next(iter(lists.values()))[0], np.ndarray):
            count = self.choice(range(1, MAX_MEMBERS + 1), "members")
            tries.append({name: (each * count)[:count] for name, each in lists.items()})
        for change in tries:
            if self.accepts(sample := with_arguments(layout.start, change)):
                layout = Layout.of(sample, takes)
        return layout

    def inputs_that_no_sample_gives(self, layout: Layout) -> Iterator[dict[str, Shape]]:
        for name, declared in layout.takes.inputs.items():
            pattern = parse(declared.shape, name)
            is_given = any(each.arguments.get(name) is not None for each in self.spec.samples)
            if not is_given and all(n in layout.sizes for term in pattern for n in term.names):
                yield {name: render(pattern, layout.sizes)}

    def with_other_attributes(self, layout: Layout, follow_sizes: bool) -> Layout:
        for name, values in self.attribute_values(layout, follow_sizes):
            own = layout.start.arguments.get(name, ABSENT)
            if repr(value := self.value_of(name, values, own)) == repr(own):
                continue
            if value is not ABSENT:
                layout = self.first_valid([layout.with_attrs({name: value})], layout)
            elif name not in layout.sizes:
                layout = self.first_valid([layout.without(name)], layout)
        return layout

    def value_of(self, name: str, values: Sequence[Any], own: Any) -> Any:
        is_long = isinstance(values, range) and len(values) > 3
        return self.choice([own, *values], name, partial(_place_in, values) if is_long else None)

    def attribute_values(
        self, layout: Layout, follow_sizes: bool
    ) -> Iterator[tuple[str, Sequence[Any]]]:
        """Those that are declared, or else those that any sample has."""
        if "attribute" in self.spec.undefined:
            return
        takes, given = layout.takes, [attrs_of(each) for each in self.spec.samples]
        tied = {term.length for term in layout.terms} | {*takes.inputs, *takes.dtypes}
        tied |= takes.axes_among(attrs_of(layout.start)).keys()
        tied |= {slot.name for slot in tensors_of(layout.start)}
        tied |= {name for each in self.spec.samples for name in dtypes_in(each)} - {*takes.values}
        sizes = {name for each in self.spec.layouts for name in each.sizes} | {*layout.sizes}
        for name in dict.fromkeys([*(n for each in given for n in each), *takes.values]):
            is_a_size_alone = name in sizes and name not in layout.start.arguments
            is_of_sizes = callable(takes.values.get(name))
            if name in tied or is_a_size_alone or is_of_sizes != follow_sizes:
                continue
            declared = takes.values_of(name, layout.known())
            pairs = zip(given, self.spec.samples, strict=True)
            others = (a for a, each in pairs if not is_tensor(each.arguments.get(name)))
            yield name, declared or [each.get(name, ABSENT) for each in others]

    def with_other_ranks(self, layout: Layout) -> Layout:
        for group in [] if slots_with_lod(layout.start) else layout.groups:
            shape = self.with_rank(layout.sizes[group], self.choice(RANKS, f"rank of {group}"))
            layout = self.first_valid([layout.with_sizes({group: shape})], layout)
        return layout

    @staticmethod
    def with_rank(shape: Shape, rank: int) -> Shape:
        """Small, so that it is not too large before its sizes are drawn."""
        return (*[2] * rank, *shape)[-rank:] if rank else ()

    def with_other_axes(self, layout: Layout) -> Layout:
        """A list of axes gets another length if it can. An order of all axes stays one."""
        if (axes := Axes.to_vary(layout)) is None:
            return layout
        shape, counts = layout.shapes()[axes.slot], [len(axes.numbers)]
        if layout.has_any_rank(axes.slot):
            shape = self.with_rank(shape, self.choice(RANKS, "rank"))
        if axes.is_one_list:
            drawn = self.choice(range(1, max(len(shape), 1) + 1), "number of axes")
            counts = [len(shape), drawn] if axes.is_an_order else [drawn, *counts]
        room = axes.room(len(shape), counts[0]) or 1
        numbers = [each - room * self.rarely(3, "from the end") for each in self.order_of(room)]
        tries = (axes.attrs(numbers[:n]) for n in counts if axes.is_one_list or n <= len(numbers))
        return self.first_valid([layout.with_shape(axes.slot, shape, a) for a in tries], layout)

    def order_of(self, room: int) -> Iterator[int]:
        left, place = list(range(room)), partial(_place_in, range(room))
        while left:
            left.remove(axis := self.choice(left, "axis" * (len(left) == room), place))
            yield axis

    def with_other_sizes(self, layout: Layout, relation: str) -> Layout:
        if relation == "equal":
            sizes = dict.fromkeys(layout.dimensions, self.choice([2, 3, 4, 5]))
        elif relation == "long" and layout.dimensions:
            sizes = {each: self.choice([2, 1, 3]) for each in layout.dimensions}
            sizes[self.choice(layout.dimensions)] = self.choice(LONG_SIZES)
        else:
            sizes = {each: self.size_for(layout, each) for each in layout.dimensions}
        if self.is_valid(together := layout.resized(sizes)):
            return together
        for dimension, size in sorted(sizes.items(), key=lambda pair: pair[1]):
            tries = [layout.resized({dimension: size + more}) for more in range(3)]
            layout = self.first_valid(tries, layout)
        return layout

    def size_for(self, layout: Layout, dimension: Dimension) -> int:
        """It may stay the sample's own, since an attribute may be made for that."""
        name, at = dimension
        declared = layout.takes.values_of(name, layout.known())
        usual = [size for size in SIZES if declared is None or size in declared]
        sizes = [*(usual or declared or ()), *[layout.size(dimension)] * 3]
        place = "" if at is None else at - len(layout.sizes[name])
        return int(self.choice(sizes, f"size {name}{place}", _kind_of_size))

    def emptied(self, layout: Layout) -> Layout:
        dimension = self.choice(layout.dimensions or [None])
        return self.first_valid([dimension and layout.resized({dimension: 0})], layout)

    def broadcast(self, layout: Layout) -> Sample | None:
        """Each input that may broadcast gets 1 on some axes, and loses some leading ones."""
        slots = layout.broadcasting_slots()
        shapes = {}
        for slot in slots if len(slots) > 1 else ():
            if self.rarely(3, f"broadcast {slot}"):
                group = layout.sizes[layout.broadcast_group(slot)]
                kept = group[self.choice([0, *range(len(group) + 1)]) :]
                shapes[slot] = tuple(1 if self.rarely(2) else size for size in kept)
        return layout.sample_with_groups(shapes) if shapes else None
