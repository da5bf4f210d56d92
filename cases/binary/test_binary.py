import numpy as np
import paddle

from optest import OpSweep


class Binary(OpSweep):
    samples = [{"X": (10, 12), "Y": (10, 12)}]


class TestAdd(Binary):
    op_type = "elementwise_add"
    reference = np.add


class TestMultiply(Binary):
    op_type = "elementwise_mul"
    reference = np.multiply


class TestMaximum(Binary):
    op_type = "elementwise_max"
    reference = np.maximum


class TestLogAddExp(Binary):
    python_api = paddle.logaddexp
    reference = np.logaddexp


class TestLessThan(Binary):
    op_type = "less_than"
    reference = np.less


class TestLogicalAnd(Binary):
    op_type = "logical_and"
    reference = np.logical_and
