import numpy as np
import paddle

from cases.shape.chosen import FEW_DTYPES, ChosenInputs
from optest import OpSweep


class TestReshape(OpSweep):
    op_type = "reshape2"
    samples = [
        {"X": (10, 12), "shape": [2, -1, 1]},
        {"X": (2, 3, 4), "shape": [0, -1]},
        {"X": (2, 3, 4), "shape": [6, 4]},
        {"X": (1, 1), "shape": []},
        {"X": (), "shape": [-1]},
    ]

    def reference(x, shape):
        """A 0 copies the input's size."""
        return x.reshape([size or x.shape[axis] for axis, size in enumerate(shape)])


class TestFlatten(OpSweep):
    op_type = "flatten_contiguous_range"
    dtypes = FEW_DTYPES
    samples = [
        {"X": (4, 5, 5), "start_axis": 1, "stop_axis": 2},
        {"X": (2, 3, 4, 5), "start_axis": -4, "stop_axis": -2},
        {"X": (), "start_axis": 0, "stop_axis": -1},
    ]

    def reference(x, start_axis, stop_axis):
        shape = x.shape or (1,)
        axes = range(len(shape))
        first, last = axes[start_axis], axes[stop_axis] + 1
        return x.reshape(*shape[:first], np.prod(shape[first:last]), *shape[last:])


class TestUnflatten(ChosenInputs):
    python_api = paddle.unflatten

    def reference(x, axis, shape):
        return x.reshape(*x.shape[:axis], *shape, *x.shape[axis:][1:])

    def test_first_axis(self):
        self.check({"x": self.normal(12, 10)}, axis=0, shape=[3, 4])

    def test_one_size_is_inferred(self):
        self.check({"x": self.normal(2, 12)}, axis=-1, shape=[2, -1, 3])
