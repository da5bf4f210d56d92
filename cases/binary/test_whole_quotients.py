"""Division with a remainder: floor_divide, trunc_divide, remainder, gcd and lcm."""

import numpy as np

from optest import OpSweep, Sample

from .operands import (
    AtAnAxis,
    no_integer_zero,
    plain_and_broadcast,
    signed_integers,
    special_pairs,
    with_axis,
)


def quarters(x):
    """Away from zero, so that a quotient is an integer or clear of one at every precision."""
    return np.sign(x) * np.ceil(4 * np.abs(x)) / 4 if x.dtype.kind == "f" else x


def divisor(y):
    return quarters(no_integer_zero(y))


class TestFloorDivide(OpSweep):
    op_type = "elementwise_floordiv"
    samples = [*plain_and_broadcast(), {"X": np.array([2**60 + 1, 7, 0]), "Y": np.array([1, 2, 5])}]
    refuses = [{"X": np.array([1, 2]), "Y": np.array([1, 0])}]
    prepare = {"X": quarters, "Y": divisor}
    no_gradient = ["X", "Y"]
    undefined = {"inf": "floor(x / y) and Python's x // y differ at infinity"}
    reference = np.floor_divide


class TestTruncDivide(OpSweep):
    op_type = "trunc_divide"
    samples = [*plain_and_broadcast("x", "y"), special_pairs("x", "y"), signed_integers("x", "y")]
    prepare = {"x": quarters, "y": divisor}
    no_gradient = ["x", "y"]

    def reference(x, y):
        return (x - np.fmod(x, y)) // y if x.dtype.kind in "iu" else np.trunc(x / y)


class TestRemainder(OpSweep):
    op_type = "elementwise_mod"
    samples = plain_and_broadcast()
    prepare = {"Y": no_integer_zero}
    undefined = dict.fromkeys(["complex64", "complex128"], "no complex remainder is documented")

    def reference(x, y):
        return x if np.iscomplexobj(x) else np.remainder(x, y)  # x only stands in for the result


class TestRemainderAtAnAxis(AtAnAxis):
    op_type = "elementwise_mod"
    reference = with_axis(np.remainder)


class TestFloorDivideAtAnAxis(AtAnAxis):
    op_type = "elementwise_floordiv"
    prepare, no_gradient = TestFloorDivide.prepare, ["X", "Y"]
    reference = with_axis(np.floor_divide)


class Divisors(OpSweep):
    samples = [
        {"x": (3, 4), "y": (3, 4)},
        {"x": np.int32([[12], [35], [64]]), "y": np.int32([8, 14, 15, 1])},
        Sample(
            {"x": np.array([12, -12, 12, 0, 0, 3 * 2**58]), "y": np.array([18, 18, -8, -5, 0, 9])},
            name="signs-and-zeros",
        ),
    ]
    dtypes = ["int64", "int32"]


class TestGcd(Divisors):
    python_api = "paddle.gcd"
    reference = np.gcd


class TestLcm(Divisors):
    python_api = "paddle.lcm"
    samples = [
        *Divisors.samples,
        Sample({"x": np.int32([60000]), "y": np.int32([90000])}, name="product-overflows"),
    ]
    reference = np.lcm
