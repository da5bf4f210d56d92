"""softmax and log_softmax, as operators and as public functions."""

import numpy as np
from scipy import special

from optest import OpSweep, Sample


@np.errstate(divide="ignore")  # an empty row
def log_softmax(x, axis):
    shifted = x - x.max(axis, keepdims=True, initial=-np.inf)
    return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))


def softmax(x, axis):
    return special.softmax(x, axis) if x.size else np.exp(log_softmax(x, axis))


def log_softmax_gradient(cotangent, x, axis):
    """Differences of the kernel would have its clipping in them, which the decomposition lacks."""
    return cotangent - softmax(x, axis) * cotangent.sum(axis, keepdims=True)


class TestSoftmax(OpSweep):
    op_type = "softmax"
    samples = [{"X": (10, 12), "axis": 1}, {"X": (2, 3, 4), "axis": 1}]
    reference = softmax


class TestLogSoftmax(OpSweep):
    op_type = "log_softmax"
    samples = [{"X": (10, 12), "axis": 1}, {"X": (2, 3, 4), "axis": 0}]
    reference = log_softmax

    def reference_gradient(cotangents, outputs, x, axis):
        return {"X": log_softmax_gradient(cotangents["Out"], x, axis)}


class WithCast(OpSweep):
    samples = [
        {"x": (10, 12), "axis": 1},
        Sample(
            {"x": np.float32([[0.5, -1, 2], [0, 0.25, -3]]), "axis": 0, "dtype": "float64"},
            name="cast-first",
        ),
    ]


class TestSoftmaxFunction(WithCast):
    python_api = "paddle.nn.functional.softmax"

    def reference(x, axis, dtype=None):
        return softmax(x, axis)


class TestLogSoftmaxFunction(WithCast):
    python_api = "paddle.nn.functional.log_softmax"

    def reference(x, axis, dtype=None):
        return log_softmax(x, axis)

    def reference_gradient(cotangents, outputs, x, axis, dtype=None):
        return {"x": log_softmax_gradient(cotangents["Out"], x, axis)}
