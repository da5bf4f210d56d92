"""Other axes, other values of attributes, and other ways to pass the inputs."""

from collections.abc import Iterator, Mapping
from itertools import combinations, islice, permutations
from typing import Any

import numpy as np

from optest.sweep.declarations import AXIS_NAMES, Axis
from optest.sweep.items import IN_PLACE_PASS, Item, Refused, Sweep
from optest.sweep.layout import Layout
from optest.sweep.reference import Outputs, arrays_in
from optest.sweep.samples import (
    Sample,
    Slot,
    attrs_of,
    drawn_shapes,
    shape_of,
    show,
    slots_with_lod,
    tensors_of,
    with_arguments,
)
from optest.sweep.shape_edges import SMALL_SIZES, with_equal_sizes

RANKS = {1: 6, 2: 6, 3: 6, 5: 3}  # with the most choices of axes that are tried at each


def negative_axes(sweep: Sweep) -> Iterator[Item]:
    for sample in sweep.samples:
        for varied in _counted_from_the_end(sweep, sample):
            if _are_equal(sweep.results_of(varied), sweep.results_of(sample)):
                yield sweep.item("negative-axes", varied, needless_checks=IN_PLACE_PASS)
                break


def _counted_from_the_end(sweep: Sweep, sample: Sample) -> Iterator[Sample]:
    """From the input's end, and from that of an output with more axes, as `stack` has."""
    takes, shapes = sweep.rules.takes, list(drawn_shapes(sample).values())
    names = {*AXIS_NAMES, *takes.axes} - takes.values.keys()
    axes = {name: value for name, value in attrs_of(sample).items() if name in names}
    numbers = np.hstack([[], *axes.values()])
    if shapes and numbers.size and numbers.dtype.kind == "f" and (numbers >= 0).all():
        own = len(shape_of(tensors_of(sample)[slot_of(sample, takes.axes_among(axes))]))
        own = own if takes.axes else len(shapes[0])
        for rank in (own, own + numbers.size):
            yield with_arguments(
                sample, {n: (np.array(v) - rank).tolist() for n, v in axes.items()}
            )


def _are_equal(first: Outputs | Refused, second: Outputs | Refused) -> bool:
    if isinstance(first, Refused) or isinstance(second, Refused):
        return False
    ours, theirs = list(arrays_in(first)), list(arrays_in(second))
    pairs = zip(ours, theirs, strict=False)
    return len(ours) == len(theirs) > 0 and all(np.array_equal(*p, equal_nan=True) for p in pairs)


def slot_of(sample: Sample, axes: Mapping[str, Axis]) -> Slot:
    """The input whose axes they are."""
    names = [axis.of for axis in axes.values() if axis.of]
    return next(slot for slot in tensors_of(sample) if not names or slot.name == names[0])


def every_axis(sweep: Sweep) -> Iterator[Item]:
    """For each number of axes that a sample has. An index is also tried without axes."""
    by_count: dict[object, Layout] = {}
    for layout in sweep.layouts:
        attrs = attrs_of(layout.start)
        counts = tuple(np.shape(attrs[name]) for name in layout.takes.axes_among(attrs))
        if counts and (0,) not in counts and layout.patterns and not slots_with_lod(layout.start):
            by_count.setdefault(counts, layout.with_any_rank())
    for layout in islice(by_count.values(), 3):
        for varied in filter(Layout.is_valid, _with_every_axis(layout)):
            yield sweep.item("axis", varied.sample())
            if (bare := _with_bare_indices(varied)).sizes != varied.sizes and bare.is_valid():
                yield sweep.item("axis", bare.sample())


def _with_every_axis(layout: Layout) -> Iterator[Layout]:
    attrs = attrs_of(layout.start)
    axes = layout.takes.axes_among(attrs)
    if (slot := slot_of(layout.start, axes)) not in layout.patterns:
        return
    own, count = layout.shapes()[slot], sum(np.size(attrs[name]) for name in axes)
    is_added = any(axis.added for axis in axes.values())
    is_free = any(term.is_group for term in layout.patterns[slot])
    is_order = count == len(own) > 1 and len(axes) == 1 and not is_added  # as `transpose` takes
    for rank in RANKS if is_free else [len(own)]:
        room = rank + count * is_added
        choices = list(permutations(range(room), rank if is_order else count))
        for chosen in choices[:: -(-len(choices) // RANKS.get(rank, 6)) or 1]:
            shape = list(SMALL_SIZES[:rank] if is_free else own)
            first = int(np.ravel(attrs[next(iter(axes))])[0])
            if is_free and count == 1 and not is_added and -len(own) <= first < len(own):
                shape[chosen[0]] = own[first]  # other arguments may be made for that size
            # At the highest rank they are counted from the end.
            numbers = [each - room * (rank == max(RANKS)) for each in chosen]
            values = {min(axes): numbers} if is_order else dealt_out(numbers, axes, attrs)
            if varied := layout.with_shape(slot, tuple(shape), values):
                yield varied


def dealt_out(numbers: list[int], axes: Mapping[str, Axis], attrs: Mapping[str, Any]) -> Any:
    left = iter(numbers)
    return {
        name: list(islice(left, len(attrs[name]))) if isinstance(attrs[name], list) else next(left)
        for name in axes
    }


def _with_bare_indices(layout: Layout) -> Layout:
    """The groups that an index has, and the first input has not, become empty."""
    indices = layout.takes.indices
    of_the_first = {term.text for term in next(iter(layout.patterns.values()))}
    terms = (t for slot, each in layout.patterns.items() if slot.name in indices for t in each)
    groups = {term.text for term in terms} & set(layout.groups) - of_the_first
    return layout.with_sizes(dict.fromkeys(groups, ()))


def attribute_values(sweep: Sweep) -> Iterator[Item]:
    """Each value of a list. Of a range, its ends and 1; then all such attributes at 1 together."""
    least: dict[str, Any] = {}
    for name in sweep.rules.takes.values:
        layout = next(
            (each for each in sweep.layouts if name in attrs_of(each.start)), sweep.layout
        )
        values = layout.takes.values_of(name, layout.known()) or []
        if name in layout.sizes and name not in attrs_of(layout.start):
            continue  # a size alone, which the shape edges vary
        if isinstance(values, range) and values:
            least[name] = 1 if 1 in values else values[0]
            values = list(dict.fromkeys([values[0], least[name], values[-1]]))
        for value in (each for each in values if each != attrs_of(layout.start).get(name)):
            yield from _with_attributes(sweep, layout, {name: value})
    together = {name: value for name, value in least.items() if name in attrs_of(sweep.first)}
    if len(together) > 1:
        yield from _with_attributes(sweep, sweep.layout, together)


def _with_attributes(sweep: Sweep, layout: Layout, values: Mapping[str, Any]) -> Iterator[Item]:
    if (varied := layout.with_attrs(values)).is_valid():
        name = "-".join(f"{name}={show(value)}" for name, value in values.items())
        yield sweep.item("attribute", varied.sample(), name)


def without_optional_inputs(sweep: Sweep) -> Iterator[Item]:
    """Each alone, from the first sample that has it. Then all of them."""
    optional = [name for name, each in sweep.rules.takes.inputs.items() if each.optional]
    for names in [*([name] for name in optional), *[optional] * (len(optional) > 1)]:
        has_them = (s for s in sweep.samples if all(s.arguments.get(n) is not None for n in names))
        if sample := next(has_them, None):
            varied = with_arguments(sample, dict.fromkeys(names))
            yield sweep.item("without", varied, "-".join(names), needless_checks=IN_PLACE_PASS)


def one_tensor_twice(sweep: Sweep) -> Iterator[Item]:
    """Its two gradients must be added up, and a kernel must not write to what it still reads."""
    rules, equal = sweep.rules, with_equal_sizes(sweep.layout)
    for sample in [sweep.first, *([equal.sample()] if equal else [])]:
        shapes = drawn_shapes(sample)
        free = [slot for slot in rules.data_slots(sample) if not rules.is_prepared(slot.name)]
        free = [slot for slot in free if slot.name not in sweep.overwritten]
        frozen = {*sweep.no_gradient, *sample.no_gradient}
        for one, other in combinations([] if slots_with_lod(sample) else free, 2):
            kinds = [(shapes[s], rules.domain_of(s.name), s.name in frozen) for s in (one, other)]
            if kinds[0] == kinds[1]:
                yield sweep.item("twice", sample, f"{one}-{other}", twice=(one, other))
                return
