import ml_dtypes
import numpy as np

from cases.shape.chosen import ChosenInputs
from optest import OpTest


class TestSplit(OpTest):
    op_type = "split"

    def split(self, cuts, dtype=np.float64, **attrs):
        x = self.rng.normal(size=(4, 6, 5)).astype(dtype)
        self.inputs = {"X": x}
        self.attrs = attrs
        self.outputs = {"Out": np.split(x, cuts, attrs["axis"])}
        self.check_output()
        self.check_grad(["X"], "Out")

    def test_sections(self):
        self.split([1, 4], sections=[1, 3, 2], axis=1)

    def test_one_section_is_inferred(self):
        self.split([2, 3], sections=[2, -1, 2], axis=2)

    def test_negative_axis(self):
        self.split([2], sections=[2, 3], axis=-1)

    def test_equal_parts(self):
        self.split(3, num=3, axis=1)

    def test_float16(self):
        self.split([1], np.float16, sections=[1, 3], axis=0)

    def test_gradient_of_one_part(self):
        x = self.rng.normal(size=(4, 6))
        self.inputs = {"X": x}
        self.attrs = {"sections": [2, 4], "axis": 1}
        self.outputs = {"Out": [("left", x[:, :2]), ("right", x[:, 2:])]}
        self.check_grad(["X"], "right")


class TestStack(OpTest):
    op_type = "stack"

    def stack(self, axis, shape=(5, 4, 6), dtype=np.float64):
        parts = [self.rng.normal(size=shape).astype(dtype) for _ in range(3)]
        self.inputs = {"X": parts}
        self.attrs = {"axis": axis}
        self.outputs = {"Y": np.stack(parts, axis)}
        self.check_output()
        self.check_grad(["X"], "Y")

    def test_first_axis(self):
        self.stack(0)

    def test_negative_axis(self):
        self.stack(-2)

    def test_zero_dimensions(self):
        self.stack(0, shape=())

    def test_float16(self):
        self.stack(1, dtype=np.float16)

    def test_bfloat16(self):
        self.stack(1, dtype=ml_dtypes.bfloat16)


class TestSplitWithNum(ChosenInputs):
    op_type = "split_with_num"

    def reference(x, num, axis):
        return np.split(x, num, axis)

    def test_middle_axis(self):
        self.check({"x": self.normal(4, 6, 5)}, num=3, axis=1)

    def test_one_part(self):
        self.check({"x": self.normal(2, 3)}, num=1, axis=0)


class TestTensorSplit(ChosenInputs):
    python_api = "paddle.tensor_split"

    def reference(x, num_or_indices, axis):
        return np.array_split(x, num_or_indices, axis)

    def test_unequal_parts(self):
        self.check({"x": self.normal(10, 11)}, num_or_indices=3, axis=1)

    def test_cuts(self):
        self.check({"x": self.normal(7, 2)}, num_or_indices=[2, -1], axis=0)

    def test_negative_axis(self):
        self.check({"x": self.normal(2, 5)}, num_or_indices=2, axis=-1)


class TestUnbind(ChosenInputs):
    op_type = "unbind"

    def reference(x, axis, num=None):
        return [np.asarray(part) for part in np.moveaxis(x, axis, 0)]

    def unbind(self, shape, axis):
        self.check({"X": self.normal(*shape)}, axis=axis)

    def test_middle_axis(self):
        self.unbind((6, 3, 7), 1)

    def test_negative_axis(self):
        self.unbind((3, 4, 2), -1)

    def test_vector(self):
        self.unbind((3,), 0)


class TestUnstack(TestUnbind):
    op_type = "unstack"
    output = "Y"

    def unbind(self, shape, axis):
        self.check({"X": self.normal(*shape)}, axis=axis, num=shape[axis])
