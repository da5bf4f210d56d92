"""The shapes that nobody thinks of, made from the author's samples."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product

import numpy as np

from optest.dtypes import Array
from optest.generate.axes import Axes
from optest.generate.further_checks import OF_A_BROADCAST, OF_A_SHAPE
from optest.records import Edge
from optest.spec.drawing import Placeholder, ordinary
from optest.spec.layout import Dimension, Layout
from optest.spec.patterns import Shape
from optest.spec.reference import arrays_in
from optest.spec.samples import (
    Slot,
    drawn_shapes,
    slots_with_lod,
    with_tensors,
)
from optest.spec.specification import Item, Refused, Specification

SMALL_SIZES = (2, 3, 4, 2, 3, 2)
RANKS = (1, 3, 5)  # no input gets more axes than the last: many kernels stop at five or six
MAX_EMPTY = 6  # items from the later samples
WIDTHS = (7, 8, 17, 33)  # a vector has 4, 8 or 16 elements, and a loop may take two or four
LONG, MAX_ELEMENTS = 20_011, 250_000  # a prime, so that no block size divides it


def no_axes(spec: Specification) -> Iterator[Item]:
    layout, shapes = spec.layout, drawn_shapes(spec.first)
    if not any(shapes.values()) or slots_with_lod(spec.first):
        return
    if not layout.takes.inputs:
        sample = with_tensors(spec.first, dict.fromkeys(shapes, ()))
        yield spec.item("0-D", sample, "", further_checks=OF_A_SHAPE)
        return
    bare = layout.with_sizes(dict.fromkeys(layout.groups, ()))
    if bare.is_valid() and () in [*bare.shapes().values()][:1]:
        yield spec.item("0-D", bare.sample(), "", further_checks=OF_A_SHAPE)


def sizes_0_and_1(spec: Specification) -> Iterator[Item]:
    layout = spec.layout
    edges: dict[Edge, int] = {"0-size": 0, "size-1": 1}
    for dimension, (edge, size) in product(layout.dimensions, edges.items()):
        varied = layout.resized({dimension: size})
        if layout.size(dimension) != size and varied.is_valid():
            yield spec.item(edge, varied.sample(), further_checks=OF_A_SHAPE)


def empty_in_other_samples(spec: Specification) -> Iterator[Item]:
    """Other attributes take other branches. Each sample is emptied in another size."""
    for number, layout in enumerate(spec.layouts[1 : MAX_EMPTY + 1]):
        emptied = [layout.resized({each: 0}) for each in layout.dimensions]
        if valid := [each for each in emptied if each.is_valid()]:
            yield spec.item("0-size", valid[number % len(valid)].sample())


def usual_broadcasts(spec: Specification) -> Iterator[Item]:
    layout, slots = _broadcasting(spec, matrices_too=True)
    shape = tuple(layout.sizes[layout.broadcast_group(slots[0])]) if slots else ()
    edges: dict[Edge, Shape] = {"broadcast": shape[1:], "broadcast-scalar": ()}
    for edge, last in edges.items() if len(shape) > 1 else ():
        sample = layout.sample_with_groups({slots[0]: (*shape[:-1], 1), slots[-1]: last})
        yield spec.item(edge, sample, "", further_checks=OF_A_BROADCAST)


def every_broadcast(spec: Specification) -> Iterator[Item]:
    """Each input in turn has 1 on some axes, or lacks some. Then two stretch each other."""
    layout, slots = _broadcasting(spec, matrices_too=False)
    if not slots:
        return
    layout = layout.with_sizes({layout.broadcast_group(slots[0]): (2, 3, 4)})
    smaller = [(1, 3, 4), (2, 1, 4), (2, 3, 1), (1, 3, 1), (1, 1, 1), (3, 4), (4,), (1,), ()]
    ways = [{slot: shape} for slot in dict.fromkeys([slots[0], slots[-1]]) for shape in smaller]
    ways += [{slots[0]: (2, 1, 4), slots[-1]: (3, 1)}, {slots[0]: (3, 1), slots[-1]: (2, 1, 4)}]
    ways += [{slot: (3, 1)} for slot in slots[1:-1]]
    for way in ways if layout.is_valid() else ():
        yield spec.item("broadcast", layout.sample_with_groups(way))


def other_ranks(spec: Specification) -> Iterator[Item]:
    """Where there is an axis, `every_axis` does this."""
    layout = spec.layout.with_any_rank()
    has_axis = bool((axes := Axes.of(spec.first, layout.takes)) and axes.numbers)
    highest = max(map(len, layout.shapes().values()), default=0)
    for group, wanted in product([] if has_axis else layout.groups[:2], (0, *RANKS)):
        rank = max(0, min(wanted, max(RANKS) - highest + len(layout.sizes[group])))
        varied = layout.with_sizes({group: SMALL_SIZES[:rank]})
        is_new = len(layout.sizes[group]) != rank and any(varied.shapes().values())
        if is_new and varied.is_valid() and not slots_with_lod(spec.first):
            yield spec.item("rank", varied.sample())


def equal_sizes(spec: Specification) -> Iterator[Item]:
    """A kernel may take two sizes for each other, or take equal shapes for a special case."""
    if (layout := with_equal_sizes(spec.layout)) and len(layout.dimensions) > 1:
        yield spec.item("equal-sizes", layout.sample())


def with_equal_sizes(layout: Layout) -> Layout | None:
    tries = (layout.resized(dict.fromkeys(layout.dimensions, size)) for size in (3, 4, 2))
    return next((each for each in tries if each.is_valid()), None)


def vector_widths(spec: Specification) -> Iterator[Item]:
    layout, (dtype, *_) = spec.layout, [*spec.dtypes_among("float32"), spec.main_dtype]
    last = layout.dimension_at(next(iter(layout.patterns), Slot("")), -1)
    for width in WIDTHS if last else ():
        assert last is not None
        if (varied := layout.resized({last: width})).is_valid():
            yield spec.item("width", varied.sample(), str(width), dtype=dtype)


def long_reductions(spec: Specification) -> Iterator[Item]:
    """Terms of one sign, so that a sum which is kept in too few bits stops growing."""
    for layout in islice(long_layouts(spec, LONG), 2):
        for dtype in spec.dtypes_among("float32", "float16", "bfloat16"):
            item = spec.item("long", layout.sample(), dtype=dtype, aim="output", fill=_positive)
            yield replace(item, label=f"{dtype.name}-{item.label}")


def long_layouts(spec: Specification, size: int) -> Iterator[Layout]:
    """A size is reduced if it is on the axis, or if the result does not grow with it."""
    layout, axes = spec.layout, Axes.of(spec.first, spec.rules.takes)
    if not (data := spec.rules.data_slots(spec.first)):
        return
    on_the_axis = [
        layout.dimension_at(data[0], axis) for axis in (axes.numbers if axes else [])[:1]
    ]
    of_the_data = [layout.dimension_at(data[0], axis) for axis in range(-1, -7, -1)]
    for dimension in filter(None, dict.fromkeys([*on_the_axis, *of_the_data])):
        short = _with_the_others_small(spec, dimension)
        long = short.resized({dimension: size})
        if not long.is_valid() or sum(map(np.prod, long.shapes().values())) > MAX_ELEMENTS:
            continue
        fewer, more = (_result_size(spec, short.resized({dimension: n})) for n in (24, 48))
        if fewer and more and more <= (2 * fewer if dimension in on_the_axis else fewer):
            yield long


def _result_size(spec: Specification, layout: Layout) -> int:
    results = spec.results_of(layout.sample())
    return 0 if isinstance(results, Refused) else sum(each.size for each in arrays_in(results))


def _positive(tensor: Placeholder) -> Array:
    is_free = tensor.domain[0] < 0.5 and tensor.domain[1] > 1.5
    return tensor.rng.uniform(0.5, 1.5, tensor.shape) if is_free else ordinary(tensor)


def _with_the_others_small(spec: Specification, dimension: Dimension) -> Layout:
    """As far as they can be: an image must stay larger than a window."""
    layout = spec.layout
    for other in (each for each in layout.dimensions if each != dimension):
        smaller = layout.resized({other: min(2, layout.size(other))})
        if smaller.is_valid() and _result_size(spec, smaller):
            layout = smaller
    return layout


def _broadcasting(spec: Specification, matrices_too: bool) -> tuple[Layout, list[Slot]]:
    """The inputs that broadcast. If none is declared, all may, and the reference decides."""
    layout = spec.layout.with_any_rank()
    shapes = drawn_shapes(spec.first)
    if matrices_too and not layout.takes.inputs and len(set(shapes.values())) == 1:
        layout = layout.as_one_group()
    slots = layout.broadcasting_slots()
    return layout, slots if len(slots) > 1 else []
