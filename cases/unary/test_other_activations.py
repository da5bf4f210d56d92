"""The less used activations."""

import numpy as np
from scipy import special

from cases.unary.curves import ComplexCurve, Curve
from optest import OpTest


class Saturating(Curve):
    """For the functions that are built on `exp`, which overflows past 710."""

    def test_large(self):
        self.compare(np.array([-800.0, -30, -1, 1, 30, 800]))


class TestCelu(Saturating, OpTest):
    op_type = "celu"
    attrs = {"alpha": 0.75}

    def reference(x, alpha):
        return np.maximum(x, 0) + np.minimum(alpha * np.expm1(x / alpha), 0)

    def test_negative_alpha(self):
        self.attrs = {"alpha": -2.0}
        self.compare(self.draw())


class TestSelu(Saturating, OpTest):
    op_type = "selu"
    attrs = {"scale": 1.25, "alpha": 1.75}

    def reference(x, scale, alpha):
        return scale * np.where(x > 0, x, alpha * np.expm1(x))


class TestSwish(Saturating, OpTest):
    op_type = "swish"

    def reference(x):
        return x * special.expit(x)


class TestMish(Saturating, OpTest):
    op_type = "mish"
    attrs = {"threshold": 20.0}

    def reference(x, threshold):
        return x * np.tanh(np.where(x > threshold, x, np.logaddexp(0, x)))

    def test_low_threshold(self):
        self.attrs = {"threshold": 1.0}
        self.compare(self.draw())


class TestLogSigmoid(Saturating, ComplexCurve, OpTest):
    op_type = "logsigmoid"

    def reference(x):
        return -np.log(1 + np.exp(-x)) if np.iscomplexobj(x) else special.log_expit(x)


class TestSoftRelu(Curve, OpTest):
    op_type = "soft_relu"
    attrs = {"threshold": 2.0}

    def reference(x, threshold):
        return np.log1p(np.exp(np.clip(x, -threshold, threshold)))


class TestSoftsign(ComplexCurve, OpTest):
    op_type = "softsign"

    def reference(x):
        return x / (1 + abs(x))


class TestStanh(ComplexCurve, OpTest):
    op_type = "stanh"
    attrs = {"scale_a": 0.625, "scale_b": 1.75}

    def reference(x, scale_a, scale_b):
        return scale_b * np.tanh(scale_a * x)


class TestTanhShrink(Curve, OpTest):
    op_type = "tanh_shrink"

    def reference(x):
        return x - np.tanh(x)


class TestHardSigmoid(Curve, OpTest):
    op_type = "hard_sigmoid"
    attrs = {"slope": 0.25, "offset": 0.375}

    def reference(x, slope, offset):
        return np.clip(slope * x + offset, 0, 1)


class TestHardTanh(Curve, OpTest):
    op_type = "brelu"
    attrs = {"t_min": -1.0, "t_max": 2.5}

    def reference(x, t_min, t_max):
        return np.clip(x, t_min, t_max)


class TestHardShrink(Curve, OpTest):
    op_type = "hard_shrink"
    attrs = {"threshold": 1.0}

    def reference(x, threshold):
        return np.where(abs(x) <= threshold, 0, x)


class TestSoftShrink(Curve, OpTest):
    op_type = "softshrink"
    attrs = {"lambda": 1.0}

    def reference(x, **attrs):
        return x - np.clip(x, -attrs["lambda"], attrs["lambda"])


class TestThresholdedRelu(Curve, OpTest):
    op_type = "thresholded_relu"
    since = "3.0"
    attrs = {"threshold": -1.0}

    def reference(x, threshold, value=0.0):
        return np.where(x <= threshold, value, x)

    def test_value(self):
        self.attrs = {"threshold": 1.5, "value": -0.25}
        self.compare(self.draw())
