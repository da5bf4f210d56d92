"""Losses with a margin: hinge, ranking, embedding, triplet, multi-class, and npair_loss."""

import numpy as np
from scipy.special import log_softmax

from optest import Input, OpSweep, Sample

from .common import (
    EITHER,
    INFINITE_LOGITS,
    REDUCTIONS,
    bits,
    each_reduction,
    picked,
    reduced,
    require_classes,
    require_one_shape,
    signs,
)

MARGINS = [0.0, 0.5, 2.0]


def hinge(x):
    return np.maximum(x, 0)


class TestHingeLoss(OpSweep):
    op_type = "hinge_loss"
    takes = {"Logits": "batch 1", "Labels": "batch 1"}
    samples = [{"Logits": (100, 1), "Labels": (100, 1)}]
    prepare = {"Labels": bits}
    no_gradient = ["Labels"]

    def reference(x, label):
        require_one_shape(x, label)
        return hinge(1 - (2 * label - 1) * x)

    def reference_gradient(cotangents, outputs, x, label):
        sign = 2 * label - 1
        return {"Logits": cotangents["Loss"] * -sign * (sign * x < 1)}


class WithSigns(OpSweep):
    """Each label is 1 or -1."""

    takes = {"input": "*shape", "label": "*shape", "reduction": REDUCTIONS}
    samples = each_reduction("input", "label")
    prepare = {"label": signs}
    no_gradient = ["label"]


class TestSoftMarginLoss(WithSigns):
    python_api = "paddle.nn.functional.soft_margin_loss"

    def reference(x, label, reduction="mean"):
        require_one_shape(x, label)
        return reduced(np.logaddexp(0, -label * x), reduction)


class TestHingeEmbeddingLoss(WithSigns):
    python_api = "paddle.nn.functional.hinge_embedding_loss"
    takes = {**WithSigns.takes, "margin": MARGINS}
    samples = [
        *WithSigns.samples,
        {"input": (3, 4), "label": (3, 4), "margin": 0.5},
        Sample({"input": (), "label": (), "reduction": "none"}, "0-d-without-reduction"),
    ]

    def reference(x, label, margin=1.0, reduction="mean"):
        return reduced(np.where(label == 1, x, hinge(margin - x)), reduction)


class TestMarginRankingLoss(WithSigns):
    python_api = "paddle.nn.functional.margin_ranking_loss"
    takes = {**WithSigns.takes, "other": "*shape", "margin": MARGINS}
    samples = [
        *each_reduction("input", "other", "label"),
        {"input": (3, 4), "other": (3, 4), "label": (3, 4), "margin": 0.5},
        Sample(
            {"input": (), "other": (), "label": (), "reduction": "none", "margin": 0.5},
            "0-d-without-reduction",
        ),
    ]

    def reference(x, other, label, margin=0.0, reduction="mean"):
        return reduced(hinge(margin - label * (x - other)), reduction)


class TestCosineEmbeddingLoss(WithSigns):
    python_api = "paddle.nn.functional.cosine_embedding_loss"
    takes = {
        "input1": "batch features",
        "input2": "batch features",
        "label": "batch",
        "features": range(2, 30_000),  # with one, the gradient is only rounding
        "margin": [-0.5, 0.0, 0.5],
        "reduction": REDUCTIONS,
    }
    samples = [
        {"input1": (12, 10), "input2": (12, 10), "label": (12,)},
        {
            "input1": (4, 3),
            "input2": (4, 3),
            "label": np.array([1, -1, -1, 1]),
            "margin": -0.5,
            "reduction": "none",
        },
        {"input1": (3,), "input2": (3,), "label": (1,), "reduction": "sum"},
    ]
    undefined = {"inf": "an infinite vector has no direction"}

    def reference(a, b, label, margin=0.0, reduction="mean"):
        require_one_shape(a, b)
        guard = 1e-11  # Paddle's, which gives a vector of zeros a cosine of 0
        cosine = (a * b).sum(-1) / np.sqrt(((a * a).sum(-1) + guard) * ((b * b).sum(-1) + guard))
        return reduced(np.where(label == 1, 1 - cosine, hinge(cosine - margin)), reduction)


def triplet(
    anchor, positive, negative, margin=1.0, p=2, epsilon=1e-6, swap=False, reduction="mean"
):
    def distance(a, b):
        return np.linalg.norm(a - b + epsilon, p, axis=-1)

    require_one_shape(anchor, positive, negative)
    far = distance(anchor, negative)
    if swap:
        far = np.minimum(far, distance(positive, negative))
    if not margin and np.isclose(distance(anchor, positive), far).any():
        raise NotImplementedError("the kinks of the hinge and of the distances meet")
    return reduced(hinge(distance(anchor, positive) - far + margin), reduction)


class Triplet(OpSweep):
    names = ("input", "positive", "negative")
    takes = {
        **dict.fromkeys(names, "batch *rest features"),
        "margin": MARGINS,
        "swap": EITHER,
        "reduction": REDUCTIONS,
    }
    samples = [
        *each_reduction(*names, shape=(12, 10)),
        {**dict.fromkeys(names, (6, 3)), "margin": 2.0, "swap": True},
    ]
    refuses = [{**dict.fromkeys(names, (3, 4)), "margin": -1.0}]
    undefined = {
        "inf": "two infinite distances have no difference",
        "long": "two long distances nearly cancel, so their rounding decides the loss",
    }


class TestTripletMarginLoss(Triplet):
    python_api = "paddle.nn.functional.triplet_margin_loss"
    takes = {**Triplet.takes, "p": [1, 2, 3]}
    samples = [*Triplet.samples, {**dict.fromkeys(Triplet.names, (6, 3)), "p": 3, "epsilon": 0.125}]
    reference = triplet


class TestTripletMarginWithDistanceLoss(Triplet):
    python_api = "paddle.nn.functional.triplet_margin_with_distance_loss"
    samples = [
        *Triplet.samples,
        Sample(
            {
                **dict.fromkeys(Triplet.names, (6, 3)),
                "distance_function": lambda a, b: ((a - b) * (a - b)).sum(-1),
            },
            name="squared-distance",
        ),
    ]

    def reference(x, positive, negative, distance_function=None, **attrs):
        if distance_function is None:
            return triplet(x, positive, negative, **attrs)
        if attrs:
            raise NotImplementedError("another distance is tried only with the defaults")
        return hinge(distance_function(x, positive) - distance_function(x, negative) + 1).mean()


class TestMultiMarginLoss(OpSweep):
    python_api = "paddle.nn.functional.multi_margin_loss"
    takes = {
        "input": "batch classes",
        "label": Input("batch", below="classes"),
        "weight": Input("classes", optional=True),
        "classes": range(2, 30_000),  # a margin lies between two
        "p": [1, 2],
        "margin": MARGINS,
        "reduction": REDUCTIONS,
    }
    samples = [
        {"input": (12, 10), "label": (12,)},
        {"input": (3, 4), "label": (3,), "p": 2, "margin": 0.5, "reduction": "none"},
        Sample(
            {"input": (3, 4), "label": (3,), "weight": (4,), "p": 2, "reduction": "sum"},
            name="weighted",
        ),
    ]
    domain = {"weight": (0, np.inf)}
    no_gradient = ["weight"]

    def reference(x, label, weight=None, p=1, margin=1.0, reduction="mean"):
        if margin < 0:
            raise NotImplementedError("it is not said what a negative margin does")
        is_other = np.arange(x.shape[1]) != label[:, None]
        losses = np.where(is_other, hinge(margin - picked(x, label, 1) + x) ** p, 0).mean(1)
        return reduced(losses * (1 if weight is None else weight[label]), reduction)


class TestMultiLabelMarginLoss(OpSweep):
    python_api = "paddle.nn.functional.multi_label_margin_loss"
    takes = {
        "input": "batch classes",
        "label": Input("batch classes", below="classes"),
        "classes": range(1, 65),
        "reduction": REDUCTIONS,
    }
    ended = np.array([[3, 0, -1, 1], [-1, 2, 0, 0], [0, 1, 2, 3]])  # a list ends at its first -1
    samples = [
        {"input": (12, 10), "label": (12, 10)},
        {"input": (3, 4), "label": ended, "reduction": "none"},
        {"input": (3, 4), "label": ended, "reduction": "sum"},
    ]

    def reference(x, label, reduction="mean"):
        require_one_shape(x, label)
        require_classes(label + 1, x.shape[1] + 1)
        losses = []
        for row, listed in zip(x, label, strict=True):
            right = listed[np.logical_and.accumulate(listed >= 0)]
            losses.append(hinge(1 - row[right, None] + np.delete(row, right)).sum() / len(row))
        return reduced(np.array(losses), reduction)


class TestMultiLabelSoftMarginLoss(OpSweep):
    python_api = "paddle.nn.functional.multi_label_soft_margin_loss"
    takes = {
        "input": "batch classes",
        "label": "batch classes",
        "weight": Input("classes", optional=True),
        "reduction": REDUCTIONS,
    }
    samples = [
        *each_reduction("input", "label", shape=(12, 10)),
        {"input": (3, 4), "label": (3, 4), "weight": (4,)},
    ]
    prepare = {"label": bits}
    no_gradient = ["label"]

    def reference(x, label, weight=None, reduction="mean"):
        require_one_shape(x, label)
        losses = np.logaddexp(0, np.where(label, -x, x)) * (1 if weight is None else weight)
        return reduced(losses.mean(-1), reduction)


class TestNpairLoss(OpSweep):
    python_api = "paddle.nn.functional.npair_loss"
    takes = {
        "anchor": "batch features",
        "positive": "batch features",
        "labels": Input("batch", below="3"),
        "batch": range(1, 65),
        "features": range(1, 30_000),
    }
    samples = [
        {"anchor": (12, 10), "positive": (12, 10), "labels": (12,)},
        Sample(
            {"anchor": (4, 3), "positive": (4, 3), "labels": (4,), "l2_reg": 0.5}, dtype="float32"
        ),
    ]
    # The logits of long vectors would be so large that their rounding decides the loss.
    prepare = {"anchor": lambda x: x / max(1, x.shape[-1] / 64)}
    undefined = INFINITE_LOGITS

    def reference(anchor, positive, labels, l2_reg=0.002):
        alike = labels[:, None] == labels
        entropies = -(alike * log_softmax(anchor @ positive.T, 1)).sum(1) / alike.sum(1)
        return np.mean(entropies + l2_reg / 4 * (anchor**2 + positive**2).sum(1))
