"""What the operators of two operands share."""

import numpy as np

from optest import OpSweep, Sample

SPECIAL = np.array([-np.inf, -2.5, -0.0, 0.0, 1.5, np.inf, np.nan])


def plain_and_broadcast(x="X", y="Y"):
    return [{x: (10, 12), y: (10, 12)}, {x: (3, 1), y: (2, 1, 3, 4)}]


def special_pairs(x="X", y="Y"):
    pairs = dict(zip((x, y), np.meshgrid(SPECIAL, SPECIAL), strict=True))
    return Sample(pairs, name="special-pairs", no_gradient=[x, y])


def signed_integers(x="X", y="Y"):
    """The last has more digits than a float64."""
    pairs = {x: np.array([-7, 7, -7, 7, 0, 2**60 + 1]), y: np.array([2, 2, -2, -2, 3, 1])}
    return Sample(pairs, name="signed-integers", dtype="int64")


# A legacy operator can line Y up with any axis of X.
AT_AXIS_1 = Sample({"X": (2, 3, 4), "Y": (3,), "axis": 1}, name="y-starts-at-axis-1")
ALIGNED = {"X": "~shape", "Y": "~shape", "axis": [-1]}


class AtAnAxis(OpSweep):
    samples, dtypes, edges = [AT_AXIS_1], ["float64"], False


def lined_up(x, y, axis):
    return y if axis == -1 else y.reshape(y.shape + (1,) * (x.ndim - y.ndim - axis))


def with_axis(function):
    return lambda x, y, axis=-1: function(x, lined_up(x, y, axis))


def quotient(x, y):
    """That of integers is exact, and is rounded towards zero."""
    return (x - np.fmod(x, y)) // y if x.dtype.kind in "iu" else (x / y).astype(x.dtype)


def no_integer_zero(y):
    return y if y.dtype.kind in "fc" else np.where(y == 0, np.ones_like(y), y)
