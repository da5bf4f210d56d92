"""Fully connected layers: linear, linear_v2, fc, fusion_repeated_fc_relu and bilinear."""

import numpy as np

from optest import Input, OpSweep

from .matrices import require, transposed


def affine(x, weight, bias=None):
    return x @ weight + (0 if bias is None else bias)


class TestLinear(OpSweep):
    python_api = "paddle.nn.functional.linear"
    takes = {"x": "*batch k", "weight": "k n", "bias": Input("n", optional=True)}
    samples = [
        {"x": (10, 12), "weight": (12, 5), "bias": (5,)},
        {"x": (2, 3, 4), "weight": (4, 5)},
        {"x": (4,), "weight": (4, 5), "bias": (5,)},
    ]
    reference = affine


class TestLinearV2(OpSweep):
    op_type = "linear_v2"
    takes = {"input": "*batch k", "weight": "k n", "bias": "n"}
    samples = [
        {"input": (10, 12), "weight": (12, 5), "bias": (5,), "transpose_weight": False},
        {"input": (2, 3, 4), "weight": (5, 4), "bias": (5,), "transpose_weight": True},
        {"input": (4,), "weight": (4, 5), "bias": (5,), "transpose_weight": False},
        {"input": (3, 4), "weight": (4, 5), "bias": (1,), "transpose_weight": False},
    ]

    def reference(x, weight, bias, transpose_weight):
        return affine(x, transposed(weight, transpose_weight), bias)


class TestFc(OpSweep):
    op_type = "fc"
    takes = {
        "Input": "*rows:in_num_col_dims *inner",
        "W": "prod(inner) n",
        "Bias": Input("n", optional=True),
        "activation_type": ["", "relu"],
    }
    samples = [
        {"Input": (3, 2, 4), "W": (8, 5), "Bias": (5,), "in_num_col_dims": 1},
        {"Input": (2, 3, 4), "W": (4, 5), "Bias": (1, 5), "in_num_col_dims": 2},
        {"Input": (3, 4), "W": (4, 17), "Bias": (17,), "activation_type": "relu"},
        {"Input": (3, 4), "W": (8, 9), "Bias": (5,), "padding_weights": True},
    ]
    refuses = [{"Input": (3, 4), "W": (4, 5), "Bias": (5,), "activation_type": "tanh"}]
    no_gradient = ["Input", "W", "Bias"]

    def reference(x, w, bias, in_num_col_dims=1, activation_type="", padding_weights=False):
        require(0 < in_num_col_dims < x.ndim, "no axis is left")
        x = x.reshape(*x.shape[:in_num_col_dims], np.prod(x.shape[in_num_col_dims:]))
        out = affine(x, w[:-4, :-4] if padding_weights else w, bias)
        return np.maximum(out, 0) if activation_type else out


class TestFusionRepeatedFcRelu(OpSweep):
    op_type = "fusion_repeated_fc_relu"
    samples = [
        {"X": (3, 4), "W": [(4, 5), (5, 6)], "Bias": [(1, 5), (1, 6)]},
        {"X": (2, 4), "W": [(4, 17), (17, 8), (8, 3)], "Bias": [(17,), (8,), (3,)]},
    ]
    refuses = [{"X": (3, 4), "W": [(4, 5), (5, 6)], "Bias": [(1, 5)]}]
    no_gradient = ["X", "W", "Bias"]

    def reference(x, weights, biases):
        require(len(weights) > 1, "nothing is repeated")
        layers = [x]
        for weight, bias in zip(weights, biases, strict=True):
            layers.append(np.maximum(affine(layers[-1], weight, bias), 0))
        return layers[1:-1], layers[-1]


class TestBilinear(OpSweep):
    op_type = "bilinear_tensor_product"
    takes = {"X": "b i", "Y": "b j", "Weight": "k i j", "Bias": Input("1 k", optional=True)}
    samples = [{"X": (3, 5), "Y": (3, 6), "Weight": (4, 5, 6), "Bias": (1, 4)}]
    undefined = {"inf": "whether two infinities cancel depends on the order of the products"}

    def reference(x, y, weight, bias):
        return np.einsum("bi,kij,bj->bk", x, weight, y) + (0 if bias is None else bias)
