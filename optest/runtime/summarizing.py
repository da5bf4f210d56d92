"""From a case to the summary that the conditions of the lists read."""

import inspect
import math
import zlib
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from itertools import compress
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from optest.case import Case, Slots, Value, function_name
from optest.dtypes import Array, is_inexact
from optest.names import loose
from optest.runtime.definitions import definition
from optest.runtime.tensors import is_paddle_dtype, read_dtype
from optest.sparse import Sparsity
from optest.summaries import DENSE, CallSummary, Number, SparseSummary, TensorSummary

MAX_LISTED = 256  # members of an attribute, or sequences of a LoD
MAX_COMPARED = 2**16  # elements of each input, in the search for a tie between two
# The checks of one call share its tensors.
_summaries: WeakKeyDictionary[Value, dict[tuple[str, str], TensorSummary]] = WeakKeyDictionary()


def summarize(case: Case, frozen: Collection[str], has_outputs: bool) -> CallSummary:
    """An invalid call has no right outputs, and those of its case are only placeholders."""
    given = {*map(loose, case.inputs.members), *map(loose, case.attrs)}
    others = {name: each for name, each in _defaults(case).items() if name not in case.attrs}
    if not definition(case.op_type):  # a function's parameter may be spelt in another way
        others = {name: each for name, each in others.items() if loose(name) not in given}
    defaults = {name: each for name, each in others.items() if each is not None}
    attrs = {name: _plain(value) for name, value in {**defaults, **case.attrs}.items()}
    numbers = tuple(sorted({0, 1, -1, *(n for n in attrs.values() if type(n) in (int, float))}))
    data = case.inputs.inexact or list(case.inputs.values)
    return CallSummary(
        _slots(case.inputs, numbers),
        attrs,
        _slots(case.outputs, numbers) if has_outputs else {},
        [name for name in others if name not in defaults and loose(name) not in given],
        list(frozen),
        _have_ties(case.inputs.values[name].stored for name in data),
        _unstated(case),
    )


def _unstated(case: Case) -> list[str]:
    slots = known.outputs.items() if (known := definition(case.op_type)) else ()
    public = (name for name, slot in slots if not (slot.scratch or slot.intermediate))
    return [name for name in public if name not in case.outputs.members]


def _defaults(case: Case) -> Mapping[str, Any]:
    """Of each argument that the operator can take. None where it has no simple one."""
    if known := definition(case.op_type):
        attrs = {name: known.defaults.get(name) for name in known.attr_order}
        return dict.fromkeys(known.inputs) | attrs
    parameters: Iterable[inspect.Parameter] = ()
    with suppress(TypeError, ValueError):  # a function in C++ may not say what it takes
        parameters = inspect.signature(case.api.function).parameters.values() if case.api else ()
    return {
        p.name: p.default if isinstance(p.default, int | float | str) else None for p in parameters
    }


def _plain(value: Any) -> Any:
    """An attribute as JSON can hold it."""
    if isinstance(value, np.ndarray | np.generic) and value.size <= MAX_LISTED:
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value[:MAX_LISTED]]
    if isinstance(value, np.dtype) or is_paddle_dtype(value):
        return str(read_dtype(value))
    if isinstance(value, float):
        return _number(value)
    if value is None or type(value) in (bool, int):
        return value
    if isinstance(value, str | complex | slice) or value is Ellipsis:
        return ascii(value)[1:-1] if isinstance(value, str) else str(value)
    return function_name(value)  # its own text may hold an address, which changes with the run


def _number(value: float) -> Number:
    return float(value) if math.isfinite(value) else str(float(value))


def _slots(
    slots: Slots, numbers: tuple[float, ...]
) -> dict[str, TensorSummary | list[TensorSummary]]:
    def tensor(name: str) -> TensorSummary:
        value = slots.values[name]
        known = _summaries.setdefault(value, {})
        if (key := (name, repr(numbers))) not in known:  # 2 and 2.0 are written differently
            known[key] = _tensor(name, value, numbers)
        return known[key]

    return {
        slot: tensor(names) if isinstance(names, str) else list(map(tensor, names))
        for slot, names in slots.members.items()
    }


@np.errstate(all="ignore")
def _tensor(name: str, value: Value, numbers: tuple[float, ...]) -> TensorSummary:
    array = _comparable(value.stored)
    finite = _finite_in_order(array)
    holds: list[Number] = list(compress(numbers, _are_among(finite, numbers)))
    if finite.size < array.size:
        parts = np.concatenate([array.real, array.imag]) if array.dtype.kind == "c" else array
        holds += (str(each) for each in np.unique(parts[~np.isfinite(parts)]))
    sizes = finite[finite != 0]
    sizes = np.abs(sizes.astype(float) if sizes.dtype.kind == "i" else sizes)
    return TensorSummary(
        name,
        list(value.array.shape),
        value.array.dtype.name,
        *_range_of(finite.real),
        *_range_of(sizes[np.isfinite(sizes)]),
        holds=holds,
        negative_zero=0 in holds and bool(np.signbit(array.real[array == 0]).any()),
        ties=_has_equal_neighbours(finite),
        lod=[list(level[:MAX_LISTED]) for level in value.lod],
        sparse=_sparse(value.sparsity, value.array.shape) if value.sparsity else DENSE,
    )


def _sparse(sparsity: Sparsity, shape: tuple[int, ...]) -> SparseSummary:
    places, (rank, count) = sparsity.places, sparsity.indices.shape
    return SparseSummary(
        sparsity.format,
        count,
        zlib.crc32(repr(places).encode()),
        len(shape) - rank,
        sparsity.indices.dtype.name,
        unsorted=places != sorted(places),
        repeats=sparsity.repeats,
        empty_row=len({each[:-1] for each in places}) < math.prod(shape[: rank - 1]),
        empty_batch=rank > 2 and len({each[0] for each in places}) < shape[0],
    )


def _finite_in_order(array: Array) -> Array:
    finite: Array = array[np.isfinite(array)]
    finite.sort()
    return finite


def _are_among(ordered: Array, numbers: tuple[float, ...]) -> list[bool]:
    """An attribute meets a floating tensor in that tensor's precision."""
    rounded = np.array(numbers, ordered.dtype if ordered.dtype.kind in "fc" else float)
    return list(ordered.searchsorted(rounded) < ordered.searchsorted(rounded, "right"))


def _range_of(values: Array) -> tuple[Any, Any]:
    return (values.min().item(), values.max().item()) if values.size else (None, None)


def _has_equal_neighbours(ordered: Array) -> bool:
    return bool((ordered[1:] == ordered[:-1]).any())


def _comparable(array: Array) -> Array:
    """Flat, and of a dtype that NumPy can sort."""
    if array.dtype.kind == "b":
        return array.ravel().view(np.uint8)
    is_half = is_inexact(array.dtype) and array.itemsize == 2
    return array.ravel().astype(np.float32) if is_half else array.ravel()


def _have_ties(arrays: Iterable[Array]) -> bool:
    values = np.concatenate([[], *(_comparable(each.flat[:MAX_COMPARED]) for each in arrays)])
    return _has_equal_neighbours(_finite_in_order(values))
