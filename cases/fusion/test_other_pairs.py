"""What the predictor fuses where there is neither a convolution nor a product of matrices."""

import operator

import numpy as np
import paddle
import paddle.nn.functional as F

from .composites import (
    IN_NUMPY,
    IN_PADDLE,
    Composite,
    and_also,
    normalised,
    scaled,
    statistics,
    with_each_activation,
)

PAIR = {"x": (2, 3, 5), "y": (2, 3, 5)}


def arithmetic_then(x, y, name="add", activation="none", scale=None, offset=0.0, two_users=False):
    between = getattr(operator, name)(x, y)
    result = IN_PADDLE[activation](between)
    return and_also(
        result if scale is None else paddle.scale(result, scale, offset), between, two_users
    )


class TestArithmeticThen(Composite):
    python_api = arithmetic_then
    samples = [
        *with_each_activation(PAIR),
        PAIR | {"name": "mul", "activation": "tanh"},
        {"x": (5,), "y": (2, 3, 5), "name": "sub", "activation": "relu"},
        PAIR | {"activation": "relu", "two_users": True},
        PAIR | {"scale": 2.5},
        PAIR | {"scale": 2.5, "offset": 0.5},
        PAIR | {"scale": 1.0, "offset": 0.5},
        PAIR | {"scale": -2.0, "activation": "relu"},
        PAIR | {"name": "truediv", "scale": 2.5},
    ]

    def reference(x, y, name="add", activation="none", scale=1.0, offset=0.0, two_users=False):
        between = getattr(operator, name)(x, y)
        return and_also(scaled(IN_NUMPY[activation](between), scale, offset), between, two_users)


def norm_activation(x, mean, variance, gamma, beta, activation="relu", layout="NCHW"):
    between = F.batch_norm(x, mean, variance, gamma, beta, epsilon=2**-16, data_format=layout)
    return IN_PADDLE[activation](between)


class TestNormActivation(Composite):
    python_api = norm_activation
    domain = {"variance": (0.5, 2)}
    plain = {"x": (2, 4, 4, 4)} | statistics(4)
    samples = [plain, plain | {"layout": "NHWC"}, plain | {"activation": "relu6"}]

    def reference(x, mean, variance, gamma, beta, activation="relu", layout="NCHW"):
        return IN_NUMPY[activation](normalised(x, mean, variance, gamma, beta, layout=layout))


def softplus_activation(x, activation, beta=1.0):
    return IN_PADDLE[activation](F.softplus(x, beta))


class TestSoftplusActivation(Composite):
    python_api = softplus_activation
    samples = [
        *with_each_activation({"x": (2, 9)}),
        {"x": (2, 9), "activation": "tanh", "beta": 2.0},
    ]

    def reference(x, activation, beta=1.0):
        return IN_NUMPY[activation](np.logaddexp(0, beta * x) / beta)


def shuffle_channels(x, split, perm, shape):
    return x.reshape(split).transpose(perm).reshape(shape)


class TestShuffleChannels(Composite):
    python_api = shuffle_channels
    plain = {"x": (2, 12, 5, 6), "split": [-1, 3, 4, 5, 6], "perm": [0, 2, 1, 3, 4]}
    samples = [
        plain | {"shape": [-1, 12, 5, 6]},
        plain | {"shape": [-1, 12, 6, 5]},
        plain | {"perm": [0, 2, 1, 4, 3], "shape": [-1, 12, 5, 6]},
        plain | {"split": [-1, 2, 6, 5, 6], "shape": [-1, 12, 5, 6]},
    ]

    def reference(x, split, perm, shape):
        return x.reshape(split).transpose(perm).reshape(shape)


def squeeze_transpose(x, axes, perm):
    return paddle.squeeze(x, axes).transpose(perm)


class TestSqueezeTranspose(Composite):
    python_api = squeeze_transpose
    samples = [
        {"x": (2, 3, 1, 5), "axes": [2], "perm": [0, 2, 1]},
        {"x": (2, 3, 1, 5), "axes": [-2], "perm": [2, 0, 1]},
        {"x": (2, 1, 3, 1, 5), "axes": [1], "perm": [0, 3, 2, 1]},
    ]

    def reference(x, axes, perm):
        return x.squeeze(tuple(axes)).transpose(perm)


def transpose_then(x, axes=None, shape=None):
    turned = x.transpose([0, 2, 1])
    return turned.reshape(shape) if axes is None else paddle.unsqueeze(turned, axes)


class TestTransposeThen(Composite):
    python_api = transpose_then
    samples = [
        {"x": (2, 3, 5), "axes": [1]},
        {"x": (2, 3, 5), "axes": [-1]},
        {"x": (2, 3, 5), "axes": [0, 3]},
        {"x": (2, 3, 5), "shape": [-1, 15]},
        {"x": (2, 3, 5), "shape": [3, 10]},
    ]

    def reference(x, axes=None, shape=None):
        turned = x.transpose(0, 2, 1)
        return turned.reshape(shape) if axes is None else np.expand_dims(turned, axes)
