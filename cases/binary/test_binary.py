"""The most used operators of two operands, each with the full sweep."""

import numpy as np
import paddle

from optest import OpSweep


def no_integer_zero(y):
    return y if y.dtype.kind in "fc" else np.where(y == 0, np.ones_like(y), y)


def quarters(x):
    """Away from zero, so that a quotient is an integer or clear of one at every precision."""
    return np.sign(x) * np.ceil(4 * np.abs(x)) / 4 if x.dtype.kind == "f" else x


class Binary(OpSweep):
    samples = [{"X": (10, 12), "Y": (10, 12)}, {"X": (3, 1), "Y": (2, 1, 3, 4)}]


class WithAxis:
    """A legacy operator can line Y up with any axis of X."""

    def test_y_starts_at_axis_1(self):
        x, y = self.rng.uniform(1, 2, (2, 3, 4)), self.rng.uniform(1, 2, 3)
        self.inputs = {"X": x, "Y": y}
        self.attrs = {"axis": 1}
        self.outputs = {"Out": type(self).reference(x, y[:, None])}
        self.check_output()
        self.check_grad(["X", "Y"], "Out")


class TestAdd(WithAxis, Binary):
    op_type = "elementwise_add"
    reference = np.add


class TestSubtract(WithAxis, Binary):
    op_type = "elementwise_sub"
    reference = np.subtract


class TestMultiply(WithAxis, Binary):
    op_type = "elementwise_mul"
    reference = np.multiply


class TestDivide(WithAxis, Binary):
    op_type = "elementwise_div"
    prepare = {"Y": no_integer_zero}
    reference = np.divide


class TestFloorDivide(Binary):
    op_type = "elementwise_floordiv"
    samples = [*Binary.samples, {"X": np.array([2**60 + 1, 7, 0]), "Y": np.array([1, 2, 5])}]
    prepare = {"X": quarters, "Y": lambda y: quarters(no_integer_zero(y))}
    no_gradient = ["X", "Y"]
    undefined = {"inf": "floor(x / y) and Python's x // y differ at infinity"}
    reference = np.floor_divide


class TestRemainder(Binary):
    op_type = "elementwise_mod"
    prepare = {"Y": no_integer_zero}
    dtypes = ["float64", "float32", "int64", "int32"]  # no complex remainder is documented
    reference = np.remainder


class TestPow(WithAxis, Binary):
    op_type = "elementwise_pow"
    domain = {"X": (0, np.inf)}
    prepare = {"Y": lambda y: np.abs(y) if y.dtype.kind == "i" else y}
    reference = np.power

    def test_negative_base(self):
        x, y = -self.rng.uniform(0.5, 2, (3, 6)), np.arange(-2.0, 4)
        self.inputs = {"X": x, "Y": y}
        self.outputs = {"Out": x**y}
        self.check_output()
        self.check_grad(["X"], "Out")

    def test_integers_above_2_to_the_53(self):
        x, y = np.array([3, -7]), np.array([39, 21])
        self.inputs = {"X": x, "Y": y}
        self.outputs = {"Out": x**y}
        self.check_output()


class TestMaximum(Binary):
    op_type = "elementwise_max"
    reference = np.maximum


class TestMinimum(Binary):
    op_type = "elementwise_min"
    reference = np.minimum


class TestLogAddExp(Binary):
    python_api = paddle.logaddexp
    reference = np.logaddexp
