"""Sums, means, products, extremes, all, any, logsumexp, reduce_as and count_nonzero."""

import numpy as np
from scipy import special

from optest import OpSweep, Sample

from .axes import EITHER, along, with_gaps


def over(function, dtype_of=lambda x: x.dtype):
    """A reference with the attributes that the legacy reductions share."""

    def reference(x, dim=(0,), keep_dim=False, reduce_all=False):
        is_all = reduce_all or (not x.ndim and list(dim) in ([0], [-1]))  # as Paddle allows
        axes = None if is_all else tuple(dim) or None
        return np.asarray(function(x, axes, keepdims=keep_dim)).astype(dtype_of(x))

    return reference


def dtype_of_sum(x):
    return np.int64 if x.dtype in (bool, np.int32) else x.dtype


def eighths(x):
    """A few of these add up exactly at any precision. Rounding has a test of its own."""
    return np.round(8 * x) / 8 if x.dtype.kind == "f" else x


class Reduction(OpSweep):
    takes = {"X": "*shape", "keep_dim": EITHER, "reduce_all": EITHER}
    samples = [
        {"X": (4, 5, 6), "dim": [1], "keep_dim": False},
        {"X": (2, 3, 4), "dim": [0, 2], "keep_dim": True},
        {"X": (3, 4), "reduce_all": True},
        {"X": (), "dim": []},
        {"X": (2, 1, 2, 3, 1, 2, 2), "dim": [1, 3, 6]},
    ]


class TestSum(Reduction):
    op_type = "reduce_sum"
    samples = [
        *Reduction.samples,
        Sample(
            {"X": np.ones((1000, 2)), "dim": [0]},
            name="many-terms",
            dtype="bfloat16",
            no_gradient=["X"],
        ),
    ]
    prepare = {"X": eighths}
    reference = over(np.sum, dtype_of_sum)


class TestSumInAWiderDtype(OpSweep):
    op_type = "reduce_sum"
    takes = {"X": "*shape", "in_dtype": np.dtype}
    wider = {"in_dtype": np.dtype("float32"), "out_dtype": np.dtype("float64")}
    samples = [
        {"X": (3, 4), "dim": [1], **wider},
        {"X": (3, 4), "reduce_all": True, "keep_dim": True, **wider},
    ]
    dtypes = ["float32"]  # in_dtype names it
    returns = {"Out": "float64"}

    def reference(x, in_dtype, out_dtype, **axes):
        return over(np.sum)(x, **axes)


class TestNansum(OpSweep):
    op_type = "nansum"
    takes = {"x": "*shape", "keepdim": EITHER}
    samples = [
        {"x": (4, 5, 6), "axis": [1]},
        {"x": (3, 4), "axis": [], "keepdim": True},
        Sample({"x": with_gaps(4, 5, 6), "axis": [1]}, name="gaps"),
        Sample(
            {"x": np.array([[np.nan, np.nan], [np.inf, np.nan], [np.inf, -np.inf]]), "axis": [-1]},
            name="nothing-finite",
            no_gradient=["x"],
        ),
    ]
    prepare = {"x": eighths}

    def reference(x, axis, keepdim=False):
        return along(np.nansum)(x, axis, keepdim).astype(dtype_of_sum(x))

    def reference_gradient(cotangents, outputs, x, axis, keepdim=False):
        """Differences say nothing at a NaN, whose gradient must be 0."""
        kept = along(np.sum)(x, axis, keepdim=True).shape
        return {"x": cotangents["out"].reshape(kept) * ~np.isnan(x)}


class TestNansumInAnotherDtype(OpSweep):
    """The sum would overflow in the dtype of the input."""

    op_type = "nansum"
    samples = [
        Sample(
            {"x": np.array([3e38, np.nan, 3e38]), "axis": [0], "dtype": "float64"},
            "widened",
            "float32",
        )
    ]
    returns, no_gradient, dtypes, edges = {"out": "float64"}, ["x"], ["float32"], False

    def reference(x, axis, dtype):
        return along(np.nansum)(x, axis)


class TestReduceAs(OpSweep):
    op_type = "reduce_as"
    takes = {"x": "*leading rows columns", "target": "rows 1"}
    samples = [
        {"x": (4, 5, 6), "target": (5, 1)},
        {"x": (3, 4), "target": (3, 4)},
        {"x": (3, 4), "target": (4,)},
    ]
    refuses = [{"x": (3, 4), "target": (3, 2)}]
    prepare = {"x": eighths}
    no_gradient = ["target"]

    def reference(x, target):
        np.broadcast_to(target, x.shape)  # refuses a target that does not stretch to x
        aligned = (1,) * (x.ndim - target.ndim) + target.shape
        axes = tuple(axis for axis, size in enumerate(aligned) if size == 1)
        return x.sum(axes).reshape(target.shape).astype(dtype_of_sum(x))


class TestMeanAll(OpSweep):
    op_type = "mean"
    samples = [
        {"X": (10, 12)},
        {"X": (2, 3, 4)},
        Sample({"X": np.ones(10_000)}, name="many-terms", dtype="bfloat16", no_gradient=["X"]),
    ]
    prepare = {"X": eighths}
    reference = np.mean


class TestNanmean(OpSweep):
    python_api = "paddle.nanmean"
    takes = {"x": "*shape", "keepdim": EITHER}
    samples = [
        {"x": (4, 5, 6), "axis": [0, 2], "keepdim": True},
        {"x": (3, 4)},
        Sample(
            {"x": np.array([[1, np.nan, 4], [np.nan, np.nan, np.nan], [1, 2, 6]]), "axis": -1},
            name="gaps",
            no_gradient=["x"],
        ),
    ]
    reference = along(np.nanmean)


def mean(x, axes, keepdims):
    """That of integers is exact, and is rounded towards zero."""
    if x.dtype.kind != "i" or not x.size:
        return np.mean(x, axes, keepdims=keepdims)
    total = np.sum(x, axes, keepdims=keepdims, dtype=np.int64)
    return np.sign(total) * (abs(total) // (x.size // total.size))


class TestMean(Reduction):
    op_type = "reduce_mean"
    reference = over(mean)


class TestProd(Reduction):
    op_type = "reduce_prod"
    reference = over(np.prod)
    undefined = {"long": "so long a product underflows, and where it stops depends on the order"}


class Extreme(Reduction):
    prepare = {"X": np.flip}  # the sweep's fixed NaN then comes first in its row, and not last


class TestMax(Extreme):
    op_type = "reduce_max"
    reference = over(np.max)


class TestMin(Extreme):
    op_type = "reduce_min"
    reference = over(np.min)


class SharedExtreme(Reduction):
    """Unlike max and min, these are documented to share the gradient evenly among ties."""

    samples = [
        *Reduction.samples[:4],
        Sample(
            {"X": np.array([[2**62 - 1, 2**62 - 2], [1 - 2**62, 2 - 2**62]]), "dim": [1]},
            name="wide-integers",
        ),
        Sample(
            {"X": np.where(np.eye(3), np.nan, 1.0), "dim": [1]},
            name="nan-in-each-place",
            no_gradient=["X"],
        ),
        Sample(
            {"X": np.array([[1.0, 1, 1, 2], [0, 3, 3, 0], [5, 5, 5, 5]]), "dim": [1]},
            name="tied-rows",
        ),
    ]


def shared_among_ties(extreme):
    def gradient(cotangents, outputs, x, keep_dim=False, **attrs):
        extremes = over(extreme)(x, keep_dim=True, **attrs)
        counts = over(np.sum, dtype_of_sum)(x == extremes, keep_dim=True, **attrs)
        return {"X": cotangents["Out"].reshape(extremes.shape) * (x == extremes) / counts}

    return gradient


class TestAmax(SharedExtreme):
    op_type = "reduce_amax"
    reference = over(np.max)
    reference_gradient = shared_among_ties(np.max)


class TestAmin(SharedExtreme):
    op_type = "reduce_amin"
    reference = over(np.min)
    reference_gradient = shared_among_ties(np.min)


class Quantifier(OpSweep):
    """The rows are the numbers 0 to 7 in binary, so some are all true and some all false."""

    bits = np.unpackbits(np.arange(8, dtype=np.uint8)[:, None], axis=1)[:, -3:]
    takes = Reduction.takes
    samples = [
        {"X": bits.astype(float), "dim": [1]},
        {"X": bits.astype(bool).reshape(2, 4, 3), "dim": [0, -1], "keep_dim": True},
        {"X": bits.astype(bool), "reduce_all": True},
        Sample({"X": np.where(bits, [0.25, -1, np.nan], 0), "dim": [-1]}, name="fractions-and-nan"),
        {"X": bits.astype(np.int64) << 32, "dim": [1], "keep_dim": True},
    ]


class TestAll(Quantifier):
    op_type = "reduce_all"
    reference = over(np.all, lambda _: bool)


class TestAny(Quantifier):
    op_type = "reduce_any"
    reference = over(np.any, lambda _: bool)
    samples = [
        *Quantifier.samples,
        Sample(
            {"X": np.array([[1.5, -1.5]]), "dim": [1]}, "floats-along-an-axis", no_gradient=["X"]
        ),
    ]


class TestCountNonzero(OpSweep):
    python_api = "paddle.count_nonzero"
    takes = {"x": "*shape", "keepdim": EITHER}
    samples = [
        {"x": (2, 3, 4), "axis": [0, -1], "keepdim": True},
        {"x": (3, 4), "axis": 1},
        Sample({"x": np.array([[0, -0.0, 1e-300], [np.nan, -np.inf, 0]])}, name="barely-zero"),
    ]
    dtypes = ["float64", "float32", "int64", "int32", "bool"]
    prepare = {"x": lambda x: np.where(abs(x) < 0.5, 0, x)}
    reference = along(np.count_nonzero)


class TestLogSumExp(OpSweep):
    op_type = "logsumexp"
    takes = {"X": "*shape", "keepdim": EITHER, "reduce_all": EITHER}
    samples = [
        {"X": (4, 5, 6), "axis": [1]},
        {"X": (2, 3, 4), "axis": [0, 2], "keepdim": True},
        {"X": (3, 4), "axis": [0], "reduce_all": True},
        {"X": (2, 2, 3, 2, 2), "axis": [1, 3]},
        {"X": (), "axis": [], "reduce_all": True},
    ]

    def reference(x, axis, keepdim=False, reduce_all=False):
        axes = None if reduce_all else tuple(axis) or None
        if not x.ndim and keepdim:  # SciPy gives it an axis
            return x
        if not x.size:  # versions of SciPy differ on that
            return np.log(x.sum(axes, keepdims=keepdim))
        return special.logsumexp(x, axes, keepdims=keepdim)
