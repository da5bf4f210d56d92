"""Evenly spaced values."""

import numpy as np
import paddle

from optest import OpTest


class TestArange(OpTest):
    op_type = "range"

    def python_api(self, start, end, step):
        return paddle.arange(start, end, step, start.dtype)  # the legacy operator has no dtype

    def arange(self, start, end, step, dtype):
        ends = {"Start": start, "End": end, "Step": step}
        self.inputs = {name: np.array(value, dtype) for name, value in ends.items()}
        self.outputs = {"Out": np.arange(start, end, step).astype(dtype)}
        self.check_output()

    def test_end_is_left_out(self):
        self.arange(-1, 2, 0.25, np.float64)

    def test_step_that_does_not_divide(self):
        self.arange(3, 20, 4, np.int32)

    def test_downwards(self):
        self.arange(2.5, -3, -0.75, np.float32)

    def test_integers_that_float64_cannot_hold(self):
        self.arange(2**53 + 1, 2**53 + 8, 2, np.int64)

    def test_no_elements(self):
        self.arange(3, 3, 1, np.int64)

    def test_rounding_does_not_build_up(self):
        self.arange(0, 999.95, float(np.float32(0.1)), np.float32)


class TestLinspace(OpTest):
    op_type = "linspace"

    def space(self, start, stop, count, dtype, given_as=None):
        ends = {"Start": start, "Stop": stop}
        self.inputs = {name: np.array(value, given_as or dtype) for name, value in ends.items()}
        self.inputs["Num"] = np.array(count, np.int32)
        self.attrs = {"dtype": dtype}
        self.outputs = {"Out": self.values(start, stop, count).astype(dtype)}
        self.check_output()

    def values(self, start, stop, count):
        return np.linspace(start, stop, count)

    def test_upwards(self):
        self.space(-1.5, 2.25, 12, np.float64)

    def test_downwards(self):
        self.space(3, -2, 7, np.float32)

    def test_one_value_is_the_start(self):
        self.space(2, 5, 1, np.float64)

    def test_integers(self):
        self.space(1, 9, 5, np.int64)

    def test_ends_of_another_dtype(self):
        self.space(0, 3, 5, np.float64, given_as=np.int32)


class TestLogspace(TestLinspace):
    op_type = "logspace"

    def values(self, start, stop, count):
        self.inputs["Base"] = np.array(3, self.inputs["Start"].dtype)
        return 3 ** super().values(start, stop, count)
