"""The cases that the results beside this file are of. Between them, they have every status."""

import ctypes

import numpy as np
import paddle

from optest import OpTest


class Unary(OpTest):
    def check(self, op_type, reference, **arguments):
        x = self.rng.uniform(0.1, 0.9, 100)
        self.op_type, self.inputs, self.outputs = op_type, {"X": x}, {"Out": reference(x)}
        self.check_output(**arguments)
        self.check_grad(["X"], "Out")

    def test_right(self):
        self.check("tanh", np.tanh)

    def test_waived(self):
        self.check("exp", np.exp, atol=1e-3)

    def test_known(self):
        self.check("sin", np.cos)

    def test_limited(self):
        self.python_api = lambda x: paddle.cos(x) + 1
        self.check("cos", np.cos)

    def test_varying(self):
        self.check("sinh", np.sinh)

    def test_not_compared_in_pir(self):
        self.check("cosh", np.cosh)

    def test_wrong(self):
        self.check("log", np.sqrt)

    def test_crashing(self):
        self.python_api = lambda x: ctypes.string_at(0)
        self.check("atan", np.arctan, check_pir=False)

    def test_skipped(self):
        self.skipTest("planted")
