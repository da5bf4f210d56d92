import numpy as np
import paddle

from cases.nn.examples import Examples
from cases.nn.windows import either_layout

NUMPY_MODES = {"reflect": "reflect", "replicate": "edge", "circular": "wrap"}


class TestFunctionalPad(Examples):
    python_api = paddle.nn.functional.pad

    @either_layout
    def reference(x, pad, mode, value=0.0):
        widths = [(0, 0), (0, 0), *np.reshape(pad, (-1, 2))[::-1]]  # the last axis comes first
        if mode == "constant":
            return np.pad(x, widths, constant_values=value)
        return np.pad(x, widths, NUMPY_MODES[mode])

    def test_constant(self):
        self.check(x=(2, 3, 4, 5), pad=[1, 2, 0, 3], mode="constant", value=1.5)

    def test_reflect_as_far_as_it_goes(self):
        self.check(x=(2, 3, 4, 5), pad=[4, 2, 0, 3], mode="reflect")

    def test_reflect_volumes(self):
        self.check(x=(1, 2, 3, 4, 5), pad=[1, 2, 0, 3, 2, 1], mode="reflect", data_format="NCDHW")

    def test_replicate_channels_last(self):
        self.check(x=(2, 4, 5, 3), pad=[6, 2, 0, 3], mode="replicate", data_format="NHWC")

    def test_circular_sequences(self):
        self.check(x=(4, 5, 6), pad=[6, 2], mode="circular", data_format="NCL")
