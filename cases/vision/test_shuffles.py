"""Moving values between channels, space and time."""

import numpy as np

from cases.nn.examples import Examples
from cases.nn.windows import either_layout
from optest import OpSweep


class TestPixelShuffle(OpSweep):
    op_type = "pixel_shuffle"
    samples = [
        {"X": (2, 8, 3, 3), "upscale_factor": 2},
        {"X": (2, 2, 3, 18), "upscale_factor": 3, "data_format": "NHWC"},
    ]

    @either_layout
    def reference(x, upscale_factor):
        (n, c, h, w), r = x.shape, upscale_factor
        blocks = x.reshape(n, c // r**2, r, r, h, w)
        return np.einsum("ncijhw->nchiwj", blocks).reshape(n, c // r**2, h * r, w * r)


class TestPixelUnshuffle(Examples):
    op_type = "pixel_unshuffle"

    @either_layout
    def reference(x, downscale_factor):
        (n, c, h, w), r = x.shape, downscale_factor
        blocks = x.reshape(n, c, h // r, r, w // r, r)
        return np.einsum("nchiwj->ncijhw", blocks).reshape(n, c * r**2, h // r, w // r)

    def test_channels_first(self):
        self.check(X=(2, 3, 4, 6), downscale_factor=2)

    def test_channels_last_in_float32(self):
        self.check(np.float32, X=(2, 6, 9, 2), downscale_factor=3, data_format="NHWC")


class TestChannelShuffle(Examples):
    op_type = "channel_shuffle"

    @either_layout
    def reference(x, groups):
        return x[:, np.arange(x.shape[1]).reshape(groups, -1).T.ravel()]

    def test_channels_first(self):
        self.check(X=(2, 6, 3, 4), groups=2)

    def test_channels_last_in_float32(self):
        self.check(np.float32, X=(2, 3, 4, 6), groups=3, data_format="NHWC")


class TestTemporalShift(Examples):
    op_type = "temporal_shift"

    @either_layout
    def reference(x, seg_num, shift_ratio):
        clips = np.pad(x.reshape(-1, seg_num, *x.shape[1:]), [(0, 0), (1, 1), *[(0, 0)] * 3])
        cuts = [int(x.shape[1] * shift_ratio * n) for n in (1, 2)]
        late, early, still = np.split(clips, cuts, axis=2)
        return np.concatenate([late[:, :-2], early[:, 2:], still[:, 1:-1]], 2).reshape(x.shape)

    def test_channels_first(self):
        self.check(X=(6, 8, 2, 2), seg_num=3, shift_ratio=0.25)

    def test_uneven_share_channels_last_in_float32(self):
        self.check(np.float32, X=(4, 2, 3, 7), seg_num=2, shift_ratio=0.375, data_format="NHWC")
