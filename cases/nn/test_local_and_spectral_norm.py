"""lrn and spectral_norm, and the function local_response_norm."""

from functools import partial

import numpy as np

from optest import OpSweep, Sample

from ..slopes import gradients_of
from .windows import either_layout, reduce_spans

CONSTANTS = {"k": [1.0, 2.0], "alpha": [0.125, 0.25, 0.5], "beta": [0.5, 0.75, 1.0]}


@either_layout
def local_energy(x, n, k, alpha):
    if not x.size:
        return x
    spans = [(channel - n // 2, channel + n // 2 + 1) for channel in range(x.shape[1])]
    squares = np.moveaxis(reduce_spans(np.sum, np.moveaxis(x**2, 1, -1), [spans]), -1, 1)
    return k + alpha * squares


def across_channels(x, beta, **attrs):
    return x / local_energy(x, **attrs) ** beta


class TestLrn(OpSweep):
    op_type = "lrn"
    takes = {"X": "batch c h w", "n": [1, 3, 5, 9], **CONSTANTS}
    plain = {"X": (2, 6, 3, 3), "n": 5, "k": 2.0, "alpha": 0.25, "beta": 0.75}
    samples = [
        {**plain, "data_format": "NCHW"},
        {"X": (2, 3, 3, 6), "n": 3, "k": 1.0, "alpha": 0.5, "beta": 0.5, "data_format": "NHWC"},
    ]
    refuses = [Sample({**plain, "n": 4}, name="even-window")]
    no_gradient = ["MidOut"]

    def reference(x, beta, **attrs):
        return across_channels(x, beta, **attrs), local_energy(x, **attrs)

    def reference_gradient(cotangents, outputs, x, **attrs):
        """Its only kernel is float32, whose differences are coarse."""
        return {"X": gradients_of(partial(across_channels, **attrs), [x])(cotangents, outputs)[0]}


class TestLrnInInference(OpSweep):
    op_type, edges, no_gradient = "lrn", False, ["X"]
    samples = [{**TestLrn.samples[0], "is_test": True}]
    not_compared = {"MidOut": "it is saved for the backward pass, which inference does not have"}

    def reference(x, is_test, **attrs):
        return across_channels(x, **attrs)


class TestLocalResponseNorm(OpSweep):
    python_api = "paddle.nn.functional.local_response_norm"
    takes = {"x": "n c w *more", "size": [1, 3, 5], **CONSTANTS}
    # Only with one channel in a window does it follow its documentation, so the edges start there.
    alone = {"x": (4, 5, 6), "size": 1, "k": 1.0, "alpha": 0.5, "beta": 0.5}
    samples = [
        alone,
        {**alone, "data_format": "NLC"},
        Sample(
            {"x": (2, 6, 3, 3), "size": 3, "k": 2.0, "alpha": 0.25, "beta": 0.75},
            name="three-channels",
        ),
    ]

    def reference(x, size, **attrs):
        return across_channels(x, n=size, **attrs)


class TestSpectralNorm(OpSweep):
    op_type = "spectral_norm"
    takes = {
        "Weight": "*before:dim h *after",
        "U": "h",
        "V": "prod(before)*prod(after)",
        "dim": [0, 1],
        "power_iters": [0, 20],
    }
    samples = [
        {"Weight": (10, 12), "U": (10,), "V": (12,), "dim": 0, "power_iters": 0},
        {"Weight": (4, 5, 6), "U": (5,), "V": (24,), "dim": 1, "power_iters": 20},
        # Training holds the estimated vectors constant, which differences cannot do.
        Sample(
            {"Weight": (4, 5, 6), "U": (4,), "V": (30,), "dim": 0, "power_iters": 1, "eps": 0.25},
            no_gradient=["Weight"],
        ),
    ]
    domain = (0.5, 2)  # the largest singular value of a positive matrix is well clear of the next
    valid = {}
    no_gradient = ["U", "V"]

    def reference(weight, u, v, dim, power_iters, eps=1e-12):
        if weight.ndim < 2 or not weight.size:
            raise ValueError("there is no singular value")
        matrix = np.moveaxis(weight, dim, 0).reshape(len(u), len(v))
        for _ in range(power_iters):
            v = matrix.T @ u / (np.linalg.norm(matrix.T @ u) + eps)
            u = matrix @ v / (np.linalg.norm(matrix @ v) + eps)
        return weight / (u @ matrix @ v)
