"""What a sweep says is valid: its `takes`."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from optest.errors import CaseError, hint
from optest.records import DTYPES

AXIS_NAMES = ("axis", "axes", "dim", "dims", "axis1", "axis2")


@dataclass(frozen=True)
class Input:
    """A tensor that an operator takes. See docs/cases.md."""

    shape: str  # a pattern, such as "*batch m k"
    dtype: str = ""  # if it does not follow the item's
    below: str = ""  # it is an index, and this is the size that it points into
    distinct: bool = False  # no index comes twice
    optional: bool = False


@dataclass(frozen=True)
class Axis:
    """An attribute that is an axis, or a list of axes."""

    of: str = ""  # an input; by default the first
    added: bool = False  # it is an axis of the result, which has one more for each, as in `stack`


@dataclass(frozen=True)
class Takes:
    inputs: Mapping[str, Input] = field(default_factory=dict)
    axes: Mapping[str, Axis] = field(default_factory=dict)
    # For an attribute or a size: its values, or a function from sizes and attributes to those.
    values: Mapping[str, Sequence[Any] | Callable[..., Sequence[Any]]] = field(default_factory=dict)
    dtypes: Sequence[str] = ()  # the attributes that are set to the item's dtype
    numbers: Sequence[str] = ()  # the attributes that may be any number of that dtype

    @classmethod
    def read(cls, written: Mapping[str, Any]) -> "Takes":
        inputs, axes, values = {}, {}, {}
        for name, what in written.items():
            if isinstance(what, str | Input):
                inputs[name] = _checked(name, Input(what) if isinstance(what, str) else what)
            elif isinstance(what, Axis):
                axes[name] = what
            elif what is np.dtype or what is np.number:
                continue
            elif isinstance(what, list | range) or callable(what):
                values[name] = what
            else:
                raise CaseError(
                    f"takes[{name!r}] must be a shape pattern, an Input, an Axis, a list, a range, "
                    f"a function, np.dtype or np.number, not {type(what).__name__}"
                )
        dtypes, numbers = ([n for n in written if written[n] is m] for m in (np.dtype, np.number))
        return cls(inputs, axes, values, dtypes, numbers)

    @property
    def indices(self) -> set[str]:
        """The inputs that point into a size."""
        return {name for name, each in self.inputs.items() if each.below}

    def axes_among(self, attrs: Mapping[str, Any]) -> dict[str, Axis]:
        """Those that are declared, and those that have the usual names."""
        usual = {name: Axis() for name in AXIS_NAMES if name not in self.values}
        known = {**usual, **self.axes}
        return {name: known[name] for name in attrs if name in known and is_integers(attrs[name])}

    def values_of(self, name: str, known: Mapping[str, Any]) -> Sequence[Any] | None:
        """None if nothing is declared, or if it depends on something that is not known."""
        values = self.values.get(name)
        if not callable(values):
            return values
        needed = inspect.signature(values).parameters
        return values(*(known[each] for each in needed)) if needed.keys() <= known.keys() else None


def is_integers(value: object) -> bool:
    """One, or a list."""
    return all(type(each) is int for each in (value if isinstance(value, list) else [value]))


def _checked(name: str, declared: Input) -> Input:
    if declared.dtype and declared.dtype not in DTYPES:
        raise CaseError(f"takes[{name!r}] has {declared.dtype!r}. {hint(declared.dtype, DTYPES)}")
    if declared.distinct and not declared.below:
        raise CaseError(f"takes[{name!r}]: only an index can be distinct, so it needs `below`")
    return declared
