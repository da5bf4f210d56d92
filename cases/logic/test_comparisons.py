"""equal, not_equal, less_than, less_equal, greater_than and greater_equal."""

import numpy as np

from optest import OpSweep

from ..binary.operands import AtAnAxis, with_axis

SPECIAL = np.array([-np.inf, -1, -0.0, 0, 1e-300, 1, np.nextafter(1, 2), np.inf, np.nan])
NEIGHBOURS = 2**60 + np.arange(3)  # equal once they are rounded to float64


def every_pair(values):
    return {"X": values[:, None], "Y": values}


class Comparison(OpSweep):
    samples = [{"X": (10, 12), "Y": (10, 12)}, every_pair(SPECIAL), every_pair(NEIGHBOURS)]
    prepare = {"X": np.round, "Y": np.round}  # so that some are equal


class TestEqual(Comparison):
    op_type = "equal"
    reference = np.equal


class TestNotEqual(Comparison):
    op_type = "not_equal"
    reference = np.not_equal


class TestLessThan(Comparison):
    op_type = "less_than"
    reference = np.less


class TestLessEqual(Comparison):
    op_type = "less_equal"
    reference = np.less_equal


class TestGreaterThan(Comparison):
    op_type = "greater_than"
    reference = np.greater


class TestGreaterEqual(Comparison):
    op_type = "greater_equal"
    reference = np.greater_equal


class ComparisonAtAnAxis(AtAnAxis):
    prepare = Comparison.prepare


class TestEqualAtAnAxis(ComparisonAtAnAxis):
    op_type = "equal"
    reference = with_axis(np.equal)


class TestNotEqualAtAnAxis(ComparisonAtAnAxis):
    op_type = "not_equal"
    reference = with_axis(np.not_equal)


class TestLessThanAtAnAxis(ComparisonAtAnAxis):
    op_type = "less_than"
    reference = with_axis(np.less)


class TestLessEqualAtAnAxis(ComparisonAtAnAxis):
    op_type = "less_equal"
    reference = with_axis(np.less_equal)


class TestGreaterThanAtAnAxis(ComparisonAtAnAxis):
    op_type = "greater_than"
    reference = with_axis(np.greater)


class TestGreaterEqualAtAnAxis(ComparisonAtAnAxis):
    op_type = "greater_equal"
    reference = with_axis(np.greater_equal)
