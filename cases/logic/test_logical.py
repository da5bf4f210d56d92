"""logical_and, logical_or, logical_xor and logical_not."""

import numpy as np

from optest import OpSweep

TRUTHS = [
    np.array([0, -0.0, 1e-300, -2, np.inf, np.nan]),
    np.array([0, -1, 2**32]),
    np.array([0, 1j, 2, 1 - 1j]),
]


def often_zero(x):
    return np.where(np.arange(x.size).reshape(x.shape) % 2 & (x.real < 1), np.zeros_like(x), x)


class Connective(OpSweep):
    samples = [{"X": (10, 12), "Y": (10, 12)}, *({"X": v[:, None], "Y": v} for v in TRUTHS)]
    prepare = {"X": often_zero, "Y": often_zero}


class TestLogicalAnd(Connective):
    op_type = "logical_and"
    reference = np.logical_and


class TestLogicalOr(Connective):
    op_type = "logical_or"
    reference = np.logical_or


class TestLogicalXor(Connective):
    op_type = "logical_xor"
    reference = np.logical_xor


class TestLogicalNot(OpSweep):
    op_type = "logical_not"
    samples = [{"X": (24,)}, *({"X": values} for values in TRUTHS)]
    prepare = {"X": often_zero}
    reference = np.logical_not
