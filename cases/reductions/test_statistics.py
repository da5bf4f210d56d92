"""Spread and order statistics: var, variance, std, median, nanmedian, quantile and nanquantile."""

import numpy as np

from optest import OpSweep, Sample

from .axes import EITHER, along, with_gaps

FAR_FROM_ZERO = 1e7 + np.random.default_rng(0).normal(size=(3, 8))


class Spread(OpSweep):
    takes = {"x": "*shape", "keepdim": EITHER, "correction": [0.0, 1.0, 2.0]}
    samples = [
        {"x": (4, 5, 6), "axis": [1]},
        {"x": (2, 3, 4), "axis": [0, -1], "keepdim": True, "unbiased": False, "correction": 0.0},
        {"x": (3, 4), "axis": [], "correction": 2.0},
        Sample({"x": FAR_FROM_ZERO, "axis": [1]}, name="far-from-zero", no_gradient=["x"]),
    ]


def corrected(spread):
    def reference(x, axis, keepdim=False, unbiased=True, correction=1.0):
        if correction > 1 and np.prod(np.take(x.shape, axis) if axis else x.shape) <= correction:
            raise NotImplementedError("no degree of freedom is left")
        return along(spread, ddof=correction)(x, axis, keepdim)

    return reference


class TestVar(Spread):
    op_type = "var"
    reference = corrected(np.var)


class TestStd(Spread):
    op_type = "std"
    reference = corrected(np.std)


class TestVariance(OpSweep):
    op_type = "variance"
    takes = {"x": "*shape", "keepdim": EITHER}
    samples = [
        {"x": (4, 5, 6), "axis": [1], "keepdim": False},
        {"x": (2, 3, 4), "axis": [0, 2], "keepdim": True},
        {"x": (3, 4), "axis": [], "keepdim": False},
    ]
    reference = along(np.var)


def median_samples(name):
    return [
        {name: (4, 6, 5), "axis": [1], "keepdim": False},
        {name: (3, 5), "axis": [], "keepdim": True},
        {name: (2, 3, 4), "axis": [0, 2], "keepdim": True},
        Sample({name: (3, 6), "axis": [-1], "keepdim": False, "mode": "min"}, since="3.0"),
        Sample(
            {name: with_gaps(5, 4), "axis": [1], "keepdim": False}, name="gaps", no_gradient=[name]
        ),
    ]


def middle(median, quantile):
    """Of two middle elements, the mode "min" takes the lower, and also tells where it is."""

    def reference(x, axis, keepdim, mode="avg"):
        if mode == "avg":
            exact = x.astype(np.longdouble) if x.dtype.kind == "i" else x  # it holds any int64
            return along(median)(exact, axis, keepdim).astype(x.dtype)
        lower = along(quantile, q=0.5, method="lower")
        if len(axis) != 1:
            return lower(x, axis, keepdim)
        is_chosen = x == lower(x, axis, keepdim=True)
        index = is_chosen.argmax(axis[0], keepdims=keepdim)
        is_tied = (is_chosen.sum(axis[0]) != 1).any()  # any of them, or any NaN, may be named
        return lower(x, axis, keepdim), None if is_tied else index

    return reference


NO_ONE_PLACE = "the place is defined only for the mode `min`, along one axis and without a tie"


class TestMedian(OpSweep):
    op_type = "median"
    not_compared = {"medians": NO_ONE_PLACE}
    takes = {"x": "*shape", "keepdim": EITHER, "mode": ["avg", "min"]}
    samples = median_samples("x")
    reference = middle(np.median, np.quantile)


class TestNanmedian(OpSweep):
    op_type = "nanmedian"
    not_compared = {"MedianIndex": NO_ONE_PLACE}
    takes = {"X": "*shape", "keepdim": EITHER, "mode": ["avg", "min"]}
    samples = median_samples("X")
    reference = middle(np.nanmedian, np.nanquantile)


class Quantile(OpSweep):
    methods = ["linear", "midpoint", "lower", "higher", "nearest"]
    takes = {"x": "*shape", "q": [0, 0.25, 0.625, 1], "keepdim": EITHER, "interpolation": methods}
    samples = [
        {"x": (10, 12), "q": [0, 0.25, 0.625, 1], "axis": 1},
        {"x": (2, 3, 4), "q": 0.375, "axis": [0, 2], "keepdim": True},
        Sample(
            {"x": np.array([[1, np.nan, 3], [3, 1, 2]]), "q": 0.5, "axis": 1},
            name="gap",
            no_gradient=["x"],
        ),
        *(Sample({"x": (3, 4), "q": 0.25, "interpolation": m}, since="3.0") for m in methods[1:]),
    ]
    refuses = [{"x": (3, 4), "q": 1.5}]
    undefined = {
        "inf": "interpolating next to an infinity subtracts it from itself",
        "refused-empty": "an error and NaN are both right",
    }


def interpolated(quantile):
    def reference(x, q, axis=None, keepdim=False, interpolation="linear"):
        along(np.max)(x, axis)  # refuses a row without elements
        if not x.size:  # NumPy's nanquantile then forgets the axis of q
            return np.empty(np.shape(q) + along(np.max)(x, axis, keepdim).shape)
        return along(quantile, q=q, method=interpolation)(x, axis, keepdim)

    return reference


class TestQuantile(Quantile):
    python_api = "paddle.quantile"
    reference = interpolated(np.quantile)


class TestNanquantile(Quantile):
    python_api = "paddle.nanquantile"
    reference = interpolated(np.nanquantile)
