"""Tables that are built from vectors: vander, combinations, cartesian_prod and meshgrid."""

import itertools
import math

import numpy as np

from optest import OpSweep


def require_a_small_table(vectors):
    if math.prod(each.size for each in vectors) > 100_000:
        raise NotImplementedError("the table would take too long")


class TestVander(OpSweep):
    python_api = "paddle.vander"
    takes = {"x": "length", "n": range(7), "increasing": [False, True]}
    samples = [{"x": (5,), "n": 4}, {"x": (100,), "n": 3, "increasing": True}, {"x": (3,)}]

    def reference(x, n=None, increasing=False):
        return np.vander(x, n, increasing)


class TestCombinations(OpSweep):
    python_api = "paddle.combinations"
    takes = {"x": "n", "r": range(1, 4), "with_replacement": [False, True]}
    samples = [
        {"x": (5,), "r": 2},
        {"x": (3,), "r": 3, "with_replacement": True},
        {"x": (100,), "r": 1},
    ]

    def reference(x, r, with_replacement=False):
        if r == 0:
            raise NotImplementedError("it is not said what shape the empty combination has")
        repeating, distinct = itertools.combinations_with_replacement, itertools.combinations
        return np.reshape(list((repeating if with_replacement else distinct)(x, r)), (-1, r))


class TestCartesianProd(OpSweep):
    python_api = "paddle.cartesian_prod"
    takes = {"x": "_"}
    samples = [{"x": [(4,), (3,)]}, {"x": [(2,), (1,), (3,)]}, {"x": [(100,)]}]

    def reference(xs):
        """A single vector comes back as it is."""
        require_a_small_table(xs)
        rows = np.reshape(list(itertools.product(*xs)), (-1, len(xs)))
        return rows if len(xs) > 1 else xs[0]


class TestMeshgrid(OpSweep):
    op_type = "meshgrid"
    takes = {"X": "_"}
    samples = [{"X": [(4,), (3,)]}, {"X": [(100,), (2,)]}, {"X": [(2,), (), (4,)]}]
    refuses = [{"X": [(2, 3), (4,)]}]

    def reference(xs):
        require_a_small_table(xs)
        return list(np.meshgrid(*xs, indexing="ij"))
