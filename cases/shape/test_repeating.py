import numpy as np

from cases.shape.chosen import FEW_DTYPES, ChosenInputs
from optest import OpSweep


class TestTile(OpSweep):
    op_type = "tile"
    dtypes = [*FEW_DTYPES, "bool", "float16"]
    samples = [
        {"X": (10, 12), "repeat_times": [2, 3]},
        {"X": (2, 3, 4), "repeat_times": [2]},
        {"X": (3,), "repeat_times": [2, 1, 2]},
    ]

    def reference(x, repeat_times):
        return np.tile(x, repeat_times)


class TestExpand(OpSweep):
    op_type = "expand_v2"
    dtypes = [*FEW_DTYPES, "bool", "float16", "bfloat16"]
    samples = [
        {"X": (10, 1, 12), "shape": [2, -1, 3, -1]},
        {"X": (3, 1), "shape": [3, 4]},
        {"X": (), "shape": [2, 3]},
    ]

    def reference(x, shape):
        """A -1 keeps the input's size."""
        sizes = enumerate(shape, -len(shape))
        return np.broadcast_to(x, [x.shape[axis] if size < 0 else size for axis, size in sizes])


class TestExpandAs(ChosenInputs):
    op_type = "expand_as_v2"

    def reference(x, y=None, *, target_shape):
        return np.broadcast_to(x, target_shape)

    def test_shape_alone(self):
        self.check({"X": self.normal(10, 1, 12)}, target_shape=[2, 10, 3, 12])

    def test_other_tensor(self):
        self.check({"X": self.normal(3, 1), "Y": np.zeros((3, 4), np.int64)}, target_shape=[3, 4])

    def test_zero_dimensions(self):
        self.check({"X": self.normal()}, target_shape=[2, 3])


class TestBroadcastTensors(ChosenInputs):
    op_type = "broadcast_tensors"

    def reference(xs):
        return list(np.broadcast_arrays(*xs))

    def test_each_input_grows(self):
        self.check({"X": [self.normal(10, 1, 12), self.normal(3, 1), self.normal(12)]})

    def test_zero_dimensions(self):
        self.check({"X": [self.normal(2, 3), self.normal()]})


class TestMeshgrid(ChosenInputs):
    op_type = "meshgrid"

    def reference(xs):
        return list(np.meshgrid(*xs, indexing="ij"))

    def test_two_vectors(self):
        self.check({"X": [self.normal(100), self.normal(3)]})

    def test_vectors_and_a_scalar(self):
        self.check({"X": [self.normal(2), self.normal(), self.normal(4)]})


class TestRepeatInterleave(ChosenInputs):
    op_type = "repeat_interleave"

    def reference(x, Repeats, dim):
        return x.repeat(Repeats, dim)

    def test_middle_axis(self):
        self.check({"X": self.normal(4, 5, 6)}, Repeats=3, dim=1)

    def test_negative_axis(self):
        self.check({"X": self.normal(2, 3)}, Repeats=2, dim=-1)


class TestRepeatInterleaveWithTensorIndex(ChosenInputs):
    op_type = "repeat_interleave_with_tensor_index"
    reference = np.repeat

    def test_one_count_is_zero(self):
        self.check({"x": self.normal(5, 4, 6), "repeats": np.array([2, 0, 1, 3])}, axis=1)

    def test_negative_axis(self):
        self.check({"x": self.normal(2, 3), "repeats": np.int32([1, 3, 2])}, axis=-1)
