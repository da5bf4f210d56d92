"""What is unusual about an input, in the words that `undefined` uses for edges."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from optest.dtypes import Array, DType, as_double, is_inexact
from optest.spec.drawing import EVERYWHERE
from optest.spec.reference import arrays_in
from optest.spec.samples import Sample, show, storages_of, tensors_of
from optest.spec.specification import Specification

LARGE, EXTREME, LONG = 15, 1e4, 1_000  # beyond 15, a sigmoid is 1 in float32


def why_not_defined(
    spec: Specification, inputs: Mapping[str, Any], attrs: Mapping[str, Any], dtype: DType
) -> str:
    """`undefined` names edges by how their ids start. It holds for each call that is like one."""
    if not spec.undefined:
        return ""
    words = {*edges_of(inputs), *(f"attribute-{name}={show(each)}" for name, each in attrs.items())}
    words |= {f"sparse-{each.order}" for each in storages_of(Sample(inputs)).values()}
    words |= {dtype.name} - {spec.main_dtype.name}
    words |= {"size-1" for each in arrays_in(inputs) if 1 in each.shape}
    words |= {"negative-axes" for n in spec.rules.takes.axes_among(attrs) if "-" in show(attrs[n])}
    if _lengths_along_the_axes(spec, inputs, attrs) <= LONG:
        words -= {"long"}
    if spec.rules.valid is not None:
        if outside := why_not_valid(spec, Sample(inputs)):
            return outside
        words -= {"limits"}  # the specification has said how large a value may be
    for start, reason in spec.undefined.items():
        edge, _, narrower = start.partition("-")
        if edge == "limits" and narrower and narrower not in dtype.name:
            continue  # it is about another dtype, or about the sign of a zero
        if any(f"{start}-".startswith(f"{word}-") for word in words):
            return reason
    return ""


def _lengths_along_the_axes(
    spec: Specification, inputs: Mapping[str, Any], attrs: Mapping[str, Any]
) -> float:
    """How many elements make one result. Without axes, any of them may."""
    shape = getattr(next(iter(inputs.values()), None), "shape", ())
    axes = [at for name in spec.rules.takes.axes_among(attrs) for at in np.ravel(attrs[name])]
    if (
        not axes
        or attrs.get("reduce_all")
        or not all(-len(shape) <= at < len(shape) for at in axes)
    ):
        return np.inf
    return math.prod(shape[at] for at in axes)


def why_not_valid(spec: Specification, call: Sample) -> str:
    """A domain that `prepare` or a sample leaves says only where values are drawn from."""
    for slot, array in tensors_of(call).items():
        low, high = spec.rules.valid_range_of(slot.name)
        own = (tensors_of(each).get(slot) for each in spec.samples)
        is_a_limit = spec.rules.valid is not None or not (
            spec.rules.is_prepared(slot.name)
            or any(_leaves(each, low, high) for each in own if isinstance(each, np.ndarray))
        )
        if is_a_limit and (low, high) != EVERYWHERE and _leaves(array, low, high):
            return f"{slot} has values outside its domain, {low:g} to {high:g}"
    return ""


def _leaves(array: Array, low: float, high: float) -> bool:
    values = as_double(array).real
    return bool((values < low).any() or (values > high).any())


def edges_of(inputs: Mapping[str, Any]) -> frozenset[str]:
    arrays = list(arrays_in(inputs))
    call = Sample(inputs)
    tensors = tensors_of(call)
    sparse = {s: each.of(tensors[s]).values_of(tensors[s]) for s, each in storages_of(call).items()}
    stored = list((tensors | sparse).values()) if sparse else arrays
    data = [each for each in stored if is_inexact(each.dtype)] or stored
    values = np.concatenate([[], *(as_double(each).ravel() for each in data)])
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    found = {
        "0-D": any(each.ndim == 0 for each in arrays),
        "0-size": any(each.size == 0 for each in arrays),
        "long": any(size > LONG for each in arrays for size in each.shape),
        "zeros": (values.real == 0).any(),
        "ties": np.unique(np.abs(values.real)).size < values.size,
        "large": (sizes > LARGE).any(),
        "limits": ((sizes > EXTREME) | (sizes < EXTREME**-2)).any(),
        "inf": np.isinf(values).any(),
        "nan": np.isnan(values).any(),
    }
    return frozenset(edge for edge, is_there in found.items() if is_there)
