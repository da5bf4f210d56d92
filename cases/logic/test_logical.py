import numpy as np

from optest import OpSweep

TRUTHS = [
    np.array([False, True]),
    np.array([0, -0.0, 1e-300, -2, np.inf, np.nan]),
    np.array([0, -1, 2**32]),
    np.array([0, 1j, 2, 1 - 1j]),
]


class Connective(OpSweep):
    samples = [{"X": values[:, None], "Y": values} for values in TRUTHS]


class TestLogicalAnd(OpSweep):
    op_type = "logical_and"
    samples = [{"X": (10, 12), "Y": (10, 12)}, *Connective.samples]
    reference = np.logical_and


class TestLogicalOr(Connective):
    op_type = "logical_or"
    reference = np.logical_or


class TestLogicalXor(Connective):
    op_type = "logical_xor"
    reference = np.logical_xor


class TestLogicalNot(OpSweep):
    op_type = "logical_not"
    samples = [{"X": values} for values in TRUTHS]
    reference = np.logical_not
