"""Records of failed checks, made from planted errors."""

import numpy as np

from optest.case import Value
from optest.engine.compare import compare
from tests.support.runs import check


def failing(*problems, **changes):
    return check(**changes).with_problems(problems)


def wrong(spoil, seed=0, tensor="Out", **changes):
    """A real comparison of 200 random values with what `spoil` makes of them."""
    right = np.random.default_rng(seed).normal(size=200)
    problems = compare(tensor, Value(spoil(right)), Value(right), lambda x: 1e-10 * np.abs(x))
    return failing(*problems, **changes)


def rounded(x):
    return x.astype("float32").astype("float64")


def doubled(x):
    return 2 * x


def few(x):
    return np.where(x > 2, -x, x)


def nans(x):
    return x * np.nan
