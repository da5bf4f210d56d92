"""Operators that choose between two operands, or mix them."""

import numpy as np
import paddle

from optest import OpTest


class TestWhere(OpTest):
    op_type = "where"

    def where(self, x, y, condition=None):
        condition = np.asarray(self.rng.random(x.shape) < 0.5) if condition is None else condition
        self.inputs = {"Condition": condition, "X": x, "Y": y}
        self.outputs = {"Out": np.where(condition, x, y)}
        self.check_output(equal_nan=True)

    def test_float64(self):
        self.where(*self.rng.normal(size=(2, 10, 12)))
        self.check_grad(["X", "Y"], "Out")

    def test_float32(self):
        self.where(*self.rng.normal(size=(2, 3, 4)).astype(np.float32))
        self.check_grad(["X", "Y"], "Out")

    def test_int64(self):
        self.where(*self.rng.integers(-(2**62), 2**62, (2, 3, 4)))

    def test_no_axes(self):
        self.where(np.array(2.0), np.array(3.0), np.array(False))
        self.check_grad(["X", "Y"], "Out")

    def test_the_other_branch_is_not_finite(self):
        x, y = np.array([1, np.nan, np.inf, 4]), np.array([np.nan, 2, 3, -np.inf])
        self.where(x, y, np.isfinite(x))

    def test_the_function_broadcasts(self):
        self.op_type, self.python_api = "", paddle.where
        x, y = self.rng.normal(size=(10, 1, 12)), self.rng.normal(size=12)
        self.where(x, y, np.array([[True], [False], [True]]))
        self.check_grad(["X", "Y"], "Out")


class TestLerp(OpTest):
    op_type = "lerp"

    def lerp(self, *shapes, dtype=np.float64):
        x, y, weight = (self.rng.normal(size=shape).astype(dtype) for shape in shapes)
        self.inputs = {"X": x, "Y": y, "Weight": weight}
        self.outputs = {"Out": x + weight * (y - x)}
        self.check_output()
        self.check_grad(["X", "Y"], "Out")

    def test_same_shapes(self):
        self.lerp((10, 12), (10, 12), (10, 12))

    def test_one_weight(self):
        self.lerp((3, 4), (3, 4), (), dtype=np.float32)

    def test_ends_broadcast(self):
        self.lerp((3, 1), (2, 1, 4), (4,))

    def test_weight_has_the_most_axes(self):
        self.lerp((4,), (4,), (3, 4))

    def test_no_axes(self):
        self.lerp((), (), ())
