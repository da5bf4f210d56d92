"""Run the author's reference at full precision, and round its results to the operator's dtypes."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal

import numpy as np

from optest.dtypes import FLOAT32, Array, DType, as_double, is_inexact, precision
from optest.sparse import SparseArray
from optest.spec.samples import is_pair, storage_of

# How NumPy and SciPy refuse a shape or an axis.
REFUSALS = (ValueError, IndexError, ZeroDivisionError)

Outputs = dict[Any, Any]  # by name if the reference gives names, and otherwise by number


def evaluate(
    reference: Callable[..., Any],
    inputs: Mapping[str, Any],
    attrs: Mapping[str, Any],
    overflow: Literal["ignore", "raise"] = "ignore",
    in_float32: bool = False,
) -> Outputs:
    """Each output is an array, a pair with its LoD or storage, a list of those, or None."""
    with warnings.catch_warnings(), np.errstate(all="ignore", over=overflow, invalid=overflow):
        warnings.simplefilter("ignore")
        result = reference(*widened(inputs, in_float32), **attrs)
    if not isinstance(result, Mapping):
        is_several = isinstance(result, tuple) and not is_pair(result)
        result = dict(enumerate(result if is_several else [result]))
    return {key: each_array(np.asarray, output) for key, output in result.items()}


def keep_signs_that_follow_the_inputs(
    results: Outputs,
    reference: Callable[..., Any],
    inputs: Mapping[str, Any],
    attrs: Mapping[str, Any],
) -> None:
    """A -0.0 stays only where 0.0 in the inputs gives 0.0. Elsewhere its sign is by chance."""

    def unsigned(array: Array) -> Array:
        return np.asarray(array + 0.0) if array.dtype.kind == "f" else array

    others = evaluate(reference, {n: each_array(unsigned, v) for n, v in inputs.items()}, attrs)
    for key, output in results.items():
        results[key] = each_array(np.array, output)  # copies, which can be written to
    for ours, theirs in zip(arrays_in(results), arrays_in(others), strict=True):
        if ours.dtype.kind == "f":
            follows = ours.shape == theirs.shape and (theirs == 0) & ~np.signbit(theirs)
            ours[(ours == 0) & ~np.asarray(follows)] = 0.0


def widened(inputs: Mapping[str, Any], to_float32: bool = False) -> list[Any]:
    """Copies, which the reference may write to."""

    def wide(array: Array) -> Array:
        if not is_inexact(array.dtype):
            return np.array(array)
        single = np.complex64 if array.dtype.kind == "c" else FLOAT32
        return array.astype(single) if to_float32 else np.array(as_double(array))

    return [_as_dense(each_array(wide, value)) for value in inputs.values()]


def _as_dense(tensor: Any) -> Any:
    if isinstance(tensor, list):
        return list(map(_as_dense, tensor))
    return SparseArray.of(*tensor) if storage_of(tensor) else tensor


def rounded(output: Any, dtype: DType, fixed: DType | None = None) -> Any:
    """Fractions of integers are float32, as in Paddle. Integer results keep their dtype."""
    real = np.dtype(precision(dtype)) if is_inexact(dtype) else FLOAT32

    def narrow(array: Array) -> Array:
        if fixed or not is_inexact(array.dtype):
            return array.astype(fixed or array.dtype)
        return array.astype(np.result_type(real, np.complex64) if array.dtype.kind == "c" else real)

    with np.errstate(all="ignore"):
        return each_array(narrow, output)


def each_array(function: Callable[[Array], Array], tensor: Any) -> Any:
    if isinstance(tensor, list):
        return [each_array(function, member) for member in tensor]
    if is_pair(tensor):
        return function(tensor[0]), tensor[1]
    return None if tensor is None else function(np.asarray(tensor))


def arrays_in(tensors: Mapping[Any, Any]) -> Iterator[Array]:
    for tensor in tensors.values():
        members = tensor if isinstance(tensor, list) else [tensor]
        yield from (each[0] if is_pair(each) else each for each in members if each is not None)
