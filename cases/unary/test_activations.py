"""The smooth activations: sigmoid, silu, swish, gelu, mish, softplus, softsign, stanh and kin."""

import numpy as np
from scipy import special

from optest import OpSweep

from .elementwise import FAR_FROM_ZERO, FLAT, PLAIN, Elementwise, times


def silu(x):
    return x / (1 + np.exp(-x))


class TestSigmoid(OpSweep):
    op_type = "sigmoid"
    samples = [PLAIN]

    def reference(x):
        return 1 / (1 + np.exp(-x))


class TestLogSigmoid(OpSweep):
    op_type = "logsigmoid"
    samples = [FLAT, FAR_FROM_ZERO]
    # Within a quarter turn of the real axis, all formulas take the same branch of the logarithm.
    prepare = {"X": lambda x: x.real + 1j * np.tanh(x.imag) if np.iscomplexobj(x) else x}

    def reference(x):
        return -np.log(1 + np.exp(-x)) if np.iscomplexobj(x) else special.log_expit(x)


class TestSilu(Elementwise):
    op_type = "silu"
    reference = silu


class TestSiluFunction(OpSweep):
    python_api = "paddle.nn.functional.silu"
    samples = [{"x": (120,)}]
    reference = silu


class TestSiluFunctionInPlace(OpSweep):
    python_api, since = "paddle.nn.functional.silu", "3.2"
    samples = [{"x": (12,), "inplace": True}]
    updates_inputs = {"Out": "x"}
    no_gradient, dtypes, edges = ["x"], ["float64"], False

    def reference(x, inplace):
        return silu(x)


class TestSwish(OpSweep):
    op_type = "swish"
    samples = [FLAT, FAR_FROM_ZERO]
    reference = silu


class TestGelu(OpSweep):
    op_type = "gelu"
    takes = {"approximate": [False, True]}
    samples = [{"X": (10, 12), "approximate": False}, {"X": (10, 12), "approximate": True}]

    def reference(x, approximate):
        if approximate:
            return x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))) / 2
        return x * special.ndtr(x)


class TestMish(OpSweep):
    op_type = "mish"
    takes = {"threshold": [20.0, 40.0]}
    samples = [
        {"X": (120,), "threshold": 20.0},
        {"X": np.linspace(-4, 4, 12), "threshold": 1.0},
        FAR_FROM_ZERO,
    ]

    def reference(x, threshold=20.0):
        return x * np.tanh(np.where(x > threshold, x, np.logaddexp(0, x)))


class TestSoftplus(OpSweep):
    op_type = "softplus"
    takes = {"beta": [0.5, 1.0, 2.0], "threshold": [1.5, 20.0]}
    samples = [FLAT, {"X": (30,), "beta": 2.0, "threshold": 1.5}]

    def reference(x, beta=1.0, threshold=20.0):
        return np.where(beta * x.real > threshold, x, np.log1p(np.exp(beta * x)) / beta)


class TestSoftRelu(OpSweep):
    op_type = "soft_relu"
    takes = {"threshold": [0.5, 2.0, 40.0]}
    samples = [{"X": (120,), "threshold": 2.0}]
    prepare = {"X": times(2)}

    def reference(x, threshold):
        return np.log1p(np.exp(np.clip(x, -threshold, threshold)))


class TestSoftsign(Elementwise):
    op_type = "softsign"

    def reference(x):
        return x / (1 + abs(x))


class TestStanh(OpSweep):
    op_type = "stanh"
    takes = {"scale_a": [-1.0, 0.0, 0.625], "scale_b": [-1.0, 0.0, 1.75]}
    samples = [{"X": (120,), "scale_a": 0.625, "scale_b": 1.75}]

    def reference(x, scale_a, scale_b):
        return scale_b * np.tanh(scale_a * x)


class TestTanhShrink(Elementwise):
    op_type = "tanh_shrink"

    def reference(x):
        return x - np.tanh(x)
