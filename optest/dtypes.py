"""NumPy dtypes as optest sees them: bfloat16 is a real dtype here, never `uint16` bits."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
DType = np.dtype[Any]

BFLOAT16: DType = np.dtype(ml_dtypes.bfloat16)
FLOAT32: DType = np.dtype(np.float32)
FLOAT64: DType = np.dtype(np.float64)


def from_bits(array: Array) -> Array:
    """Paddle hands bfloat16 over as `uint16`."""
    return array.view(BFLOAT16) if array.dtype == np.uint16 else array


def to_bits(array: Array) -> Array:
    return array.view(np.uint16) if array.dtype == BFLOAT16 else array


def paddle_name(dtype: DType) -> str:
    return "uint16" if dtype == BFLOAT16 else dtype.name


def as_dtype(array: Array, dtype: DType) -> Array:
    return np.asarray(array if dtype.kind == "c" else array.real).astype(dtype, copy=False)


def is_inexact(dtype: DType) -> bool:
    return dtype.kind in "fc" or dtype == BFLOAT16


@cache
def epsilon(dtype: DType) -> float:
    return 2.0**-7 if dtype == BFLOAT16 else float(np.finfo(dtype).eps)


@cache
def precision(dtype: DType) -> str:
    """The name of the real type behind an inexact dtype: float32 for complex64."""
    return np.finfo(dtype).dtype.name if dtype.kind == "c" else dtype.name


def coarsest(dtypes: Iterable[DType]) -> DType:
    """The least precise of the inexact dtypes; float64 if there is none."""
    return max(filter(is_inexact, dtypes), key=epsilon, default=FLOAT64)


def widened(dtype: DType, target: DType) -> DType:
    """`dtype` with at least the precision of the real type `target`. Exact dtypes stay."""
    if not is_inexact(dtype) or epsilon(dtype) <= epsilon(target):
        return dtype
    return np.result_type(target, np.complex64) if dtype.kind == "c" else target


def as_double(array: Array) -> Array:
    return array.astype(np.complex128 if array.dtype.kind == "c" else np.float64, copy=False)
