"""What is unusual about an input, in the words that `undefined` uses for edges."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from optest.dtypes import DType, as_double, is_inexact
from optest.spec.reference import arrays_in
from optest.spec.samples import show
from optest.spec.specification import Specification

LARGE, EXTREME, LONG = 15, 1e4, 1_000  # beyond 15, a sigmoid is 1 in float32


def why_not_defined(
    spec: Specification, inputs: Mapping[str, Any], attrs: Mapping[str, Any], dtype: DType
) -> str:
    """`undefined` names edges by how their ids start. It holds for each call that is like one."""
    if not spec.undefined:
        return ""
    words = {*edges_of(inputs), *(f"attribute-{name}={show(each)}" for name, each in attrs.items())}
    words |= {dtype.name} - {spec.main_dtype.name}
    words |= {"size-1" for each in arrays_in(inputs) if 1 in each.shape}
    words |= {"negative-axes" for n in spec.rules.takes.axes_among(attrs) if "-" in show(attrs[n])}
    for start, reason in spec.undefined.items():
        if any(f"{start}-".startswith(f"{word}-") for word in words):
            return reason
    return ""


def edges_of(inputs: Mapping[str, Any]) -> frozenset[str]:
    arrays = list(arrays_in(inputs))
    data = [each for each in arrays if is_inexact(each.dtype)] or arrays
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
