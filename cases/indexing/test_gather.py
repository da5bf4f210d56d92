import numpy as np
import paddle

from cases.shape.chosen import FEW_DTYPES, ChosenInputs
from optest import OpSweep


class TestGather(OpSweep):
    op_type = "gather"
    samples = [
        {"X": (10, 12), "Index": np.array([3, 0, 9, 3]), "axis": 0},
        {"X": (2, 5, 3), "Index": np.int32([4, 1, 1]), "axis": 1},
        {"X": (4, 3), "Index": np.array(2), "axis": 1},
    ]
    reference = np.take


class TestGatherNd(OpSweep):
    op_type = "gather_nd"
    dtypes = [*FEW_DTYPES, "bool"]
    samples = [
        {"X": (5, 5, 4), "Index": np.array([[1, 4], [0, 0], [1, 4]])},
        {"X": (3, 4), "Index": np.int32([[[2], [0]], [[2], [1]]])},
        {"X": (3, 4), "Index": np.array([2, 1])},
    ]

    def reference(x, index):
        return x[tuple(np.moveaxis(index, -1, 0))]


class TestIndexSelect(OpSweep):
    op_type = "index_select"
    dtypes = FEW_DTYPES
    samples = [
        {"X": (10, 12), "Index": np.array([11, 0, 4, 4]), "dim": 1},
        {"X": (3, 2, 4), "Index": np.int32([2, 2, 0, 1]), "dim": 0},
    ]

    def reference(x, index, dim):
        return x.take(index, dim)


class TestTakeAlongAxis(ChosenInputs):
    op_type = "take_along_axis"
    output = "Result"

    def reference(x, index, Axis):
        return np.take_along_axis(x, index, Axis)

    def take(self, shape, index_shape, axis, dtype=np.int64):
        index = self.rng.integers(shape[axis], size=index_shape, dtype=dtype)
        self.check({"Input": self.normal(*shape), "Index": index}, Axis=axis)

    def test_more_indices_than_elements(self):
        self.take((4, 5, 6), (4, 7, 6), 1)

    def test_first_axis(self):
        self.take((5, 3), (2, 3), 0, np.int32)

    def test_negative_axis(self):
        self.take((3, 4), (3, 5), -1)


class TestIndexSample(ChosenInputs):
    op_type = "index_sample"

    def reference(x, index):
        return np.take_along_axis(x, index, 1)

    def test_repeats(self):
        self.check({"X": self.normal(20, 5), "Index": self.rng.integers(5, size=(20, 7))})

    def test_one_of_each_row(self):
        self.check({"X": self.normal(3, 4), "Index": np.int32([[3], [0], [2]])})


class TestTake(ChosenInputs):
    python_api = paddle.take
    reference = np.take

    def test_negative_indices(self):
        self.check({"x": self.normal(10, 12), "index": np.array([[0, -1], [119, 7]])}, mode="raise")

    def test_wrap(self):
        self.check({"x": self.normal(2, 3), "index": np.array([-8, -1, 6, 14])}, mode="wrap")

    def test_clip(self):
        self.check({"x": self.normal(2, 3), "index": np.array([-8, -1, 3, 14])}, mode="clip")


class TestMultiplex(ChosenInputs):
    op_type = "multiplex"

    def reference(xs, ids):
        return np.choose(ids, xs)

    def test_rows(self):
        ids = np.int32([[2], [0], [1], [2]])
        self.check({"X": [self.normal(4, 25) for _ in range(3)], "Ids": ids})

    def test_one_input_is_never_chosen(self):
        self.check({"X": [self.normal(2, 3) for _ in range(2)], "Ids": np.int32([[1], [1]])})
