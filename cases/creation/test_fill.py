"""fill, and the methods fill_ and zero_. Nothing flows back through what they overwrite."""

import numpy as np
import paddle

from optest import OpSweep, Sample


class Fills(OpSweep):
    check_tolerances = {"atol": 0, "rtol": 0}

    def reference(x, value=0):
        if x.dtype.kind in "iu" and abs(value) > np.iinfo(x.dtype).max + 1:
            raise NotImplementedError("the dtype cannot hold the value")
        return np.full_like(x, value)


class TestFill(Fills):
    op_type = "fill_any"
    takes = {"X": "*shape", "value": np.number}
    samples = [
        {"X": (10, 12), "value": 3.0},
        {"X": (3, 4), "value": -2.5},
        Sample({"X": (3, 4), "value": 0.1}, "rounded-to-float16", "float16"),
        Sample({"X": (3, 4), "value": 111111555.0}, "large-float32", "float32"),
        Sample({"X": (3, 4), "value": 111111555.0}, "value-that-float32-cannot-hold"),
        Sample({"X": (3, 4), "value": 111111555}, "integer-that-float32-cannot-hold", "int64"),
    ]


class TestFillInPlace(Fills):
    python_api = paddle.Tensor.fill_
    takes = {"value": np.number}
    samples = [{"x": (10, 12), "value": 1.0}]


class TestZeroInPlace(Fills):
    python_api = paddle.Tensor.zero_
    samples = [{"x": (10, 12)}]
