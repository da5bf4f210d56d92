"""Values for a program's tensors that a short expression can state."""

from collections.abc import Sequence

import numpy as np

from optest.dtypes import Array, DType, is_inexact
from optest.runtime.source import dtype_source

MadeUp = tuple[Array, str]  # with its expression, which is empty where NumPy has none


def made_up(shape: Sequence[int], dtype: DType, is_positive: bool, seed: int) -> MadeUp:
    random, low = np.random.default_rng(seed), 0.1 if is_positive else -1
    values: Array
    if is_inexact(dtype):
        values, call = random.uniform(low, 1, shape), f"uniform({low}, 1, {list(shape)})"
    else:
        values, call = random.integers(0, 2, shape), f"integers(0, 2, {list(shape)})"
    text = f"np.random.default_rng({seed}).{call}.astype({dtype_source(dtype)})"
    return values.astype(dtype), text * (dtype.kind != "V")


def like(array: Array, seed: int) -> MadeUp:
    """It tells only whether the user's tensor has a negative element, as a variance has none."""
    return made_up(array.shape, array.dtype, not np.any(array.real < 0), seed)
