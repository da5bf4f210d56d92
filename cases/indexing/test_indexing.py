import numpy as np
import paddle

from optest import OpSweep


def getitem(x, index):
    return x[index]


class TestGetItem(OpSweep):
    python_api = getitem
    reference = getitem
    samples = [{"x": (3,), "index": 1}, {"x": (10, 12), "index": -2}]


class TestIndexFill(OpSweep):
    python_api = paddle.index_fill
    samples = [
        {"x": (2, 3), "index": np.array([0]), "axis": 1, "value": -1.0},
        {"x": (4, 5, 6), "index": np.array([3, 1]), "axis": 1, "value": 0.5},
    ]

    def reference(x, index, axis, value):
        np.moveaxis(x, axis, 0)[index] = value
        return x
