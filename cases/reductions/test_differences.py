"""Differences and integrals along an axis: diff, trapezoid and cumulative_trapezoid."""

import numpy as np

from optest import Input, OpSweep, Sample


class TestDiff(OpSweep):
    python_api = "paddle.diff"
    takes = {
        "x": "*before:axis length *after",
        "prepend": Input("*before:axis _ *after", optional=True),
        "append": Input("*before:axis _ *after", optional=True),
        "n": range(1, 4),
    }
    samples = [
        {"x": (10, 12), "axis": 1},
        {"x": (3, 4), "prepend": (1, 4), "append": (2, 4), "axis": 0},
        {"x": (3, 5), "n": 2},
    ]
    dtypes = ["float64", "float32", "int64", "int32", "bool"]

    def reference(x, prepend=None, append=None, n=1, axis=-1):
        parts = [part for part in (prepend, x, append) if part is not None]
        return np.diff(np.concatenate(parts, axis), n, axis)


def trapezoids(y, x=None, dx=None, axis=-1):
    """The area between each two points."""
    if x is not None and dx is not None:
        raise ValueError("the spacing is given twice")
    y, dx = np.moveaxis(y, axis, -1), 1.0 if dx is None else dx
    if x is not None:
        x = np.moveaxis(x, axis, -1) if x.ndim > 1 else x
        if x.shape[-1] != y.shape[-1]:
            raise ValueError("each value needs a point")
        dx = np.diff(x)
    return np.moveaxis(dx * (y[..., 1:] + y[..., :-1]) / 2, -1, axis)


class Integral(OpSweep):
    takes = {"y": "*before:axis points *after", "x": Input("points", optional=True)}
    samples = [
        {"y": (10, 12), "x": (12,), "axis": 1},
        {"y": (3, 4), "dx": 0.25, "axis": 0},
        {"y": (3, 4), "x": (3, 4), "axis": 0},
    ]
    refuses = [Sample({"y": (3, 4), "x": (4,), "dx": 0.5}, name="points-and-spacing")]


class TestTrapezoid(Integral):
    python_api = "paddle.trapezoid"

    def reference(*inputs, axis, **spacing):
        return trapezoids(*inputs, axis=axis, **spacing).sum(axis)


class TestCumulativeTrapezoid(Integral):
    python_api = "paddle.cumulative_trapezoid"

    def reference(*inputs, axis, **spacing):
        return trapezoids(*inputs, axis=axis, **spacing).cumsum(axis)
