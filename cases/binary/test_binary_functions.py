"""Functions of two reals: atan2, hypot, logaddexp, ldexp, copysign, nextafter and gammainc."""

import numpy as np
from scipy import special

from optest import Input, OpSweep, Sample

from .operands import plain_and_broadcast, special_pairs


class TestAtan2(OpSweep):
    op_type = "atan2"
    takes = {"X1": "*shape", "X2": "*shape"}
    samples = [*plain_and_broadcast("X1", "X2"), special_pairs("X1", "X2")]
    returns = {"Out": lambda dtype: "float64" if dtype.kind == "i" else dtype}
    reference = np.arctan2


class TestHypot(OpSweep):
    python_api = "paddle.hypot"
    samples = [
        *plain_and_broadcast("x", "y"),
        special_pairs("x", "y"),
        Sample(
            {"x": np.array([3e20, 3e30]), "y": np.array([4e20, 4e30])},
            name="squares-out-of-range",
            dtype="float32",
            no_gradient=["x", "y"],
        ),
    ]
    reference = np.hypot


class TestLogAddExp(OpSweep):
    python_api = "paddle.logaddexp"
    samples = plain_and_broadcast()
    reference = np.logaddexp


class TestLdexp(OpSweep):
    python_api = "paddle.ldexp"
    takes = {"x": "~shape", "y": Input("~shape", dtype="int32")}
    samples = [
        {"x": (10, 12), "y": (10, 12)},
        Sample(
            {"x": np.array([2.0**-100]), "y": np.int32([130])},
            name="power-out-of-range",
            dtype="float32",
            no_gradient=["x"],
        ),
    ]
    reference = np.ldexp


class TestCopysign(OpSweep):
    op_type = "copysign"
    samples = [*plain_and_broadcast("x", "y"), special_pairs("x", "y")]

    def reference(x, y):
        return np.copysign(x, y).astype(x.dtype)


class Nextafter(OpSweep):
    samples = [*plain_and_broadcast("x", "y"), special_pairs("x", "y")]
    no_gradient = ["x", "y"]
    check_tolerances = {"atol": 0, "rtol": 0}


class TestNextafter(Nextafter):
    op_type = "nextafter"
    takes = {"x": "~shape", "y": "~shape"}
    dtypes = ["float64"]  # a reference is not told the dtype, so float32 has its own class
    reference = np.nextafter


class TestNextafterFloat32(Nextafter):
    op_type = "nextafter"
    dtypes = ["float32"]

    def reference(x, y):
        return np.nextafter(x.astype(np.float32), y.astype(np.float32))


class IncompleteGamma(OpSweep):
    takes = {"x": "*shape", "y": "*shape"}
    samples = [
        {"x": (10, 12), "y": (10, 12)},
        Sample(
            {"x": np.array([200.0, 1000, 50, 2]), "y": np.array([210.0, 990, 5, 0])},
            name="large-and-zero",
            dtype="float64",
            no_gradient=["y"],
        ),
    ]
    domain = (0.01, 6)
    no_gradient = ["x"]


class TestGammaincc(IncompleteGamma):
    op_type = "gammaincc"
    reference = special.gammaincc


class TestGammainc(IncompleteGamma):
    python_api = "paddle.gammainc"
    reference = special.gammainc
