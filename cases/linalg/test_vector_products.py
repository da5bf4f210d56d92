"""dot, vecdot, cross, outer and kron."""

import numpy as np

from optest import OpSweep, Sample

from .matrices import REAL_AND_COMPLEX, require


class TestDot(OpSweep):
    op_type = "dot"
    takes = {"X": "*batch:rank n", "Y": "*batch:rank n", "rank": range(2)}
    samples = [{"X": (120,), "Y": (120,)}, {"X": (3, 7), "Y": (3, 7)}]
    refuses = [{"X": (2, 3, 4), "Y": (2, 3, 4)}]

    def reference(x, y):
        return (x * y).sum(-1, dtype=x.dtype)


class TestVecdot(OpSweep):
    python_api = "paddle.vecdot"
    dtypes = [*REAL_AND_COMPLEX, "int64"]
    takes = {"x": "~shape", "y": "~shape"}
    samples = [{"x": (10, 12), "y": (10, 12)}, {"x": (2, 3, 4), "y": (3, 1), "axis": 1}]

    def reference(x, y, axis=-1):
        return (x.conj() * y).sum(axis)


class TestCross(OpSweep):
    op_type = "cross"
    takes = {"X": "*before:dim 3 *after", "Y": "*before:dim 3 *after"}
    samples = [
        {"X": (2, 3, 4), "Y": (2, 3, 4), "dim": 1},
        Sample({"X": (4, 3, 3, 3), "Y": (4, 3, 3, 3)}, "first-axis-of-size-three"),
        {"X": (3, 2, 3), "Y": (3, 2, 3), "dim": -1},
        {"X": (3, 4), "Y": (3, 4), "dim": 0},
    ]
    refuses = [{"X": (2, 4), "Y": (2, 4)}, {"X": (3, 4), "Y": (3, 4), "dim": 1}]

    def reference(x, y, dim=None):
        dim = x.shape.index(3) if dim is None else dim
        require(x.shape[dim] == 3, "it takes vectors of three elements")
        return np.cross(x, y, axis=dim)


class TestOuter(OpSweep):
    python_api = "paddle.outer"
    takes = {"x": "*first", "y": "*second"}
    samples = [{"x": (100,), "y": (3,)}, {"x": (2, 3), "y": (4, 2)}]
    reference = np.outer


class TestKron(OpSweep):
    op_type = "kron"
    takes = {"X": "*first", "Y": "*second"}
    samples = [
        {"X": (2, 3), "Y": (4, 2)},
        {"X": (10, 11), "Y": (2, 3)},
        {"X": (3,), "Y": (2, 3, 2)},
    ]
    reference = np.kron
