"""Facts about a shape: shape, shape64, numel, rank and is_empty."""

import numpy as np

from optest import OpSweep, Sample


class TestShape(OpSweep):
    op_type = "shape"
    samples = [{"Input": (2, 3, 4)}]

    def reference(x):
        return np.array(x.shape, np.int32)


class TestShape64(OpSweep):
    op_type = "shape64"
    samples = [{"input": (2, 3, 4)}]

    def reference(x):
        return np.array(x.shape, np.int64)


class TestNumel(OpSweep):
    op_type = "size"
    samples = [{"Input": (2, 3, 4)}]

    def reference(x):
        return np.int64(x.size)


class TestRank(OpSweep):
    python_api = "paddle.rank"
    samples = [{"input": (2, 3, 4)}]

    def reference(x):
        return np.int32(x.ndim)


class TestIsEmpty(OpSweep):
    op_type = "is_empty"
    samples = [{"X": (2, 3, 4)}, Sample({"X": np.zeros((2, 0))}, "empty")]

    def reference(x):
        return np.bool_(x.size == 0)
