import numpy as np
from scipy import special

from cases.unary.curves import Curve
from optest import OpTest

NEGATIVE_BETWEEN_POLES = np.array([-7.5, -3.25, -1.75, -0.5, -0.125])


class Gamma(Curve):
    span = (0.2, 12)
    extremes = [np.nan, 1e-3, 1, 2, 50, 800, np.inf]

    def test_negative(self):
        self.compare(NEGATIVE_BETWEEN_POLES)


class TestLgamma(Gamma, OpTest):
    op_type = "lgamma"
    reference = special.gammaln
    extremes = [*Gamma.extremes, -1, 0]


class TestGammaln(TestLgamma):
    op_type = "gammaln"
    names = ("x", "out")


class TestDigamma(Gamma, OpTest):
    op_type = "digamma"
    reference = special.digamma


class TestPolygamma(Gamma, OpTest):
    op_type = "polygamma"
    names = ("x", "out")
    attrs = {"n": 1}

    def reference(x, n):
        return special.polygamma(n, x)

    def test_higher_order(self):
        self.attrs = {"n": 4}
        self.compare(self.draw())


class Bessel(Curve):
    names = ("x", "out")
    span = (-12, 12)  # the usual expansions change at 8
    extremes = [np.nan, -800, -50, 0, 1, 8, 50, 800]  # SciPy has no value at infinity

    def test_gradient_at_zero(self):
        self.compare(np.array([-0.5, 0, 0.5]))


class TestI0(Bessel, OpTest):
    op_type = "i0"
    reference = special.i0


class TestI0e(Bessel, OpTest):
    op_type = "i0e"
    reference = special.i0e


class TestI1(Bessel, OpTest):
    op_type = "i1"
    reference = special.i1


class TestI1e(Bessel, OpTest):
    op_type = "i1e"
    reference = special.i1e


class TestErfinv(Curve, OpTest):
    op_type = "erfinv"
    reference = special.erfinv
    span = (-0.99, 0.99)

    def test_near_zero(self):
        self.compare(np.array([-3e-13, 1e-17, 2e-11]))


class TestLogit(Curve, OpTest):
    op_type = "logit"
    span = (0.01, 0.99)
    attrs = {"eps": 0.125}

    def reference(x, eps):
        return special.logit(np.clip(x, eps, 1 - eps) if eps else x)

    def test_without_clamping(self):
        self.attrs = {"eps": 0.0}
        self.test_float64()
        self.test_extremes()
