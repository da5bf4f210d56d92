"""Where an element is, or where it would go."""

import numpy as np

from optest import OpSweep, OpTest


def position(function):
    def reference(x, axis, keepdims=False, flatten=False, dtype="int64"):
        return np.asarray(function(x, None if flatten else axis, keepdims=keepdims), dtype)

    return reference


class Position(OpSweep):
    samples = [
        {"X": (10, 12), "axis": 1},
        {"X": (2, 3, 4), "axis": 1, "keepdims": True, "dtype": "int32"},
        {"X": (3, 4), "axis": 0, "flatten": True},
        {"X": np.where(np.eye(3), np.nan, 1.0), "axis": 1},
    ]


class TestArgmax(Position):
    op_type = "arg_max"
    reference = position(np.argmax)


class TestArgmin(Position):
    op_type = "arg_min"
    dtypes = ["float64", "int64"]
    reference = position(np.argmin)


class TestNonzero(OpSweep):
    op_type = "where_index"
    samples = [
        {"Condition": (4, 5)},
        {"Condition": np.zeros((2, 3), bool)},
        {"Condition": np.arange(24).reshape(2, 3, 4) % 5},
    ]
    prepare = {"Condition": np.round}
    dtypes = ["float64", "float32", "int64", "bool"]
    no_gradient = ["Condition"]
    reference = np.argwhere


class TestSearchsorted(OpTest):
    op_type = "searchsorted"

    def search(self, sequence, values, right=False, out_int32=False):
        side = "right" if right else "left"
        signature = "(n),(m)->(m)"
        found = np.vectorize(lambda a, v: a.searchsorted(v, side), signature=signature)
        self.inputs = {"SortedSequence": sequence, "Values": values}
        self.attrs = {"right": right, "out_int32": out_int32}
        self.outputs = {"Out": found(sequence, values).astype(np.int32 if out_int32 else np.int64)}
        self.check_output()

    def test_a_sequence_for_each_row(self):
        self.search(np.sort(self.rng.normal(size=(2, 3, 6))), self.rng.normal(size=(2, 3, 4)))

    def test_left_of_equal_elements(self):
        self.search(np.array([1, 3, 3, 3, 5]), np.arange(8).reshape(2, 4))

    def test_right_of_equal_elements(self):
        sequence = np.float32([1, 3, 3, 3, 5])
        self.search(sequence, np.arange(7, dtype=np.float32), right=True, out_int32=True)

    def test_nan_and_infinity_go_last(self):
        self.search(np.array([1.0, 2, 3]), np.array([np.nan, np.inf]))

    def test_minus_infinity_goes_first(self):
        self.search(np.array([1.0, 2, 3]), np.array([-np.inf]))


class TestIsin(OpTest):
    python_api = "paddle.isin"

    def isin(self, x, test_x, **attrs):
        self.inputs = {"x": x, "test_x": test_x}
        self.attrs = attrs
        self.outputs = {"Out": np.isin(x, test_x, **attrs)}
        self.check_output()

    def test_few_candidates(self):
        self.isin(np.array([[1, np.nan, 2], [np.inf, 0, 1]]), np.array([1, np.nan, np.inf]))

    def test_many_candidates_inverted(self):
        self.isin(self.rng.integers(60, size=(3, 4)), self.rng.integers(60, size=50), invert=True)

    def test_many_distinct_candidates(self):
        x, candidates = self.rng.permutation(80)[:12], self.rng.permutation(80)[:40]
        self.isin(x, candidates, assume_unique=True)
