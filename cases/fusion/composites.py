"""What the cases of the predictor's fusion passes share."""

import numpy as np
import paddle
import paddle.nn.functional as F
from scipy import special

from optest import OpSweep

# Paddle's function and NumPy's. Some have settings that a fused kernel must not lose.
ACTIVATIONS = {
    "none": (lambda x: x, lambda x: x),
    "relu": (F.relu, lambda x: np.maximum(x, 0)),
    "relu6": (F.relu6, lambda x: np.clip(x, 0, 6)),
    "abs": (paddle.abs, np.abs),
    "tanh": (paddle.tanh, np.tanh),
    "sigmoid": (F.sigmoid, special.expit),
    "swish": (F.swish, lambda x: x * special.expit(x)),
    "mish": (F.mish, lambda x: x * np.tanh(np.logaddexp(0, x))),
    "gelu": (F.gelu, lambda x: x * special.ndtr(x)),
    "gelu_tanh": (
        lambda x: F.gelu(x, approximate=True),
        lambda x: x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))),
    ),
    "hardswish": (F.hardswish, lambda x: x * np.clip(x + 3, 0, 6) / 6),
    "hardsigmoid": (
        lambda x: F.hardsigmoid(x, 0.25, 0.375),
        lambda x: np.clip(x / 4 + 0.375, 0, 1),
    ),
    "leaky_relu": (lambda x: F.leaky_relu(x, 0.25), lambda x: np.where(x > 0, x, x / 4)),
    "clip": (lambda x: paddle.clip(x, -0.5, 0.75), lambda x: np.clip(x, -0.5, 0.75)),
}
IN_PADDLE = {name: pair[0] for name, pair in ACTIVATIONS.items()}
IN_NUMPY = {name: pair[1] for name, pair in ACTIVATIONS.items()}


class Composite(OpSweep):
    """The operators' own cases have the other dtypes, edges and gradients."""

    dtypes = ["float32"]
    edges = False
    no_gradient = ("Out", "Out1")


def with_each_activation(sample):
    return [sample | {"activation": name} for name in ACTIVATIONS if name != "none"]


def and_also(result, between, two_users):
    """A result in between that has a second user must not be fused away."""
    return (result, between) if two_users else result


def scaled(x, scale=1.0, offset=0.0, offset_first=False):
    """`paddle.scale`."""
    return (x + offset) * scale if offset_first else x * scale + offset


def normalised(x, mean, variance, gamma, beta, epsilon=2**-16, layout="NCHW"):
    """Batch norm, as in inference."""
    shape = [-1] + [1] * (x.ndim - 2) * (layout == "NCHW")
    mean, variance, gamma, beta = (each.reshape(shape) for each in (mean, variance, gamma, beta))
    return (x - mean) / np.sqrt(variance + epsilon) * gamma + beta


def statistics(channels):
    return dict.fromkeys(["mean", "variance", "gamma", "beta"], (channels,))
