"""Kernels of oneDNN that no pass chooses. Only an old model that sets `use_mkldnn` runs them."""

import numpy as np

from optest import OpSweep


class OnOneDnn(OpSweep):
    dtypes, edges, no_gradient = ("float32",), False, ("X",)


class TestExpand(OnOneDnn):
    op_type = "expand_v2"
    samples = [{"X": (3, 1), "shape": [2, 3, 4], "use_mkldnn": True}]

    def reference(x, shape, use_mkldnn):
        return np.broadcast_to(x, shape)


class TestShuffleChannel(OnOneDnn):
    op_type = "shuffle_channel"
    samples = [{"X": (2, 6, 2, 3), "group": 3, "use_mkldnn": True}]

    def reference(x, group, use_mkldnn):
        return x.reshape(len(x), group, -1, *x.shape[2:]).swapaxes(1, 2).reshape(x.shape)


class TestScaledMatmul(OnOneDnn):
    op_type, no_gradient = "matmul", ("X", "Y")
    samples = [{"X": (2, 3, 4), "Y": (2, 4, 5), "alpha": 0.5, "use_mkldnn": True}]
    prepare = {"X": np.round, "Y": np.round}  # so that every library adds them up alike

    def reference(x, y, alpha, use_mkldnn):
        return alpha * x @ y
