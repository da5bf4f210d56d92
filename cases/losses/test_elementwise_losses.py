"""Losses that compare each element with its own label."""

import numpy as np
import paddle
from scipy.special import huber, xlog1py, xlogy

from optest import OpSweep, OpTest

SQUARE = (11, 11)


def reduced(losses, reduction):
    if reduction == "batchmean":
        return losses.sum() / len(losses)
    return {"none": np.asarray, "mean": np.mean, "sum": np.sum}[reduction](losses)


def require_one_shape(x, label):
    if x.shape != label.shape:
        raise ValueError("the label is documented to have the shape of the input")


class TestSigmoidCrossEntropy(OpSweep):
    op_type = "sigmoid_cross_entropy_with_logits"
    samples = [
        {"X": SQUARE, "Label": SQUARE},
        {"X": (2, 3), "Label": np.array([[0.0, -1, 1], [1, 0.25, -1]]), "ignore_index": -1},
        {"X": (4,), "Label": np.array([0.0, -100, 1, 1]), "normalize": True},
    ]
    domain = {"Label": (0, 1)}
    no_gradient = ["Label"]

    def reference(x, label, ignore_index=-100, normalize=False):
        require_one_shape(x, label)
        counts = label != ignore_index
        losses = label * np.logaddexp(0, -x) + (1 - label) * np.logaddexp(0, x)
        return np.where(counts, losses, 0) / (counts.sum() if normalize else 1)


class TestBceWithLogits(OpTest):
    python_api = paddle.nn.functional.binary_cross_entropy_with_logits

    def check(self, **weights):
        x, label = self.rng.normal(size=SQUARE), self.rng.random(SQUARE)
        positive = weights.get("pos_weight", 1) * label * np.logaddexp(0, -x)
        losses = weights.get("weight", 1) * (positive + (1 - label) * np.logaddexp(0, x))
        self.inputs, self.outputs = {"logit": x, "label": label, **weights}, {"Out": losses.mean()}
        self.check_output()
        self.check_grad(["logit"], "Out")

    def test_weight(self):
        self.check(weight=np.linspace(0.5, 3, 11))

    def test_weight_of_positive_labels(self):
        self.check(pos_weight=np.linspace(0.5, 3, 11))


class TestBceLoss(OpSweep):
    op_type = "bce_loss"
    samples = [{"X": SQUARE, "Label": SQUARE}]
    domain = (0, 1)
    prepare = {"X": lambda x: x.clip(min=0.01)}  # the loss has a pole at 0
    no_gradient = ["Label"]

    def reference(x, label):
        require_one_shape(x, label)
        return -label * np.log(x) - (1 - label) * np.log1p(-x)


class TestKlDivLoss(OpSweep):
    op_type = "kldiv_loss"
    since = "3.0"
    samples = [
        {"X": SQUARE, "Target": SQUARE, "reduction": "none"},
        *({"X": (3, 4), "Target": (3, 4), "reduction": r} for r in ("mean", "sum", "batchmean")),
        {"X": (3, 4), "Target": (3, 4), "reduction": "sum", "log_target": True},
    ]
    domain = {"X": (-np.inf, 0), "Target": (0, 1)}
    no_gradient = ["Target"]

    def reference(x, target, reduction, log_target=False):
        require_one_shape(x, target)
        target = np.exp(target) if log_target else target
        return reduced(xlogy(target, target) - target * x, reduction)


class TestHuberLoss(OpSweep):
    op_type = "huber_loss"
    samples = [{"X": SQUARE, "Y": SQUARE, "delta": 0.75}]
    no_gradient = ["Residual"]

    def reference(x, label, delta):
        require_one_shape(x, label)
        return huber(delta, label - x), label - x


class TestMseLoss(OpSweep):
    python_api = paddle.nn.functional.mse_loss
    samples = [
        {"input": SQUARE, "label": SQUARE},
        *({"input": (3, 4), "label": (3, 4), "reduction": r} for r in ("none", "sum")),
    ]

    def reference(x, label, reduction="mean"):
        require_one_shape(x, label)
        return reduced((x - label) ** 2, reduction)


class TestSmoothL1Loss(OpTest):
    python_api = paddle.nn.functional.smooth_l1_loss
    since = "3.0"

    def check(self, divisor=1, **attrs):
        x, label = self.rng.normal(size=(2, *SQUARE))
        self.inputs, self.attrs = {"input": x, "label": label}, attrs
        losses = huber(attrs["delta"], x - label) / divisor
        self.outputs = {"Out": reduced(losses, attrs["reduction"])}
        self.check_output()
        self.check_grad(["input", "label"], "Out")

    def test_mean(self):
        self.check(delta=0.5, reduction="mean")

    def test_divided_by_delta(self):
        self.check(divisor=2, delta=2.0, reduction="none", is_huber=False)


class TestBceLossOfCertainty(OpTest):
    op_type = "bce_loss"

    def test_right_predictions_cost_nothing(self):
        x, label = np.array([[0, 1, 0.5], [0, 1, 1]])
        self.inputs = {"X": x, "Label": label}
        self.outputs = {"Out": -xlogy(label, x) - xlog1py(1 - label, -x)}
        self.check_output()


class TestLogLoss(OpTest):
    op_type = "log_loss"

    def test_probabilities_from_zero_to_one(self):
        p = np.linspace(0, 1, 100, dtype="float32")[:, None]
        label = self.rng.integers(2, size=p.shape).astype("float32")
        hit, miss = p + 0.125, 1 - p + 0.125
        self.inputs, self.attrs = {"Predicted": p, "Labels": label}, {"epsilon": 0.125}
        self.outputs = {"Loss": -label * np.log(hit) - (1 - label) * np.log(miss)}
        self.check_output()
        slope = (1 - label) / miss - label / hit
        self.check_grad(["Predicted"], "Loss", user_defined_grads=lambda c, _: [c["Loss"] * slope])


class TestHingeLoss(OpTest):
    op_type = "hinge_loss"

    def test_both_sides_of_the_margin(self):
        x = 2 * self.rng.normal(size=(100, 1)).astype("float32")
        label = self.rng.integers(2, size=x.shape).astype("float32")
        sign = 2 * label - 1
        self.inputs = {"Logits": x, "Labels": label}
        self.outputs = {"Loss": np.maximum(1 - sign * x, 0)}
        self.check_output()
        slope = -sign * (sign * x < 1)
        self.check_grad(["Logits"], "Loss", user_defined_grads=lambda c, _: [c["Loss"] * slope])


class TestIdentityLoss(OpTest):
    op_type = "identity_loss"

    def check(self, reduction):
        x = self.rng.normal(size=SQUARE)
        self.inputs, self.outputs = {"X": x}, {"Out": reduced(x, reduction)}
        self.attrs = {"reduction": ["sum", "mean", "none"].index(reduction)}
        self.check_output()
        self.check_grad(["X"], "Out")

    def test_sum(self):
        self.check("sum")

    def test_mean(self):
        self.check("mean")

    def test_none(self):
        self.check("none")
