"""Operators on rows that a LoD groups into sequences."""

import numpy as np
from scipy.special import softmax

from optest import OpTest

LENGTHS = [40, 1, 25, 34]


def sequences(rows):
    return np.split(rows, np.cumsum(LENGTHS)[:-1])


class TestSequencePool(OpTest):
    op_type = "sequence_pool"

    def pool(self, kind, reduce):
        x = self.rng.normal(size=(sum(LENGTHS), 3))
        self.inputs = {"X": (x, [LENGTHS])}
        self.attrs = {"pooltype": kind}
        self.outputs = {"Out": np.array([reduce(rows, axis=0) for rows in sequences(x)])}
        self.check_output()
        self.check_grad(["X"], "Out")

    def test_average(self):
        self.pool("AVERAGE", np.mean)

    def test_sum(self):
        self.pool("SUM", np.sum)

    def test_max(self):
        self.pool("MAX", np.max)


class TestSequenceSoftmax(OpTest):
    op_type = "sequence_softmax"

    def test_keeps_the_lod(self):
        x = self.rng.normal(size=(sum(LENGTHS), 1))
        self.inputs = {"X": (x, [LENGTHS])}
        self.outputs = {
            "Out": (np.concatenate([softmax(rows) for rows in sequences(x)]), [LENGTHS])
        }
        self.check_output()
        self.check_grad(["X"], "Out")
