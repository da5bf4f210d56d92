"""Distinct values, and how often they come."""

import numpy as np

from optest import OpTest


class TestUnique(OpTest):
    op_type = "unique"

    def unique(self, x):
        self.inputs = {"X": x}
        self.attrs = {"is_sorted": True, "dtype": np.int64}
        self.outputs = {"Out": np.unique(x)}
        self.check_output()

    def test_int64(self):
        self.unique(np.array([5, 2, 5]))

    def test_float32(self):
        self.unique(self.rng.integers(-4, 5, (6, 7)).astype(np.float32) / 4)

    def with_every_output(self, x, axis, dtype):
        out, *positions = np.unique(x, True, True, True, *axis)
        first, inverse, counts = (each.ravel().astype(dtype) for each in positions)
        self.inputs = {"X": x}
        self.attrs = {"is_sorted": True, "dtype": dtype, "axis": axis}
        self.attrs |= dict.fromkeys(["return_index", "return_inverse", "return_counts"], True)
        self.outputs = {"Out": out, "Indices": first, "Index": inverse, "Counts": counts}
        self.check_output()

    def test_positions_and_counts(self):
        self.with_every_output(np.float32([2, -np.inf, 2, 0, np.inf, 0, 2]), [], np.int32)

    def test_columns(self):
        self.with_every_output(np.float32([[1, 0, 1, 1, 0], [2, 5, 2, 0, 5]]), [1], np.int64)


class TestUniqueConsecutive(OpTest):
    op_type = "unique_consecutive"

    def collapse(self, x, axis, dtype):
        items = np.moveaxis(x, *axis, 0) if axis else x.ravel()
        starts = np.append(True, (items[1:] != items[:-1]).reshape(len(items) - 1, -1).any(1))
        run = np.cumsum(starts) - 1
        self.inputs = {"X": x}
        self.attrs = {"axis": axis, "dtype": dtype, "return_inverse": True, "return_counts": True}
        self.outputs = {
            "Out": np.compress(starts, x, *axis),
            "Index": run.astype(dtype),
            "Counts": np.bincount(run).astype(dtype),
        }
        self.check_output()

    def test_vector(self):
        self.collapse(np.float32([1, 1, 2, 2, 2, 1, 3, 3]), [], np.int32)

    def test_matrix_is_flattened(self):
        self.collapse(np.array([[4, 4, 7], [7, 4, 4]]), [], np.int64)

    def test_columns(self):
        self.collapse(np.array([[1.0, 1, 1, 0, 1], [2, 2, 3, 3, 2]]), [-1], np.int64)

    def test_values_alone(self):
        self.inputs = {"X": np.float32([1, 1, 2, 1])}
        self.attrs = {"dtype": np.int64}
        self.outputs = {"Out": np.float32([1, 2, 1])}
        self.check_output()


class TestBincount(OpTest):
    op_type = "bincount"

    def count(self, x, weights=None, minlength=0):
        counts = np.bincount(x, weights, minlength)
        self.inputs = {"X": x, "Weights": weights}
        self.attrs = {"minlength": minlength}
        self.outputs = {"Out": counts if weights is None else counts.astype(weights.dtype)}
        self.check_output()

    def test_int64(self):
        self.count(self.rng.integers(9, size=20))

    def test_int32_with_minlength(self):
        self.count(np.int32([3, 0, 3, 1]), minlength=7)

    def test_float64_weights(self):
        self.count(self.rng.integers(9, size=20), self.rng.normal(size=20))

    def test_float32_weights(self):
        self.count(np.array([3, 0, 3, 1]), np.float32([0.5, 1, 2, -1]), minlength=2)


class TestHistogram(OpTest):
    op_type = "histogram"
    since = "3.0"

    def count(self, x, bins, weight=None, **attrs):
        limits = (attrs["min"], attrs["max"]) if "min" in attrs else None
        counts, _ = np.histogram(x, bins, limits, attrs.get("density"), weight)
        self.inputs = {"X": x, "Weight": weight}
        self.attrs = {"bins": bins, **attrs}
        self.outputs = {"Out": counts.astype(np.float32 if counts.dtype.kind == "f" else np.int64)}
        self.check_output()

    def test_range_of_the_data(self):
        self.count(self.rng.normal(size=(10, 12)), 7)

    def test_on_the_edges_and_outside(self):
        self.count(np.arange(-3, 8), 3, min=-1, max=5)

    def test_one_value(self):
        self.count(np.full(4, 2, np.float32), 3)

    def test_weights(self):
        self.count(self.rng.normal(size=20), 4, self.rng.uniform(1, 2, 20), min=-1, max=1)

    def test_density(self):
        self.count(self.rng.normal(size=40), 4, min=-2, max=1, density=True)
