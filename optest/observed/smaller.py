"""A call that is too large for its reference is checked on corners of its tensors.

Sizes that were equal stay equal, and the others keep their order and their remainders. Among the
candidates, one is preferred that meets the same conditions of the lists as the call itself.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, islice
from math import prod
from typing import Any

import numpy as np

from optest.dtypes import Array, is_inexact
from optest.errors import CaseError
from optest.spec.calls import NotAccepted
from optest.spec.declarations import is_integers
from optest.spec.layout import Layout
from optest.spec.patterns import Misfit, Shape
from optest.spec.samples import (
    Sample,
    Slot,
    attrs_of,
    slots_with_lod,
    tensors_of,
    with_arguments,
    with_tensors,
)
from optest.spec.specified_call import SpecifiedCall

# Elements of all the inputs together.
LARGE, LARGE_WITH_GRADIENT = 2**16, 2**12  # beyond them, a smaller call is looked for
LARGE_RESULT = 16  # times as many
AFFORDABLE = 2**22  # the call itself is checked if no smaller one is like it
HUGE = 2**25  # it is not checked even if there is no smaller one
CAPS = (64, 24, 8)  # the largest sizes that stay as they are, in the order of trial
STEP = 8  # a kernel treats the rest after its last full vector in another way
MAX_KEPT, MAX_CANDIDATES = 3, 60
Conditions = Callable[[SpecifiedCall], frozenset[str]]  # those of the lists that a call meets


def affordable(call: SpecifiedCall, conditions: Conditions) -> SpecifiedCall:
    """The call itself, or a smaller one like it. Raises `NotAccepted` if both are too large."""
    own, case, elements = _shapes(call), call.case_stating(), elements_of(call)
    has_gradient = {*call.differentiable(case.inputs)} - {*call.frozen_in(case)}
    if elements <= (most := LARGE_WITH_GRADIENT if has_gradient else LARGE):
        # Small inputs may have a large result, as in an outer product.
        elements = sum(each.array.size for each in call.case.outputs.values.values())
        if elements <= LARGE_RESULT * most:
            return call
        most = _elements(own, call.attrs) // LARGE_RESULT
    met, first = conditions(call), None
    for candidate in _valid_candidates(call, own, most):
        if conditions(candidate) == met:
            return candidate
        first = first or candidate
    if first and elements > AFFORDABLE:
        return first
    if elements > HUGE:
        raise NotAccepted("it is too large for its reference, and no smaller sizes fit together")
    return call


def elements_of(call: SpecifiedCall) -> int:
    return _elements(_shapes(call), call.attrs)


def smaller_sizes(sizes: set[int], cap: int) -> dict[int, int]:
    """For each size above `cap`, a smaller one with the same remainder."""
    found, last = {}, cap
    for size in sorted(each for each in sizes if each > cap):
        last += (size - last - 1) % STEP + 1
        found[size] = last
    return {size: new for size, new in found.items() if new < size}


def _valid_candidates(
    call: SpecifiedCall, own: Mapping[Slot, Shape], most: int
) -> Iterator[SpecifiedCall]:
    """The largest that are small enough come first, and then the smallest of the others."""
    sample = call.sample
    if slots_with_lod(sample):
        return
    found = {repr(each): each for each in _resized(call, sample, own)}.values()
    sized = [(_elements(shapes, attrs), shapes, attrs) for shapes, attrs in found]
    sized = [each for each in sized if each[0] <= min(HUGE, _elements(own, call.attrs) // 2)]
    sized.sort(key=lambda each: (each[0] > most, abs(each[0] - most)))
    for _, shapes, attrs in islice(sized, MAX_CANDIDATES):
        with suppress(CaseError, Misfit):  # the reference refuses sizes that do not fit together
            candidate = _cut_to(call, shapes, attrs)
            outputs = candidate.case.outputs.values.values()
            if any(each.array.size for each in outputs):
                yield candidate


def _resized(
    call: SpecifiedCall, sample: Sample, own: Mapping[Slot, Shape]
) -> Iterator[tuple[dict[Slot, Shape], dict[str, Any]]]:
    """Shapes and attributes. The layout knows ties such as a sum of sizes, but not every form."""
    layout = None
    with suppress(Misfit):
        layout = Layout.of(sample, call.spec.rules.takes)
    if layout and layout.shapes() == own:
        sizes = {each: layout.size(each) for each in layout.dimensions}
        for new in size_choices({*sizes.values()}):
            resized = layout.resized({each: new.get(size, size) for each, size in sizes.items()})
            if resized.is_valid():
                attrs = attrs_of(resized.sample())
                yield resized.shapes(), {name: attrs[name] for name in call.attrs}
    for new in size_choices(
        {n for shape in (*own.values(), _result_shape(call.attrs)) for n in shape}
    ):
        shapes = {slot: tuple(new.get(n, n) for n in shape) for slot, shape in own.items()}
        attrs = {name: _following(value, new) for name, value in call.attrs.items()}
        with suppress(Misfit):
            if layout and layout.takes.inputs:  # a pattern may say that a size is a multiple of 16
                Layout.of(with_arguments(with_tensors(sample, shapes), attrs), layout.takes)
            yield shapes, attrs


def size_choices(sizes: set[int]) -> Iterator[dict[int, int]]:
    """Ways to make the large sizes smaller. One may have to stay, as where a reshape splits it."""
    for cap in CAPS:
        large = sorted(each for each in sizes if each > cap)
        for count in range(MAX_KEPT + 1):
            for kept in islice(combinations(large, count), MAX_CANDIDATES):
                yield smaller_sizes(sizes - {*kept}, cap)


def _following(value: Any, new: Mapping[int, int]) -> Any:
    if not is_integers(value):
        return value
    return [new.get(n, n) for n in value] if isinstance(value, list) else new.get(value, value)


def _cut_to(
    call: SpecifiedCall, shapes: Mapping[Slot, Shape], attrs: Mapping[str, Any]
) -> SpecifiedCall:
    before, rules = Sample(call.inputs), call.spec.rules
    arrays = {slot: _corner(each, shapes[slot]) for slot, each in tensors_of(before).items()}
    cut = Sample({**with_tensors(before, arrays).arguments, **attrs})
    for slot in (each for each in arrays if each.name in rules.takes.indices):
        arrays[slot] = _inside(arrays[slot], rules.index_bounds(cut, slot), attrs)
        if rules.takes.inputs[slot.name].distinct:
            drawn = rules.draw(with_tensors(cut, shapes), np.random.default_rng(0), call.dtype)
            arrays[slot] = tensors_of(Sample(drawn))[slot]
    return replace(call, inputs=with_tensors(before, arrays).arguments, attrs=attrs)


def _corner(array: Array, shape: Shape) -> Array:
    """It keeps a NaN and the infinities, wherever they were."""
    corner = np.array(array[tuple(map(slice, shape))])
    if corner.shape != shape:
        raise Misfit("a size has grown")
    if is_inexact(array.dtype) and np.isfinite(corner).all():
        special = np.unique(array[~np.isfinite(array)])[: corner.size]
        corner.flat[: special.size] = special
    return corner


def _inside(indices: Array, bounds: Shape, attrs: Mapping[str, Any]) -> Array:
    """An index that an attribute names, such as `ignore_index`, stays as it is."""
    named = [each for each in attrs.values() if type(each) is int]
    inside = np.fmod(indices, np.array(bounds if len(bounds) > 1 else bounds[0]))
    return np.where(np.isin(indices, named), indices, inside).astype(indices.dtype)


def _shapes(call: SpecifiedCall) -> dict[Slot, Shape]:
    return {slot: each.shape for slot, each in tensors_of(Sample(call.inputs)).items()}


def _elements(shapes: Mapping[Slot, Shape], attrs: Mapping[str, Any]) -> int:
    return max(sum(map(prod, shapes.values())), prod(_result_shape(attrs)))


def _result_shape(attrs: Mapping[str, Any]) -> Shape:
    shape = attrs.get("shape")
    return tuple(map(abs, shape)) if isinstance(shape, list) and is_integers(shape) else ()
