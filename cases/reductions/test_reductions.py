"""The most used reductions and scans, each with the full sweep."""

import ml_dtypes
import numpy as np
from scipy import special

from optest import OpSweep


def over(function, dtype_of=lambda x: x.dtype):
    """A reference with the attributes that the legacy reductions share."""

    def reference(x, dim=(0,), keep_dim=False, reduce_all=False):
        axes = None if reduce_all else tuple(dim) or None
        return np.asarray(function(x, axes, keepdims=keep_dim)).astype(dtype_of(x))

    return reference


def scan(ufunc, identity, x, axis, flatten=False, exclusive=False, reverse=False):
    x = np.moveaxis(x.ravel() if flatten else x, axis, 0)  # refuses an axis that x does not have
    step = -1 if reverse else 1
    totals = ufunc.accumulate(x[::step], dtype=x.dtype)
    if exclusive:
        totals = np.concatenate([np.full_like(totals[:1], identity), totals[:-1]])
    return np.moveaxis(totals[::step], 0, axis)


def eighths(x):
    """A few of these add up exactly at any precision. Rounding has a test of its own."""
    return np.round(8 * x) / 8 if x.dtype.kind == "f" else x


def infinities_in_pairs(x):
    """So that two meet in a row with every seed, and not only with some."""
    before = np.roll(x, 1)
    return np.where(np.isinf(before), before, x)


class Reduction(OpSweep):
    samples = [
        {"X": (4, 5, 6), "dim": [1], "keep_dim": False},
        {"X": (2, 3, 4), "dim": [0, 2], "keep_dim": True},
        {"X": (3, 4), "reduce_all": True},
        {"X": (), "dim": []},
        {"X": (2, 1, 2, 3, 1, 2, 2), "dim": [1, 3, 6]},
    ]


class TestSum(Reduction):
    op_type = "reduce_sum"
    prepare = {"X": eighths}
    reference = over(np.sum, lambda x: np.int64 if x.dtype in (bool, np.int32) else x.dtype)

    def test_many_bfloat16_terms(self):
        self.inputs = {"X": np.ones((1000, 2), ml_dtypes.bfloat16)}
        self.attrs = {"dim": [0]}
        self.outputs = {"Out": np.full(2, 1000, ml_dtypes.bfloat16)}
        self.check_output()

    def test_in_a_wider_dtype(self):
        x = self.rng.normal(size=(3, 4)).astype(np.float32)
        self.inputs = {"X": x}
        self.attrs = {"dim": [1], "in_dtype": np.float32, "out_dtype": np.float64}
        self.outputs = {"Out": x.sum(1, dtype=np.float64)}
        self.check_output()
        self.check_grad(["X"], "Out")


class TestMean(Reduction):
    op_type = "reduce_mean"
    reference = over(np.mean)


class TestProd(Reduction):
    op_type = "reduce_prod"
    reference = over(np.prod)


class Extreme(Reduction):
    prepare = {"X": np.flip}  # the sweep's fixed NaN then comes first in its row, and not last


class TestMax(Extreme):
    op_type = "reduce_max"
    reference = over(np.max)


class TestMin(Extreme):
    op_type = "reduce_min"
    reference = over(np.min)


class Quantifier(OpSweep):
    """The rows are the numbers 0 to 7 in binary, so some are all true and some all false."""

    bits = np.unpackbits(np.arange(8, dtype=np.uint8)[:, None], axis=1)[:, -3:]
    samples = [
        {"X": bits.astype(bool), "dim": [1]},
        {"X": bits.astype(bool).reshape(2, 4, 3), "dim": [0, -1], "keep_dim": True},
        {"X": bits.astype(bool), "reduce_all": True},
        {"X": np.where(bits, [0.25, -1, np.nan], 0), "dim": [-1]},
        {"X": bits.astype(np.int64) << 32, "dim": [1], "keep_dim": True},
    ]


class TestAll(Quantifier):
    op_type = "reduce_all"
    reference = over(np.all, lambda _: bool)


class TestAny(Quantifier):
    op_type = "reduce_any"
    reference = over(np.any, lambda _: bool)


class TestLogSumExp(OpSweep):
    op_type = "logsumexp"
    samples = [
        {"X": (4, 5, 6), "axis": [1]},
        {"X": (2, 3, 4), "axis": [0, 2], "keepdim": True},
        {"X": (3, 4), "axis": [0], "reduce_all": True},
        {"X": (2, 2, 3, 2, 2), "axis": [1, 3]},
    ]

    def reference(x, axis, keepdim=False, reduce_all=False):
        x.max(tuple(axis))  # refuses an empty sum, on which versions of SciPy differ
        return special.logsumexp(x, None if reduce_all else tuple(axis), keepdims=keepdim)


class TestCumsum(OpSweep):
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


class TestCumprod(OpSweep):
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


class TestLogCumSumExp(OpSweep):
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
