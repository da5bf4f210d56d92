"""The most used products. `matmul` itself is in test_matrices.py."""

import numpy as np
import paddle

from optest import OpSweep


class TestBmm(OpSweep):
    op_type = "bmm"
    samples = [{"X": (4, 5, 6), "Y": (4, 6, 5)}, {"X": (2, 3, 4), "Y": (2, 4, 5)}]

    def reference(x, y):
        return x @ y


class TestDot(OpSweep):
    op_type = "dot"
    samples = [{"X": (120,), "Y": (120,)}, {"X": (3, 7), "Y": (3, 7)}]

    def reference(x, y):
        if x.ndim == 0:
            raise ValueError("it takes vectors, or batches of them")
        return (x * y).sum(-1, dtype=x.dtype)


class TestAddmm(OpSweep):
    op_type = "addmm"
    samples = [
        {"Input": (10, 10), "X": (10, 12), "Y": (12, 10), "Alpha": 0.5, "Beta": -2.0},
        {"Input": (4, 1), "X": (4, 3), "Y": (3, 5)},
        {"Input": (5,), "X": (4, 3), "Y": (3, 5), "Beta": 0.25},
    ]

    def reference(addend, x, y, Alpha=1.0, Beta=1.0):
        return Beta * addend + Alpha * (x @ y)


class TestLinear(OpSweep):
    python_api = paddle.nn.functional.linear
    samples = [
        {"x": (10, 12), "weight": (12, 10), "bias": (10,)},
        {"x": (2, 3, 4), "weight": (4, 5)},
        {"x": (4,), "weight": (4, 5), "bias": (5,)},
    ]

    def reference(x, weight, bias=0):
        return x @ weight + bias


class TestEinsum(OpSweep):
    op_type = "einsum"
    samples = [
        {"Operands": [(4, 5, 6), (4, 6, 5)], "equation": "bij,bjk->bki"},
        {"Operands": [(3, 4, 5)], "equation": "ijk->ki"},
        {"Operands": [(4, 3, 4)], "equation": "iji->ij"},
        {"Operands": [(3, 4), (5, 2)], "equation": "ij,kl->ki"},
        {"Operands": [(3, 4), (3, 4)], "equation": "ij,ij->"},
    ]

    def reference(operands, equation):
        return np.einsum(equation, *operands)
