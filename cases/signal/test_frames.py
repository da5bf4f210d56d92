"""Cutting a signal into frames, putting it back together, and the short-time transform."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from optest import OpSweep, OpTest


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
    dtypes = ["float64", "complex64", "int32"]
    samples = [
        {"X": (4, 30), "frame_length": 7, "hop_length": 3, "axis": -1},
        {"X": (11, 2, 3), "frame_length": 2, "hop_length": 4, "axis": 0},
        {"X": (2, 3, 5), "frame_length": 5, "hop_length": 2, "axis": -1},
        {"X": (9,), "frame_length": 4, "hop_length": 2, "axis": 0},
    ]
    reference = frames


class TestOverlapAdd(OpSweep):
    op_type = "overlap_add"
    dtypes = ["float64", "complex64", "int32"]
    samples = [
        {"X": (3, 7, 5), "hop_length": 1, "axis": -1},
        {"X": (4, 5, 2, 3), "hop_length": 2, "axis": 0},
        {"X": (2, 3, 4, 5), "hop_length": 4, "axis": -1},
        {"X": (3, 5), "hop_length": 3, "axis": 0},
    ]
    reference = overlapped


class TestStft(OpTest):
    op_type = "stft"

    def analyse(self, dtype, n_fft, hop_length, normalized, onesided):
        x = self.rng.normal(size=(3, 40)).astype(dtype)
        window = self.rng.uniform(0.5, 1, n_fft).astype(dtype)
        transform = np.fft.rfft if onesided else np.fft.fft
        windowed = frames(x, n_fft, hop_length) * window[:, None]
        out = transform(windowed, axis=1, norm="ortho" if normalized else "backward")
        self.inputs = {"X": x, "Window": window}
        self.attrs = {
            "n_fft": n_fft,
            "hop_length": hop_length,
            "normalized": normalized,
            "onesided": onesided,
        }
        self.outputs = {"Out": out.astype(np.result_type(dtype, np.complex64))}
        self.check_output()
        self.check_grad(["X"], "Out")

    def test_one_sided(self):
        self.analyse(np.float64, 8, 3, normalized=False, onesided=True)

    def test_two_sided(self):
        self.analyse(np.float64, 6, 7, normalized=True, onesided=False)

    def test_odd_length(self):
        self.analyse(np.float32, 7, 2, normalized=True, onesided=True)


class TestIstft(OpTest):
    python_api = "paddle.signal.istft"

    def synthesise(self, bins, window=None, dtype=np.float64, **attrs):
        """The sum of the windowed frames, over the sum of the squares of the window."""
        real, imag = self.rng.normal(size=(2, 2, bins, 11)).astype(dtype)
        x, weights = real + 1j * imag, np.ones((8, 1)) if window is None else window[:, None]
        inverse = np.fft.irfft if attrs.get("onesided", True) else np.fft.ifft
        pieces = inverse(
            x.astype(complex), axis=1, norm="ortho" if attrs.get("normalized") else "backward"
        )
        out = overlapped(pieces * weights, 3) / overlapped(np.tile(weights**2, 11), 3)
        self.inputs = {"x": x, "window": window}
        self.attrs = {"n_fft": 8, "hop_length": 3, **attrs}
        out = out if np.iscomplexobj(out) else out.astype(dtype)
        self.outputs = {"Out": out[:, 4:-4] if attrs["center"] else out}
        self.check_output()
        self.check_grad(["x"], "Out")

    def test_float32(self):
        self.synthesise(5, dtype=np.float32, center=True)

    def test_real_with_a_window(self):
        self.synthesise(5, self.rng.uniform(0.5, 1, 8), center=True)

    def test_complex(self):
        self.synthesise(8, center=False, onesided=False, normalized=True, return_complex=True)
