"""Losses over classes."""

import numpy as np
import paddle
from scipy.special import log_softmax

from optest import OpSweep, OpTest

LABELS = np.arange(12) * 3 % 10
GRID_LABELS = np.array([[0, 3, 1], [2, 1, 1]])


def picked(scores, label, axis):
    """The score of each label's class, with the class axis left in."""
    shape = list(scores.shape)
    shape[axis] = 1
    return np.take_along_axis(scores, label.reshape(shape).clip(min=0), axis)


def reduced(losses, weights, reduction):
    if reduction == "none":
        return losses
    return losses.sum() / (weights.sum() if reduction == "mean" else 1)


class TestSoftmaxWithCrossEntropy(OpTest):
    op_type = "softmax_with_cross_entropy"

    def check(self, label, weights, **attrs):
        logits = self.rng.normal(size=weights.shape)
        logs = log_softmax(logits, axis=1)
        self.inputs = {"Logits": logits, "Label": label}
        self.attrs = attrs
        self.outputs = {"Softmax": np.exp(logs), "Loss": -(weights * logs).sum(1, keepdims=True)}
        self.check_output()
        self.check_grad(["Logits"], "Loss")

    def test_class_numbers_with_one_ignored(self):
        label = np.arange(12).reshape(12, 1) % 10
        self.check(label, (label == np.arange(10)) & (label != 4), ignore_index=4)

    def test_soft_labels(self):
        label = self.rng.dirichlet(np.ones(10), size=12)
        self.check(label, label, soft_label=True)

    def test_soft_labels_along_a_middle_axis(self):
        label = self.rng.dirichlet(np.ones(4), size=(2, 3)).swapaxes(1, 2)
        self.check(label, label, soft_label=True, axis=1)


class TestSoftmaxWithClassNumbers(OpSweep):
    op_type = "softmax_with_cross_entropy"
    samples = [
        {"Logits": (12, 10), "Label": LABELS[:, None]},
        {"Logits": (2, 4, 3), "Label": GRID_LABELS[:, None].astype("int32"), "axis": 1},
    ]
    no_gradient = ["Softmax"]
    undefined = {"inf": "the softmax of an infinite logit is infinity over infinity"}

    def reference(logits, label, axis=-1):
        logs = log_softmax(logits, axis)
        return np.exp(logs), -picked(logs, label, axis)


class TestCrossEntropyApi(OpSweep):
    python_api = paddle.nn.functional.cross_entropy
    samples = [
        {"input": (12, 10), "label": LABELS},
        {"input": (12, 10), "label": LABELS, "ignore_index": 7},
        {"input": (12, 10), "label": np.where(LABELS == 7, -100, LABELS), "weight": (10,)},
        {"input": (12, 10), "label": LABELS, "label_smoothing": 0.25, "reduction": "sum"},
        {"input": (2, 3, 4), "label": GRID_LABELS, "weight": (4,), "reduction": "none"},
        {"input": (2, 4, 3), "label": GRID_LABELS, "axis": 1},
    ]
    prepare = {"weight": np.exp}
    no_gradient = ["weight"]
    undefined = TestSoftmaxWithClassNumbers.undefined

    def reference(
        logits, label, weight=None, ignore_index=-100, reduction="mean", axis=-1, label_smoothing=0
    ):
        logs = log_softmax(logits, axis)
        losses = -picked(logs, label, axis).reshape(label.shape)
        if label_smoothing:
            losses = (1 - label_smoothing) * losses - label_smoothing * logs.mean(axis)
        weights = (label != ignore_index) * (1 if weight is None else weight[label.clip(min=0)])
        return reduced(weights * losses, weights, reduction)


class TestNllLoss(OpSweep):
    op_type = "nll_loss"
    samples = [
        {"X": (12, 10), "Label": LABELS},
        {"X": (12, 10), "Label": LABELS, "Weight": (10,), "reduction": "sum"},
        {"X": (12, 10), "Label": LABELS, "Weight": (10,), "ignore_index": 7},
        {"X": (2, 4, 3, 1), "Label": GRID_LABELS[..., None], "Weight": (4,)},
        {"X": (2, 4, 3, 1), "Label": GRID_LABELS[..., None], "ignore_index": 1},
        {"X": (2, 4, 1, 3), "Label": GRID_LABELS[:, None], "ignore_index": 1, "reduction": "none"},
    ]
    prepare = {"Weight": np.exp}
    no_gradient = ["Weight", "Total_weight"]

    def reference(x, label, weight=None, ignore_index=-100, reduction="mean"):
        weights = (label != ignore_index) * (1.0 if weight is None else weight[label])
        losses = -weights * picked(x, label, 1).reshape(label.shape)
        total = 0.0 if reduction == "none" else weights.sum()  # it is summed only to reduce
        return reduced(losses, weights, reduction), total


class OfProbabilities(OpTest):
    def draw(self):
        """Probabilities of which none is tiny, labels, and the loss if class 7 is ignored."""
        x, label = self.rng.dirichlet(np.full(10, 20), size=12), LABELS[:, None]
        return x, label, -np.log(picked(x, label, 1)) * (label != 7)


class TestCrossEntropy(OfProbabilities):
    op_type = "cross_entropy"

    def check(self, x, label, loss, **attrs):
        self.inputs, self.attrs, self.outputs = {"X": x, "Label": label}, attrs, {"Y": loss}
        self.check_output()
        self.check_grad(["X"], "Y")

    def test_class_numbers_with_one_ignored(self):
        self.check(*self.draw(), ignore_index=7)

    def test_soft_labels(self):
        x, label = self.rng.dirichlet(np.full(4, 20), size=(2, 2, 3))
        self.check(x, label, -(label * np.log(x)).sum(-1, keepdims=True), soft_label=True)


class TestCrossEntropy2(OfProbabilities):
    op_type = "cross_entropy2"

    def test_class_numbers_with_one_ignored(self):
        x, label, loss = self.draw()
        self.inputs, self.attrs = {"X": x, "Label": label}, {"ignore_index": 7}
        self.outputs = {"Y": loss}
        self.check_output()
        self.check_grad(["X"], "Y")


class TestCrossEntropyWithoutSoftmax(OfProbabilities):
    op_type = "softmax_with_cross_entropy"

    def test_class_numbers_with_one_ignored(self):
        x, label, loss = self.draw()
        self.inputs = {"Logits": x, "Label": label}
        self.attrs = {"use_softmax": False, "ignore_index": 7}
        self.outputs = {"Softmax": x, "Loss": loss}
        self.check_output()
        self.check_grad(["Logits"], "Loss")


class TestLabelSmooth(OpTest):
    op_type = "label_smooth"

    def check(self, dtype, prior=None):
        x = np.eye(10, dtype=dtype)[LABELS]
        self.inputs, self.attrs = {"X": x, "PriorDist": prior}, {"epsilon": 0.25}
        self.outputs = {"Out": 0.75 * x + 0.25 * (1 / 10 if prior is None else prior)}
        self.check_output()
        self.check_grad(["X"], "Out")

    def test_uniform_prior(self):
        self.check("float64")

    def test_given_prior_in_float32(self):
        self.check("float32", self.rng.dirichlet(np.ones(10), size=1).astype("float32"))
