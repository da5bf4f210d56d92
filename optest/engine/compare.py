"""Compare two tensors, and say how they differ."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from optest.case import Value
from optest.dtypes import Array, as_double, is_inexact
from optest.records import Mismatch, Problem, ValueClass

BLOCK = 2**15  # elements at a time, so that the temporaries stay in the cache

_in_use: WeakValueDictionary[object, Array] = WeakValueDictionary()

Allowed = Callable[[Array], Array]  # from the expected array to each element's allowed error


@dataclass(frozen=True, eq=False)
class Expected:
    """The evidence of a problem: what its tensor should have been."""

    value: Value
    allowed: Array = field(default_factory=lambda: np.zeros(()))
    wrong: Array | None = None  # a mask
    source: Any = None  # the other run's `Result`, or the `ForwardPass` that differences are of
    # Of a measured gradient, only this is known: the slopes that are right at its wrong components.
    slopes: Mapping[int, tuple[float, float]] = field(default_factory=dict)


def with_evidence(problems: list[Problem], **more: Any) -> list[Problem]:
    return [each.replace(evidence=replace(each.evidence, **more)) for each in problems]


def compare(
    name: str, got: Value, expected: Value, allowed: Allowed, equal_nan: bool = False
) -> list[Problem]:
    """Shape, dtype, LoD, integers and booleans exactly; other values within `allowed`."""
    problems = compare_form(name, got, expected)
    array = in_the_shape_of(got.array, expected.array)
    if array is None or np.array_equal(array, expected.array):
        return problems
    if is_inexact(expected.array.dtype):
        limit = allowed(expected.array)
        wrong = outside(array, expected.array, limit, equal_nan)
    else:
        limit, wrong = np.zeros(()), np.asarray(array != expected.array)
    return problems + describe_mismatch(name, array, expected.array, limit, wrong)


def in_the_shape_of(got: Array, expected: Array) -> Array | None:
    """If they differ at most in axes of size 1. Such a wrong shape must not hide wrong values."""
    return got.reshape(expected.shape) if got.squeeze().shape == expected.squeeze().shape else None


def compare_bits(name: str, got: Value, expected: Value) -> list[Problem]:
    """As `compare`, but bit for bit: -0.0 is not 0.0. Any NaN equals any other."""
    if is_identical(got, expected):
        return []
    problems = compare_form(name, got, expected)
    mine, theirs = got.array, expected.array
    if (mine.shape, mine.dtype) != (theirs.shape, theirs.dtype):
        return problems
    my_bits, their_bits = _bits(mine), _bits(theirs)
    same = np.all(my_bits == their_bits, axis=1).reshape(mine.shape)
    wrong = np.asarray(~same & ~((mine != mine) & (theirs != theirs)))
    return problems + describe_mismatch(name, mine, theirs, np.zeros(()), wrong)


def compare_signs(name: str, got: Value, expected: Value) -> list[Problem]:
    """Of tensors that are equal otherwise: each -0.0 that is expected must be there."""
    mine, theirs = got.array, expected.array
    if theirs.dtype.kind != "f":
        return []
    wrong = np.asarray((theirs == 0) & np.signbit(theirs) & ~np.signbit(mine))
    return describe_mismatch(name, mine, theirs, np.zeros(()), wrong)


def is_identical(first: Value, second: Value) -> bool:
    one, other = first.array, second.array
    if (one.shape, one.dtype, first.lod) != (other.shape, other.dtype, second.lod):
        return False
    if _structure(first) != _structure(second):
        return False
    if one.size < BLOCK:  # a copy then costs less than NumPy's calls
        return one.tobytes() == other.tobytes()
    return one is other or np.array_equal(_bits(one), _bits(other))


def shared(array: Array) -> Array:
    """The array, or an identical one that is in use already. Nobody may write to either."""
    if array.size < BLOCK:
        return array
    key = array.shape, array.dtype, array.flat[:: array.size // 64].tobytes()
    other = _in_use.setdefault(key, array)
    return other if other is array or is_identical(Value(other), Value(array)) else array


def compare_form(name: str, got: Value, expected: Value) -> list[Problem]:
    forms = {
        "shape": (got.array.shape, expected.array.shape),
        "dtype": (got.array.dtype, expected.array.dtype),
        "LoD": (got.lod, expected.lod),
        "format": (got.format, expected.format),
    }
    return [
        Problem(
            "unstated LoD" if kind == "LoD" and not wanted else kind,
            name,
            f"{kind} is {_as_lists(actual)}, expected {_as_lists(wanted)}",
            evidence=Expected(expected),
        )
        for kind, (actual, wanted) in forms.items()
        if actual != wanted
    ] + _compare_patterns(name, got, expected)


def _compare_patterns(name: str, got: Value, expected: Value) -> list[Problem]:
    """A stored zero is not an absent element: the next operator may make something of it."""
    mine, theirs, shape = got.sparsity, expected.sparsity, expected.array.shape
    if not (mine and theirs) or theirs.promises == "format" or got.array.shape != shape:
        return []
    stored, wanted = mine.mask(shape), theirs.mask(shape)
    if (stored != wanted).any():
        more, fewer = np.sum(stored > wanted), np.sum(stored < wanted)
        detail = f"it stores {more} elements that it should not, and lacks {fewer}"
    elif len(mine.indices) != len(theirs.indices):
        detail = f"{len(mine.indices)} of its axes have indices, and not {len(theirs.indices)}"
    elif theirs.promises == "order" and mine.places != sorted(set(mine.places)):
        detail = "its indices are not sorted, or they repeat"
    else:
        return []
    return [Problem("pattern", name, detail, evidence=Expected(expected))]


def _structure(value: Value) -> object:
    return value.sparsity and (value.format, value.sparsity.places)


def outside(got: Array, expected: Array, allowed: Array, equal_nan: bool = False) -> Array:
    """Which elements are wrong. An infinity matches only itself."""
    flat = [np.broadcast_to(each, expected.shape).reshape(-1) for each in (got, expected, allowed)]
    wrong = np.empty(expected.size, bool)
    for start in range(0, expected.size, BLOCK):
        mine, theirs, limit = (as_double(each[start : start + BLOCK]) for each in flat)
        with np.errstate(invalid="ignore", over="ignore"):
            right = (mine == theirs) | (np.abs(mine - theirs) <= limit)
        if equal_nan:
            right |= np.isnan(mine) & np.isnan(theirs)
        wrong[start : start + BLOCK] = ~right
    return wrong.reshape(expected.shape)


def worst_first(got: Array, expected: Array, allowed: Array, wrong: Array) -> Array:
    """The flat indices of the wrong elements, the furthest beyond its allowance first."""
    indices = np.flatnonzero(wrong)
    limit = np.broadcast_to(allowed, wrong.shape).ravel()[indices]
    with np.errstate(invalid="ignore", over="ignore"):
        error = np.abs(as_double(got.ravel()[indices]) - as_double(expected.ravel()[indices]))
        excess = error / np.where(limit > 0, limit, 1.0)
    return indices[np.argsort(-np.where(np.isnan(excess), np.inf, excess), kind="stable")]


def describe_mismatch(
    name: str, got: Array, expected: Array, allowed: Array, wrong: Array, at_least: bool = False
) -> list[Problem]:
    if not wrong.any():
        return []
    order = worst_first(got, expected, allowed, wrong)
    index = np.unravel_index(order[0], wrong.shape)
    mine, theirs = as_double(got[wrong]), as_double(expected[wrong])
    finite = np.isfinite(mine) & np.isfinite(theirs)
    larger = np.maximum(np.abs(mine), np.abs(theirs))[finite]
    with np.errstate(all="ignore"):  # JSON has no infinity, so an overflow is clipped
        errors = np.nan_to_num(np.abs(mine[finite] - theirs[finite]))
        relative = np.nan_to_num(errors / larger)
    mismatch = Mismatch(
        count=order.size,
        size=wrong.size,
        at_least=at_least,
        not_finite=int(np.sum(~finite)),
        error=float(errors.max(initial=0)),
        relative_error=float(relative.max(initial=0)),
        index=tuple(map(int, index)),
        got=str(got[index]),
        expected=str(expected[index]),
        allowed=f"{np.broadcast_to(allowed, wrong.shape)[index]:.2g}",
        got_classes=_classes(mine),
        expected_classes=_classes(theirs),
    )
    evidence = Expected(Value(expected), allowed, wrong)
    return [Problem("values", name, mismatch=mismatch, evidence=evidence)]


def _classes(values: Array) -> tuple[ValueClass, ...]:
    members: dict[ValueClass, Array] = {
        "nan": np.isnan(values),
        "inf": np.isinf(values) & ~np.isnan(values),
        "zero": values == 0,
        "number": np.isfinite(values) & (values != 0),
    }
    return tuple(name for name, mask in members.items() if mask.any())


def _as_lists(form: object) -> object:
    return list(map(_as_lists, form)) if isinstance(form, tuple) else form


def _bits(array: Array) -> Array:
    """A row of unsigned integers for each element."""
    return np.ascontiguousarray(array).reshape(-1, 1).view(f"u{min(array.itemsize, 8)}")
