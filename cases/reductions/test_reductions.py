import numpy as np

from optest import OpSweep


class Reduction(OpSweep):
    samples = [
        {"X": (4, 5, 6), "dim": [1], "keep_dim": False},
        {"X": (2, 3, 4), "dim": [0, 2], "keep_dim": True},
    ]


class TestMean(Reduction):
    op_type = "reduce_mean"

    def reference(x, dim, keep_dim):
        return x.mean(tuple(dim), keepdims=keep_dim).astype(x.dtype)


class TestProd(Reduction):
    op_type = "reduce_prod"

    def reference(x, dim, keep_dim):
        return x.prod(tuple(dim), keepdims=keep_dim, dtype=x.dtype)


class TestCumsum(OpSweep):
    op_type = "cumsum"
    samples = [{"X": (10, 12), "axis": 1}, {"X": (3, 4), "axis": 0, "reverse": True}]

    def reference(x, axis, reverse=False):
        x = np.moveaxis(x, axis, axis)  # refuses an axis that x does not have
        turn = (lambda array: np.flip(array, axis)) if reverse else np.asarray
        return turn(np.add.accumulate(turn(x), axis, dtype=x.dtype))
