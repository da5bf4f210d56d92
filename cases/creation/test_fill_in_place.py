"""Methods that exist only in the dynamic graph. Nothing flows back through what they overwrite."""

import numpy as np
import paddle

from optest import OpSweep


class TestFillInPlace(OpSweep):
    python_api = paddle.Tensor.fill_
    samples = [{"x": (10, 12), "value": 1.0}]

    def reference(x, value):
        return np.full_like(x, value)


class TestZeroInPlace(OpSweep):
    python_api = paddle.Tensor.zero_
    samples = [{"x": (10, 12)}]
    reference = np.zeros_like
