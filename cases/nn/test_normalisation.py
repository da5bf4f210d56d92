import numpy as np

from optest import OpTest

EPSILON = 2**-10  # attributes are stored as float32, which holds this exactly


def normalise(x, axes):
    mean, variance = x.mean(axes, keepdims=True), x.var(axes, keepdims=True)
    return (x - mean) / np.sqrt(variance + EPSILON), mean, variance


class TestLayerNorm(OpTest):
    op_type = "layer_norm"

    def layer_norm(self, begin, optional, dtype=np.float64):
        x = self.rng.normal(size=(4, 5, 6)).astype(dtype)
        rows = x.reshape(*x.shape[:begin], -1).astype(np.float64)
        given = {name: self.rng.normal(size=rows.shape[-1]).astype(dtype) for name in optional}
        y, _, _ = normalise(rows, -1)
        y = y * given.get("Scale", 1) + given.get("Bias", 0)
        self.inputs = {"X": x, **given}
        self.attrs = {"epsilon": EPSILON, "begin_norm_axis": begin}
        self.outputs = {"Y": y.reshape(x.shape).astype(dtype)}
        self.check_output()
        self.check_grad(list(self.inputs), "Y")

    def test_scale_and_bias(self):
        self.layer_norm(1, ["Scale", "Bias"])

    def test_last_axis_without_bias(self):
        self.layer_norm(2, ["Scale"])

    def test_plain(self):
        self.layer_norm(2, [])

    def test_float32(self):
        self.layer_norm(1, ["Scale", "Bias"], np.float32)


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


class TestGroupNorm(OpTest):
    op_type = "group_norm"

    def test_two_groups(self):
        x = self.rng.normal(size=(2, 6, 3, 4))
        scale, bias = self.rng.normal(size=(2, 6))
        normalised = normalise(x.reshape(2, 2, -1), -1)[0].reshape(x.shape)
        self.inputs = {"X": x, "Scale": scale, "Bias": bias}
        self.attrs = {"epsilon": EPSILON, "groups": 2}
        self.outputs = {"Y": normalised * scale[:, None, None] + bias[:, None, None]}
        self.check_output()
        self.check_grad(["X", "Scale", "Bias"], "Y")
