import numpy as np

from optest import OpSweep


class TestTranspose(OpSweep):
    op_type = "transpose2"
    samples = [{"X": (4, 5, 6), "axis": [2, 0, 1]}]

    def reference(x, axis):
        return x.transpose(axis)


class TestConcat(OpSweep):
    op_type = "concat"
    samples = [{"X": [(10, 12), (10, 3)], "axis": 1}]
    reference = np.concatenate
