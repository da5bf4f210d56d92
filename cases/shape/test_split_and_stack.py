import ml_dtypes
import numpy as np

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
