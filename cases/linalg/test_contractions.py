"""einsum and tensordot."""

import numpy as np
import paddle

from optest import OpSweep, Sample


class Einsum(OpSweep):
    def reference(operands, equation):
        return np.einsum(equation, *operands)


class TestEinsum(Einsum):
    op_type = "einsum"
    samples = [
        {"Operands": [(4, 5, 6), (4, 6, 5)], "equation": "bij,bjk->bki"},
        {"Operands": [(3, 4, 5)], "equation": "ijk->ki"},
        {"Operands": [(4, 3, 4)], "equation": "iji->ij"},
        {"Operands": [(3, 4), (5, 2)], "equation": "ij,kl->ki"},
        {"Operands": [(3, 4), (3, 4)], "equation": "ij,ij->"},
        Sample(
            {"Operands": [(1, 1, 1)], "equation": "ijk->ki"},
            "one-complex-operand",
            dtype="complex64",
        ),
        Sample({"Operands": [(2, 2), (1, 2)], "equation": "ij,ij->j"}, "summed-label-broadcasts"),
        Sample({"Operands": [(3, 2), (1, 2)], "equation": "ij,ij->ij"}, "kept-label-broadcasts"),
    ]


def einsum(operands, equation):
    return paddle.einsum(equation, *operands)


class TestEinsumApi(Einsum):
    """The function resolves ellipses and implicit outputs, and chains more than two operands."""

    python_api = einsum
    samples = [
        {"operands": [(2, 3, 4), (2, 4, 5)], "equation": "bij,bjk->bik"},
        {"operands": [(10, 12), (12, 3)], "equation": "kj,ji"},
        {"operands": [(3, 3)], "equation": "ii"},
        Sample(
            {"operands": [(5, 4, 6), (1, 6, 3), (3,)], "equation": "...ij,...jk,k"},
            "three-operands-with-a-broadcast-ellipsis",
        ),
    ]
    refuses = [{"operands": [(3, 4)], "equation": "ij->k"}]


def tensordot(x, y, axes):
    if isinstance(axes, int) and axes < 0:
        raise ValueError("a count of axes is not negative")
    pairs = zip(*((range(-axes, 0), range(axes)) if isinstance(axes, int) else axes), strict=True)
    if any(len(sizes := {x.shape[i], y.shape[j]}) > 1 and 1 in sizes for i, j in pairs):
        raise NotImplementedError("the reference does not broadcast along the summed axes")
    return np.tensordot(x, y, axes)


class TestTensordot(OpSweep):
    python_api = "paddle.tensordot"
    takes = {"x": "*rows *inner:axes", "y": "*inner:axes *columns", "axes": range(4)}
    samples = [
        {"x": (4, 5, 6), "y": (5, 6, 3), "axes": 2},
        {"x": (2, 3), "y": (4,), "axes": 0},
        Sample({"x": (2, 3), "y": (2, 3), "axes": 2}, "all-axes"),
    ]
    reference = tensordot


class TestTensordotOfPairs(OpSweep):
    python_api = "paddle.tensordot"
    takes = {"x": "i m j", "y": "j n i", "axes": [[[2, 0], [0, 2]]]}
    samples = [{"x": (2, 3, 4), "y": (4, 5, 2), "axes": [[2, 0], [0, 2]]}]
    reference = tensordot
