"""pixel_shuffle, pixel_unshuffle, channel_shuffle, shuffle_channel and temporal_shift."""

import numpy as np

from optest import OpSweep

from ..nn.windows import either_layout


class TestPixelShuffle(OpSweep):
    op_type = "pixel_shuffle"
    takes = {"X": "n c*upscale_factor**2 h w", "upscale_factor": range(1, 5)}
    samples = [
        {"X": (2, 8, 3, 3), "upscale_factor": 2},
        {"X": (2, 2, 3, 18), "upscale_factor": 3, "data_format": "NHWC"},
    ]
    refuses = [{"X": (2, 6, 3, 3), "upscale_factor": 2}]

    @either_layout
    def reference(x, upscale_factor):
        (n, c, h, w), r = x.shape, upscale_factor
        blocks = x.reshape(n, c // r**2, r, r, h, w)
        return np.einsum("ncijhw->nchiwj", blocks).reshape(n, c // r**2, h * r, w * r)


class TestPixelUnshuffle(OpSweep):
    op_type = "pixel_unshuffle"
    takes = {"X": "n c h*downscale_factor w*downscale_factor", "downscale_factor": range(1, 5)}
    samples = [
        {"X": (2, 3, 4, 6), "downscale_factor": 2},
        {"X": (2, 6, 9, 2), "downscale_factor": 3, "data_format": "NHWC"},
    ]
    refuses = [{"X": (2, 3, 4, 5), "downscale_factor": 2}]

    @either_layout
    def reference(x, downscale_factor):
        (n, c, h, w), r = x.shape, downscale_factor
        blocks = x.reshape(n, c, h // r, r, w // r, r)
        return np.einsum("nchiwj->ncijhw", blocks).reshape(n, c * r**2, h // r, w // r)


def shuffled(x, groups):
    return x[:, np.arange(x.shape[1]).reshape(groups, x.shape[1] // groups).T.ravel()]


class TestChannelShuffle(OpSweep):
    op_type = "channel_shuffle"
    takes = {"X": "n groups*c h w", "groups": range(1, 5)}
    samples = [
        {"X": (2, 6, 3, 4), "groups": 2},
        {"X": (2, 3, 4, 6), "groups": 3, "data_format": "NHWC"},
    ]
    refuses = [{"X": (2, 5, 3, 4), "groups": 2}]
    reference = either_layout(shuffled)


class TestShuffleChannel(OpSweep):
    op_type = "shuffle_channel"
    takes = {"X": "n group*c h w", "group": range(1, 5)}
    samples = [{"X": (2, 6, 3, 4), "group": 2}]
    refuses = [{"X": (2, 5, 3, 4), "group": 2}]

    def reference(x, group):
        return shuffled(x, group)


class TestTemporalShift(OpSweep):
    op_type = "temporal_shift"
    takes = {"X": "n*seg_num c h w", "seg_num": range(1, 5), "shift_ratio": [0.125, 0.25, 0.375]}
    samples = [
        {"X": (6, 8, 2, 2), "seg_num": 3, "shift_ratio": 0.25},
        {"X": (4, 2, 3, 7), "seg_num": 2, "shift_ratio": 0.375, "data_format": "NHWC"},
    ]
    refuses = [{"X": (5, 8, 2, 2), "seg_num": 3, "shift_ratio": 0.25}]

    @either_layout
    def reference(x, seg_num, shift_ratio):
        clips = x.reshape(len(x) // seg_num, seg_num, *x.shape[1:])
        clips = np.pad(clips, [(0, 0), (1, 1), *[(0, 0)] * 3])
        cuts = [int(x.shape[1] * shift_ratio * n) for n in (1, 2)]
        late, early, still = np.split(clips, cuts, axis=2)
        return np.concatenate([late[:, :-2], early[:, 2:], still[:, 1:-1]], 2).reshape(x.shape)
