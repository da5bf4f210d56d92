"""p_norm, frobenius_norm, l1_norm, squared_l2_norm, and the norms of paddle.linalg."""

import numpy as np

from optest import OpSweep, Sample

from .matrices import FLAG, ORDERS, norm

MATRIX_ORDERS = ["fro", "nuc", 1, -1, 2, -2, np.inf, -np.inf]


def matrix_norm(x, p="fro", axis=(-2, -1), keepdim=False):
    if len(axis) != 2:
        raise ValueError("a matrix has two axes")
    if p in ("nuc", 2, -2) and not np.isfinite(x).all():
        raise NotImplementedError("LAPACK takes no NaN and no infinity")
    return np.linalg.norm(x, p, tuple(axis), keepdim)


class TestPNorm(OpSweep):
    op_type = "p_norm"
    takes = {"X": "*shape", "porder": ORDERS, "keepdim": FLAG, "asvector": FLAG}
    samples = [
        {"X": (10, 12), "axis": 1},
        {"X": (3, 4, 5), "axis": -2, "porder": 1.0, "keepdim": True},
        {"X": (3, 4), "porder": 2.5, "asvector": True},
        *({"X": (30, 4), "porder": p} for p in (0.0, 0.5, -1.0, np.inf, -np.inf)),
        Sample({"X": (), "axis": -1}, "0-d-along-an-axis", no_gradient=["X"]),
        {"X": (3, 4), "axis": 1, "epsilon": 2**-33},
    ]

    def reference(x, porder=2.0, axis=-1, keepdim=False, asvector=False, epsilon=0):
        """`epsilon` only keeps the gradient from dividing by zero."""
        if epsilon > 2**-26:
            raise NotImplementedError("it is not said how it changes the gradient")
        return norm(x, porder, None if asvector else axis, keepdim)


class TestFrobeniusNorm(OpSweep):
    op_type = "frobenius_norm"
    takes = {"X": "*shape", "keep_dim": FLAG, "reduce_all": FLAG}
    samples = [
        {"X": (4, 5, 6), "dim": [1, 2]},
        {"X": (2, 3, 4), "dim": [0, -1], "keep_dim": True},
        {"X": (3, 4), "dim": [0, 1], "reduce_all": True},
    ]

    def reference(x, dim=None, keep_dim=False, reduce_all=False):
        return norm(x, 2, None if reduce_all else dim, keep_dim).astype(x.dtype)


class TestL1Norm(OpSweep):
    op_type = "l1_norm"
    samples = [{"X": (10, 12)}]

    def reference(x):
        return norm(x, 1)


class TestSquaredL2Norm(OpSweep):
    op_type = "squared_l2_norm"
    samples = [{"X": (10, 12)}]

    def reference(x):
        return np.sum(x**2).reshape(1)


class TestVectorNorm(OpSweep):
    python_api = "paddle.linalg.vector_norm"
    takes = {"x": "*shape", "p": ORDERS, "keepdim": FLAG}
    samples = [
        {"x": (10, 12), "axis": 1},
        {"x": (3, 4), "p": 1.0, "keepdim": True},
        {"x": (2, 3, 4), "p": 2.5, "axis": [0, 2], "keepdim": True},
        {"x": (2, 3, 4), "p": 0.0, "axis": [1, 2]},
        Sample({"x": (30, 4), "p": np.inf, "axis": -1}, "largest"),
        Sample({"x": (3, 4), "axis": 0}, "complex", "complex128"),
        Sample({"x": (), "axis": -1}, "0-d-along-an-axis", no_gradient=["x"]),
    ]

    def reference(x, p=2.0, axis=None, keepdim=False):
        return norm(x, p, axis, keepdim)


class TestMatrixNorm(OpSweep):
    python_api = "paddle.linalg.matrix_norm"
    takes = {"x": "*batch m n", "p": MATRIX_ORDERS, "keepdim": FLAG}
    samples = [
        {"x": (4, 5, 6)},
        *({"x": (2, 3, 4), "p": p} for p in ("nuc", -1, 2, np.inf)),
        *({"x": (2, 3, 4), "p": p, "axis": [2, 0], "keepdim": True} for p in ("nuc", 1, -2)),
        {"x": (2, 3, 4), "p": -np.inf, "axis": [1, 0]},
    ]
    refuses = [{"x": (3, 4), "p": 3}, {"x": (4,)}]
    reference = matrix_norm


class TestNormApi(OpSweep):
    python_api = "paddle.linalg.norm"
    takes = {"x": "*shape", "p": [1, 2, np.inf, -np.inf], "keepdim": FLAG}
    samples = [
        {"x": (10, 12)},
        {"x": (2, 3, 4), "p": 3, "axis": 1, "keepdim": True},
        {"x": (3, 4), "p": 1},
        {"x": (2, 3, 4), "p": "fro", "axis": [0, 2]},
        Sample({"x": (2, 3, 4), "p": 1, "axis": [1, 2]}, "of-matrices"),
        Sample(
            {"x": (), "p": 3, "axis": -1, "keepdim": True}, "0-d-along-an-axis", no_gradient=["x"]
        ),
        Sample({"x": np.array([0.1, 0.1]), "p": np.inf}, "two-largest-elements"),
    ]

    def reference(x, p=None, axis=None, keepdim=False):
        if isinstance(axis, list) and len(axis) == 2:
            return matrix_norm(x, p or "fro", axis, keepdim)
        if p == "fro" and isinstance(axis, list) and len(axis) > 2:
            raise ValueError("a matrix has two axes")
        return norm(x, 2 if p in (None, "fro") else p, axis, keepdim)


class TestNormInAnotherDtype(OpSweep):
    """The squares would overflow in the dtype of the input."""

    python_api = "paddle.linalg.norm"
    samples = [
        Sample(
            {"x": np.array([[3e30, 4e30], [1, 2]]), "axis": 1, "dtype": "float64"},
            "widened",
            "float32",
            since="3.2",
        )
    ]
    returns, no_gradient, dtypes, edges = {"Out": "float64"}, ["x"], ["float32"], False

    def reference(x, axis, dtype):
        return norm(x, 2, axis, False)


class TestVectorNormInAnotherDtype(TestNormInAnotherDtype):
    python_api = "paddle.linalg.vector_norm"
