"""The source of cases whose kernels end the process."""

CASES = """
import ctypes, os, signal
import numpy as np
import paddle
from optest import OpTest

libc = ctypes.PyDLL(None)  # its functions hold the GIL

class Tanh(OpTest):
    op_type = "tanh"

    def check(self, in_eager=lambda: None):
        def tanh(x):
            if paddle.in_dynamic_mode():
                in_eager()
            return paddle.tanh(x)

        x = self.rng.normal(size=100)
        self.inputs, self.outputs, self.python_api = {"X": x}, {"Out": np.tanh(x)}, tanh
        self.check_output()
        self.check_grad(["X"], "Out")
"""
SEGFAULT = "self.check(lambda: ctypes.string_at(0))"
KNOWN = '[[failure]]\nop = "tanh"\ncheck = "output"\npaths = "eager"\nvariant = ""\n'
KNOWN += 'error = "crashed"\nreason = "planted"\n'
