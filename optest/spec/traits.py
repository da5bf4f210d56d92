"""What is unusual about an input, in the words that the lists and `undefined` use for edges."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from optest.dtypes import DType, as_double, is_inexact
from optest.spec.reference import arrays_in
from optest.spec.samples import attrs_of, show
from optest.spec.specification import Item, Specification

SHAPE_TRAITS = {"0-D", "0-size"}
VALUE_TRAITS = {"zeros", "ties", "large", "limits", "inf", "nan"}
LARGE, EXTREME, LONG = 15, 1e4, 1_000  # beyond 15, a sigmoid is 1 in float32


@dataclass(frozen=True)
class Traits:
    edges: frozenset[str]
    dtypes: str  # its family: those of one family mostly share their kernel's code
    attributes: frozenset[str]  # how they differ from those of the first sample

    @classmethod
    def of(cls, spec: Specification, item: Item) -> "Traits":
        first, attrs = attrs_of(spec.first), attrs_of(item.sample)
        changed = (n for n in attrs if n not in first or show(attrs[n]) != show(first[n]))
        attributes = frozenset(_attribute(name, attrs[name]) for name in changed)
        return cls(_edges(spec.inputs_of(item)), family(item.dtype), attributes)

    def is_like(self, needed: "Traits") -> bool:
        """Whether it may meet a defect that an input with those traits has met."""
        shares_an_attribute = not needed.attributes or needed.attributes & self.attributes
        is_of_the_dtype = needed.dtypes in ("", self.dtypes)
        return needed.edges <= self.edges and is_of_the_dtype and bool(shares_an_attribute)


def why_not_defined(
    spec: Specification, inputs: Mapping[str, Any], attrs: Mapping[str, Any], dtype: DType
) -> str:
    """`undefined` names edges by how their ids start. It holds for each call that is like one."""
    if not spec.undefined:
        return ""
    words = {*_edges(inputs), *(f"attribute-{name}={show(each)}" for name, each in attrs.items())}
    words |= {dtype.name} - {spec.main_dtype.name}
    words |= {"size-1" for each in arrays_in(inputs) if 1 in each.shape}
    words |= {"negative-axes" for n in spec.rules.takes.axes_among(attrs) if "-" in show(attrs[n])}
    for start, reason in spec.undefined.items():
        if any(f"{start}-".startswith(f"{word}-") for word in words):
            return reason
    return ""


def family(dtype: DType) -> str:
    if is_inexact(dtype):
        return "complex" if dtype.kind == "c" else "half" if dtype.itemsize == 2 else "real"
    return "integer"


def _attribute(name: str, value: Any) -> str:
    """A word or a flag picks a branch of the kernel. Of a number, mostly the sign does."""
    if value is None or isinstance(value, str | bool):
        return f"{name}={value}"
    return f"{name}<0" if "-" in show(value) else name


def _edges(inputs: Mapping[str, Any]) -> frozenset[str]:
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
    # So that a fault at a high rank does not explain a failure at a lower one.
    found |= {f"{rank} axes": True for each in arrays for rank in range(3, each.ndim + 1)}
    return frozenset(edge for edge, is_there in found.items() if is_there)
