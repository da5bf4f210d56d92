import math

import numpy as np

from cases.nn.examples import Examples
from cases.nn.windows import either_layout
from optest import OpSweep, OpTest

EPSILON = 2**-10  # attributes are stored as float32, which holds this exactly


def normalise(x, axes):
    mean, variance = x.mean(axes, keepdims=True), x.var(axes, keepdims=True)
    return (x - mean) / np.sqrt(variance + EPSILON), mean, variance


def per_channel(values, like):
    return np.reshape(values, np.shape(values) + (1,) * (like.ndim - 2))


def affine(x, scale=1.0, bias=0.0):
    return x * per_channel(scale, x) + per_channel(bias, x)


class TestLayerNorm(OpSweep):
    op_type = "layer_norm"
    samples = [
        {"X": (10, 12), "Scale": (12,), "Bias": (12,), "epsilon": EPSILON},
        {"X": (4, 5, 6), "Scale": (30,), "Bias": (30,), "epsilon": EPSILON},
        {"X": (4, 5, 6), "Scale": (6,), "epsilon": EPSILON, "begin_norm_axis": 2},
        {"X": (4, 5, 6), "epsilon": EPSILON, "begin_norm_axis": 2},
    ]

    def reference(x, scale=1.0, bias=0.0, *, epsilon, begin_norm_axis=1):
        rows = x.reshape(*x.shape[:begin_norm_axis], math.prod(x.shape[begin_norm_axis:]))
        return (normalise(rows, begin_norm_axis)[0] * scale + bias).reshape(x.shape)


class TestBatchNorm(OpTest):
    op_type = "batch_norm"
    momentum = 0.75

    def setUp(self):
        scale, bias, mean = self.rng.normal(size=(3, 4))
        variance = self.rng.uniform(0.5, 2, 4)
        self.inputs = {"Scale": scale, "Bias": bias, "Mean": mean, "Variance": variance}
        self.x = self.rng.normal(size=(3, 5, 2, 4))  # channels last

    def check(self, layout, normalised, statistics, **attrs):
        y = normalised * self.inputs["Scale"] + self.inputs["Bias"]
        order = (0, 3, 1, 2) if layout == "NCHW" else (0, 1, 2, 3)
        self.inputs["X"] = self.x.transpose(order)
        self.attrs = {"epsilon": EPSILON, "momentum": self.momentum, "data_layout": layout, **attrs}
        # The operator updates the running statistics in place, so they keep their names.
        self.outputs = {
            "Y": y.transpose(order),
            "MeanOut": [("Mean", statistics[0])],
            "VarianceOut": [("Variance", statistics[1])],
        }
        self.check_output()
        self.check_grad(["X", "Scale", "Bias"], "Y")

    def train(self, layout):
        normalised, mean, variance = normalise(self.x, (0, 1, 2))
        running = [
            self.momentum * self.inputs[name] + (1 - self.momentum) * batch.ravel()
            for name, batch in [("Mean", mean), ("Variance", variance)]
        ]
        self.check(layout, normalised, running)

    def test_training(self):
        self.train("NCHW")

    def test_training_channels_last(self):
        self.train("NHWC")

    def test_global_statistics(self):
        mean, variance = self.inputs["Mean"], self.inputs["Variance"]
        normalised = (self.x - mean) / np.sqrt(variance + EPSILON)
        self.check("NCHW", normalised, [mean, variance], use_global_stats=True)


class TestBatchNormSweep(OpSweep):
    """The normalised values alone, on more inputs."""

    op_type = "batch_norm"
    statistics = {"Mean": (4,), "Variance": (4,)}
    rest = {**statistics, "Scale": (4,), "Bias": (4,), "epsilon": EPSILON}
    samples = [
        {"X": (3, 4, 3, 3), **rest},
        {"X": (6, 4), **rest},
        {"X": (3, 4, 5), **rest},
        {"X": (2, 3, 2, 3, 4), **rest, "data_layout": "NHWC"},
        {"X": (2, 4, 3, 3), **rest, "is_test": True},
        {"X": (2, 4, 3, 3), **statistics, "epsilon": EPSILON},
        {"X": (6, 4), **rest, "Scale": np.array([1, np.inf, 1, -np.inf])},
    ]
    # An infinite weight has its own sample: drawn at random, an infinite X could hide it.
    domain = {"Variance": (0.5, 2), "Scale": (-3, 3), "Bias": (-3, 3)}
    no_gradient = ["Mean", "Variance"]

    @either_layout
    def reference(x, mean, variance, *weights, epsilon, is_test=False):
        if not is_test:
            others = (0, *range(2, x.ndim))
            mean, variance = x.mean(others), x.var(others)
        y = (x - per_channel(mean, x)) / np.sqrt(per_channel(variance, x) + epsilon)
        return affine(y, *weights)


@either_layout
def group_norm(x, *weights, epsilon, groups=None):
    groups = groups or x.shape[1]
    rows = x.reshape(len(x), groups, math.prod(x.shape[1:]) // groups)
    return affine(normalise(rows, -1)[0].reshape(x.shape), *weights)


class TestGroupNorm(OpSweep):
    op_type = "group_norm"
    reference = group_norm
    weights = {"Scale": (6,), "Bias": (6,), "epsilon": EPSILON}
    samples = [
        {"X": (2, 6, 3, 3), **weights, "groups": 2},
        {"X": (2, 3, 4, 6), **weights, "groups": 3, "data_layout": "NHWC"},
        {"X": (2, 6, 5), "Scale": (6,), "epsilon": EPSILON, "groups": 6},
        {"X": (2, 6, 3, 4), "epsilon": EPSILON, "groups": 1},
    ]


class TestInstanceNorm(Examples):
    op_type = "instance_norm"
    output_names = ["Y"]
    reference = group_norm

    def test_scale_and_bias(self):
        self.check(X=(2, 3, 4, 5), Scale=(3,), Bias=(3,), epsilon=EPSILON)

    def test_plain_sequences(self):
        self.check(X=(2, 3, 7), epsilon=EPSILON)

    def test_volumes_in_float32(self):
        self.check(np.float32, X=(2, 3, 2, 3, 4), Scale=(3,), Bias=(3,), epsilon=EPSILON)


class TestAffineChannel(Examples):
    op_type = "affine_channel"
    reference = either_layout(affine)

    def test_channels_first(self):
        self.check(X=(2, 3, 4, 5), Scale=(3,), Bias=(3,), data_layout="NCHW")

    def test_channels_last_in_float32(self):
        self.check(np.float32, X=(2, 4, 5, 3), Scale=(3,), Bias=(3,), data_layout="NHWC")
