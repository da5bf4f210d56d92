"""Running totals: cumsum, cumprod and logcumsumexp."""

import numpy as np

from optest import OpSweep


def scan(ufunc, identity, x, axis, flatten=False, exclusive=False, reverse=False):
    x = np.moveaxis(x.ravel() if flatten else x, axis, 0)  # refuses an axis that x does not have
    step = -1 if reverse else 1
    totals = ufunc.accumulate(x[::step], dtype=x.dtype)
    if exclusive:
        totals = np.concatenate([np.full_like(totals[:1], identity), totals[:-1]])
    return np.moveaxis(totals[::step], 0, axis)


def infinities_in_pairs(x):
    """So that two meet in a row with every seed, and not only with some."""
    before = np.roll(x, 1)
    return np.where(np.isinf(before), before, x)


class Scan(OpSweep):
    takes = {"X": "*shape", "exclusive": [False, True], "reverse": [False, True]}


class TestCumsum(Scan):
    op_type = "cumsum"
    samples = [
        {"X": (10, 12), "axis": 1},
        {"X": (3, 4), "axis": 0, "reverse": True},
        {"X": (2, 3, 4), "axis": 1, "exclusive": True},
        {"X": (3, 4), "axis": -1, "flatten": True, "exclusive": True, "reverse": True},
        {"X": (1,), "axis": -1, "exclusive": True},
    ]

    def reference(x, **attrs):
        return scan(np.add, 0, x, **attrs)


class TestCumprod(Scan):
    op_type = "cumprod"
    since = "3.0"
    samples = [
        {"X": (20, 6), "dim": 1},
        {"X": (2, 3, 4), "dim": 1, "exclusive": True},
        {"X": (3, 4), "dim": 0, "reverse": True},
        {
            "X": np.array([[2.0, 0, 3, 0], [1, 2, 0, 4]]),
            "dim": 1,
            "exclusive": True,
            "reverse": True,
        },
    ]

    def reference(x, dim, **attrs):
        return scan(np.multiply, 1, x, dim, **attrs)


class TestLogCumSumExp(Scan):
    op_type = "logcumsumexp"
    prepare = {"X": infinities_in_pairs}
    samples = [
        {"X": (10, 10), "axis": 1},
        {"X": (2, 3, 4), "axis": 1, "reverse": True},
        {"X": (3, 4), "axis": -1, "flatten": True},
        {"X": (3, 4), "axis": 0, "exclusive": True},
    ]

    def reference(x, **attrs):
        return scan(np.logaddexp, -np.inf, x, **attrs)
