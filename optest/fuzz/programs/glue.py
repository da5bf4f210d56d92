"""The calls between those that compute: views, casts and arithmetic with a number.

Their attributes depend on the whole shape of their input, which a specification does not say. Each
function gives the operator and its attributes.
"""

import math
from collections.abc import Callable
from random import Random
from typing import Any

import numpy as np

from optest.dtypes import Array

Glue = tuple[str, dict[str, Any]]
CASTS = ("float32", "float32", "float32", "float64", "float16", "int32", "int64", "bool")


def reshape(random: Random, x: Array) -> Glue:
    """It keeps some leading axes, and deals the factors of the others out anew."""
    kept = random.randint(0, max(x.ndim - 1, 0))
    sizes, left = [1] * random.randint(1, max(1, min(3, 5 - kept))), math.prod(x.shape[kept:])
    while left > 1:
        factor = next(each for each in range(2, left + 1) if left % each == 0)
        sizes[random.randrange(len(sizes))] *= factor
        left //= factor
    shape = [random.choice([0, size]) for size in x.shape[:kept]] + sizes
    if random.random() < 0.5:
        shape[random.randrange(len(shape))] = -1
    return "reshape", {"shape": shape}


def flatten(random: Random, x: Array) -> Glue:
    start = random.randrange(max(x.ndim, 1))
    stop = random.choice([-1, random.randint(start, max(x.ndim - 1, 0))])
    return "flatten", {"start_axis": start, "stop_axis": stop}


def transpose(random: Random, x: Array) -> Glue:
    usual = {3: [[0, 2, 1]], 4: [[0, 2, 1, 3], [0, 2, 3, 1], [0, 3, 1, 2], [0, 1, 3, 2]]}
    orders = [*usual.get(x.ndim, ()), random.sample(range(x.ndim), x.ndim)]
    return "transpose", {"perm": random.choice(orders)}


def squeeze(random: Random, x: Array) -> Glue:
    if ones := [axis for axis, size in enumerate(x.shape) if size == 1]:
        return "squeeze", {"axis": [random.choice(ones) - random.choice([0, x.ndim])]}
    return "unsqueeze", {"axis": [random.randint(-x.ndim - 1, x.ndim)]}


def sliced(random: Random, x: Array) -> Glue:
    if not x.ndim:
        return flatten(random, x)
    start, end = bounds(random, x.shape[axis := random.randrange(x.ndim)])
    dropped = [axis] * (end == start + 1 and random.random() < 0.5)
    attrs = {"axes": [axis], "starts": [start], "ends": [end], "infer_flags": [1]}
    return "slice", attrs | {"decrease_axis": dropped}


def expand(random: Random, x: Array) -> Glue:
    shape = [random.randint(2, 3) if n == 1 else random.choice([n, -1]) for n in x.shape]
    return "expand", {"shape": shape if 1 in x.shape else [2, *x.shape]}


def cast(random: Random, x: Array) -> Glue:
    dtype = random.choice(CASTS) if x.dtype == np.float32 else "float32"
    return "cast", {"dtype": np.dtype(dtype)}


def scale(random: Random, x: Array) -> Glue:
    """As `x + 1` and `x * 2` are. A pass may take out the one that changes nothing."""
    factor, bias = random.choice([1.0, 1.0, 2.0, -0.5]), random.choice([0.0, 0.0, 1.0])
    return "scale", {"scale": factor, "bias": bias, "bias_after_scale": random.random() < 0.8}


def bounds(random: Random, size: int) -> list[int]:
    return sorted(random.sample(range(size + 1), 2))


VIEWS: list[Callable[[Random, Array], Glue]] = [reshape, flatten, transpose, squeeze, sliced]
ALL = [*VIEWS, reshape, transpose, expand, cast, scale, scale]
