"""Layers of `paddle.nn` with the gradients of their parameters, and small networks."""

from functools import partial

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


class TestBatchNormLayerWithChannelsLast(OpSweep):
    python_api = paddle.nn.BatchNorm1D
    first = {"input": (2, 4, 3), **dict.fromkeys(["weight", "_mean", "_variance"], (3,))}
    first |= {"num_features": 3, "epsilon": 2**-11, "data_format": "NLC", "bias_attr": False}
    samples = [
        Sample(first | {"use_global_stats": False}, "without-a-bias"),
        Sample(first | {"use_global_stats": True}, "running-statistics-in-training"),
    ]
    domain, no_gradient = TestBatchNormLayer.domain, TestBatchNormLayer.no_gradient
    dtypes, edges = ["float64"], False

    def reference(x, weight, mean, variance, epsilon, use_global_stats, **_):
        if not use_global_stats:
            mean, variance = x.mean((0, 1)), x.var((0, 1))
        return (x - mean) / np.sqrt(variance + epsilon) * weight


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


class TestDeepGruLayer(OpSweep):
    """Two layers run both ways. In evaluation, nothing is dropped between them."""

    python_api = paddle.nn.GRU
    weights = {
        f"{name}_l{layer}{way}": shape
        for layer, width in enumerate([3, 4])
        for way in ("", "_reverse")
        for name, shape in {
            "weight_ih": (6, width),
            "weight_hh": (6, 2),
            "bias_ih": (6,),
            "bias_hh": (6,),
        }.items()
    }
    options = {"input_size": 3, "hidden_size": 2, "num_layers": 2, "direction": "bidirect"}
    options |= {"time_major": True, "dropout": 0.5, "training": False}
    samples = [Sample({"inputs": (3, 2, 3), **weights, **options}, "time-first")]
    no_gradient, dtypes, edges = ["inputs", *weights], ["float64"], False

    def reference(x, *weights, input_size, hidden_size, **_):
        run = partial(TestGruLayer.reference, input_size=input_size, hidden_size=hidden_size)
        x, states = x.swapaxes(0, 1), []
        for layer in (weights[:8], weights[8:]):
            (ahead, last), (back, first) = run(x, *layer[:4]), run(x[:, ::-1], *layer[4:])
            x = np.concatenate([ahead, back[:, ::-1]], axis=2)
            states += [last, first]
        return x.swapaxes(0, 1), np.concatenate(states)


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


class TestCrossAttentionLayer(OpSweep):
    python_api = paddle.nn.MultiHeadAttention
    parameters = {
        f"{each}_proj.{name}": shape
        for each, width in {"q": 3, "k": 2, "v": 4, "out": 3}.items()
        for name, shape in {"weight": (width, 3), "bias": (3,)}.items()
    }
    tensors = {"query": (2, 2, 3), "key": (2, 3, 2), "value": (2, 3, 4)}
    options = {"embed_dim": 3, "num_heads": 3, "kdim": 2, "vdim": 4, "need_weights": True}
    samples = [
        Sample(tensors | parameters | options | {"dropout": 0.5, "training": False}, "evaluating")
    ]
    dtypes, edges = ["float64"], False

    def reference(query, key, value, *parameters, num_heads, **_):
        weights, biases = parameters[::2], parameters[1::2]
        q, k, v = (
            (x @ weights[at] + biases[at]).reshape(*x.shape[:2], num_heads, -1).swapaxes(1, 2)
            for at, x in enumerate([query, key, value])
        )
        shares = softmax(q @ k.swapaxes(2, 3) / np.sqrt(q.shape[-1]), axis=-1)
        return (shares @ v).swapaxes(1, 2).reshape(query.shape) @ weights[3] + biases[3], shares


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
