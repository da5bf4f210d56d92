"""A convolution, and what the predictor fuses into it."""

import numpy as np
import paddle
import paddle.nn.functional as F

from ..nn.convolving import as_function, convolve, convolve_transposed
from .composites import (
    IN_NUMPY,
    IN_PADDLE,
    Composite,
    and_also,
    normalised,
    statistics,
    with_each_activation,
)

conv, conv_transposed = as_function(convolve), as_function(convolve_transposed)
# The result has 4 channels, 4 rows and 4 columns, so a bias fits each of those axes.
IMAGE = {"x": (2, 3, 6, 6), "w": (4, 3, 3, 3)}
LAST = {"x": (2, 6, 6, 3), "w": (4, 3, 3, 3), "data_format": "NHWC"}
SMALL_IMAGE = {"x": (5, 3, 2, 2), "w": (3, 4, 3, 3)}


def conv_plus(x, w, y, activation="none", y_first=False, two_users=False, **attrs):
    between = (F.conv2d if x.ndim == 4 else F.conv3d)(x, w, **attrs)
    total = y + between if y_first else between + y
    return and_also(IN_PADDLE[activation](total), between, two_users)


class TestConvPlus(Composite):
    python_api = conv_plus
    volume = {"x": (2, 3, 5, 5, 5), "w": (4, 3, 2, 2, 2)}
    samples = [
        IMAGE | {"y": (1, 4, 1, 1)},
        IMAGE | {"y": (1, 4, 1, 1), "activation": "relu"},
        IMAGE | {"y": (1, 4, 1, 1), "two_users": True},
        IMAGE | {"y": (1, 1, 4, 1)},
        IMAGE | {"y": (4,)},
        IMAGE | {"y": (1,)},
        LAST | {"y": (4,)},
        LAST | {"y": (1, 4, 1, 1)},
        IMAGE | {"y": (2, 4, 4, 4)},
        IMAGE | {"y": (2, 4, 4, 4), "y_first": True, "activation": "relu"},
        IMAGE | {"y": (2, 4, 1, 1)},
        volume | {"y": (1, 4, 1, 1, 1)},
        volume | {"y": (4,)},
    ]

    def reference(x, w, y, activation="none", y_first=False, two_users=False, **attrs):
        between = conv(x, w, **attrs)
        return and_also(IN_NUMPY[activation](between + y), between, two_users)


def conv_residual(x, w, bias, shortcut_is_returned=False):
    shortcut = paddle.sin(x)
    total = F.conv2d(x, w, bias, padding=1) + shortcut
    return and_also(total, paddle.cos(shortcut) * total, shortcut_is_returned)


class TestConvResidual(Composite):
    """The fused kernel adds in place, so a later user of the shortcut may read the sum."""

    python_api = conv_residual
    block = {"x": (2, 4, 5, 5), "w": (4, 4, 3, 3), "bias": (4,)}
    samples = [block, block | {"shortcut_is_returned": True}]

    def reference(x, w, bias, shortcut_is_returned=False):
        total = conv(x, w, bias, padding=1) + np.sin(x)
        return and_also(total, np.cos(np.sin(x)) * total, shortcut_is_returned)


def conv_activation(x, w, activation, two_users=False, **attrs):
    between = F.conv2d(x, w, **attrs)
    return and_also(IN_PADDLE[activation](between), between, two_users)


class TestConvActivation(Composite):
    python_api = conv_activation
    samples = [
        *with_each_activation(IMAGE),
        IMAGE | {"activation": "relu", "two_users": True},
        {"x": (2, 3, 6, 6), "w": (3, 1, 3, 3), "groups": 3, "activation": "relu"},
    ]

    def reference(x, w, activation, two_users=False, **attrs):
        between = conv(x, w, **attrs)
        return and_also(IN_NUMPY[activation](between), between, two_users)


def depthwise_conv(x, w):
    """On the CPU, `conv2d` does not choose this operator, but a model from a GPU has it."""
    options = [1, 1], [0, 0], "EXPLICIT", x.shape[1], [1, 1], "NCHW"
    return F.relu(paddle._C_ops.depthwise_conv2d(x, w, *options))


class TestDepthwiseConv(Composite):
    python_api = depthwise_conv
    samples = [{"x": (2, 3, 6, 6), "w": (3, 1, 4, 4)}, {"x": (2, 3, 6, 6), "w": (6, 1, 4, 4)}]

    def reference(x, w):
        return np.maximum(conv(x, w, groups=x.shape[1]), 0)


def convs_joined(x, w, v, activation, second="conv", two_users=False):
    other = F.conv2d(x, v) if second == "conv" else paddle.sin(F.conv2d(x, v))
    between = paddle.concat([F.conv2d(x, w), other], 1)
    return and_also(IN_PADDLE[activation](between), other, two_users)


class TestConvsJoined(Composite):
    python_api = convs_joined
    both = IMAGE | {"v": (5, 3, 3, 3)}
    samples = [
        *(
            IMAGE | {"v": (5, 3, 3, 3), "activation": each}
            for each in ("relu", "clip", "gelu_tanh")
        ),
        both | {"activation": "relu", "second": "sine"},
        both | {"activation": "relu", "two_users": True},
    ]

    def reference(x, w, v, activation, second="conv", two_users=False):
        other = conv(x, v) if second == "conv" else np.sin(conv(x, v))
        between = np.concatenate([conv(x, w), other], 1)
        return and_also(IN_NUMPY[activation](between), other, two_users)


def conv_norm(x, w, mean, variance, gamma, beta, y=None, transposed=False, epsilon=2**-16, **attrs):
    between = (F.conv2d_transpose if transposed else F.conv2d)(x, w, **attrs)
    between = between if y is None else between + y
    layout = attrs.get("data_format", "NCHW")
    return F.batch_norm(between, mean, variance, gamma, beta, epsilon=epsilon, data_format=layout)


class TestConvNorm(Composite):
    python_api = conv_norm
    domain = {"variance": (0.5, 2)}
    plain, transposed = IMAGE | statistics(4), SMALL_IMAGE | statistics(4) | {"transposed": True}
    samples = [
        plain,
        plain | {"epsilon": 0.25},
        plain | {"y": (1, 4, 1, 1)},
        plain | {"y": (4,)},
        LAST | statistics(4),
        transposed,
        transposed | {"y": (1, 4, 1, 1)},
        transposed | {"y": (4,)},
        transposed | {"y": (1,)},
        transposed | {"x": (5, 6, 2, 2), "w": (6, 2, 3, 3), "groups": 2},
    ]

    def reference(
        x, w, mean, variance, gamma, beta, y=0, transposed=False, epsilon=2**-16, **attrs
    ):
        between = (conv_transposed if transposed else conv)(x, w, **attrs) + y
        layout = attrs.get("data_format", "NCHW")
        return normalised(between, mean, variance, gamma, beta, epsilon, layout)


def conv_transposed_plus(x, w, y, **attrs):
    return F.conv2d_transpose(x, w, **attrs) + y


class TestConvTransposedPlus(Composite):
    python_api = conv_transposed_plus
    samples = [
        SMALL_IMAGE | {"y": (1, 4, 1, 1)},
        SMALL_IMAGE | {"y": (4,)},
        SMALL_IMAGE | {"y": (1, 4, 1, 1), "stride": 2, "output_padding": 1},
    ]

    def reference(x, w, y, **attrs):
        return conv_transposed(x, w, **attrs) + y
