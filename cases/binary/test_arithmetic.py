"""add, grad_add, subtract, multiply, divide and pow."""

import numpy as np

from optest import OpSweep, Sample

from .operands import (
    ALIGNED,
    AT_AXIS_1,
    AtAnAxis,
    no_integer_zero,
    plain_and_broadcast,
    with_axis,
)


class Arithmetic(OpSweep):
    takes = ALIGNED
    samples = [*plain_and_broadcast(), AT_AXIS_1]


class TestAdd(Arithmetic):
    op_type = "elementwise_add"
    reference = with_axis(np.add)


class TestGradAdd(OpSweep):
    """It adds up gradients, and has none itself."""

    op_type = "grad_add"
    samples = plain_and_broadcast()
    no_gradient = ["X", "Y"]
    reference = np.add


class TestGradAddAtAnAxis(AtAnAxis):
    op_type, no_gradient = "grad_add", ["X", "Y"]
    reference = with_axis(np.add)


class TestSubtract(Arithmetic):
    op_type = "elementwise_sub"
    reference = with_axis(np.subtract)


class TestMultiply(Arithmetic):
    op_type = "elementwise_mul"
    reference = with_axis(np.multiply)


class TestDivide(Arithmetic):
    op_type = "elementwise_div"
    prepare = {"Y": no_integer_zero}
    reference = with_axis(np.divide)


class TestDivideFunction(OpSweep):
    python_api = "paddle.divide"
    takes = {"rounding_mode": ["trunc", "floor"]}
    samples = [
        {"x": (10, 12), "y": (10, 12)},
        *(
            Sample(
                {"x": np.array([[-7.0], [7]]), "y": np.array([-2.0, 2, 7]), "rounding_mode": mode},
                no_gradient=["x", "y"],
                since="3.2",
            )
            for mode in ("trunc", "floor")
        ),
    ]

    def reference(x, y, rounding_mode=None):
        return {None: x / y, "trunc": np.trunc(x / y), "floor": x // y}[rounding_mode]


class TestTrueDivide(OpSweep):
    python_api = "paddle.true_divide"
    samples = plain_and_broadcast("input", "other")
    prepare = {"other": no_integer_zero}
    dtypes = ["float64", "float32", "int64", "int32"]
    reference = np.divide


def no_negative_integer(y):
    return np.abs(y) if y.dtype.kind == "i" else y


class TestPow(Arithmetic):
    op_type = "elementwise_pow"
    samples = [
        *Arithmetic.samples,
        Sample(
            {"X": -np.linspace(0.5, 2, 18).reshape(3, 6), "Y": np.arange(-2.0, 4)},
            name="negative-base",
            no_gradient=["Y"],
        ),
        Sample(
            {"X": np.array([3, -7]), "Y": np.array([39, 21])}, name="beyond-float64", dtype="int64"
        ),
    ]
    domain = {"X": (0, np.inf)}
    prepare = {"Y": no_negative_integer}
    reference = with_axis(np.power)


class TestPowFunction(OpSweep):
    """The exponent is a number or a tensor, and each has its own kernel."""

    python_api = "paddle.pow"
    samples = [{"x": (10, 12), "y": 2.5}, {"x": (3, 4), "y": -2}, {"x": (3, 4), "y": (4,)}]
    domain = {"x": (0, np.inf)}
    valid = {}

    def reference(x, y):
        return x**y
