"""The inputs that nobody thinks of, made from the author's samples."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from optest.dtypes import Array
from optest.sweep.samples import EVERYWHERE, Domain, Sample, Shape, is_shape, ordinary

AXIS_NAMES = ("axis", "axes", "dim", "dims", "axis1", "axis2")
Named = Iterator[tuple[str, Sample]]


def shape_edges(sample: Sample) -> Named:
    """Axes of one size are taken to be the same axis, and change together."""
    if any(sample.shapes):
        yield "0-D", sample.reshaped(lambda _: ())
    for size in dict.fromkeys(size for shape in sample.shapes for size in shape if size > 1):
        for kind, new in (("0-size", 0), ("size-1", 1)):
            varied = sample.reshaped(partial(_resized, old=size, new=new))
            yield f"{kind}-{varied.label()}", varied
    drawn = [name for name, value in sample.arguments.items() if is_shape(value)]
    if len(drawn) > 1 and len(set(sample.shapes)) == 1 and len(shape := sample.shapes[0]) > 1:
        for kind, last in (("broadcast", shape[1:]), ("broadcast-scalar", ())):
            changes = {drawn[0]: (*shape[:-1], 1), drawn[-1]: last}
            yield kind, replace(sample, arguments={**sample.arguments, **changes})


def negative_axes(sample: Sample) -> Iterator[Sample]:
    """Counted from the input's end, and from that of an output with more axes, as `stack` has."""
    axes = {name: value for name, value in sample.attrs.items() if name in AXIS_NAMES}
    numbers = np.hstack([[], *axes.values()])
    if sample.shapes and numbers.size and numbers.dtype.kind == "f" and (numbers >= 0).all():
        for rank in (len(sample.shapes[0]), len(sample.shapes[0]) + numbers.size):
            changes = {name: (np.array(value) - rank).tolist() for name, value in axes.items()}
            yield replace(sample, arguments={**sample.arguments, **changes})


def value_edges(sample: Sample, domain: Any) -> Named:
    intervals = [*domain.values(), EVERYWHERE] if isinstance(domain, Mapping) else [domain]
    if not sample.shapes:
        return
    if any(low <= 0 <= high for low, high in intervals):
        yield "zeros", replace(sample, fill=_zeros)
    yield "ties", replace(sample, fill=_ties)
    if not np.isfinite(intervals).all():
        yield "large", replace(sample, fill=_large)
        yield "inf", replace(sample, fill=_infinities, has_gradient=False)
    yield "nan", replace(sample, fill=_nans, has_gradient=False)


def _resized(shape: Shape, old: int, new: int) -> Shape:
    return tuple(new if size == old else size for size in shape)


def _with(values: Array, specials: list[float], rng: np.random.Generator) -> Array:
    """Each special value at a place that all inputs share, and at one of this input's own."""
    shared = np.linspace(0, values.size - 1, len(specials) + 2).astype(int)[1:-1]
    for places in (rng.integers(values.size or 1, size=len(specials)), shared):
        values.flat[places[: values.size]] = specials[: values.size]
    return values


def _zeros(rng: np.random.Generator, shape: Shape, domain: Domain) -> Array:
    return _with(ordinary(rng, shape, domain), [0.0] if domain[0] <= 0 <= domain[1] else [], rng)


def _nans(rng: np.random.Generator, shape: Shape, domain: Domain) -> Array:
    return _with(ordinary(rng, shape, domain), [np.nan], rng)


def _infinities(rng: np.random.Generator, shape: Shape, domain: Domain) -> Array:
    return _with(ordinary(rng, shape, domain), [end for end in domain if np.isinf(end)], rng)


def _ties(rng: np.random.Generator, shape: Shape, domain: Domain) -> Array:
    few = ordinary(np.random.default_rng(0), (4,), domain)  # the same for every input
    return np.asarray(rng.choice(few, shape))


def _large(rng: np.random.Generator, shape: Shape, domain: Domain) -> Array:
    """Past 710, where `exp` overflows in float64."""
    specials = [np.sign(end) * rng.uniform(800, 2000) for end in domain if np.isinf(end)]
    return _with(ordinary(rng, shape, domain), specials, rng)
