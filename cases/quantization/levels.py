"""Rounding to the levels of a signed integer. A scale is the value of the top level."""

import numpy as np

NO_SCALE = dict.fromkeys(["nan", "inf"], "no scale that is taken from the values covers this one")
BITS = {"bit_length": range(2, 9), "round_type": [0, 1]}


def top_level(bits):
    return 2 ** (bits - 1) - 1


def along(scales, x, axis):
    """Scales by channel, or a single one if `axis` is None, in a shape that broadcasts."""
    if scales.size != (1 if axis is None else x.shape[axis]):
        raise ValueError("each channel needs one scale")
    return scales.reshape([scales.size if each == axis else 1 for each in range(x.ndim)])


def largest(x, axis=None):
    """The largest magnitude of each channel, or of all."""
    others = tuple(np.delete(np.arange(x.ndim), [] if axis is None else axis))
    return abs(x).max(others, initial=0).reshape(-1)


def moving_average(x, accumulated, count, rate):
    """The new scale, count and sum."""
    count, accumulated = rate * count + 1, rate * accumulated + largest(x)
    return accumulated / count, count, accumulated


def levels_of(x, scale, top, round_type):
    """Type 0 rounds a half to even, and has one more level at the bottom. Type 1 is symmetric."""
    if round_type not in (0, 1) or top < 0:
        raise NotImplementedError("there are two ways to round, to levels that are not negative")
    exact = np.where(x == 0, x, x / scale * top)
    if round_type == 0:
        return exact.round().clip(-top - 1, top)
    return np.trunc(exact + np.copysign(0.5, exact)).clip(-top, top)


def clear_of_halves(x, scale, top):
    """Move the values whose level a rounding error would decide. An exact half stays."""
    distance = abs(x / scale * top % 1 - 0.5)
    return np.where((distance > 0) & (distance < 0.01), x - np.sign(x) * scale / top / 10, x)
