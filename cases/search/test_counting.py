"""unique, bincount and the histograms: distinct values, and how often they come."""

import numpy as np

from optest import Input, OpSweep, Sample

FLAG = [False, True]
INVERSE_AND_COUNTS = {"return_inverse": True, "return_counts": True}
EVERY_OUTPUT = {"is_sorted": True, "return_index": True, **INVERSE_AND_COUNTS}


class Distinct(OpSweep):
    takes = {"X": "*shape", "dtype": ["int32", "int64"]}
    prepare = {"X": np.round}
    no_gradient = ["X"]
    not_compared = dict.fromkeys(["Indices", "Index", "Counts"], "the call does not ask for it")


class TestUnique(Distinct):
    op_type = "unique"
    samples = [
        {"X": (6, 7), "is_sorted": True, "dtype": "int64"},
        Sample(
            {"X": np.array([2, -np.inf, 2, 0, np.inf, 0, 2]), "dtype": "int32", **EVERY_OUTPUT},
            name="positions-and-counts",
            dtype="float32",
        ),
        Sample(
            {"X": np.array([[1.0, 0, 1, 1, 0], [2, 5, 2, 0, 5]]), "axis": [1], **EVERY_OUTPUT},
            name="columns",
        ),
    ]
    undefined = {"nan": "NaN has no place in the order, and is not equal to itself"}

    def reference(x, is_sorted, dtype="int64", axis=(), **wanted):
        """Slices are ordered as if their axis had changed places with the first."""
        swapped = (lambda array: array.swapaxes(0, np.asarray(axis).item())) if axis else np.asarray
        out, *positions = np.unique(swapped(x), True, True, True, 0 if axis else None)
        asked = (wanted.get(f"return_{name}") for name in ("index", "inverse", "counts"))
        pairs = zip(positions, asked, strict=True)
        return swapped(out), *(each.ravel().astype(dtype) if on else None for each, on in pairs)


class TestUniqueUnsorted(Distinct):
    """The operator of Paddle 1, which keeps the order in which the values first occur."""

    op_type = "unique"
    samples = [{"X": (12,), "is_sorted": False, "dtype": "int64"}]
    switches = {"check_dygraph": False, "check_pir": False}  # the function always sorts
    dtypes, edges = ["float64"], False

    def reference(x, is_sorted, dtype):
        values = [*dict.fromkeys(x)]
        return {"Out": np.array(values), "Index": np.array([*map(values.index, x)], dtype)}


class TestUniqueConsecutive(Distinct):
    op_type = "unique_consecutive"
    columns = np.array([[1.0, 1, 1, 0, 1], [2, 2, 3, 3, 2]])
    samples = [
        Sample({"X": (20,), "dtype": "int32", **INVERSE_AND_COUNTS}, name="vector"),
        Sample(
            {"X": np.array([[4, 4, 7], [7, 4, 4]]), "dtype": "int64", **INVERSE_AND_COUNTS},
            name="matrix-is-flattened",
        ),
        Sample(
            {"X": columns, "axis": [-1], "dtype": "int64", **INVERSE_AND_COUNTS}, name="columns"
        ),
        Sample({"X": np.array([1.0, 1, 2, 1]), "dtype": "int64"}, name="values-alone"),
    ]

    def reference(x, dtype, axis=(), return_inverse=False, return_counts=False):
        items = np.moveaxis(x, np.asarray(axis).item(), 0) if axis else x.ravel()
        starts = np.ones(len(items), bool)
        starts[1:] = (items[1:] != items[:-1]).any(tuple(range(1, items.ndim)))
        run = np.cumsum(starts) - 1
        inverse = run.astype(dtype) if return_inverse else None
        counts = np.bincount(run).astype(dtype) if return_counts else None
        return np.compress(starts, x, *axis), inverse, counts


class TestBincount(OpSweep):
    op_type = "bincount"
    dtypes = ["int64", "int32"]  # the floating kernels are for weights
    takes = {"X": "k", "minlength": range(20)}
    domain = (-1, 10)
    valid = (0, np.inf)
    samples = [
        {"X": (20,), "minlength": 0},
        Sample({"X": np.int32([3, 0, 3, 1]), "minlength": 7}, name="int32-with-minlength"),
    ]
    refuses = [Sample({"X": np.array([1, -1]), "minlength": 0}, name="negative")]
    reference = np.bincount


class TestWeightedBincount(OpSweep):
    op_type = "bincount"
    takes = {"X": Input("k", dtype="int64"), "Weights": "k", "minlength": range(20)}
    domain = {"X": (-1, 10)}
    valid = {"X": (0, np.inf)}
    no_gradient = ["Weights"]
    returns = {"Out": lambda dtype: "float32" if dtype == np.float32 else "float64"}
    samples = [{"X": (20,), "Weights": (20,), "minlength": 2}]
    reference = np.bincount


def limits(min, max):
    return (min, max) if min or max else None


class TestHistogram(OpSweep):
    op_type = "histogram"
    since = "3.0"
    takes = {"X": "*shape", "bins": range(1, 20)}
    no_gradient = ["X", "Weight"]
    samples = [
        {"X": (10, 12), "bins": 7},
        Sample({"X": np.arange(-3, 8), "bins": 3, "min": -1, "max": 5}, name="on-the-edges"),
        Sample({"X": np.full(4, 2, np.float32), "bins": 3}, name="one-value"),
    ]
    refuses = [{"X": (4,), "bins": 3, "min": 2, "max": 1}]

    def reference(x, weight=None, *, bins, min=0, max=0, density=False):
        if min == max != 0:
            raise NotImplementedError("the bins around one value are a choice")
        if (density or bins % 2 == 0) and not limits(min, max) and np.unique(x).size == 1:
            raise NotImplementedError("the bins around one value are a choice")
        counts, _ = np.histogram(x, bins, limits(min, max), density, weight)
        return counts


class TestWeightedHistogram(TestHistogram):
    takes = {"X": "*shape", "Weight": "*shape", "bins": range(1, 20)}
    domain = {"Weight": (0, 4)}
    valid = {}
    returns = {"Out": "float32"}
    samples = [
        {"X": (20,), "Weight": (20,), "bins": 4, "min": -1, "max": 2},
        {"X": (40,), "Weight": None, "bins": 4, "min": -2, "max": 1, "density": True},
        {"X": (5, 4), "Weight": (5, 4), "bins": 3, "density": True},
    ]
    refuses = []

    def reference(x, weight=None, *, density=False, **attrs):
        if weight is None and not density:
            raise NotImplementedError("plain counts are integers")
        return TestHistogram.reference(x, weight, density=density, **attrs)


class TestHistogramBinEdges(OpSweep):
    python_api = "paddle.histogram_bin_edges"
    takes = {"input": "*shape", "bins": range(1, 20)}
    no_gradient = ["input"]
    returns = {"Out": "float32"}
    samples = [
        {"input": (4, 5), "bins": 4},
        {"input": (6,), "bins": 3, "min": -1.0, "max": 5.0},
        Sample({"input": np.full(3, 2.0), "bins": 2}, name="one-value"),
    ]
    refuses = [{"input": (4,), "bins": 3, "min": 2.0, "max": 1.0}]

    def reference(x, bins, min=0, max=0):
        if not x.size and not limits(min, max):
            raise ValueError("no elements have no range")
        return np.histogram_bin_edges(x, bins, limits(min, max))


class TestHistogramdd(OpSweep):
    python_api = "paddle.histogramdd"
    takes = {"x": "points 2", "weights": Input("points", optional=True), "density": FLAG}
    domain = {"weights": (0, 4)}
    valid = {}
    no_gradient = ["x", "weights"]
    output_names = ["Counts", "Edges"]
    ranges = [-1.5, 1.5, -2.5, 1.5]
    samples = [
        {"x": (20, 2), "weights": (20,), "bins": [3, 2], "ranges": ranges},
        {"x": (20, 2), "weights": None, "bins": 2, "ranges": ranges, "density": True},
        {"x": (2, 6, 3), "weights": None, "bins": 2},
    ]

    def reference(x, weights, bins, ranges=None, density=False):
        points = x.reshape(-1, x.shape[-1])
        if not ranges and len(points) and not np.ptp(points, axis=0).all():
            raise NotImplementedError("it is not said what the bins of a constant coordinate are")
        pairs = ranges and np.reshape(ranges, (-1, 2))
        counts, edges = np.histogramdd(points, bins, pairs, density, weights)
        return counts, list(edges)
