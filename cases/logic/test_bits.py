"""The bitwise operators and the shifts."""

import numpy as np

from optest import OpSweep

PATTERNS = [
    np.array([-(2**63), -6, -1, 0, 5, 2**62 + 3]),
    np.array([-(2**31), -6, 0, 5, 2**30 + 3], np.int32),
    np.array([0, 5, 128, 255], np.uint8),
    np.array([False, True]),
]


class Bitwise(OpSweep):
    samples = [{"X": (10, 12), "Y": (10, 12)}, *({"X": v[:, None], "Y": v} for v in PATTERNS)]


class TestBitwiseAnd(Bitwise):
    op_type = "bitwise_and"
    reference = np.bitwise_and


class TestBitwiseOr(Bitwise):
    op_type = "bitwise_or"
    reference = np.bitwise_or


class TestBitwiseXor(Bitwise):
    op_type = "bitwise_xor"
    reference = np.bitwise_xor


class TestBitwiseNot(OpSweep):
    op_type = "bitwise_not"
    samples = [{"X": (24,)}, *({"X": values} for values in PATTERNS)]
    reference = np.invert


class TestBitwiseInvert(OpSweep):
    python_api = "paddle.bitwise_invert"
    samples = [{"x": (24,)}]
    dtypes = ["int64", "int32", "int16", "int8", "uint8", "bool"]
    reference = np.invert


class Shift(OpSweep):
    takes = {"is_arithmetic": [True, False]}
    samples = [
        {"x": (3, 4), "y": (3, 4), "is_arithmetic": True},
        *(
            {
                "x": values[:, None],
                "y": np.array([0, 1, 3, 8 * values.itemsize - 1], values.dtype),
                "is_arithmetic": is_arithmetic,
            }
            for values in [*PATTERNS[:3], np.array([-128, -6, 77], np.int8)]
            for is_arithmetic in (True, False)
        ),
    ]
    dtypes = ["int64", "int32", "int16", "int8", "uint8"]  # also for a Paddle without the kernel
    domain = {"y": (-0.5, 8)}  # fewer than the bits of any dtype


class TestLeftShift(Shift):
    op_type = "bitwise_left_shift"

    def reference(x, y, is_arithmetic):
        return x << y


class TestRightShift(Shift):
    op_type = "bitwise_right_shift"

    def reference(x, y, is_arithmetic):
        unsigned = f"u{x.itemsize}"
        return x >> y if is_arithmetic else (x.view(unsigned) >> y.view(unsigned)).view(x.dtype)
