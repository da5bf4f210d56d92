"""Layers of `paddle.nn` with the gradients of their parameters, and small networks."""

import numpy as np
import paddle
from scipy.special import expit, softmax

from optest import OpSweep, Sample


class TestLinearLayer(OpSweep):
    python_api = paddle.nn.Linear
    takes = {
        "input": "n in_features",
        "weight": "in_features out_features",
        "bias": "out_features",
    }
    samples = [
        {"input": (10, 12), "weight": (12, 5), "bias": (5,), "in_features": 12, "out_features": 5},
        {
            "input": (2, 3),
            "weight": (3, 4),
            "in_features": 3,
            "out_features": 4,
            "bias_attr": False,
        },
    ]
    edges = False

    def reference(x, weight, bias=0, **options):
        return x @ weight + bias


class TestBatchNormLayer(OpSweep):
    python_api = paddle.nn.BatchNorm1D
    tensors = {"input": (20, 6), **dict.fromkeys(["weight", "bias", "_mean", "_variance"], (6,))}
    samples = [
        Sample({**tensors, "num_features": 6, "epsilon": 2**-10, "training": True}, "training"),
        Sample({**tensors, "num_features": 6, "epsilon": 2**-10, "training": False}, "evaluating"),
    ]
    domain = {"_variance": (0.5, 2)}
    no_gradient = ["_mean", "_variance"]
    edges = False

    def reference(x, weight, bias, mean, variance, num_features, epsilon, training):
        mean, variance = (x.mean(0), x.var(0)) if training else (mean, variance)
        return (x - mean) / np.sqrt(variance + epsilon) * weight + bias


class TestGruLayer(OpSweep):
    python_api = paddle.nn.GRU
    weights = {
        "weight_ih_l0": (9, 9),
        "weight_hh_l0": (9, 3),
        "bias_ih_l0": (9,),
        "bias_hh_l0": (9,),
    }
    samples = [Sample({"inputs": (3, 4, 9), **weights, "input_size": 9, "hidden_size": 3}, "3x4x9")]
    edges = False

    def reference(x, w_input, w_hidden, b_input, b_hidden, input_size, hidden_size):
        hidden, steps = np.zeros((len(x), hidden_size)), []
        for step in x.swapaxes(0, 1):
            i = np.split(step @ w_input.T + b_input, 3, axis=1)
            h = np.split(hidden @ w_hidden.T + b_hidden, 3, axis=1)
            reset, update = expit(i[0] + h[0]), expit(i[1] + h[1])
            steps.append(hidden := update * hidden + (1 - update) * np.tanh(i[2] + reset * h[2]))
        return np.stack(steps, axis=1), hidden[None]


class TestAttentionLayer(OpSweep):
    python_api = paddle.nn.MultiHeadAttention
    weights = {f"{each}_proj.weight": (6, 6) for each in ("q", "k", "v", "out")}
    options = {"embed_dim": 6, "num_heads": 2, "bias_attr": False}
    samples = [Sample({"query": (4, 5, 6), **weights, **options}, "4x5x6")]
    edges = False

    def reference(x, *weights, embed_dim, num_heads, bias_attr):
        q, k, v = ((x @ w).reshape(*x.shape[:2], num_heads, -1).swapaxes(1, 2) for w in weights[:3])
        shares = softmax(q @ k.swapaxes(2, 3) / np.sqrt(q.shape[-1]), axis=-1)
        return (shares @ v).swapaxes(1, 2).reshape(x.shape) @ weights[3]


def perceptron(x, first, second):
    return paddle.matmul(paddle.tanh(paddle.matmul(x, first)), second)


class TestPerceptron(OpSweep):
    """A network that solves a differential equation is trained through its second derivative."""

    python_api = perceptron
    samples = [{"x": (50, 2), "first": (2, 4), "second": (4, 3)}]
    switches = {"check_grad3": True}
    edges = False

    def reference(x, first, second):
        return np.tanh(x @ first) @ second


def bump(x, side):
    constant, square = paddle.ones([1], x.dtype), x * x
    return paddle.tanh(constant + square if side == "left" else square + constant)


class TestConstantTerm(OpSweep):
    """The higher orders of an operator are checked with no frozen input. Here `add` has one."""

    python_api = bump
    samples = [{"x": (10, 12), "side": "left"}, {"x": (10, 12), "side": "right"}]
    dtypes = ["float64"]
    switches = {"check_grad3": True}
    edges = False

    def reference(x, side):
        return np.tanh(1 + x * x)
