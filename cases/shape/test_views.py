"""Views of the same memory: as_strided, set, unfold, view and view_slice."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from optest import OpSweep, Sample


def as_strided(x, dims, stride, offset):
    """The strides count elements, and the offset bytes."""
    if offset and x.dtype.kind in "fc" and np.array_equal(x, x.astype(np.complex64), True):
        raise NotImplementedError("the input may have been widened, so its bytes are not known")
    places = offset // x.itemsize + np.tensordot(stride, np.indices(dims), 1)
    if (places < 0).any():
        raise IndexError("the view starts before the memory")
    return x.ravel()[places]


class TestAsStrided(OpSweep):
    op_type = "as_strided"
    samples = [
        Sample({"input": (10, 12), "dims": [12, 10], "stride": [1, 12], "offset": 0}, "transposed"),
        Sample({"input": (20,), "dims": [2, 3], "stride": [8, 2], "offset": 16}, "gaps", "float64"),
        Sample({"input": (6,), "dims": [4, 3], "stride": [1, 1], "offset": 0}, "overlapping"),
    ]
    takes = {"dims": [[12, 10], [3, 2], [1, 1]]}
    reference = as_strided


class TestSet(OpSweep):
    """`x` gives up its own memory for a view of `source`."""

    op_type = "set"
    takes = {"x": "n", "source": "4 5", "dims": [[5, 4], [3, 2], [1, 1]]}
    samples = [
        {"x": (3,), "source": (4, 5), "dims": [5, 4], "stride": [1, 5], "offset": 0},
        Sample(
            {"x": (3,), "source": (4, 5), "dims": [2, 3], "stride": [8, 2], "offset": 16},
            "gaps",
            "float64",
        ),
    ]
    no_gradient = ["out"]

    def reference(x, source, dims, stride, offset):
        if offset // source.itemsize + np.dot(np.subtract(dims, 1), stride) >= source.size:
            raise NotImplementedError("the view would reach beyond the memory")
        return as_strided(source, dims, stride, offset)


class TestTensorUnfold(OpSweep):
    op_type = "tensor_unfold"
    takes = {
        "input": "*before:axis n *after",
        "size": lambda n: range(1, n + 1),
        "step": range(1, 6),
    }
    samples = [
        {"input": (10, 12), "axis": 0, "size": 2, "step": 3},
        {"input": (2, 6), "axis": -1, "size": 3, "step": 3},
        Sample({"input": (2, 7), "axis": 1, "size": 3, "step": 2}, "overlapping"),
    ]
    refuses = [{"input": (2, 6), "axis": 1, "size": 7, "step": 1}]

    def reference(x, axis, size, step):
        starts = range(0, x.shape[axis] - size + 1, step)
        return sliding_window_view(x, size, axis).take(starts, axis % x.ndim)


class TestViewShape(OpSweep):
    op_type = "view_shape"
    takes = {"input": "m n", "dims": [[2, 5, 12], [-1], [120, 1]]}
    samples = [
        {"input": (10, 12), "dims": [2, 5, 12]},
        Sample({"input": (2, 6), "dims": [-1, 3]}, "one-size-is-inferred"),
        {"input": (2, 3, 4), "dims": [6, 4]},
    ]
    refuses = [{"input": (2, 6), "dims": [5, 3]}]

    def reference(x, dims):
        return x.reshape(dims)


class TestViewDtype(OpSweep):
    op_type = "view_dtype"
    takes = {"dtype": np.dtype}
    samples = [
        Sample({"input": (3, 4)}, "own-dtype"),
        Sample({"input": (3, 4), "dtype": np.dtype("int64")}, "bits-of-floats", "float64"),
        Sample({"input": (3, 4), "dtype": np.dtype("uint8")}, "narrower", "int64"),
        Sample({"input": (10, 12), "dtype": np.dtype("complex128")}, "pairs-as-complex", "float64"),
    ]

    def reference(x, dtype):
        """It gets a floating input widened, so only the bits of float64 and integers are known."""
        is_widened = x.dtype.kind in "fc" and np.result_type(dtype, np.float64) == x.dtype
        return x if is_widened and dtype.kind not in "iu" else x.view(dtype)


class TestView(OpSweep):
    python_api = "paddle.view"
    samples = [
        {"x": (10, 12), "shape_or_dtype": [10, 3, 4]},
        Sample({"x": (3, 4), "shape_or_dtype": "int64"}, "bits-of-floats", "float64"),
    ]

    def reference(x, shape_or_dtype):
        return (x.view if isinstance(shape_or_dtype, str) else x.reshape)(shape_or_dtype)


class TestViewSlice(OpSweep):
    op_type = "view_slice"
    takes = {
        "input": "n *rest",
        "begin_idx": lambda n: range(min(n, 3)),
        "end_idx": lambda n, begin_idx: range(begin_idx + 1, n + 1),
    }
    samples = [
        {"input": (6, 4), "begin_idx": 0, "end_idx": 5},
        {"input": (9,), "begin_idx": 2, "end_idx": 9},
    ]
    refuses = [{"input": (6, 4), "begin_idx": 2, "end_idx": 7}]
    no_gradient = ["out"]

    def reference(x, begin_idx, end_idx):
        return x.take(range(begin_idx, end_idx), 0)
