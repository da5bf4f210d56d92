"""Diagonals and triangles: diag and its relatives, block_diag, tril and triu."""

import numpy as np
from scipy import linalg

from optest import OpSweep, Sample

OFFSETS = range(-6, 7)


class TestDiag(OpSweep):
    op_type = "diag_v2"
    takes = {"X": "m n", "offset": OFFSETS}
    samples = [{"X": (10, 12), "offset": 3}, {"X": (5, 3), "offset": -1}]
    refuses = [{"X": (2, 3, 4), "offset": 0}]

    def reference(x, offset):
        return np.diag(x, offset)


class TestDiagOfAVector(OpSweep):
    op_type = "diag_v2"
    takes = {"X": "n", "offset": OFFSETS, "padding_value": [0.0, 1.0, -3.0]}
    samples = [{"X": (4,), "offset": 1}, {"X": (4,), "offset": -2, "padding_value": 1.5}]

    def reference(x, offset, padding_value=0.0):
        if x.ndim == 2:
            raise NotImplementedError("the diagonal of a matrix has a sweep of its own")
        is_diagonal = np.diag(np.ones(x.size, bool), offset)
        padding = np.array(padding_value).astype(x.dtype)
        return np.where(is_diagonal, np.diag(np.atleast_1d(x), offset), padding)


class TestDiagflat(OpSweep):
    python_api = "paddle.diagflat"
    takes = {"offset": OFFSETS}
    samples = [{"x": (2, 3), "offset": 1}, {"x": (100,), "offset": -2}]

    def reference(x, offset):
        return np.diagflat(x, offset)


class TestDiagEmbed(OpSweep):
    op_type = "diag_embed"
    takes = {"Input": "*batch n", "offset": OFFSETS, "dim1": [-2, 0], "dim2": [-1, 1]}
    samples = [
        {"Input": (25, 4), "offset": 0, "dim1": -2, "dim2": -1},
        {"Input": (2, 3), "offset": 1, "dim1": 2, "dim2": 0},
        {"Input": (3,), "offset": -2, "dim1": 0, "dim2": 1},
    ]
    refuses = [{"Input": (2, 3), "offset": 0, "dim1": 1, "dim2": -2}]

    def reference(x, offset, dim1, dim2):
        along, size = np.arange(x.shape[-1]), x.shape[-1] + abs(offset)
        matrices = np.zeros((*x.shape[:-1], size, size), x.dtype)
        matrices[..., along + max(-offset, 0), along + max(offset, 0)] = x
        return np.moveaxis(matrices, (-2, -1), (dim1, dim2))


class TestDiagonal(OpSweep):
    op_type = "diagonal"
    takes = {"Input": "*shape", "offset": OFFSETS}
    samples = [
        {"Input": (5, 4, 5), "offset": 0, "axis1": 0, "axis2": 2},
        {"Input": (3, 2, 5), "offset": 1, "axis1": 2, "axis2": 0},
        {"Input": (5, 3), "offset": -3, "axis1": 0, "axis2": 1},
    ]
    refuses = [{"Input": (3, 3), "offset": 0, "axis1": 1, "axis2": -1}]
    reference = np.diagonal


class TestDiagonalScatter(OpSweep):
    python_api = "paddle.diagonal_scatter"
    takes = {"x": "m n *batch", "y": "*batch min(m,n-offset)", "offset": range(4)}
    samples = [
        {"x": (4, 6, 5), "y": (5, 4), "offset": 1},
        {"x": (3, 2, 4), "y": (2, 2), "offset": -2, "axis1": 2, "axis2": 0},
        Sample({"x": (1, 1, 0, 1), "y": (0, 1, 0), "offset": 1}, "empty-batch-and-diagonal"),
    ]

    def reference(x, y, offset, axis1=0, axis2=1):
        places = np.arange(x.size).reshape(x.shape).diagonal(offset, axis1, axis2)
        if places.shape != y.shape:
            raise ValueError("y must have the shape of the diagonal")
        x.put(places, y)
        return x


class TestBlockDiag(OpSweep):
    python_api = "paddle.block_diag"
    takes = {"inputs": "_ _"}
    samples = [{"inputs": [(10, 12), (2, 3)]}, {"inputs": [(3,), (), (2, 2)]}]
    refuses = [{"inputs": [(2, 2), (2, 2, 2)]}]

    def reference(inputs):
        return linalg.block_diag(*inputs)


def triangle(x, diagonal, lower):
    if x.ndim < 2:
        raise ValueError("only a matrix has a triangle")
    return (np.tril if lower else np.triu)(x, diagonal)


class Triangle(OpSweep):
    takes = {"x": "*batch m n", "diagonal": OFFSETS}
    samples = [
        {"x": (4, 5, 6), "diagonal": 0},
        {"x": (3, 5), "diagonal": 2},
        {"x": (5, 3), "diagonal": -1},
        Sample({"x": (3, 4), "diagonal": -7}, "outside-the-matrix"),
    ]
    refuses = [{"x": (4,), "diagonal": 0}]


class TestTril(Triangle):
    op_type = "tril"

    def reference(x, diagonal):
        return triangle(x, diagonal, lower=True)


class TestTriu(Triangle):
    op_type = "triu"

    def reference(x, diagonal):
        return triangle(x, diagonal, lower=False)


class TestTrilTriu(OpSweep):
    op_type = "tril_triu"
    takes = {"X": "*batch m n", "diagonal": OFFSETS, "lower": [True, False]}
    samples = [
        {"X": (4, 5, 6), "diagonal": 1, "lower": True},
        {"X": (5, 3), "diagonal": -1, "lower": False},
    ]
    reference = triangle
