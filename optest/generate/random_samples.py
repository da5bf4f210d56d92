"""Draw a sample: start from one of the author's, and change all that the sweep lets change.

A change is kept only if the reference accepts it, so nearly every draw is valid. The first choice
of each draw is the simplest one, and that is where hypothesis shrinks to.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from hypothesis import strategies as st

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
    tensors_of,
    with_arguments,
)
from optest.spec.specification import Refused, Specification

MAX_ELEMENTS = 4_096  # of all the inputs together
MAX_RESULT = 65_536  # elements of all the outputs together
MAX_MEMBERS = 4  # of a variadic input
# A value that stands several times is drawn more often.
RANKS = (0, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6)
SIZES = (*[1] * 6, *[2] * 7, *[3] * 6, 4, 4, 4, 5, 5, 6, 7, 8, 9, 12, 16, 17, 32, 33, 64, 65)
ANY_SIZE = range(1, 66)
ABSENT = object()


def _holds_integers(tensor: object) -> bool:
    return isinstance(tensor, np.ndarray) and tensor.dtype.kind in "iu"


@dataclass
class Drawing:
    draw: st.DrawFn
    spec: Specification
    keeps_attributes: bool = False

    def sample(self) -> Sample:
        layout = self.choice(self.spec.layouts)
        layout = self.with_other_inputs(layout).with_undeclared_twins()
        layout = self.choice([layout.with_any_rank(), layout.with_a_batch()])
        layout = self.with_other_attributes(layout, follow_sizes=False)
        layout = self.with_other_axes(self.with_other_ranks(layout))
        layout = self.with_other_attributes(self.with_other_sizes(layout), follow_sizes=True)
        layout = self.emptied(layout) if self.rarely(16) else layout
        broadcast = self.broadcast(layout)
        sample = broadcast if self.accepts(broadcast) else self.sample_of(layout)
        frozen = {*sample.no_gradient, *self.spec.frozen_with(attrs_of(sample))}
        return replace(sample, no_gradient=sorted(frozen))

    def choice(self, options: Sequence[Any]) -> Any:
        return options[self.draw(st.sampled_from(range(len(options))))]

    def rarely(self, one_in: int) -> bool:
        return bool(self.choice([False] * (one_in - 1) + [True]))

    def accepts(self, sample: Sample) -> bool:
        if sum(math.prod(shape_of(each)) for each in tensors_of(sample).values()) > MAX_ELEMENTS:
            return False
        if isinstance(results := self.spec.results_of(sample), Refused):
            return False
        arrays = list(arrays_in(results))
        # A NaN from ordinary values is mostly the mean of a window that holds nothing.
        has_nan = any(np.any(each != each) for each in arrays)
        return not has_nan and sum(each.size for each in arrays) <= MAX_RESULT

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

    def with_other_inputs(self, layout: Layout) -> Layout:
        """With other optional ones, and with more or fewer members of the variadic ones."""
        arguments, takes = layout.start.arguments, layout.takes
        optional = (name for name in arguments if getattr(takes.inputs.get(name), "optional", 0))
        tries: list[dict[str, Any]] = [{name: None} for name in optional if self.rarely(3)]
        tries += (each for each in self.inputs_that_no_sample_gives(layout) if self.rarely(2))
        lists = {n: v for n, v in arguments.items() if isinstance(v, list) and is_tensor(v)}
        if lists and not isinstance(next(iter(lists.values()))[0], np.ndarray):
            count = self.choice(range(1, MAX_MEMBERS + 1))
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
            if values and self.choice([False, True, True]):
                value = self.choice(values)
                if value is not ABSENT:
                    layout = self.first_valid([layout.with_attrs({name: value})], layout)
                elif name in layout.start.arguments and name not in layout.sizes:
                    layout = self.first_valid([layout.without(name)], layout)
        return layout

    def attribute_values(
        self, layout: Layout, follow_sizes: bool
    ) -> Iterator[tuple[str, Sequence[Any]]]:
        """Those that are declared, or else those that any sample has."""
        if self.keeps_attributes:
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
            yield name, declared or [each.get(name, ABSENT) for each in given]

    def with_other_ranks(self, layout: Layout) -> Layout:
        for group in [] if slots_with_lod(layout.start) else layout.groups:
            shape = self.with_rank(layout.sizes[group], self.choice(RANKS))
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
            shape = self.with_rank(shape, self.choice(RANKS))
        if axes.is_one_list:
            drawn = self.choice(range(1, max(len(shape), 1) + 1))
            counts = [len(shape), drawn] if axes.is_an_order else [drawn, *counts]
        order = self.draw(st.permutations(range(axes.room(len(shape), counts[0]) or 1)))
        numbers = [each - len(order) * self.rarely(3) for each in order]
        tries = (axes.attrs(numbers[:n]) for n in counts if axes.is_one_list or n <= len(numbers))
        return self.first_valid([layout.with_shape(axes.slot, shape, a) for a in tries], layout)

    def with_other_sizes(self, layout: Layout) -> Layout:
        sizes = {each: self.choice(self.sizes_for(layout, each)) for each in layout.dimensions}
        if self.is_valid(together := layout.resized(sizes)):
            return together
        for dimension, size in sorted(sizes.items(), key=lambda pair: pair[1]):
            tries = [layout.resized({dimension: size + more}) for more in range(3)]
            layout = self.first_valid(tries, layout)
        return layout

    def sizes_for(self, layout: Layout, dimension: Dimension) -> Sequence[int]:
        """The sample's own size is among them, since an attribute may be made for it."""
        declared = layout.takes.values_of(dimension.name, layout.known())
        sizes = ANY_SIZE if self.rarely(16) else SIZES
        usual = [size for size in sizes if declared is None or size in declared]
        return [*(usual or declared or ()), *[layout.size(dimension)] * 3]

    def emptied(self, layout: Layout) -> Layout:
        dimension = self.choice(layout.dimensions or [None])
        return self.first_valid([dimension and layout.resized({dimension: 0})], layout)

    def broadcast(self, layout: Layout) -> Sample:
        """Each input that may broadcast gets 1 on some axes, and loses some leading ones."""
        slots = layout.broadcasting_slots()
        shapes = {}
        for slot in (each for each in slots if len(slots) > 1 and self.rarely(3)):
            group = layout.sizes[layout.broadcast_group(slot)]
            kept = group[self.choice([0, *range(len(group) + 1)]) :]
            shapes[slot] = tuple(1 if self.rarely(3) else size for size in kept)
        return layout.sample_with_groups(shapes) if shapes else self.sample_of(layout)
