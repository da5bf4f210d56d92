"""The shapes that nobody thinks of, made from the author's samples."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product

import numpy as np

from optest.dtypes import Array
from optest.records import Edge
from optest.sweep.drawing import Blank, ordinary
from optest.sweep.items import IN_PLACE_PASS, Item, Refused, Sweep
from optest.sweep.layout import Dimension, Layout
from optest.sweep.patterns import Shape
from optest.sweep.reference import arrays_in
from optest.sweep.samples import (
    Slot,
    attrs_of,
    drawn_shapes,
    slots_with_lod,
    with_tensors,
)

SMALL_SIZES = (2, 3, 4, 2, 3, 2)
RANKS = (1, 3, 5)  # no input gets more axes than the last: many kernels stop at five or six
MAX_EMPTY = 6  # items from the later samples
WIDTHS = (7, 8, 17, 33)  # a vector has 4, 8 or 16 elements, and a loop may take two or four
LONG, MAX_ELEMENTS = 20_011, 250_000  # a prime, so that no block size divides it


def no_axes(sweep: Sweep) -> Iterator[Item]:
    layout, shapes = sweep.layout, drawn_shapes(sweep.first)
    if not any(shapes.values()) or slots_with_lod(sweep.first):
        return
    if not layout.takes.inputs:
        sample = with_tensors(sweep.first, dict.fromkeys(shapes, ()))
        yield sweep.item("0-D", sample, "", needless_checks=IN_PLACE_PASS)
        return
    bare = layout.with_sizes(dict.fromkeys(layout.groups, ()))
    if bare.is_valid() and () in [*bare.shapes().values()][:1]:
        yield sweep.item("0-D", bare.sample(), "", needless_checks=IN_PLACE_PASS)


def sizes_0_and_1(sweep: Sweep) -> Iterator[Item]:
    layout = sweep.layout
    edges: dict[Edge, int] = {"0-size": 0, "size-1": 1}
    for dimension, (edge, size) in product(layout.dimensions, edges.items()):
        varied = layout.resized({dimension: size})
        if layout.size(dimension) != size and varied.is_valid():
            yield sweep.item(edge, varied.sample(), needless_checks=IN_PLACE_PASS)


def empty_in_other_samples(sweep: Sweep) -> Iterator[Item]:
    """Other attributes take other branches. Each sample is emptied in another size."""
    for number, layout in enumerate(sweep.layouts[1 : MAX_EMPTY + 1]):
        emptied = [layout.resized({each: 0}) for each in layout.dimensions]
        if valid := [each for each in emptied if each.is_valid()]:
            yield sweep.item("0-size", valid[number % len(valid)].sample())


def usual_broadcasts(sweep: Sweep) -> Iterator[Item]:
    layout, slots = _broadcasting(sweep, matrices_too=True)
    shape = tuple(layout.sizes[layout.broadcast_group(slots[0])]) if slots else ()
    edges: dict[Edge, Shape] = {"broadcast": shape[1:], "broadcast-scalar": ()}
    for edge, last in edges.items() if len(shape) > 1 else ():
        sample = layout.sample_with_groups({slots[0]: (*shape[:-1], 1), slots[-1]: last})
        # Only where inputs differ in size may the in-place pass pick another buffer.
        yield sweep.item(edge, sample, "", needless_checks=())


def every_broadcast(sweep: Sweep) -> Iterator[Item]:
    """Each input in turn has 1 on some axes, or lacks some. Then two stretch each other."""
    layout, slots = _broadcasting(sweep, matrices_too=False)
    if not slots:
        return
    layout = layout.with_sizes({layout.broadcast_group(slots[0]): (2, 3, 4)})
    smaller = [(1, 3, 4), (2, 1, 4), (2, 3, 1), (1, 3, 1), (1, 1, 1), (3, 4), (4,), (1,), ()]
    ways = [{slot: shape} for slot in dict.fromkeys([slots[0], slots[-1]]) for shape in smaller]
    ways += [{slots[0]: (2, 1, 4), slots[-1]: (3, 1)}, {slots[0]: (3, 1), slots[-1]: (2, 1, 4)}]
    ways += [{slot: (3, 1)} for slot in slots[1:-1]]
    for way in ways if layout.is_valid() else ():
        yield sweep.item("broadcast", layout.sample_with_groups(way))


def other_ranks(sweep: Sweep) -> Iterator[Item]:
    """Where there is an axis, `every_axis` does this."""
    layout = sweep.layout.with_any_rank()
    attrs = attrs_of(sweep.first)
    has_axis = any(attrs[name] != [] for name in layout.takes.axes_among(attrs))
    highest = max(map(len, layout.shapes().values()), default=0)
    for group, wanted in product([] if has_axis else layout.groups[:2], (0, *RANKS)):
        rank = max(0, min(wanted, max(RANKS) - highest + len(layout.sizes[group])))
        varied = layout.with_sizes({group: SMALL_SIZES[:rank]})
        is_new = len(layout.sizes[group]) != rank and any(varied.shapes().values())
        if is_new and varied.is_valid() and not slots_with_lod(sweep.first):
            yield sweep.item("rank", varied.sample())


def equal_sizes(sweep: Sweep) -> Iterator[Item]:
    """A kernel may take two sizes for each other, or take equal shapes for a special case."""
    if (layout := with_equal_sizes(sweep.layout)) and len(layout.dimensions) > 1:
        yield sweep.item("equal-sizes", layout.sample())


def with_equal_sizes(layout: Layout) -> Layout | None:
    tries = (layout.resized(dict.fromkeys(layout.dimensions, size)) for size in (3, 4, 2))
    return next((each for each in tries if each.is_valid()), None)


def vector_widths(sweep: Sweep) -> Iterator[Item]:
    layout, (dtype, *_) = sweep.layout, [*sweep.dtypes_among("float32"), sweep.main_dtype]
    last = layout.dimension_at(next(iter(layout.patterns), Slot("")), -1)
    for width in WIDTHS if last else ():
        assert last is not None
        if (varied := layout.resized({last: width})).is_valid():
            yield sweep.item("width", varied.sample(), str(width), dtype=dtype)


def long_reductions(sweep: Sweep) -> Iterator[Item]:
    """Terms of one sign, so that a sum which is kept in too few bits stops growing."""
    for layout in islice(_long_layouts(sweep), 2):
        for dtype in sweep.dtypes_among("float32", "float16", "bfloat16"):
            item = sweep.item("long", layout.sample(), dtype=dtype, aim="output", fill=_positive)
            yield replace(item, label=f"{dtype.name}-{item.label}")


def _long_layouts(sweep: Sweep) -> Iterator[Layout]:
    """A size is reduced if it is on the axis, or if the result does not grow with it."""
    layout, attrs = sweep.layout, attrs_of(sweep.first)
    if not (data := sweep.rules.data_slots(sweep.first)):
        return
    axes = [axis for name in layout.takes.axes_among(attrs) for axis in np.ravel(attrs[name])[:1]]
    on_the_axis = [layout.dimension_at(data[0], axis) for axis in axes[:1]]
    of_the_data = [layout.dimension_at(data[0], axis) for axis in range(-1, -7, -1)]
    for dimension in filter(None, dict.fromkeys([*on_the_axis, *of_the_data])):
        short = _with_the_others_small(sweep, dimension)
        long = short.resized({dimension: LONG})
        if not long.is_valid() or sum(map(np.prod, long.shapes().values())) > MAX_ELEMENTS:
            continue
        fewer, more = (_result_size(sweep, short.resized({dimension: n})) for n in (24, 48))
        if fewer and more and more <= (2 * fewer if dimension in on_the_axis else fewer):
            yield long


def _result_size(sweep: Sweep, layout: Layout) -> int:
    results = sweep.results_of(layout.sample())
    return 0 if isinstance(results, Refused) else sum(each.size for each in arrays_in(results))


def _positive(blank: Blank) -> Array:
    is_free = blank.domain[0] < 0.5 and blank.domain[1] > 1.5
    return blank.rng.uniform(0.5, 1.5, blank.shape) if is_free else ordinary(blank)


def _with_the_others_small(sweep: Sweep, dimension: Dimension) -> Layout:
    """As far as they can be: an image must stay larger than a window."""
    layout = sweep.layout
    for other in (each for each in layout.dimensions if each != dimension):
        smaller = layout.resized({other: min(2, layout.size(other))})
        if smaller.is_valid() and _result_size(sweep, smaller):
            layout = smaller
    return layout


def _broadcasting(sweep: Sweep, matrices_too: bool) -> tuple[Layout, list[Slot]]:
    """The inputs that broadcast. If none is declared, all may, and the reference decides."""
    layout = sweep.layout.with_any_rank()
    shapes = drawn_shapes(sweep.first)
    if matrices_too and not layout.takes.inputs and len(set(shapes.values())) == 1:
        layout = layout.as_one_group()
    slots = layout.broadcasting_slots()
    return layout, slots if len(slots) > 1 else []
