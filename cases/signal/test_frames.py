"""Signals in frames: frame, overlap_add, stft and istft."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from optest import Input, OpSweep, Sample

from .transforms import COMPLEX, NOT_FINITE

EITHER = [False, True]


def frames(x, frame_length, hop_length, axis=-1):
    """[..., frame_length, count], or with axis 0, [count, frame_length, ...]."""
    if axis == 0:
        return frames(x.T, frame_length, hop_length).T
    return sliding_window_view(x, frame_length, -1)[..., ::hop_length, :].swapaxes(-1, -2)


def overlapped(x, hop_length, axis=-1):
    if axis == 0:
        return overlapped(x.T, hop_length).T
    *batch, length, count = x.shape
    if not length or not count:
        raise ValueError("there are no frames")
    out = np.zeros((*batch, (count - 1) * hop_length + length), x.dtype)
    for i in range(count):
        out[..., i * hop_length : i * hop_length + length] += x[..., i]
    return out


class TestFrame(OpSweep):
    op_type = "frame"
    takes = {
        "X": "*batch length",
        "frame_length": lambda length: range(1, length + 1),
        "hop_length": range(1, 9),
        "axis": [0, -1],
    }
    samples = [
        {"X": (4, 30), "frame_length": 7, "hop_length": 3, "axis": -1},
        {"X": (11, 2, 3), "frame_length": 2, "hop_length": 4, "axis": 0},
        {"X": (2, 3, 5), "frame_length": 5, "hop_length": 2, "axis": -1},
        {"X": (9,), "frame_length": 4, "hop_length": 2, "axis": 0},
    ]
    refuses = [
        {"X": (2, 5), "frame_length": 6, "hop_length": 1, "axis": -1},
        {"X": (2, 5), "frame_length": 2, "hop_length": 0, "axis": -1},
    ]
    reference = frames


class TestOverlapAdd(OpSweep):
    op_type = "overlap_add"
    takes = {"X": "*batch length count", "hop_length": range(1, 9), "axis": [0, -1]}
    samples = [
        {"X": (3, 7, 5), "hop_length": 1, "axis": -1},
        {"X": (4, 5, 2, 3), "hop_length": 2, "axis": 0},
        {"X": (2, 3, 4, 5), "hop_length": 4, "axis": -1},
        {"X": (3, 5), "hop_length": 3, "axis": 0},
        Sample({"X": (1, 1, 0, 1, 1), "hop_length": 1, "axis": 0}, "empty-batch-of-five-axes"),
    ]
    refuses = [{"X": (2, 3, 4), "hop_length": 2, "axis": 1}]
    reference = overlapped


def spectra(x, window, n_fft, hop_length, normalized, onesided):
    windowed = frames(x, n_fft, hop_length) * window[:, None]
    transform = np.fft.rfft if onesided else np.fft.fft
    return transform(windowed, axis=-2, norm="ortho" if normalized else "backward")


def centred(window, n_fft, win_length):
    """A short window has zeros on both sides."""
    win_length = win_length or n_fft
    if window is not None and window.shape != (win_length,):
        raise ValueError("the window must have win_length elements")
    spare = n_fft - win_length
    return np.pad(
        np.ones(win_length) if window is None else window, (spare // 2, spare - spare // 2)
    )


def stft(n_fft, hop_length, normalized, onesided):
    attrs = {"n_fft": n_fft, "hop_length": hop_length, "normalized": normalized}
    return {"X": (3, 40), "Window": (n_fft,), **attrs, "onesided": onesided}


class TestStft(OpSweep):
    op_type = "stft"
    takes = {
        "X": "batch length",
        "Window": "n_fft",
        "n_fft": lambda length: range(1, length + 1),
        "hop_length": range(1, 9),
        "normalized": EITHER,
        "onesided": EITHER,
    }
    samples = [
        stft(8, 3, normalized=False, onesided=True),
        Sample(stft(6, 7, normalized=True, onesided=False), name="two-sided"),
        stft(7, 2, normalized=True, onesided=True),
    ]
    no_gradient = ["Window"]
    undefined = NOT_FINITE
    reference = spectra


class TestStftFunction(OpSweep):
    python_api = "paddle.signal.stft"
    takes = {
        "x": "*batch:rank length",
        "rank": range(2),
        "window": Input("win_length", optional=True),
        "n_fft": lambda length: range(4, length + 1),
        "hop_length": range(1, 9),
        "pad_mode": ["reflect", "constant"],
        "center": EITHER,
        "normalized": EITHER,
    }
    samples = [
        {"x": (3, 40), "n_fft": 8},
        {"x": (20,), "n_fft": 7, "hop_length": 3, "center": False, "normalized": True},
        {"x": (2, 12), "n_fft": 6, "hop_length": 4, "pad_mode": "constant", "onesided": False},
        Sample({"x": (2, 12), "window": (5,), "n_fft": 8, "win_length": 5}, name="short-window"),
        Sample({"x": (2, 12), "n_fft": 8, "onesided": False}, name="complex", dtype="complex128"),
    ]
    refuses = [{"x": (2, 12), "n_fft": 4, "win_length": 5}]
    undefined = NOT_FINITE

    def reference(
        x,
        window=None,
        *,
        n_fft,
        hop_length=None,
        win_length=None,
        center=True,
        pad_mode="reflect",
        normalized=False,
        onesided=True,
    ):
        if onesided and np.iscomplexobj(x):
            raise ValueError("a complex signal needs its whole spectrum")
        if center:
            x = np.pad(x, [(0, 0)] * (x.ndim - 1) + [(n_fft // 2, n_fft // 2)], pad_mode)
        window = centred(window, n_fft, win_length)
        return spectra(x, window, n_fft, hop_length or n_fft // 4, normalized, onesided)


class TestIstft(OpSweep):
    python_api = "paddle.signal.istft"
    takes = {
        "x": "*batch:rank n_fft//2+1 count",
        "rank": range(2),
        "window": Input("n_fft", dtype="float64", optional=True),
        "n_fft": range(4, 33),
        "count": range(2, 33),
        "hop_length": range(1, 5),
        "center": EITHER,
        "normalized": EITHER,
    }
    samples = [
        {"x": (2, 5, 11), "n_fft": 8, "hop_length": 3},
        Sample(
            {"x": (2, 5, 11), "n_fft": 8, "hop_length": 3},
            name="single-precision",
            dtype="complex64",
        ),
        Sample(
            {"x": (2, 5, 11), "window": (8,), "n_fft": 8, "hop_length": 3},
            name="window",
            dtype="complex128",
        ),
        Sample({"x": (5, 6), "n_fft": 8, "win_length": 6, "length": 7}, name="cut-short"),
        Sample({"x": (4, 6), "n_fft": 7, "hop_length": 2}, name="odd-length"),
        Sample(
            {
                "x": (2, 8, 11),
                "n_fft": 8,
                "hop_length": 3,
                "center": False,
                "onesided": False,
                "normalized": True,
                "return_complex": True,
            },
            name="complex",
        ),
    ]
    refuses = [{"x": (2, 4, 11), "n_fft": 8, "hop_length": 3}]
    dtypes = COMPLEX
    domain = {"window": (0.5, 1)}
    no_gradient = ["window"]
    undefined = NOT_FINITE

    def reference(
        x,
        window=None,
        *,
        n_fft,
        hop_length=None,
        win_length=None,
        center=True,
        normalized=False,
        onesided=True,
        length=None,
        return_complex=False,
    ):
        """The sum of the windowed frames, over the sum of the squares of the window."""
        if onesided and return_complex:
            raise ValueError("half of a spectrum gives a real signal")
        if x.shape[-2] != (n_fft // 2 + 1 if onesided else n_fft):
            raise ValueError("the number of frequencies does not fit n_fft")
        hop_length, weights = hop_length or n_fft // 4, centred(window, n_fft, win_length)[:, None]
        inverse = np.fft.irfft if onesided else np.fft.ifft
        pieces = inverse(x, n_fft, axis=-2, norm="ortho" if normalized else "backward")
        envelope = overlapped(np.tile(weights**2, x.shape[-1]), hop_length)
        out = overlapped(pieces * weights, hop_length) / envelope
        start = n_fft // 2 if center else 0
        out = out[..., start : start + length if length else out.shape[-1] - start]
        return out if return_complex else out.real
