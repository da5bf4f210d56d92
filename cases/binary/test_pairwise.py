"""The less used operators of two operands, each on the few inputs that matter."""

import numpy as np
import paddle
from scipy import special

from optest import OpTest

SPECIAL = np.array([-np.inf, -2.5, -0.0, 0.0, 1.5, np.inf, np.nan])


class Pairwise:
    names = ("X", "Y", "Out")
    tolerance = {}
    has_gradient = True

    def draw(self, *shape):
        return self.rng.normal(size=shape)

    def apply(self, x, y, dtype=None):
        *operands, result = self.names
        self.inputs = dict(zip(operands, (x, y), strict=True))
        with np.errstate(all="ignore"):
            self.outputs = {result: self.reference(x, y).astype(dtype or x.dtype)}
        self.check_output(equal_nan=True, **self.tolerance)

    def apply_and_differentiate(self, x, y):
        self.apply(x, y)
        if self.has_gradient:
            self.check_grad(list(self.inputs), self.names[-1])

    def test_same_shape(self):
        self.apply_and_differentiate(self.draw(10, 12), self.draw(10, 12))

    def test_broadcast(self):
        self.apply_and_differentiate(self.draw(3, 1), self.draw(2, 1, 4))

    def test_float32(self):
        self.apply_and_differentiate(*self.draw(2, 3, 4).astype(np.float32))

    def test_every_pair_of_special_values(self):
        self.apply(*np.meshgrid(SPECIAL, SPECIAL))


class AlsoIntegers(Pairwise):
    def test_int64(self):
        self.apply(np.array([-7, 7, -7, 7, 0, 2**60 + 1]), np.array([2, 2, -2, -2, 3, 1]))


class IgnoresNan(AlsoIntegers):
    def test_gradient_goes_to_the_number(self):
        self.apply(np.array([np.nan, 1]), np.array([2, np.nan]))
        self.check_grad(
            ["X", "Y"],
            "Out",
            user_defined_grads=lambda seeds, _: [seeds["Out"] * [0, 1], seeds["Out"] * [1, 0]],
        )


class TestFmax(IgnoresNan, OpTest):
    op_type = "elementwise_fmax"
    reference = np.fmax


class TestFmin(IgnoresNan, OpTest):
    op_type = "elementwise_fmin"
    reference = np.fmin


class TestAtan2(Pairwise, OpTest):
    op_type = "atan2"
    names = ("X1", "X2", "Out")
    reference = np.arctan2

    def test_integers_give_float64(self):
        self.apply(np.array([1, -2, 0, 3]), np.array([2, -1, -4, 0]), np.float64)


class TestHeaviside(AlsoIntegers, OpTest):
    op_type = "elementwise_heaviside"
    reference = np.heaviside

    def test_y_counts_where_x_is_zero(self):
        self.apply(self.rng.permutation(np.arange(120.0) % 3 - 1), self.draw(120))
        self.check_grad(["Y"], "Out")


class TestCopysign(Pairwise, OpTest):
    op_type = "copysign"
    names = ("x", "y", "out")
    reference = np.copysign


class TestNextafter(Pairwise, OpTest):
    op_type = "nextafter"
    names = ("x", "y", "out")
    tolerance = {"atol": 0, "rtol": 0}
    has_gradient = False
    reference = np.nextafter


class TestTruncDivide(AlsoIntegers, OpTest):
    op_type = "trunc_divide"
    names = ("x", "y", "out")
    has_gradient = False

    def reference(self, x, y):
        return (x - np.fmod(x, y)) // y if x.dtype.kind == "i" else np.trunc(x / y)


class TestHypot(Pairwise, OpTest):
    python_api = paddle.hypot
    reference = np.hypot

    def test_squares_out_of_range(self):
        self.apply(np.float32([3e20, 3e30]), np.float32([4e20, 4e30]))


class TestGammaincc(OpTest):
    op_type = "gammaincc"

    def gammaincc(self, x, y):
        self.inputs = {"x": x, "y": y}
        self.outputs = {"out": special.gammaincc(x, y)}
        self.check_output()

    def test_float64(self):
        self.gammaincc(*self.rng.uniform(0.2, 6, (2, 10, 12)))
        self.check_grad(["y"], "out")

    def test_float32(self):
        self.gammaincc(*self.rng.uniform(0.2, 3, (2, 3, 4)).astype(np.float32))
        self.check_grad(["y"], "out")

    def test_large_arguments_and_zero(self):
        self.gammaincc(np.array([200.0, 1000, 50, 2]), np.array([210.0, 990, 5, 0]))


class TestGcd(OpTest):
    python_api = paddle.gcd

    def gcd(self, x, y):
        self.inputs = {"x": x, "y": y}
        self.outputs = {"Out": np.gcd(x, y)}
        self.check_output()

    def test_signs_and_zeros(self):
        self.gcd(np.array([12, -12, 12, 0, 0, 3 * 2**58]), np.array([18, 18, -8, -5, 0, 9]))

    def test_broadcast(self):
        self.gcd(np.int32([[12], [35], [64]]), np.int32([8, 14, 15, 1]))
