"""cov and corrcoef."""

import numpy as np

from optest import OpSweep, Sample

from .matrices import FLAG

SIZES = {"x": "m n", "m": range(1, 64), "n": range(2, 30_000), "rowvar": FLAG}
CENTRING = {"inf": "it gives NaN if both factors are centred, and need not if one is"}
WEIGHTS = {"fweights": np.array([1, 3, 2, 1]), "aweights": np.array([0.5, 1, 2, 0.25])}


class TestCov(OpSweep):
    python_api = "paddle.linalg.cov"
    takes = {**SIZES, "ddof": FLAG}
    samples = [
        {"x": (5, 20)},
        {"x": (6, 3), "rowvar": False, "ddof": False},
        {"x": (6,)},
        Sample({"x": (3, 4), **WEIGHTS}, "weights", no_gradient=["aweights"]),
        Sample({"x": (1, 2), "rowvar": False, "ddof": False}, "one-observation-in-a-row"),
    ]
    refuses = [{"x": (2, 3, 4)}]
    undefined = CENTRING

    def reference(x, fweights=None, aweights=None, rowvar=True, ddof=True):
        if fweights is not None and len(fweights) != x.shape[-1 if rowvar else 0]:
            raise ValueError("each observation has one weight")
        return np.cov(x, rowvar=rowvar, ddof=int(ddof), fweights=fweights, aweights=aweights)


class TestCorrcoef(OpSweep):
    python_api = "paddle.linalg.corrcoef"
    takes = SIZES
    samples = [{"x": (5, 20)}, {"x": (6, 3), "rowvar": False}]
    refuses = [{"x": (2, 3, 4)}]
    undefined = CENTRING
    reference = np.corrcoef
