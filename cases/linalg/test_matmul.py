"""Products of matrices: matmul and its old forms, bmm, mv, addmm, baddbmm and multi_dot."""

from functools import reduce

import numpy as np

from optest import OpSweep, Sample

from .matrices import FLAG, require, transposed

FACTORS = [-2.0, 0.0, 0.5, 1.0]


class TestMatmul(OpSweep):
    op_type = "matmul_v2"
    takes = {"X": "~batch m k", "Y": "~batch k n", "trans_x": FLAG, "trans_y": FLAG}
    samples = [
        {"X": (2, 3, 4), "Y": (2, 4, 5)},
        {"X": (10, 12), "Y": (12, 9)},
        {"X": (2, 3, 4), "Y": (4, 5)},
        {"X": (2, 4, 3), "Y": (2, 4, 5), "trans_x": True},
        {"X": (3, 4), "Y": (5, 4), "trans_y": True},
        {"X": (2, 1, 4, 3), "Y": (3, 5, 4), "trans_x": True, "trans_y": True},
        {"X": (4,), "Y": (2, 4, 3)},
        {"X": (5,), "Y": (5,)},
    ]
    refuses = [{"X": (3, 4), "Y": (5, 2)}]

    def reference(x, y, trans_x=False, trans_y=False):
        return transposed(x, trans_x) @ transposed(y, trans_y)


class TestLegacyMatmul(OpSweep):
    op_type = "matmul"
    dtypes = ["float32", "float64"]  # Paddle 2 lists those of matmul_v2 under this name
    takes = {"X": "*batch m k", "Y": "*batch k n", "alpha": FACTORS}
    samples = [
        {"X": (2, 3, 4), "Y": (2, 4, 5)},
        {"X": (4, 5, 6), "Y": (3, 6), "alpha": 0.5, "transpose_Y": True},
        {"X": (4, 3), "Y": (4, 5), "transpose_X": True},
    ]

    def reference(x, y, alpha=1.0, transpose_X=False, transpose_Y=False):
        return alpha * transposed(x, transpose_X) @ transposed(y, transpose_Y)


class TestLegacyMatmulWithHeads(OpSweep):
    """Each head multiplies its own part of the inner axis, and the products lie side by side."""

    op_type = "matmul"
    samples = [{"X": (2, 3, 4), "Y": (2, 4, 5), "head_number": 2}]
    no_gradient, dtypes, edges = ["X", "Y"], ["float32"], False

    def reference(x, y, head_number):
        parts = zip(np.split(x, head_number, -1), np.split(y, head_number, -2), strict=True)
        return np.concatenate([a @ b for a, b in parts], -1)


class TestMatmulWithFlatten(OpSweep):
    op_type = "mul"
    takes = {"X": "*rows:x_num_col_dims *inner", "Y": "*inner:y_num_col_dims *columns"}
    samples = [
        {"X": (10, 12), "Y": (12, 3), "x_num_col_dims": 1, "y_num_col_dims": 1},
        {"X": (2, 3, 4, 5), "Y": (4, 5, 3, 2), "x_num_col_dims": 2, "y_num_col_dims": 2},
    ]

    def reference(x, y, x_num_col_dims, y_num_col_dims):
        require(0 < x_num_col_dims < x.ndim and 0 < y_num_col_dims < y.ndim, "no axis is left")
        rows, columns = x.shape[:x_num_col_dims], y.shape[y_num_col_dims:]
        x = x.reshape(*rows, np.prod(x.shape[x_num_col_dims:]))
        return np.tensordot(x, y.reshape(np.prod(y.shape[:y_num_col_dims]), *columns), 1)


class TestBmm(OpSweep):
    op_type = "bmm"
    takes = {"X": "b m k", "Y": "b k n"}
    samples = [{"X": (2, 3, 4), "Y": (2, 4, 5)}, {"X": (4, 5, 6), "Y": (4, 6, 5)}]
    refuses = [{"X": (3, 4), "Y": (4, 5)}]
    reference = np.matmul


class TestMv(OpSweep):
    op_type = "mv"
    takes = {"X": "m n", "Vec": "n"}
    samples = [{"X": (9, 12), "Vec": (12,)}]
    reference = np.matmul


class AddsProduct(OpSweep):
    def reference(addend, x, y, Alpha=1.0, Beta=1.0):
        product = x @ y
        return Beta * np.broadcast_to(addend, product.shape) + Alpha * product


class TestAddmm(AddsProduct):
    op_type = "addmm"
    takes = {"Input": "m n", "X": "m k", "Y": "k n", "Alpha": FACTORS, "Beta": FACTORS}
    samples = [
        {"Input": (9, 5), "X": (9, 12), "Y": (12, 5), "Alpha": 0.5, "Beta": -2.0},
        {"Input": (4, 1), "X": (4, 3), "Y": (3, 5)},
        {"Input": (5,), "X": (4, 3), "Y": (3, 5), "Beta": 0.25},
    ]


class TestBaddbmm(AddsProduct):
    op_type = "baddbmm"
    takes = {"Input": "b m n", "X": "b m k", "Y": "b k n", "Alpha": FACTORS, "Beta": FACTORS}
    samples = [
        {"Input": (4, 5, 3), "X": (4, 5, 6), "Y": (4, 6, 3), "Alpha": 0.5, "Beta": -2.0},
        {"Input": (1, 5, 1), "X": (4, 5, 2), "Y": (4, 2, 3)},
        Sample({"Input": (5, 3), "X": (4, 5, 2), "Y": (4, 2, 3)}, "one-matrix-for-the-whole-batch"),
    ]


class TestMultiDot(OpSweep):
    op_type = "multi_dot"
    samples = [
        Sample({"X": [(2, 10), (10, 11), (11, 6)]}, "cheaper-from-the-left"),
        Sample({"X": [(6, 5), (5, 4), (4,)]}, "cheaper-from-the-right"),
        {"X": [(3, 4), (4, 5)]},
        {"X": [(3,), (3, 5), (5, 2), (2,)]},
    ]
    refuses = [Sample({"X": [(2, 3), (3,), (3, 2)]}, "vector-in-the-middle")]

    def reference(factors):
        if len(factors) < 2 or any(each.ndim != 2 for each in factors[1:-1]):
            raise ValueError("it takes two factors or more, and only the outer ones may be vectors")
        if not {factors[0].ndim, factors[-1].ndim} <= {1, 2}:
            raise ValueError("there are no batches")
        return reduce(np.matmul, factors)


class TestFusionSquaredMatSub(OpSweep):
    op_type = "fusion_squared_mat_sub"
    takes = {"X": "m k", "Y": "k n", "scalar": FACTORS}
    samples = [{"X": (3, 4), "Y": (4, 5), "scalar": 0.5}, {"X": (2, 17), "Y": (17, 9)}]
    no_gradient = ["X", "Y"]

    def reference(x, y, scalar=1.0):
        return x**2, y**2, (x @ y) ** 2, scalar * ((x @ y) ** 2 - x**2 @ y**2)
