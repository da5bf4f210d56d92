"""Losses that compare each element with its own label: binary, regression and likelihood losses."""

import numpy as np
from scipy.special import expit, huber, xlog1py, xlogy

from optest import Input, OpSweep, Sample

from .common import (
    EITHER,
    REDUCTIONS,
    each_reduction,
    picked,
    reduced,
    require_one_shape,
)

SQUARE = (11, 11)
PAIR = {"input": (3, 4), "label": (3, 4)}


def of_one_shape(*names):
    return dict.fromkeys(names, "*shape")


def of_logits(x, label, pos_weight=None):
    require_one_shape(x, label)
    positive = label * np.logaddexp(0, -x) * (1 if pos_weight is None else pos_weight)
    return positive + (1 - label) * np.logaddexp(0, x)


def of_probabilities(x, label):
    require_one_shape(x, label)
    loss = -xlogy(label, x) - xlog1py(1 - label, -x)
    if np.isinf(loss).any() and np.isfinite(label).all():
        raise NotImplementedError("by convention, a logarithm is cut off at -100")
    return loss


def clear_of_the_pole(x):
    return x.clip(min=0.01)


class TestSigmoidCrossEntropy(OpSweep):
    op_type = "sigmoid_cross_entropy_with_logits"
    takes = {
        **of_one_shape("X", "Label"),
        "pos_weight": Input("*shape", optional=True),
        "normalize": EITHER,
    }
    samples = [
        {"X": SQUARE, "Label": SQUARE},
        {"X": (2, 3), "Label": np.array([[0.0, -1, 1], [1, 0.25, -1]]), "ignore_index": -1},
        {"X": (4,), "Label": np.array([0.0, -100, 1, 1]), "normalize": True},
        Sample({"X": (3, 4), "Label": (3, 4), "pos_weight": (3, 4)}, name="pos-weight"),
    ]
    domain = {"Label": (0, 1), "pos_weight": (0, 4)}
    valid = {}
    no_gradient = ["Label", "pos_weight"]

    def reference(x, label, pos_weight=None, ignore_index=-100, normalize=False):
        """Its pos_weight is not the function's, but already 1 + (pos_weight - 1) * label."""
        if normalize and np.isnan(label).any():
            raise NotImplementedError("it is not said whether a label that is NaN counts")
        losses, counts = of_logits(x, label), label != ignore_index
        if pos_weight is not None:
            losses = losses + (pos_weight - 1) * np.logaddexp(0, -x)
        return np.where(counts, losses, 0) / (counts.sum() if normalize else 1)


class TestBceWithLogits(OpSweep):
    python_api = "paddle.nn.functional.binary_cross_entropy_with_logits"
    takes = {
        "logit": "*batch classes",
        "label": "*batch classes",
        "weight": Input("classes", optional=True),
        "pos_weight": Input("classes", optional=True),
        "reduction": REDUCTIONS,
    }
    samples = [
        *each_reduction("logit", "label", shape=(12, 10)),
        Sample({"logit": (3, 4), "label": (3, 4), "weight": (4,)}, name="weight"),
        Sample(
            {"logit": (3, 4), "label": (3, 4), "weight": None, "pos_weight": (4,)},
            name="pos-weight",
        ),
    ]
    domain = {"label": (0, 1), "weight": (0, 4), "pos_weight": (0, 4)}
    valid = {"label": (0, 1)}
    no_gradient = ["label", "weight", "pos_weight"]

    def reference(x, label, weight=None, pos_weight=None, reduction="mean"):
        return reduced(
            of_logits(x, label, pos_weight) * (1 if weight is None else weight), reduction
        )


class TestSigmoidFocalLoss(OpSweep):
    python_api = "paddle.nn.functional.sigmoid_focal_loss"
    takes = {
        **of_one_shape("logit", "label"),
        "normalizer": Input("1", optional=True),
        "alpha": [0.0, 0.25, 1.0],
        "gamma": [0.0, 1.5, 2.0],
        "reduction": REDUCTIONS,
    }
    samples = [
        {"logit": SQUARE, "label": SQUARE},
        {"logit": (3, 4), "label": (3, 4), "alpha": 0.75, "gamma": 1.5, "reduction": "none"},
        {"logit": (3, 4), "label": (3, 4), "normalizer": (1,), "reduction": "mean"},
    ]
    domain = {"label": (0, 1), "normalizer": (1, 9)}
    valid = {"label": (0, 1)}
    no_gradient = ["label"]

    def reference(x, label, normalizer=None, alpha=0.25, gamma=2.0, reduction="sum"):
        losses = of_logits(x, label) * (label * expit(-x) + (1 - label) * expit(x)) ** gamma
        losses = losses * (alpha * label + (1 - alpha) * (1 - label))
        return reduced(losses / (1 if normalizer is None else normalizer), reduction)


class TestBceLoss(OpSweep):
    op_type = "bce_loss"
    takes = of_one_shape("X", "Label")
    samples = [
        {"X": SQUARE, "Label": SQUARE},
        Sample(
            {"X": np.array([0, 1, 0.5]), "Label": np.array([0.0, 1, 1])},
            name="certain",
            no_gradient=["X"],
        ),
    ]
    refuses = [{"X": np.array([0.5, 1.5]), "Label": (2,)}]
    domain = (0, 1)
    prepare = {"X": clear_of_the_pole}
    no_gradient = ["Label"]
    reference = of_probabilities


class TestBinaryCrossEntropy(OpSweep):
    python_api = "paddle.nn.functional.binary_cross_entropy"
    takes = {
        **of_one_shape("input", "label"),
        "weight": Input("*shape", optional=True),
        "reduction": REDUCTIONS,
    }
    samples = [*each_reduction("input", "label"), {**PAIR, "weight": (3, 4)}]
    domain = (0, 1)
    valid = dict.fromkeys(["input", "label"], (0, 1))
    prepare = {"input": clear_of_the_pole}
    no_gradient = ["label"]

    def reference(x, label, weight=None, reduction="mean"):
        return reduced(of_probabilities(x, label) * (1 if weight is None else weight), reduction)


class TestLogLoss(OpSweep):
    op_type = "log_loss"
    takes = {"Predicted": "batch 1", "Labels": "batch 1", "epsilon": [2.0**-10, 0.125]}
    samples = [
        {"Predicted": (100, 1), "Labels": (100, 1), "epsilon": 0.125},
        Sample(
            {
                "Predicted": np.array([[0.0], [0], [1], [1]]),
                "Labels": np.array([[0.0], [1], [0], [1]]),
                "epsilon": 0.125,
            },
            name="certain",
        ),
    ]
    domain = (0, 1)
    no_gradient = ["Labels"]

    def reference(p, label, epsilon):
        require_one_shape(p, label)
        return -label * np.log(p + epsilon) - (1 - label) * np.log(1 - p + epsilon)

    def reference_gradient(cotangents, outputs, p, label, epsilon):
        slope = (1 - label) / (1 - p + epsilon) - label / (p + epsilon)
        return {"Predicted": cotangents["Loss"] * slope}


class TestKlDivLoss(OpSweep):
    op_type = "kldiv_loss"
    since = "3.0"
    takes = {
        **of_one_shape("X", "Target"),
        "reduction": [*REDUCTIONS, "batchmean"],
        "log_target": EITHER,
    }
    samples = [
        {"X": SQUARE, "Target": SQUARE, "reduction": "none"},
        *({"X": (3, 4), "Target": (3, 4), "reduction": r} for r in ("mean", "sum", "batchmean")),
        {"X": (3, 4), "Target": (3, 4), "reduction": "sum", "log_target": True},
    ]
    domain = {"X": (-np.inf, 0), "Target": (0, 1)}
    valid = {}
    no_gradient = ["Target"]

    def reference(x, target, reduction, log_target=False):
        require_one_shape(x, target)
        if not log_target and (target < 0).any():
            raise NotImplementedError("a probability is not negative")
        target = np.exp(target) if log_target else target
        return reduced(xlogy(target, target) - target * x, reduction)


class TestHuberLoss(OpSweep):
    op_type = "huber_loss"
    takes = {**of_one_shape("X", "Y"), "delta": [0.125, 0.75, 4.0]}
    samples = [{"X": SQUARE, "Y": SQUARE, "delta": 0.75}]
    no_gradient = ["Residual"]

    def reference(x, label, delta):
        if delta < 0:
            raise NotImplementedError("it is not said what a negative threshold does")
        require_one_shape(x, label)
        return huber(delta, label - x), label - x


class Regression(OpSweep):
    takes = {**of_one_shape("input", "label"), "reduction": REDUCTIONS}
    samples = each_reduction("input", "label")


class TestMseLoss(Regression):
    python_api = "paddle.nn.functional.mse_loss"

    def reference(x, label, reduction="mean"):
        return reduced((x - label) ** 2, reduction)


class TestL1Loss(Regression):
    python_api = "paddle.nn.functional.l1_loss"

    def reference(x, label, reduction="mean"):
        return reduced(abs(x - label), reduction)


class TestSquareErrorCost(OpSweep):
    python_api = "paddle.nn.functional.square_error_cost"
    takes = of_one_shape("input", "label")
    samples = [{"input": SQUARE, "label": SQUARE}]

    def reference(x, label):
        return (x - label) ** 2


class TestSmoothL1Loss(Regression):
    python_api = "paddle.nn.functional.smooth_l1_loss"
    takes = {**Regression.takes, "delta": [0.5, 1.0, 2.0], "is_huber": EITHER}
    samples = [
        {"input": SQUARE, "label": SQUARE, "delta": 0.5},
        Sample({**PAIR, "delta": 2.0, "reduction": "none", "is_huber": False}, since="3.1"),
    ]

    def reference(x, label, delta, reduction="mean", is_huber=True):
        if delta < 0:
            raise NotImplementedError("it is not said what a negative threshold does")
        require_one_shape(x, label)
        return reduced(huber(delta, x - label) / (1 if is_huber else delta), reduction)


class TestPoissonNllLoss(Regression):
    python_api = "paddle.nn.functional.poisson_nll_loss"
    takes = {**Regression.takes, "full": EITHER}
    samples = [
        *Regression.samples,
        Sample(
            {"input": (5,), "label": np.array([0.0, 1, 2, 3, 7]), "full": True}, name="stirling"
        ),
        Sample(
            {"input": np.array([0, 0.5, 3]), "label": (3,), "log_input": False, "epsilon": 0.125},
            name="rates",
        ),
    ]
    refuses = [{**PAIR, "epsilon": 0.0}]
    domain = {"label": (0, 9)}
    valid = {"label": (0, np.inf)}
    no_gradient = ["label"]

    def reference(x, label, log_input=True, full=False, epsilon=1e-8, reduction="mean"):
        require_one_shape(x, label)
        losses = np.exp(x) - label * x if log_input else x - label * np.log(x + epsilon)
        stirling = label * np.log(label) - label + np.log(2 * np.pi * label) / 2
        return reduced(losses + np.where(full & (label > 1), stirling, 0), reduction)


class TestGaussianNllLoss(OpSweep):
    python_api = "paddle.nn.functional.gaussian_nll_loss"
    takes = {**of_one_shape("input", "label", "variance"), "full": EITHER, "reduction": REDUCTIONS}
    samples = [
        *each_reduction("input", "label", "variance"),
        {**PAIR, "variance": (3,), "full": True},
        Sample(
            {**PAIR, "variance": np.array([[0.125], [1], [2]]), "epsilon": 0.5},
            name="clamped",
            no_gradient=["variance"],
        ),
    ]
    refuses = [{**PAIR, "variance": np.array([1.0, -1, 1])}]
    domain = {"variance": (0.125, np.inf)}
    valid = {"variance": (0, np.inf)}

    def reference(x, label, variance, full=False, epsilon=1e-6, reduction="mean"):
        variance = np.maximum(variance[..., None] if variance.ndim < x.ndim else variance, epsilon)
        losses = np.log(variance) + (x - label) ** 2 / variance + full * np.log(2 * np.pi)
        return reduced(losses / 2, reduction)


class TestDiceLoss(OpSweep):
    python_api = "paddle.nn.functional.dice_loss"
    takes = {"input": "batch *rest classes", "label": Input("batch *rest 1", below="classes")}
    samples = [
        {"input": (4, 5, 6), "label": (4, 5, 1)},
        {"input": (3, 4), "label": (3, 1), "epsilon": 0.5},
    ]
    domain = (0, 1)

    def reference(x, label, epsilon=1e-5):
        axes = tuple(range(1, x.ndim))
        shared = picked(x, label, -1).sum(axes)
        return np.mean(1 - 2 * shared / (x.sum(axes) + np.prod(label.shape[1:]) + epsilon))


class TestIdentityLoss(OpSweep):
    op_type = "identity_loss"
    takes = {"X": "*shape", "reduction": range(3)}
    samples = [{"X": SQUARE, "reduction": number} for number in range(3)]
    refuses = [{"X": (3, 4), "reduction": 3}]

    def reference(x, reduction):
        return reduced(x, ["sum", "mean", "none"][reduction])
