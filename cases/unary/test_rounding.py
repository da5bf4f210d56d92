"""Rounding: floor, ceil, round, rint, trunc and frac."""

import numpy as np

from optest import OpSweep, Sample

from .elementwise import FLAT, only_output, times

HALVES = np.arange(-3.5, 4)
BEYOND_INT64 = [-1e19, 1e19]
INTEGERS = np.array([-7, 0, 3, 2**53 + 1])


def keeping_integers(function):
    return lambda x: x if x.dtype.kind in "iu" else function(x)


def rounding_samples(slot):
    return [
        {slot: (120,)},
        only_output("halves-and-beyond-int64", [*HALVES, *BEYOND_INT64], slot),
        Sample({slot: INTEGERS}, name="integers-stay", dtype="int64"),
    ]


class Rounding(OpSweep):
    samples = [FLAT]
    prepare = {"X": times(3)}


class TestFloor(Rounding):
    op_type = "floor"
    reference = keeping_integers(np.floor)


class TestCeil(Rounding):
    op_type = "ceil"
    reference = keeping_integers(np.ceil)


class TestRound(Rounding):
    op_type = "round"
    since = "3.0"
    takes = {"decimals": range(-2, 5)}
    samples = [
        FLAT,
        {"X": (12,), "decimals": 2},
        {"X": np.array([-126.0, -14, 4, 17, 2049]), "decimals": -1},
        {"X": np.array([-126, -14, 4, 17, 2**53 + 1]), "decimals": 0},
        {"X": np.array([-126, -14, 4, 17, 2049]), "decimals": -1},
        {"X": HALVES, "decimals": 0},
    ]
    reference = np.round

    def reference_gradient(cotangents, outputs, x, decimals=0):
        """With many decimals, the steps are too close together for differences."""
        return {"X": np.zeros_like(x)}


class TestRint(OpSweep):
    op_type = "rint"
    samples = rounding_samples("x")
    prepare = {"x": times(3)}
    reference = keeping_integers(np.rint)


class TestTrunc(Rounding):
    op_type = "trunc"
    samples = rounding_samples("X")
    reference = keeping_integers(np.trunc)


class TestFrac(OpSweep):
    python_api = "paddle.frac"
    samples = [{"x": (120,)}]
    prepare = {"x": times(3)}
    dtypes = ["float64", "float32", "int64", "int32"]

    def reference(x):
        return x - keeping_integers(np.trunc)(x)
