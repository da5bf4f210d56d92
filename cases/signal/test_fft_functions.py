"""The functions of paddle.fft."""

import numpy as np
from scipy import fft

from optest import OpSweep, Sample

from .transforms import COMPLEX, NORMS, NOT_FINITE

ONE_AXIS = [
    {"x": (10, 12)},
    {"x": (5, 3), "n": 7, "axis": 0, "norm": "ortho"},
    {"x": (2, 7, 3), "n": 4, "axis": 1, "norm": "forward"},
]
TWO_AXES = [
    {"x": (4, 5, 6)},
    {"x": (3, 2, 5), "s": [3, 5], "axes": [2, 0], "norm": "ortho"},
]
ANY_AXES = [
    {"x": (4, 5, 6)},
    {"x": (3, 2, 5), "s": [3, 5], "axes": [2, 0], "norm": "forward"},
    {"x": (2, 3, 4), "s": [5]},
]


def with_real_signals(samples):
    return [
        *samples,
        *(Sample({"x": (3, 4)}, name=f"of-{each}", dtype=each) for each in ("float64", "int32")),
    ]


def by_scipy(transform):
    def reference(x, **attrs):
        if x.ndim == 0:
            raise ValueError("there is no axis to transform")
        if transform.__name__.endswith("2") and (
            x.ndim < 2 or len(attrs.get("axes", [-2, -1])) != 2
        ):
            raise ValueError("it transforms two axes")
        last = attrs.get("axes", [attrs.get("axis", -1)])[-1]
        is_to_real = transform.__name__.startswith(("irfft", "hfft"))
        if is_to_real and x.shape[last] < 2 and not attrs.keys() & {"n", "s"}:
            raise ValueError("the signal would have no points")
        return transform(x, **attrs)

    return reference


class Transform(OpSweep):
    takes = {"x": "*shape", "norm": NORMS}
    undefined = NOT_FINITE


class TransformOfOneAxis(Transform):
    takes = {**Transform.takes, "n": range(1, 17)}
    refuses = [{"x": (3, 4), "n": 0}]


class TransformOfSeveralAxes(Transform):
    refuses = [{"x": (3, 4), "s": [2, 2, 2], "axes": [0, 1]}]


class TestFft(TransformOfOneAxis):
    python_api = "paddle.fft.fft"
    samples = with_real_signals(ONE_AXIS)
    dtypes = COMPLEX
    reference = by_scipy(fft.fft)


class TestIfft(TransformOfOneAxis):
    python_api = "paddle.fft.ifft"
    samples = with_real_signals(ONE_AXIS)
    dtypes = COMPLEX
    reference = by_scipy(fft.ifft)


class TestRfft(TransformOfOneAxis):
    python_api = "paddle.fft.rfft"
    samples = ONE_AXIS
    reference = by_scipy(fft.rfft)


class TestIrfft(TransformOfOneAxis):
    python_api = "paddle.fft.irfft"
    samples = with_real_signals(ONE_AXIS)
    dtypes = COMPLEX
    reference = by_scipy(fft.irfft)


class TestHfft(TransformOfOneAxis):
    python_api = "paddle.fft.hfft"
    samples = with_real_signals(ONE_AXIS)
    dtypes = COMPLEX
    reference = by_scipy(fft.hfft)


class TestIhfft(TransformOfOneAxis):
    python_api = "paddle.fft.ihfft"
    samples = ONE_AXIS
    reference = by_scipy(fft.ihfft)


class TestFft2(TransformOfSeveralAxes):
    python_api = "paddle.fft.fft2"
    samples = with_real_signals(TWO_AXES)
    dtypes = COMPLEX
    reference = by_scipy(fft.fft2)


class TestIfft2(TransformOfSeveralAxes):
    python_api = "paddle.fft.ifft2"
    samples = with_real_signals(TWO_AXES)
    dtypes = COMPLEX
    reference = by_scipy(fft.ifft2)


class TestRfft2(TransformOfSeveralAxes):
    python_api = "paddle.fft.rfft2"
    samples = TWO_AXES
    reference = by_scipy(fft.rfft2)


class TestIrfft2(TransformOfSeveralAxes):
    python_api = "paddle.fft.irfft2"
    samples = with_real_signals(TWO_AXES)
    dtypes = COMPLEX
    reference = by_scipy(fft.irfft2)


class TestHfft2(TransformOfSeveralAxes):
    python_api = "paddle.fft.hfft2"
    samples = with_real_signals(TWO_AXES)
    dtypes = COMPLEX
    reference = by_scipy(fft.hfft2)


class TestIhfft2(TransformOfSeveralAxes):
    python_api = "paddle.fft.ihfft2"
    samples = TWO_AXES
    reference = by_scipy(fft.ihfft2)


class TestFftn(TransformOfSeveralAxes):
    python_api = "paddle.fft.fftn"
    samples = with_real_signals(ANY_AXES)
    dtypes = COMPLEX
    reference = by_scipy(fft.fftn)


class TestIfftn(TransformOfSeveralAxes):
    python_api = "paddle.fft.ifftn"
    samples = with_real_signals(ANY_AXES)
    dtypes = COMPLEX
    reference = by_scipy(fft.ifftn)


class TestRfftn(TransformOfSeveralAxes):
    python_api = "paddle.fft.rfftn"
    samples = ANY_AXES
    reference = by_scipy(fft.rfftn)


class TestIrfftn(TransformOfSeveralAxes):
    python_api = "paddle.fft.irfftn"
    samples = with_real_signals(ANY_AXES)
    dtypes = COMPLEX
    reference = by_scipy(fft.irfftn)


class TestHfftn(TransformOfSeveralAxes):
    python_api = "paddle.fft.hfftn"
    samples = with_real_signals(ANY_AXES)
    dtypes = COMPLEX
    reference = by_scipy(fft.hfftn)


class TestIhfftn(TransformOfSeveralAxes):
    python_api = "paddle.fft.ihfftn"
    samples = ANY_AXES
    reference = by_scipy(fft.ihfftn)


class Frequencies(OpSweep):
    takes = {"n": range(1, 33), "d": [0.25, 1.0, 3.0], "dtype": np.dtype}
    samples = [{"n": 8, "d": 0.25}, {"n": 7, "d": 3.0}, {"n": 1}]


class TestFftfreq(Frequencies):
    python_api = "paddle.fft.fftfreq"

    def reference(n, dtype, d=1.0):
        return fft.fftfreq(n, d)


class TestRfftfreq(Frequencies):
    python_api = "paddle.fft.rfftfreq"

    def reference(n, dtype, d=1.0):
        return fft.rfftfreq(n, d)


class Shift(OpSweep):
    takes = {"x": "length *rest"}
    samples = [
        {"x": (9, 12)},
        {"x": (3, 4, 5), "axes": [2, 0]},
        {"x": (3, 5), "axes": 1},
        {"x": (3, 5), "axes": [-1]},
    ]
    dtypes = ["float64", "float32", "int64", *COMPLEX]


class TestFftShift(Shift):
    python_api = "paddle.fft.fftshift"
    reference = np.fft.fftshift


class TestIfftShift(Shift):
    python_api = "paddle.fft.ifftshift"
    reference = np.fft.ifftshift
