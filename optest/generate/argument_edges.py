"""Other axes, other values of attributes, and other ways to pass the inputs."""

from collections.abc import Iterator, Mapping
from itertools import combinations, islice, permutations
from typing import Any

import numpy as np

from optest.generate.axes import Axes
from optest.generate.further_checks import OF_A_SHAPE
from optest.generate.shape_edges import SMALL_SIZES, with_equal_sizes
from optest.runtime.binding import has_in_place_twin
from optest.spec.layout import Layout
from optest.spec.reference import Outputs, arrays_in
from optest.spec.samples import (
    attrs_of,
    drawn_shapes,
    show,
    slots_with_lod,
    storages_of,
    with_arguments,
)
from optest.spec.specification import Item, Refused, Specification

RANKS = {1: 6, 2: 6, 3: 6, 5: 3}  # with the most choices of axes that are tried at each


def negative_axes(spec: Specification) -> Iterator[Item]:
    """Counted from the input's end, or from that of an output with more axes, as `stack` has."""
    for sample in filter(drawn_shapes, spec.samples):
        axes = Axes.of(sample, spec.rules.takes)
        if axes is None or min(axes.numbers, default=-1) < 0:
            continue
        for room in (axes.rank, axes.rank + len(axes.numbers)):
            varied = with_arguments(sample, axes.from_the_end(room))
            if _are_equal(spec.results_of(varied), spec.results_of(sample)):
                yield spec.item("negative-axes", varied, further_checks=OF_A_SHAPE)
                break


def _are_equal(first: Outputs | Refused, second: Outputs | Refused) -> bool:
    if isinstance(first, Refused) or isinstance(second, Refused):
        return False
    ours, theirs = list(arrays_in(first)), list(arrays_in(second))
    pairs = zip(ours, theirs, strict=False)
    return len(ours) == len(theirs) > 0 and all(np.array_equal(*p, equal_nan=True) for p in pairs)


def every_axis(spec: Specification) -> Iterator[Item]:
    """For each number of axes that a sample has. An index is also tried without axes."""
    by_count: dict[object, tuple[Layout, Axes]] = {}
    for layout in spec.layouts:
        if (axes := Axes.to_vary(layout)) and [] not in axes.values.values():
            counts = tuple(map(np.shape, axes.values.values()))
            by_count.setdefault(counts, (layout.with_any_rank(), axes))
    for layout, axes in islice(by_count.values(), 3):
        for varied in filter(Layout.is_valid, _with_every_axis(layout, axes)):
            yield spec.item("axis", varied.sample())
            if (bare := _with_bare_indices(varied)).sizes != varied.sizes and bare.is_valid():
                yield spec.item("axis", bare.sample())


def _with_every_axis(layout: Layout, axes: Axes) -> Iterator[Layout]:
    own, (first, *others) = layout.shapes()[axes.slot], axes.numbers
    is_free = layout.has_any_rank(axes.slot)
    for rank in RANKS if is_free else [len(own)]:
        room = axes.room(rank, len(axes.numbers))
        choices = list(permutations(range(room), rank if axes.is_an_order else len(axes.numbers)))
        for chosen in choices[:: -(-len(choices) // RANKS.get(rank, 6)) or 1]:
            shape = list(SMALL_SIZES[:rank] if is_free else own)
            if is_free and not (others or axes.are_added) and -len(own) <= first < len(own):
                shape[chosen[0]] = own[first]  # other arguments may be made for that size
            # At the highest rank they are counted from the end.
            numbers = [each - room * (rank == max(RANKS)) for each in chosen]
            if varied := layout.with_shape(axes.slot, tuple(shape), axes.attrs(numbers)):
                yield varied


def _with_bare_indices(layout: Layout) -> Layout:
    """The groups that an index has, and the first input has not, become empty."""
    indices = layout.takes.indices
    of_the_first = {term.text for term in next(iter(layout.patterns.values()))}
    terms = (t for slot, each in layout.patterns.items() if slot.name in indices for t in each)
    groups = {term.text for term in terms} & set(layout.groups) - of_the_first
    return layout.with_sizes(dict.fromkeys(groups, ()))


def attribute_values(spec: Specification) -> Iterator[Item]:
    """Each value of a list. Of a range, its ends and 1; then all such attributes at 1 together."""
    least: dict[str, Any] = {}
    for name in spec.rules.takes.values:
        layout = next((each for each in spec.layouts if name in attrs_of(each.start)), spec.layout)
        values = layout.takes.values_of(name, layout.known()) or []
        if name in layout.sizes and name not in attrs_of(layout.start):
            continue  # a size alone, which the shape edges vary
        if isinstance(values, range) and values:
            least[name] = 1 if 1 in values else values[0]
            values = list(dict.fromkeys([values[0], least[name], values[-1]]))
        for value in (each for each in values if each != attrs_of(layout.start).get(name)):
            yield from _with_attributes(spec, layout, {name: value})
    together = {name: value for name, value in least.items() if name in attrs_of(spec.first)}
    if len(together) > 1:
        yield from _with_attributes(spec, spec.layout, together)


def _with_attributes(
    spec: Specification, layout: Layout, values: Mapping[str, Any]
) -> Iterator[Item]:
    if (varied := layout.with_attrs(values)).is_valid():
        name = "-".join(f"{name}={show(value)}" for name, value in values.items())
        yield spec.item("attribute", varied.sample(), name)


def without_optional_inputs(spec: Specification) -> Iterator[Item]:
    """Each alone, from the first sample that has it. Then all of them."""
    optional = [name for name, each in spec.rules.takes.inputs.items() if each.optional]
    for names in [*([name] for name in optional), *[optional] * (len(optional) > 1)]:
        has_them = (s for s in spec.samples if all(s.arguments.get(n) is not None for n in names))
        if sample := next(has_them, None):
            varied = with_arguments(sample, dict.fromkeys(names))
            yield spec.item("without", varied, "-".join(names), further_checks=OF_A_SHAPE)


def one_tensor_twice(spec: Specification) -> Iterator[Item]:
    """Its two gradients must be added up, and a kernel must not write to what it still reads."""
    rules, equal = spec.rules, with_equal_sizes(spec.layout)
    for sample in [spec.first, *([equal.sample()] if equal else [])]:
        shapes, storages = drawn_shapes(sample), storages_of(sample)
        free = [slot for slot in rules.data_slots(sample) if not rules.is_prepared(slot.name)]
        free = [slot for slot in free if slot.name not in spec.overwritten]
        frozen = {*spec.no_gradient, *sample.no_gradient}
        for one, other in combinations([] if slots_with_lod(sample) else free, 2):
            kinds = [(shapes[s], rules.domain_of(s.name), s.name in frozen) for s in (one, other)]
            if kinds[0] == kinds[1] and repr(storages.get(one)) == repr(storages.get(other)):
                yield spec.item("twice", sample, f"{one}-{other}", twice=(one, other))
                return


def in_place_on_a_view(spec: Specification) -> Iterator[Item]:
    if has_in_place_twin(spec.op_type, spec.api) and spec.switches.get("check_inplace", True):
        checks = ("check_inplace_view",)
        yield spec.item("in-place-view", spec.first, "", aim="output", further_checks=checks)
