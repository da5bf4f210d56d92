"""set_value, slice_scatter and fill_diagonal, which write to a slice or a diagonal."""

import numpy as np

from optest import Axis, OpSweep, Sample


def assigned(x, value, axes, starts, ends, steps, decrease_axes=(), none_axes=(), **_):
    key = [slice(None)] * x.ndim
    if len({axis % x.ndim for axis in axes}) < len(axes):
        raise ValueError("an axis comes twice")
    for axis, *bounds in zip(axes, starts, ends, steps, strict=True):
        key[axis] = bounds[0] if axis in decrease_axes else slice(*bounds)
    np.expand_dims(x[(*key, ...)], tuple(none_axes))[...] = value
    return x


def region(axes, *slices, decrease_axes=()):
    starts, ends, steps = map(list, zip(*slices, strict=True))
    bounds = {"starts": starts, "ends": ends, "steps": steps}
    return {"axes": axes, **bounds, "decrease_axes": list(decrease_axes), "none_axes": []}


STEPS = region([0, 1], (1, 8, 3), (-5, 100, 1))
BACKWARDS = region([1], (5, 0, -2))


class TestSetValue(OpSweep):
    op_type = "set_value"
    takes = {"Input": "m n *rest", "dtype": np.dtype}
    samples = [
        Sample({"Input": (10, 12), "values": [3.0], "shape": [1], **STEPS}, name="scalar"),
        Sample(
            {"Input": (2, 6), "values": [1.5, -2.0, 3.0], "shape": [3], **BACKWARDS},
            name="row-backwards",
        ),
        Sample(
            {"Input": (3, 2), "values": [2**40 + 1], "shape": [1], **region([0], (1, 2, 1))},
            name="large-integer",
            dtype="int64",
        ),
    ]

    def reference(x, values, shape, dtype, **where):
        if x.dtype.kind in "iu" and np.abs(values).max(initial=0) > np.iinfo(x.dtype).max:
            raise NotImplementedError("it is not said what becomes of a value that does not fit")
        return assigned(x, np.reshape(values, shape), **where)


class TestSetValueWithTensor(OpSweep):
    op_type = "set_value_with_tensor"
    takes = {"x": "10 12 *rest", "values": "3 5 *rest"}
    samples = [
        Sample({"x": (10, 12), "values": (3, 5), **STEPS}, name="steps"),
        Sample({"x": (2, 6), "values": (2, 3), **BACKWARDS}, name="backwards"),
        Sample({"x": (4, 3, 2), "values": (3, 1), **region([0], (1, 3, 1))}, name="broadcasts"),
        Sample(
            {"x": (2, 3, 4), "values": (2, 4), **region([1], (1, 2, 1), decrease_axes=[1])},
            name="axis-is-dropped",
        ),
    ]
    reference = assigned


DROPPED = region([1], (1, 2, 1), decrease_axes=[1])
ADDED = region([0], (1, 3, 1)) | {"none_axes": [1]}


class TestSetValueWithOtherAxes(OpSweep):
    op_type = "set_value"
    takes = {"dtype": np.dtype}
    samples = [
        Sample({"Input": (2, 3), "values": [1.5, -2.0], "shape": [2], **DROPPED}, "dropped"),
        Sample({"Input": (4, 2), "values": [1.5, -2.0], "shape": [2, 1, 1], **ADDED}, "added"),
        Sample({"Input": (2, 3), "ValueTensor": (2,), **DROPPED}, "values-in-a-tensor"),
    ]
    dtypes, edges = ["float64"], False

    def reference(x, tensor=None, *, dtype, values=(), shape=(), **where):
        return assigned(x, np.reshape(values, shape) if tensor is None else tensor, **where)


class TestSetValueWithTensorAndANewAxis(OpSweep):
    op_type = "set_value_with_tensor"
    samples = [Sample({"x": (4, 3), "values": (2, 1, 3), **ADDED}, "added")]
    dtypes, edges = ["float64"], False
    reference = assigned


class TestSliceScatter(OpSweep):
    python_api = "paddle.slice_scatter"
    takes = {"x": "10 12 *rest", "value": "3 2 *rest"}
    two_axes = {"axes": [0, 1], "starts": [1, 4], "ends": [8, 12], "strides": [3, 4]}
    samples = [
        {"x": (10, 12), "value": (3, 2), **two_axes},
        {"x": (3, 4), "value": (3, 1), "axes": [1], "starts": [0], "ends": [-1], "strides": [2]},
    ]

    def reference(x, value, strides, **where):
        return assigned(x, value, steps=strides, **where)


def diagonal(name, shape, offset=0, wrap=False, value=1.5):
    return Sample({"X": shape, "value": value, "offset": offset, "wrap": wrap}, name=name)


class TestFillDiagonal(OpSweep):
    op_type = "fill_diagonal"
    takes = {"X": "m n", "offset": range(-3, 4)}
    samples = [
        diagonal("above", (10, 12), offset=3, value=2.0),
        diagonal("below", (4, 4), offset=-1),
        diagonal("below-in-a-tall-matrix", (5, 3), offset=-1),
        diagonal("tall-matrix", (7, 3)),
        diagonal("tall-matrix-wraps", (7, 3), wrap=True),
        diagonal("cube", (3, 3, 3), wrap=True),  # as fill_diagonal_ has it for more than two axes
    ]

    def reference(x, value, offset, wrap):
        if offset and wrap:
            raise NotImplementedError("it is not said how a shifted diagonal wraps")
        if offset:
            x[np.eye(*x.shape, offset, bool)] = value
        else:
            np.fill_diagonal(x, value, wrap)
        return x


class TestFillDiagonalTensor(OpSweep):
    op_type = "fill_diagonal_tensor"
    takes = {"X": "m batch n", "Y": "batch min(m,n-offset)", "dim1": Axis(), "dim2": Axis()}
    # An empty y is left to the samples: its missing gradient cannot be checked on its own.
    takes |= {"m": range(1, 99), "batch": range(1, 99), "n": lambda offset: range(offset + 1, 99)}
    above = {"offset": 1, "dim1": 0, "dim2": 2}
    samples = [
        {"X": (4, 5, 6), "Y": (5, 4), **above},
        Sample({"X": (0, 5, 6), "Y": (5, 0), **above}, name="no-rows", no_gradient=["Y"]),
        Sample({"X": (4, 5, 0), "Y": (5, 0), **above}, name="no-columns", no_gradient=["Y"]),
        {"X": (5, 3), "Y": (3,), "offset": -1, "dim1": 0, "dim2": 1},
    ]

    def reference(x, y, offset, dim1, dim2):
        places = np.arange(x.size).reshape(x.shape).diagonal(offset, dim1, dim2)
        if np.atleast_2d(y).shape != np.atleast_2d(places).shape:  # the function passes a row
            raise ValueError("y does not have the shape of the diagonal")
        x.flat[places] = y
        return x
