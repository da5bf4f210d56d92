"""The three kernels of the Fourier transform: fft_c2c, fft_r2c and fft_c2r."""

import numpy as np

from optest import OpSweep, Sample

from .transforms import NORMS, NOT_FINITE

TAKES = {"X": "*shape", "normalization": NORMS, "forward": [False, True]}


def transform(x, axes, normalization, forward):
    """`normalization` names the direction that is scaled, as NumPy's `norm` does."""
    if x.ndim == 0:
        raise ValueError("there is no axis to transform")
    return (np.fft.fftn if forward else np.fft.ifftn)(x, axes=axes, norm=normalization)


def fft(shape, axes, normalization, forward, **others):
    return {"X": shape, "axes": axes, "normalization": normalization, "forward": forward, **others}


class TestComplexToComplex(OpSweep):
    op_type = "fft_c2c"
    takes = TAKES
    samples = [
        fft((10, 12), [1], "backward", True),
        fft((3, 4, 7), [2, 0], "ortho", False),
        fft((3, 4, 5), [0, 1, 2], "forward", True),
        fft((13,), [0], "backward", False),
    ]
    undefined = NOT_FINITE
    reference = transform


class TestRealToComplex(OpSweep):
    op_type = "fft_r2c"
    takes = {**TAKES, "onesided": [False, True]}
    samples = [
        fft((10, 12), [1], "backward", True, onesided=True),
        fft((5, 4, 3), [2, 0], "ortho", False, onesided=True),
        fft((3, 4, 5), [1, 2], "forward", True, onesided=False),
        Sample(
            {
                "X": (1, 1),
                "axes": [-2, 1],
                "normalization": "backward",
                "forward": True,
                "onesided": True,
            },
            "axis-from-the-end",
        ),
    ]
    undefined = NOT_FINITE | {
        "long": "every result has the rounding of the largest, which is the sum"
    }

    def reference(x, axes, normalization, forward, onesided):
        full = transform(x, axes, normalization, forward)
        kept = np.arange(x.shape[axes[-1]] // 2 + 1)
        return full.take(kept, axes[-1]) if onesided else full


class TestComplexToReal(OpSweep):
    op_type = "fft_c2r"
    takes = TAKES
    samples = [
        fft((10, 12), [1], "backward", False),
        fft((4, 3, 5), [2, 0], "ortho", False, last_dim_size=7),
        fft((3, 4), [0, 1], "forward", True, last_dim_size=6),
        Sample(
            {"X": (1, 2), "axes": [-2, 1], "normalization": "backward", "forward": False},
            "axis-from-the-end",
        ),
    ]
    undefined = NOT_FINITE

    def reference(x, axes, normalization, forward, last_dim_size=0):
        sizes = [x.shape[axis] for axis in axes]
        sizes[-1] = last_dim_size or 2 * (sizes[-1] - 1)
        if sizes[-1] < 1:
            raise ValueError("the signal would have no points")
        if x.shape[axes[-1]] != sizes[-1] // 2 + 1:
            raise NotImplementedError("its callers first cut or pad the spectrum to this length")
        if forward:
            x = x.conj()
            normalization = {"forward": "backward", "backward": "forward"}.get(
                normalization, "ortho"
            )
        return np.fft.irfftn(x, sizes, axes, normalization)
