"""A product of matrices, and what the predictor fuses into it."""

import numpy as np
import paddle
import paddle.nn.functional as F
from scipy import special

from .composites import (
    IN_NUMPY,
    IN_PADDLE,
    Composite,
    and_also,
    scaled,
    with_each_activation,
)

# The result is square, so a bias fits its rows as well as its columns.
PAIR = {"x": (2, 4, 6), "w": (6, 4)}


def matmul_plus(x, w, y, activation="none", transpose_y=False, two_users=False):
    between = paddle.matmul(x, w, transpose_y=transpose_y)
    return and_also(IN_PADDLE[activation](between + y), between, two_users)


class TestMatmulPlus(Composite):
    python_api = matmul_plus
    samples = [
        PAIR | {"y": (4,)},
        PAIR | {"y": (1, 4)},
        PAIR | {"y": (4, 1)},
        PAIR | {"y": (2, 4, 4)},
        PAIR | {"y": (2, 4, 4), "activation": "relu"},
        PAIR | {"y": (3, 2, 4, 4)},
        PAIR | {"y": (4,), "two_users": True},
        PAIR | {"w": (4, 6), "y": (4,), "transpose_y": True},
        *with_each_activation(PAIR | {"y": (4,)}),
    ]

    def reference(x, w, y, activation="none", transpose_y=False, two_users=False):
        between = x @ (w.T if transpose_y else w)
        return and_also(IN_NUMPY[activation](between + y), between, two_users)


def matmul_activation(x, w, activation, two_users=False):
    between = paddle.matmul(x, w)
    return and_also(IN_PADDLE[activation](between), between, two_users)


class TestMatmulActivation(Composite):
    python_api = matmul_activation
    samples = [*with_each_activation(PAIR), PAIR | {"activation": "relu", "two_users": True}]

    def reference(x, w, activation, two_users=False):
        return and_also(IN_NUMPY[activation](x @ w), x @ w, two_users)


def matmul_scaled(x, w, where, scale=2.5, offset=0.0, offset_first=False, activation="none"):
    def at(place, tensor):
        return paddle.scale(tensor, scale, offset, not offset_first) if place in where else tensor

    return IN_PADDLE[activation](at("after", paddle.matmul(at("x", x), at("w", w))))


class TestMatmulScaled(Composite):
    python_api = matmul_scaled
    samples = [
        PAIR | {"where": ["after"]},
        PAIR | {"where": ["after"], "offset": 0.5},
        PAIR | {"where": ["after"], "offset": 0.5, "offset_first": True},
        PAIR | {"where": ["after"], "scale": -2.0, "activation": "relu"},
        PAIR | {"where": ["x"]},
        PAIR | {"where": ["x"], "offset": 0.5},
        PAIR | {"where": ["x", "w", "after"]},
        {"x": (2, 4, 6), "w": (2, 6, 3), "where": ["after"]},
        {"x": (2, 4, 6), "w": (2, 6, 3), "where": ["w"]},
    ]

    def reference(x, w, where, scale=2.5, offset=0.0, offset_first=False, activation="none"):
        def at(place, array):
            return scaled(array, scale, offset, offset_first) if place in where else array

        return IN_NUMPY[activation](at("after", at("x", x) @ at("w", w)))


def heads_times(x, w, perm, transpose_x=False, two_users=False):
    heads = x.reshape([0, 4, 3, 4]).transpose(perm)
    return and_also(paddle.matmul(heads, w, transpose_x=transpose_x), heads, two_users)


class TestSplitHeadsThenMatmul(Composite):
    python_api = heads_times
    plain = {"x": (2, 4, 12), "w": (2, 3, 4, 5), "perm": [0, 2, 1, 3]}
    samples = [
        plain,
        plain | {"perm": [0, 2, 3, 1]},
        plain | {"transpose_x": True},
        plain | {"two_users": True},
    ]

    def reference(x, w, perm, transpose_x=False, two_users=False):
        heads = x.reshape(len(x), 4, 3, 4).transpose(perm)
        return and_also((heads.swapaxes(-1, -2) if transpose_x else heads) @ w, heads, two_users)


def joined_heads(x, w, perm, shape):
    return paddle.matmul(x, w).transpose(perm).reshape(shape)


class TestMatmulThenJoinHeads(Composite):
    python_api = joined_heads
    plain = {"x": (2, 3, 4, 6), "w": (2, 3, 6, 5), "perm": [0, 2, 1, 3]}
    samples = [
        plain | {"shape": [0, 0, 15]},
        plain | {"shape": [0, 12, 5]},
        plain | {"perm": [0, 3, 1, 2], "shape": [0, 0, 12]},
    ]

    def reference(x, w, perm, shape):
        turned = (x @ w).transpose(perm)
        return turned.reshape([size or turned.shape[at] for at, size in enumerate(shape)])


def flat_matmul_plus(x, w, y):
    return paddle.matmul(x.reshape([-1, 6]), w.reshape([6, 4])).reshape([-1, 4, 4]) + y


class TestFlatMatmulPlus(Composite):
    python_api = flat_matmul_plus
    samples = [
        {"x": (2, 4, 6), "w": (3, 8), "y": (4,)},
        {"x": (2, 4, 6), "w": (3, 8), "y": (4, 1)},
        {"x": (2, 24), "w": (3, 8), "y": (4,)},
    ]

    def reference(x, w, y):
        return (x.reshape(-1, 6) @ w.reshape(6, 4)).reshape(-1, 4, 4) + y


def linear_then(x, w, y, step):
    result = paddle.matmul(x, w) + y
    if step == "reshape":
        return result.reshape([-1, 16])
    return paddle.scale(result, 2.5, 0.5 * (step == "offset"))


class TestLinearThen(Composite):
    python_api = linear_then
    samples = [PAIR | {"y": (4,), "step": step} for step in ("reshape", "scale", "offset")]

    def reference(x, w, y, step):
        result = x @ w + y
        return (
            result.reshape(-1, 16) if step == "reshape" else 2.5 * result + 0.5 * (step == "offset")
        )


def self_attention(x, order=(0, 1, 2), axis=-1):
    parts = x.transpose([2, 0, 3, 1, 4])
    query, key, value = parts[order[0]], parts[order[1]], parts[order[2]]
    weights = F.softmax(paddle.matmul(query, key.transpose([0, 1, 3, 2])), axis)
    return paddle.matmul(weights, value).transpose([0, 2, 1, 3])


class TestSelfAttention(Composite):
    python_api = self_attention
    packed = {"x": (2, 16, 3, 4, 8)}
    samples = [packed, packed | {"order": [2, 0, 1]}, packed | {"axis": 2}]

    def reference(x, order=(0, 1, 2), axis=-1):
        query, key, value = np.take(x.transpose(2, 0, 3, 1, 4), order, 0)
        return (special.softmax(query @ key.swapaxes(-1, -2), axis) @ value).swapaxes(1, 2)
