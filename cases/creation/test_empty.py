"""empty and empty_like. Their values are undefined, so only shape and dtype are checked."""

import numpy as np

from optest import OpSweep


class Uninitialised(OpSweep):
    no_gradient = ["Out"]

    def judge_outputs(outputs, expected, *inputs, **attrs):
        got, like = outputs[0], expected["Out"]
        assert (got.shape, got.dtype) == (like.shape, like.dtype)


class TestEmpty(Uninitialised):
    op_type = "empty"
    takes = {"dtype": np.dtype, "shape": [[3, 4], [], [1], [3, 0], [2, 1, 3]]}
    samples = [{"shape": [3, 4]}, {"shape": []}, {"shape": [3, 0]}]
    refuses = [{"shape": [3, -2]}]
    reference = np.zeros


class TestEmptyLike(Uninitialised):
    op_type = "empty_like"
    samples = [{"x": (3, 4)}, {"x": (3, 4), "dtype": np.dtype("int32")}]

    def reference(x, dtype=None):
        return np.zeros_like(x, dtype)
