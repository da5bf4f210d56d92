"""Run the author's reference at full precision, and round its results to the operator's dtypes."""

import warnings
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from optest.dtypes import FLOAT32, Array, DType, as_double, is_inexact, precision

# How NumPy and SciPy refuse a shape or an axis.
REFUSALS = (ValueError, IndexError, ZeroDivisionError)


def evaluate(
    reference: Callable[..., Any], inputs: Mapping[str, Any], attrs: Mapping[str, Any], dtype: DType
) -> list[Any]:
    """One item per output: an array, or a list of them."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        result = reference(*(_each(_widened, value) for value in inputs.values()), **attrs)
        results = result if isinstance(result, tuple) else (result,)
        return [_each(lambda array: _rounded(array, dtype), item) for item in results]


def _each(function: Callable[[Array], Array], item: Any) -> Any:
    if isinstance(item, list):
        return [function(np.asarray(array)) for array in item]
    return function(np.asarray(item))


def _widened(array: Array) -> Array:
    return np.array(as_double(array) if is_inexact(array.dtype) else array)


def _rounded(result: Array, dtype: DType) -> Array:
    """Fractions of integers are float32, as in Paddle. Integer results keep their dtype."""
    if not is_inexact(result.dtype):
        return result
    real = np.dtype(precision(dtype)) if is_inexact(dtype) else FLOAT32
    return result.astype(np.result_type(real, np.complex64) if result.dtype.kind == "c" else real)
