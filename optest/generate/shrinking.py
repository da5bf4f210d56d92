"""Shrink an item that fails: to few and small axes, the usual attributes, and round values.

Each way to simplify yields candidates, the boldest first. The first one that still fails is kept.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count, islice

import numpy as np

from optest.dtypes import Array, as_double, is_inexact
from optest.generate import sparse_edges, value_edges
from optest.generate.axes import Axes
from optest.generate.running import made_finite, why_undefined
from optest.generate.witness import with_values
from optest.spec.drawing import CannotDraw, Domain, Fill, Placeholder, ordinary
from optest.spec.layout import Layout
from optest.spec.patterns import Misfit
from optest.spec.reference import REFUSALS, arrays_in, evaluate
from optest.spec.samples import (
    Sample,
    Slot,
    attrs_of,
    drawn_shapes,
    shape_of,
    show,
    slots_with_lod,
    storages_of,
    tensors_of,
    with_arguments,
    with_tensors,
)
from optest.spec.specification import BrokenReference, Item, Refused, Specification
from optest.spec.traits import LARGE

MAX_TRIES = 60
TRIES_FOR_SHAPES = 40  # the rest are for the values
MAX_STATED = 400  # elements. Beyond them, only values that repeat are stated
FEW = 4  # elements, which are then rounded one by one
ROUND = (1, 2, 4, 3, 0.5, 5, 1.5, 7, 2.5, 6, 3.5, 8, 4.5)
FRACTIONS = (0.5, 0.25, 0.8, 0.1, 0.6, 0.3, 0.9, 0.4, 0.7, 0.2, 0.75)  # for a narrow domain
STEP = 1e-6
FLAT, STEEP = 0.01, 1e4  # slopes
Candidates = Callable[[], Iterable[Sample]]


def shrink(spec: Specification, item: Item, still_fails: Callable[[Item], bool]) -> Item:
    """The simplest item found that fails as this one does. `item.seed` must be that of its run."""
    search = _Search(spec, item, still_fails)
    for candidates in (search.usual_arguments, search.fewer_axes, search.smaller_sizes):
        search.exhaust(candidates, TRIES_FOR_SHAPES)
    if search.state_the_values():
        for candidates in (search.parts, search.fewer_digits, search.round_elements):
            search.exhaust(candidates, MAX_TRIES)
    return search.best


class _Search:
    def __init__(self, spec: Specification, item: Item, fails: Callable[[Item], bool]) -> None:
        self.spec, self.best, self.fails = spec, item, fails
        self.tries, self.seen = 0, {_key(spec, item)}
        self.answer, self.hazards = _answer(spec, item), _hazards(spec, item)
        self.has_any_shape = False
        layout = self._layout(item.sample)
        self.is_well_formed = layout is not None
        # It is decided once, since axes that have shrunk to one size would look like a matrix.
        self.has_any_shape = bool(
            layout and not layout.takes.inputs and layout.with_any_rank().groups
        )
        # Any values are valid in these. What a sample states or `prepare` makes may be special.
        self.free: list[Slot] = []

    def exhaust(self, candidates: Candidates, most: int) -> None:
        while any(self.take(replace(self.best, sample=each), most) for each in candidates()):
            pass

    def take(self, item: Item, most: int = MAX_TRIES) -> bool:
        """Whether it is fair and still fails. It is then the best one."""
        if self.tries >= most or not self._is_new_and_fair(item):
            return False
        self.tries += 1
        if fails := self.fails(item):
            self.best = item
        return fails

    def usual_arguments(self) -> Iterator[Sample]:
        """The first sample's attributes, no optional inputs, and short lists of tensors."""
        sample, usual = self.best.sample, attrs_of(self.spec.first)
        attrs, layout = attrs_of(sample), self._layout(sample)
        odd = [n for n in attrs if n not in usual or show(attrs[n]) != show(usual[n])]
        odd = [name for name in odd if name not in self.spec.rules.takes.inputs]
        for names in [odd, *([name] for name in odd)]:
            kept = {n: v for n, v in sample.arguments.items() if n in usual or n not in names}
            changed = {name: usual[name] for name in names if name in usual}
            if layout and not layout.sizes.keys().isdisjoint(changed):
                # The shapes follow a size. An axis tells how the first input's shape is read.
                slot, shape = next(iter(layout.shapes().items()))
                both = layout.with_attrs(changed), layout.with_shape(slot, shape, changed)
                yield from self._samples(filter(None, both))
            else:
                yield replace(sample, arguments=kept | changed, name="")
        yield from sparse_edges.plainer(sample)
        slots = tensors_of(sample)
        for name, declared in self.spec.rules.takes.inputs.items():
            if declared.optional and Slot(name) in slots:
                yield with_arguments(sample, {name: None})
        lists = [slot.name for slot in slots if slot.member == 1]
        for length in (1, 2) if lists else ():
            yield with_arguments(sample, {n: sample.arguments[n][:length] for n in lists})

    def fewer_axes(self) -> Iterator[Sample]:
        """One axis stays, since a tensor without any is an edge of its own."""
        if not (layout := self._layout(self.best.sample)) or slots_with_lod(layout.start):
            return
        axes = Axes.of(layout.start, layout.takes)
        for group in layout.groups:
            sizes = tuple(layout.sizes[group])
            for rank in range(1, len(sizes)):
                last, first = (layout.with_sizes({group: s}) for s in (sizes[-rank:], sizes[:rank]))
                if axes:  # they go on to name the same axes
                    gone = len(sizes) - rank
                    last = last.with_attrs(
                        axes.attrs([n - gone * (n >= gone) for n in axes.numbers])
                    )
                yield from self._samples([last, first] if axes or 0 in sizes else [last])

    def smaller_sizes(self) -> Iterator[Sample]:
        """A layout keeps the shapes in step. It would undo a broadcast, so equal sizes do too."""
        sample = self.best.sample
        layout, shapes = self._layout(sample), drawn_shapes(sample)
        sizes = {each: layout.size(each) for each in layout.dimensions} if layout else {}
        tensors = {slot: shape_of(each) for slot, each in tensors_of(sample).items()}
        if layout and all(tensors[slot] == shape for slot, shape in layout.shapes().items()):
            for most in (1, 2, 3):
                yield from self._samples(
                    [layout.resized({d: min(n, most) for d, n in sizes.items()})]
                )
            for dimension in sorted(sizes, key=lambda each: -sizes[each]):
                smaller = _below(sizes[dimension])
                yield from self._samples(layout.resized({dimension: n}) for n in smaller)
        elif not slots_with_lod(sample):
            for old in sorted({size for shape in shapes.values() for size in shape}, reverse=True):
                for new in _below(old):
                    changed = {
                        s: tuple(new if n == old else n for n in v) for s, v in shapes.items()
                    }
                    yield with_tensors(sample, changed)

    def state_the_values(self) -> bool:
        """Put arrays in the place of the shapes: of round values, or else of those that failed."""
        spec, item = self.spec, self.best
        rules, shapes = spec.rules, drawn_shapes(item.sample)
        stated = tensors_of(item.sample) if value_edges.is_elementwise(spec) else {}
        self.free = [s for s in {**shapes, **stated} if not rules.is_prepared(s.name)]
        fills = [_round_values(signs) for signs in ([1], [-1, 1])] if shapes else []
        if not (is_small := sum(map(np.prod, shapes.values())) <= MAX_STATED):
            fills += [_round_values([1], [value]) for value in (1, 0.1)]
        for fill in fills + [item.fill] * bool(is_small):
            with suppress(CannotDraw, Misfit, ValueError):  # `prepare` may not take round values
                if self.take(with_values(spec, replace(item, fill=fill))):
                    return True
        return not shapes

    def parts(self) -> Iterator[Sample]:
        """Halves of the arrays. They keep the one special value that a failure may need."""
        sample = self.best.sample
        arrays = {s: a for s, a in self._free_arrays().items() if s not in slots_with_lod(sample)}
        for size in sorted({n for each in arrays.values() for n in each.shape if n > 1})[::-1]:
            for half in (slice(size // 2), slice(size // 2, None)):
                yield with_tensors(sample, {s: _cut(a, size, half) for s, a in arrays.items()})

    def fewer_digits(self) -> Iterator[Sample]:
        arrays = {s: a for s, a in self._free_arrays().items() if is_inexact(a.dtype)}
        for digits in (1, 2, 3):
            rounded = {slot: _rounded(array, digits) for slot, array in arrays.items()}
            yield from self._inside_the_domain(rounded)

    def round_elements(self) -> Iterator[Sample]:
        """Each value that is not yet round becomes 1, 2, 100 or the like, with its own sign."""
        arrays = {s: a for s, a in self._free_arrays().items() if is_inexact(a.dtype)}
        spare = [n for n in ROUND if not any((abs(each) == n).any() for each in arrays.values())]
        for slot, array in arrays.items() if sum(a.size for a in arrays.values()) <= FEW else ():
            for at, value in enumerate(as_double(array).flat):
                if value.imag or value == 0 or abs(value) in (*ROUND, *FRACTIONS, 100):
                    continue
                for size in [spare[0], *(each for each in (100, 1000) if each < 2 * abs(value))]:
                    (changed := array.copy()).flat[at] = np.copysign(size, value.real)
                    yield from self._inside_the_domain({slot: changed})

    def _free_arrays(self) -> dict[Slot, Array]:
        return {s: each for s, each in tensors_of(self.best.sample).items() if s in self.free}

    def _inside_the_domain(self, arrays: dict[Slot, Array]) -> Iterator[Sample]:
        before = self._free_arrays()
        for slot, array in arrays.items():
            new = as_double(array)[(array != before[slot]) & (array == array)].real
            if not _is_inside(new, self.spec.rules.domain_of(slot.name)).all():
                return
        yield with_tensors(self.best.sample, arrays)

    def _layout(self, sample: Sample) -> Layout | None:
        with suppress(Misfit):
            if (layout := Layout.of(sample, self.spec.rules.takes)).is_valid():
                return layout.as_one_group() if self.has_any_shape and layout.patterns else layout
        return None

    def _samples(self, layouts: Iterable[Layout]) -> Iterator[Sample]:
        return (each.sample() for each in layouts if each.is_valid())

    def _is_new_and_fair(self, item: Item) -> bool:
        spec = self.spec
        if self.is_well_formed and self._layout(item.sample) is None:
            return False
        if not {*(item.twice or ())} <= tensors_of(item.sample).keys():
            return False
        try:
            if _answer(spec, item) != self.answer or (key := _key(spec, item)) in self.seen:
                return False
            self.seen.add(key)
            return _hazards(spec, item) <= self.hazards
        except (BrokenReference, CannotDraw, Misfit, ValueError, IndexError):
            return False  # the case's own code is not written for it


def _below(size: int) -> list[int]:
    return [each for each in dict.fromkeys([1, 2, 3, size // 8, size // 2]) if 0 < each < size]


def _cut(array: Array, size: int, part: slice) -> Array:
    """That part of each axis of this size."""
    return np.array(array[tuple(part if each == size else slice(None) for each in array.shape)])


def _key(spec: Specification, item: Item) -> str:
    """What tells a candidate from those that have been tried."""
    arrays = [(a.shape, a.tobytes()) for a in arrays_in(spec.inputs_of(item))]
    return repr(
        [arrays, attrs_of(item.sample), list(drawn_shapes(item.sample)), storages_of(item.sample)]
    )


def _answer(spec: Specification, item: Item) -> tuple[str, str]:
    """Why the result is not defined, and why the reference refuses the item. Both must stay."""
    if undefined := why_undefined(spec, item):  # a NaN may keep LAPACK from returning
        item = replace(made_finite(item) or item, fill=ordinary)
    results = spec.try_reference(item)
    if not isinstance(results, Refused):
        return undefined, ""
    return undefined, re.sub(r"[\W\d]+", " ", results.reason)


def _hazards(spec: Specification, item: Item) -> set[str]:
    """The ways in which a right kernel may fail on the item. Shrinking must not add one."""
    if why_undefined(spec, item) or isinstance(results := spec.try_reference(item), Refused):
        return set()
    arrays = [each for each in arrays_in(results) if is_inexact(each.dtype)]
    found = {
        "unfair": value_edges.is_unfair(spec, item),
        "cancels": value_edges.cancels(spec, item),
        "not finite": not all(np.isfinite(each).all() for each in arrays),
    }
    return {hazard for hazard, is_there in found.items() if is_there} | {*_roughness(spec, item)}


def _roughness(spec: Specification, item: Item) -> Iterator[str]:
    """Where the reference jumps or has a kink at these values, or its first output is flat."""
    call = Sample(spec.inputs_of(item))
    attrs = spec.rules.attrs(item.sample, item.dtype)

    def results(changes: dict[Slot, Array]) -> Array:
        outputs = evaluate(spec.reference, with_tensors(call, changes).arguments, attrs)
        return np.concatenate([[], *(as_double(each).ravel() for each in arrays_in(outputs))])

    here = results({})
    first = next(arrays_in(evaluate(spec.reference, call.arguments, attrs)), here).size
    for slot, array in tensors_of(call).items():
        if not (is_inexact(array.dtype) and here.size):
            continue
        step = STEP * np.random.default_rng(0).normal(size=array.shape)
        try:
            with np.errstate(all="ignore"):
                left, right = (
                    sign
                    * (results({slot: np.asarray(as_double(array) + sign * step)}) - here)
                    / STEP
                    for sign in (-1, 1)
                )
                slopes, bend = abs(left + right) / 2, abs(right - left)
        except (*REFUSALS, NotImplementedError):
            yield f"{slot} is at a bound"
            continue
        if (slopes > STEEP * (1 + abs(here))).any():
            yield f"{slot} is at a jump"
        if item.aim == "output and gradient" and (bend > (slopes + 1 + abs(here)) / 1000).any():
            yield f"{slot} is at a kink"
        is_ordinary = ((as_double(array) != 0) & (abs(as_double(array)) < LARGE)).all()
        if item.aim == "output and gradient" and is_ordinary and (slopes[:first] < FLAT).all():
            yield f"{slot} has hardly any gradient"


def _round_values(signs: list[int], pool: Sequence[float] = ROUND) -> Fill:
    """Each tensor goes on in the pool where the one before has stopped."""
    taken = count()

    def fill(tensor: Placeholder) -> Array:
        if tensor.dtype.kind == "b":
            return ordinary(tensor)
        own = [1] if tensor.dtype.kind == "u" or tensor.domain[0] >= 0 else signs
        values, fractions = (_valid(sizes, own, tensor) for sizes in (pool, FRACTIONS))
        if values.size < min(len(pool), FEW) and fractions.size:
            values = fractions
        if not values.size:
            return ordinary(tensor)
        places = np.fromiter(islice(taken, int(np.prod(tensor.shape))), int) % values.size
        imaginary = 1j * np.roll(values, -2)[places] if tensor.dtype.kind == "c" else 0
        found = (values[places] + imaginary).reshape(tensor.shape)
        return np.asarray(found if is_inexact(tensor.dtype) else found.astype(tensor.dtype))

    return fill


def _valid(sizes: Sequence[float], signs: list[int], tensor: Placeholder) -> Array:
    values = np.multiply(sizes, np.resize(signs, len(sizes)), dtype=float)
    fits_the_dtype = is_inexact(tensor.dtype) | (values % 1 == 0)
    return np.asarray(values[_is_inside(values, tensor.domain) & fits_the_dtype])


def _is_inside(values: Array, domain: Domain) -> Array:
    return np.asarray((domain[0] < values) & (values < domain[1]))


@np.errstate(all="ignore")
def _rounded(array: Array, digits: int) -> Array:
    """A value that is round already, or that would overflow, stays as it is."""
    parts = as_double(array).ravel().view(float)
    short = np.array([float(f"{each:.{digits}g}") for each in parts], float)
    short = np.where(np.isin(abs(parts), ROUND + FRACTIONS), parts, short)
    rounded = short.view(as_double(array).dtype).reshape(array.shape).astype(array.dtype)
    return np.where(np.isfinite(rounded), rounded, array)
