"""The gamma, Bessel and error functions, and logit."""

import numpy as np
from scipy import special

from optest import OpSweep, Sample

from .elementwise import (
    EXTREMES,
    NEAR_ZERO,
    OUTSIDE_THE_DOMAIN,
    Elementwise,
    only_output,
    times,
)

BETWEEN_POLES = np.array([-7.5, -3.25, -1.75, -0.5, -0.125])


def gamma_samples(slot, **attrs):
    return [
        {slot: (120,), **attrs},
        Sample({slot: BETWEEN_POLES, **attrs}, name="negative"),
        Sample({slot: np.array([1e-3, 1, 2, 50]), **attrs}, name="small-and-whole"),
    ]


class Gamma(OpSweep):
    domain = (0, np.inf)
    prepare = dict.fromkeys(["X", "x"], times(4))


class TestLgamma(Gamma):
    op_type = "lgamma"
    undefined = {"zeros": "a pole has no slope. The sample `poles` checks the output"}
    samples = [*gamma_samples("X"), only_output("poles", [-1, 0, 3])]
    reference = special.gammaln


class TestGammaln(Gamma):
    op_type = "gammaln"
    samples = [*gamma_samples("x"), only_output("poles", [-1, 0, 3], "x")]
    reference = special.gammaln


class TestMultigammaln(OpSweep):
    python_api = "paddle.multigammaln"
    takes = {"p": range(1, 5)}
    samples = [{"x": (120,), "p": 3}, {"x": (3, 4), "p": 1}]
    domain = (1.75, np.inf)  # above (p - 1) / 2

    def reference(x, p):
        terms = sum(special.gammaln(x - j / 2) for j in range(p))
        return p * (p - 1) / 4 * np.log(np.pi) + terms


class TestDigamma(Gamma):
    op_type = "digamma"
    samples = [
        *gamma_samples("X"),
        Sample({"X": np.array([-7.5])}, "negative-in-float32", dtype="float32"),
    ]
    undefined = dict.fromkeys(["zeros", "limits-negative-zero"], "the pole has two signs")
    reference = special.digamma


class TestPolygamma(Gamma):
    op_type = "polygamma"
    takes = {"n": range(1, 7)}
    samples = [*gamma_samples("x", n=1), {"x": (30,), "n": 4}]

    def reference(x, n):
        if n == 0:
            raise NotImplementedError("the function calls digamma for this order")
        return special.polygamma(n, x)


class Bessel(OpSweep):
    samples = [{"x": (120,)}, Sample({"x": np.array([-50.0, -8, 8, 50])}, name="from-8-on")]
    prepare = {"x": times(6)}  # the usual expansions change at 8


class TestI0(Bessel):
    op_type = "i0"
    samples = [
        *Bessel.samples,
        Sample(
            {"x": np.array([91.0])}, "largest-result-in-float32", dtype="float32", no_gradient=["x"]
        ),
    ]

    def reference(x):
        return np.where(np.isinf(x), np.inf, special.i0(x))  # SciPy gives NaN for the limit


class TestI0e(Bessel):
    op_type = "i0e"
    reference = special.i0e


class TestI1(Bessel):
    op_type = "i1"

    def reference(x):
        return np.where(np.isinf(x), x, special.i1(x))  # SciPy gives NaN for the limits


class TestI1e(Bessel):
    op_type = "i1e"
    reference = special.i1e


class TestErf(Elementwise):
    op_type = "erf"
    reference = special.erf


class TestErfinv(OpSweep):
    op_type = "erfinv"
    samples = [
        {"X": (120,)},
        Sample({"X": np.array([-0.99, 0.99])}, name="near-the-ends"),
        NEAR_ZERO,
        OUTSIDE_THE_DOMAIN,
    ]
    domain = (-1, 1)
    reference = special.erfinv


class TestLogit(OpSweep):
    op_type = "logit"
    takes = {"eps": [0.0, 0.125, 0.25]}
    samples = [
        {"X": (120,), "eps": 0.125},
        {"X": (30,), "eps": 0.0},
        only_output("clamped", EXTREMES, eps=0.125),
        only_output("outside-the-domain", EXTREMES, eps=0.0),
    ]
    domain = (0, 1)

    def reference(x, eps):
        return special.logit(np.clip(x, eps, 1 - eps) if eps else x)
