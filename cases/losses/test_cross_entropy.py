"""Cross entropy over classes: with and without softmax, nll_loss, and label_smooth."""

import numpy as np
from scipy.special import log_softmax, softmax

from optest import Input, OpSweep, Sample

from .common import EITHER, INFINITE_LOGITS, REDUCTIONS, picked, require_one_shape

LABELS = np.arange(12) * 3 % 10
GRID_LABELS = np.array([[0, 3, 1], [2, 1, 1]])
CLASSES = range(1, 30_000)
PROBABILITIES = (0.05, 1)  # the logarithm has a pole at 0


def reduced(losses, weights, reduction):
    if reduction == "none":
        return losses
    return losses.sum() / (weights.sum() if reduction == "mean" else 1)


def weights_of(label, weight, ignore_index):
    counts = label != ignore_index
    return counts * (1.0 if weight is None else weight[label * counts])


def hard_loss(logs, label, axis, ignore_index):
    return np.where(label == ignore_index, 0, -picked(logs, label, axis, ignore_index))


def soft_loss(logs, label, axis):
    require_one_shape(logs, label)
    return -(label * logs).sum(axis, keepdims=True)


def require_a_mode_for(axis, x, numeric_stable_mode):
    if not numeric_stable_mode and axis not in (-1, x.ndim - 1):
        raise ValueError("as documented, only the stable mode takes another axis than the last")


def with_distribution(name):
    return lambda inputs, axis=-1, **_: {
        name: softmax(np.nan_to_num(inputs[name]).clip(-3, 3), axis)
    }


def class_numbers(logits, label):
    return {
        logits: "*before:axis classes *after",
        label: Input("*before:axis 1 *after", below="classes"),
        "classes": CLASSES,
    }


class TestSoftmaxWithClassNumbers(OpSweep):
    op_type = "softmax_with_cross_entropy"
    takes = class_numbers("Logits", "Label")
    samples = [
        {"Logits": (12, 10), "Label": LABELS[:, None], "axis": 1},
        {"Logits": (2, 4, 3), "Label": GRID_LABELS[:, None].astype("int32"), "axis": 1},
        {"Logits": (12, 10), "Label": LABELS[:, None], "ignore_index": 4},
        {"Logits": (3, 4), "Label": np.array([[0], [3], [1]]), "numeric_stable_mode": False},
    ]
    no_gradient = ["Softmax"]
    undefined = INFINITE_LOGITS

    def reference(logits, label, axis=-1, ignore_index=-100, numeric_stable_mode=True):
        require_a_mode_for(axis, logits, numeric_stable_mode)
        logs = log_softmax(logits, axis)
        return np.exp(logs), hard_loss(logs, label, axis, ignore_index)


class TestSoftmaxWithSoftLabels(OpSweep):
    op_type = "softmax_with_cross_entropy"
    takes = {"Logits": "*shape", "Label": "*shape"}
    samples = [
        {"Logits": (12, 10), "Label": (12, 10), "soft_label": True},
        {"Logits": (2, 4, 3), "Label": (2, 4, 3), "soft_label": True, "axis": 1},
        {"Logits": (3, 4), "Label": (3, 4), "soft_label": True, "ignore_index": -1}
        | {"numeric_stable_mode": False},
    ]
    prepare = with_distribution("Label")
    no_gradient = ["Label", "Softmax"]
    undefined = INFINITE_LOGITS

    def reference(logits, label, soft_label, axis=-1, ignore_index=-100, numeric_stable_mode=True):
        """As documented, `ignore_index` is only for class numbers."""
        if logits.ndim == 0:
            raise ValueError("there is no axis of classes")
        require_a_mode_for(axis, logits, numeric_stable_mode)
        logs = log_softmax(logits, axis)
        return np.exp(logs), soft_loss(logs, label, axis)


class TestCrossEntropyWithoutSoftmax(OpSweep):
    op_type = "softmax_with_cross_entropy"
    takes = class_numbers("Logits", "Label")
    samples = [
        {
            "Logits": (12, 10),
            "Label": LABELS[:, None],
            "axis": 1,
            "use_softmax": False,
            "ignore_index": 7,
        },
        {"Logits": (3, 4), "Label": np.array([[0], [3], [1]]), "axis": -1, "use_softmax": False}
        | {"ignore_index": -100, "numeric_stable_mode": False},
    ]
    domain = PROBABILITIES
    valid = {"Logits": (1e-20, 1)}
    no_gradient = ["Softmax"]

    def reference(x, label, axis, use_softmax, ignore_index, numeric_stable_mode=True):
        require_a_mode_for(axis, x, numeric_stable_mode)
        return x, hard_loss(np.log(x), label, axis, ignore_index)


class TestSoftLabelsWithoutSoftmax(OpSweep):
    op_type = "softmax_with_cross_entropy"
    takes = {"Logits": "*shape", "Label": "*shape"}
    modes = {"soft_label": True, "use_softmax": False, "ignore_index": -1}
    samples = [
        {"Logits": (12, 10), "Label": (12, 10), "axis": -1, **modes},
        {"Logits": (2, 4, 3), "Label": (2, 4, 3), "axis": 1, **modes},
    ]
    domain, valid = PROBABILITIES, {"Logits": (1e-20, 1)}
    no_gradient, edges = ["Label", "Softmax"], False

    def reference(x, label, axis, **modes):
        return x, soft_loss(np.log(x), label, axis)


class TestSoftmaxWithCrossEntropyFunction(OpSweep):
    python_api = "paddle.nn.functional.softmax_with_cross_entropy"
    takes = {**class_numbers("logits", "label"), "return_softmax": EITHER}
    samples = [
        {"logits": (12, 10), "label": (12, 1), "axis": 1},
        {
            "logits": (2, 4, 3),
            "label": (2, 1, 3),
            "axis": 1,
            "ignore_index": 3,
            "return_softmax": True,
        },
    ]
    no_gradient = ["Out1"]
    undefined = INFINITE_LOGITS

    def reference(logits, label, axis, ignore_index=-100, return_softmax=False):
        logs = log_softmax(logits, axis)
        loss = hard_loss(logs, label, axis, ignore_index)
        return (loss, np.exp(logs)) if return_softmax else loss


class TestSoftmaxWithCrossEntropyFunctionOfSoftLabels(OpSweep):
    python_api = "paddle.nn.functional.softmax_with_cross_entropy"
    first = {"logits": (3, 4), "label": (3, 4), "soft_label": True}
    samples = [first, first | {"numeric_stable_mode": False}]
    prepare = {"label": lambda drawn: np.exp(log_softmax(drawn, -1))}
    no_gradient, dtypes, edges = ["label"], ["float64"], False

    def reference(logits, label, **_):
        return -(label * log_softmax(logits, -1)).sum(-1, keepdims=True)


class TestCrossEntropyApi(OpSweep):
    python_api = "paddle.nn.functional.cross_entropy"
    takes = {
        "input": "batch *rest classes",
        "label": Input("batch *rest", below="classes"),
        "weight": Input("classes", optional=True),
        "classes": CLASSES,
        "reduction": REDUCTIONS,
        "axis": [-1],  # the pattern has the classes last
    }
    samples = [
        {"input": (12, 10), "label": LABELS},
        {"input": (12, 10), "label": LABELS, "ignore_index": 7},
        {"input": (12, 10), "label": np.where(LABELS == 7, -100, LABELS), "weight": (10,)},
        {"input": (12, 10), "label": LABELS, "label_smoothing": 0.25, "reduction": "sum"},
        {"input": (2, 3, 4), "label": GRID_LABELS, "weight": (4,), "reduction": "none"},
        {"input": (2, 4, 3), "label": GRID_LABELS, "axis": 1},
        {
            "input": np.linspace(0.1, 0.4, 8).reshape(2, 4),
            "label": np.array([3, 1]),
            "use_softmax": False,
        },
        Sample(
            {"input": (1, 2), "label": np.array([1]), "ignore_index": 7, "label_smoothing": 0.25},
            "smoothed-with-an-ignored-class",
        ),
    ]
    prepare = {"weight": np.exp}
    no_gradient = ["weight"]
    undefined = INFINITE_LOGITS

    def reference(
        logits,
        label,
        weight=None,
        ignore_index=-100,
        reduction="mean",
        axis=-1,
        label_smoothing=0,
        use_softmax=True,
    ):
        if label_smoothing < 0:
            raise NotImplementedError("it is not said what a negative smoothing does")
        if label_smoothing and weight is not None:
            raise NotImplementedError("it is not said how a smoothed label is weighted")
        logs = log_softmax(logits, axis) if use_softmax else np.log(logits)
        losses = -picked(logs, label, axis, ignore_index).reshape(label.shape)
        if label_smoothing:
            losses = (1 - label_smoothing) * losses - label_smoothing * logs.mean(axis)
        weights = weights_of(label, weight, ignore_index)
        return reduced(weights * losses, weights, reduction)


class TestCrossEntropyApiWithSoftLabels(OpSweep):
    python_api = "paddle.nn.functional.cross_entropy"
    takes = {"input": "batch classes", "label": "batch classes", "classes": CLASSES}
    samples = [
        {"input": (3, 4), "label": (3, 4), "soft_label": True},
        {"input": (3, 4), "label": (3, 4), "soft_label": True, "label_smoothing": 0.25},
    ]
    prepare = with_distribution("label")
    no_gradient = ["label"]
    undefined = INFINITE_LOGITS

    def reference(logits, label, soft_label, label_smoothing=0):
        if label_smoothing < 0:
            raise NotImplementedError("it is not said what a negative smoothing does")
        label = (1 - label_smoothing) * label + label_smoothing / label.shape[-1]
        return soft_loss(log_softmax(logits, -1), label, -1).mean()


def nll_loss(x, label, weight=None, ignore_index=-100, reduction="mean"):
    scores = picked(x, label, 1, ignore_index).reshape(label.shape)
    weights = weights_of(label, weight, ignore_index)
    total = 0.0 if reduction == "none" else weights.sum()  # it is summed only to reduce
    return reduced(-weights * scores, weights, reduction), total


class TestNllLoss(OpSweep):
    op_type = "nll_loss"
    takes = {
        "X": "batch classes *image:rank",
        "Label": Input("batch *image:rank", below="classes"),
        "Weight": Input("classes", optional=True),
        "rank": [0, 2],
        "reduction": REDUCTIONS,
    }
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
    reference = nll_loss


class TestNllLossFunction(OpSweep):
    python_api = "paddle.nn.functional.nll_loss"
    takes = {
        "input": "batch classes *rest",
        "label": Input("batch *rest", below="classes"),
        "weight": Input("classes", optional=True),
        "reduction": REDUCTIONS,
    }
    samples = [
        {"input": (4, 5, 6), "label": (4, 6)},
        {"input": (3, 4), "label": (3,), "weight": (4,), "reduction": "sum"},
        {"input": (2, 4, 2, 1, 3), "label": (2, 2, 1, 3), "ignore_index": 3, "reduction": "none"},
    ]
    prepare = {"weight": np.exp}
    no_gradient = ["weight"]

    def reference(*inputs, **attrs):
        return nll_loss(*inputs, **attrs)[0]


class OfProbabilities(OpSweep):
    takes = {"X": "batch *rest classes", "Label": Input("batch *rest 1", below="classes")}
    samples = [
        {"X": (12, 10), "Label": LABELS[:, None], "ignore_index": 7},
        {"X": (2, 3, 4), "Label": (2, 3, 1)},
    ]
    domain = PROBABILITIES


def of_probabilities(x, label, ignore_index=-100):
    return hard_loss(np.log(x), label, -1, ignore_index)


class TestCrossEntropy(OfProbabilities):
    op_type = "cross_entropy"
    reference = of_probabilities


class TestCrossEntropy2(OfProbabilities):
    op_type = "cross_entropy2"
    no_gradient = ["MatchX"]
    not_compared = {"XShape": "it has no values, and only carries a shape to the backward pass"}

    def reference(x, label, ignore_index=-100):
        matched = np.where(label == ignore_index, 0, picked(x, label, -1, ignore_index))
        return {"Y": of_probabilities(x, label, ignore_index), "MatchX": matched}


class TestCrossEntropyOfSoftLabels(OpSweep):
    op_type = "cross_entropy"
    takes = {"X": "batch *rest classes", "Label": "batch *rest classes", "classes": CLASSES}
    samples = [{"X": (2, 3, 4), "Label": (2, 3, 4), "soft_label": True}]
    domain = PROBABILITIES
    no_gradient = ["Label"]

    def reference(x, label, soft_label):
        return soft_loss(np.log(x), label, -1)


class TestLabelSmooth(OpSweep):
    op_type = "label_smooth"
    takes = {
        "X": "batch *rest classes",
        "PriorDist": Input("1 classes", optional=True),
        "epsilon": [0.0, 0.25, 1.0],
    }
    samples = [
        {"X": (12, 10), "epsilon": 0.25},
        {"X": (2, 3, 4), "PriorDist": (1, 4), "epsilon": 0.25},
        Sample({"X": np.eye(10)[LABELS], "epsilon": 0.25}, name="one-hot"),
    ]
    domain = (0, 1)
    no_gradient = ["PriorDist"]

    def reference(x, prior=None, *, epsilon):
        return (1 - epsilon) * x + epsilon * (
            1 / max(x.shape[-1], 1) if prior is None else prior.reshape(x.shape[-1])
        )
