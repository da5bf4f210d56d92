"""What a source says of the calls that it has seen, and which of them count as one."""

import hashlib
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from optest.dtypes import Array, is_inexact
from optest.runtime import c_ops
from optest.runtime.recorder import Sighting
from optest.spec.calls import Call

MAX_LABEL = 120  # characters. A longer one ends in a hash


@dataclass(frozen=True)
class Observed:
    """A call that was made. The gradient of each floating input is judged, unless it is frozen."""

    call: Call
    where: str  # for people, such as "train.py:12" or "operator 37"
    times: int = 1
    key: Hashable = None  # the source's own name for the call, if it is to send a `Repeated`
    # The switches of the further checks that do what the user's code does, such as "check_views"
    # for a tensor that is not contiguous. `engine/checks/__init__.py` has them.
    checks: tuple[str, ...] = ()
    # A Python function whose operators are sent too. If no specification takes it, it is dropped.
    is_extra: bool = False
    smaller: str = ""  # the shapes at which the source has made it, if the real ones are larger


@dataclass(frozen=True)
class Repeated:
    """The call that came with this key was made again. So a source need not copy its tensors."""

    key: Hashable
    where: str
    times: int = 1


@dataclass(frozen=True)
class Unjudged:
    """Something that the source cannot make a call of. It is counted, and is never a pass."""

    what: str  # an operator or a function
    reason: str  # things are grouped by it, so it should hold no place and no size
    where: str
    times: int = 1


Seen = Observed | Repeated | Unjudged


def seen_in(sighting: Sighting) -> Observed | Unjudged | None:
    """What the recorder of the dynamic graph has seen."""
    if sighting.unreadable:
        unjudged = Unjudged(sighting.op, sighting.unreadable, sighting.where)
        return None if sighting.is_composed else unjudged
    ways = {"check_inplace": sighting.in_place, "check_views": sighting.has_views}
    ways["check_inplace_view"] = sighting.in_place and sighting.has_views
    return Observed(
        Call(sighting.op, sighting.arguments, sighting.frozen),
        sighting.where,
        checks=tuple(name for name, is_taken in ways.items() if is_taken),
        is_extra=sighting.is_composed,
    )


def label_of(seen: Observed, with_fractions: bool = True) -> str:
    """What tells a call from others.

    It is the same with every build of Paddle. So it holds no tensor's values, and no attribute
    that is left at its default, since a new version adds such attributes.
    """
    call, prototype = seen.call, c_ops.prototype(seen.call.op)
    attrs = {p.name: p.default for p in prototype.parameters if not p.is_input} if prototype else {}
    words = []
    for name, value in call.arguments.items():
        text = _shown(value, name in attrs, with_fractions)
        wants_gradient = name not in {*call.frozen, *attrs} and any(_inexact(value))
        is_default = name in attrs and _shown(value, True, True) == _shown(attrs[name], True, True)
        words += [f"{name}={text}{'+grad' * wants_gradient}"] * (not (value is None or is_default))
    return shortened_label(call.op, " ".join([*words, *seen.checks]))


def shortened_label(op: str, label: str) -> str:
    if len(label) > MAX_LABEL:
        digest = hashlib.sha256(label.encode(errors="replace")).hexdigest()[:12]
        label = f"{label[: MAX_LABEL - len(digest) - 3]}...{digest}"
    return f"{op}[{label}]"


def _shown(value: Any, is_attribute: bool, with_fractions: bool) -> str:
    if isinstance(value, np.ndarray) and not is_attribute:
        return f"{value.dtype.name}({'x'.join(map(str, value.shape))}){_traits(value)}"
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return f"({','.join(_shown(each, is_attribute, with_fractions) for each in value)})"
    return "float" if isinstance(value, float) and not with_fractions else str(value)


def _traits(array: Array) -> str:
    """A weight of ones hides defects that a trained one shows, and a NaN meets others."""
    if array.size < 2 or array.dtype.kind in "bc":
        return ""
    with np.errstate(all="ignore"):
        low, high = float(array.min()), float(array.max())
    if not np.isfinite([low, high]).all():
        return "+nonfinite"
    return "+uniform" if low == high else "+negative" * (array.dtype.kind == "i" and low < 0)


def _inexact(value: Any) -> Iterator[bool]:
    members = value if isinstance(value, list | tuple) else [value]
    return (isinstance(each, np.ndarray) and is_inexact(each.dtype) for each in members)
