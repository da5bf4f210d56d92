"""Losses for very many classes: hsigmoid_loss, nce and adaptive_log_softmax_with_loss."""

import numpy as np
from scipy.special import expit, log_expit, log_softmax

from optest import Input, OpSweep, Sample

from .common import INFINITE_LOGITS, picked, require_classes


def path_in_a_heap(label, classes):
    """The nodes above a leaf of a complete binary tree, and the side taken at each."""
    leaf = int(label) + classes
    steps = range(leaf.bit_length() - 1)
    return [(leaf >> step + 1) - 1 for step in steps], [leaf >> step & 1 for step in steps]


def tree(classes, label=(4, 1)):
    nodes = classes - 1
    return {
        "X": (4, 3),
        "W": (nodes, 3),
        "Label": label,
        "Bias": (nodes, 1),
        "num_classes": classes,
    }


class TestHsigmoidLoss(OpSweep):
    op_type = "hierarchical_sigmoid"
    takes = {
        "X": "batch features",
        "W": "num_classes-1 features",
        "Label": Input("batch 1", below="num_classes"),
        "Bias": Input("num_classes-1 1", optional=True),
        "num_classes": range(2, 17),
    }
    samples = [
        {"X": (20, 5), "W": (7, 5), "Label": (20, 1), "Bias": (7, 1), "num_classes": 8},
        Sample(tree(6, np.array([[0], [1], [2], [5]])), name="paths-of-two-lengths"),
        Sample(
            {
                **tree(4),
                "PathTable": np.array([[0, 1], [0, 2], [0, 2], [0, 1]]),
                "PathCode": np.array([[0, 0], [1, 0], [1, 1], [0, 1]]),
            },
            name="own-tree",
        ),
    ]
    not_compared = {
        "PreOut": "it is the kernel's workspace, which the backward pass reads",
        "W_Out": "only a parameter server writes to it",
    }

    def reference(x, weight, label, bias, table=None, code=None, *, num_classes):
        require_classes(label, num_classes)
        logits = x @ weight.T + (0 if bias is None else bias.T)
        heap = [path_in_a_heap(each, num_classes) for each in label[:, 0]]
        paths = heap if table is None else zip(table, code, strict=True)
        losses = [
            np.logaddexp(0, np.where(sides, -row[nodes], row[nodes])).sum()
            for row, (nodes, sides) in zip(logits, paths, strict=True)
        ]
        return np.reshape(losses, (-1, 1))


def noise(classes, negatives, **attrs):
    """Naming the negative classes takes the place of drawing them."""
    attrs |= {"custom_neg_classes": negatives, "num_neg_samples": len(negatives)}
    return {"num_total_classes": classes, **attrs}


class TestNce(OpSweep):
    op_type = "nce"
    takes = {
        "Input": "batch features",
        "Label": Input("batch true", below="num_total_classes"),
        "Weight": "num_total_classes features",
        "Bias": Input("num_total_classes 1", optional=True),
        "SampleWeight": Input("batch", optional=True),
        "num_total_classes": range(4, 33),
        "sampler": [0, 1],
    }
    samples = [
        Sample(
            {
                "Input": (20, 5),
                "Label": (20, 1),
                "Weight": (8, 5),
                "Bias": (8, 1),
                "SampleWeight": (20,),
                **noise(8, [0, 3]),
            },
            name="uniform-noise",
        ),
        Sample(
            {"Input": (3, 2), "Label": (3, 2), "Weight": (5, 2), **noise(5, [2, 1, 2], sampler=1)},
            name="log-uniform-noise",
        ),
    ]
    no_gradient = ["SampleWeight", "SampleLogits"]
    undefined = {"limits-negative-zero": "the order of the arithmetic decides the sign of a zero"}

    def reference(x, label, weight, bias=None, sample_weight=None, *, sampler=0, **attrs):
        classes, negatives = attrs["num_total_classes"], attrs["custom_neg_classes"]
        if attrs["num_neg_samples"] != len(negatives):
            raise ValueError("the number of negative classes differs from their list")
        require_classes(label, classes)
        chosen = np.hstack([label, np.tile(negatives, (len(x), 1))])
        logits = np.take_along_axis(x @ weight.T + (0 if bias is None else bias.T), chosen, 1)
        chance = np.log1p(1 / (chosen + 1)) / np.log(classes) if sampler else 1 / classes
        log_odds = log_expit(logits) - np.log(len(negatives) * chance)
        is_true = np.arange(chosen.shape[1]) < label.shape[1]
        costs = np.logaddexp(0, np.where(is_true, -log_odds, log_odds)).sum(1)
        costs = costs * (1 if sample_weight is None else sample_weight)
        return costs[:, None], expit(logits), chosen


class TestNceInInference(OpSweep):
    op_type = "nce"
    first = TestNce.samples[1].arguments | {"Label": np.array([[0, 4], [3, 1], [2, 2]])}
    samples = [Sample(first | {"is_test": True}, "log-uniform-noise")]
    no_gradient, dtypes, edges = ["Cost"], ["float64"], False
    not_compared = dict.fromkeys(["SampleLogits", "SampleLabels"], "only training keeps them")
    switches = {"check_predictor": False}  # saving drops custom_neg_classes, which is for tests

    def reference(*inputs, **attrs):
        return {"Cost": TestNce.reference(*inputs, **attrs)[0]}


class TestNceWithDrawnNoise(OpSweep):
    """Each row's cost must be that of the classes which were drawn for it."""

    op_type = "nce"
    first = {"Input": (6, 2), "Label": np.c_[[0, 3, 1, 4, 4, 2]], "Weight": (5, 2)}
    samples = [
        Sample(first | {"num_total_classes": 5, "num_neg_samples": 3, "seed": 7}, "own-seed")
    ]
    no_gradient, dtypes, edges = ["Input", "Weight"], ["float64"], False

    def reference(*inputs, num_total_classes, num_neg_samples, seed):
        return TestNce.reference(*inputs, **noise(num_total_classes, [0] * num_neg_samples))

    def judge_outputs(outputs, _, x, label, weight, num_total_classes, **attrs):
        drawn = outputs["SampleLabels"][:, 1:]
        require_classes(drawn, num_total_classes)
        assert len(np.unique(drawn)) > 1, "one class was drawn every time"
        for row, negatives in enumerate(drawn):
            right = TestNce.reference(
                x[[row]], label[[row]], weight, **noise(num_total_classes, negatives)
            )
            for name, each in zip(["Cost", "SampleLogits", "SampleLabels"], right, strict=True):
                np.testing.assert_allclose(
                    outputs[name][[row]], each, rtol=1e-6
                )  # the chances are float32


class TestNceWithOwnNoise(OpSweep):
    """The two alias tables serve only to draw classes."""

    op_type = "nce"
    tensors = {"Input": (3, 2), "Label": np.c_[[0, 3, 1]], "Weight": (4, 2), "Bias": (4, 1)}
    tables = {
        "CustomDistProbs": np.float32([0.5, 0.25, 0.125, 0.125]),
        "CustomDistAlias": np.int32([-1, -1, 0, 0]),
        "CustomDistAliasProbs": np.float32([1, 1, 0.5, 0.5]),
    }
    samples = [Sample({**tensors, **tables, **noise(4, [2, 0], sampler=2)}, name="four-classes")]
    no_gradient = [*tables, "SampleLogits"]
    edges = False

    def reference(x, label, weight, bias, chances, *_, custom_neg_classes, **attrs):
        chosen = np.hstack([label, np.tile(custom_neg_classes, (len(x), 1))])
        logits = np.take_along_axis(x @ weight.T + bias.T, chosen, 1)
        log_odds = log_expit(logits) - np.log(len(custom_neg_classes) * chances[chosen])
        costs = np.logaddexp(0, log_odds * [-1, 1, 1]).sum(1)
        return costs[:, None], expit(logits), chosen


class TestAdaptiveLogSoftmaxWithLoss(OpSweep):
    """Each tail has as many classes as there are features, so that its two matrices stack."""

    python_api = "paddle.nn.functional.adaptive_log_softmax_with_loss"
    takes = {
        "input": "batch 4",
        "label": Input("batch", below="11"),
        "head_weight": "4 5",
        "tail_weights": "2 2 4 4",
        "head_bias": Input("5", optional=True),
    }
    samples = [
        {
            "input": (25, 4),
            "label": np.arange(25) * 4 % 11,
            "head_weight": (4, 5),
            "tail_weights": (2, 2, 4, 4),
            "head_bias": (5,),
            "cutoffs": [3, 7, 11],
        }
    ]
    undefined = INFINITE_LOGITS

    def reference(x, label, head_weight, tail_weights, head_bias, cutoffs):
        head = log_softmax(x @ head_weight + (0 if head_bias is None else head_bias), 1)
        tails = [
            head[:, [cutoffs[0] + number]] + log_softmax(x @ first @ second, 1)
            for number, (first, second) in enumerate(tail_weights)
        ]
        logs = picked(np.hstack([head[:, : cutoffs[0]], *tails]), label, 1)[:, 0]
        return logs, -logs.mean()


class TestAdaptiveLogSoftmaxWithOneTail(OpSweep):
    python_api = "paddle.nn.functional.adaptive_log_softmax_with_loss"
    first = {"input": (6, 4), "label": np.arange(6), "head_weight": (4, 3)}
    first |= {"tail_weights": (1, 2, 4, 4), "head_bias": (3,), "cutoffs": [2, 6]}
    samples, dtypes, edges = [Sample(first, "six-classes")], ["float64"], False
    reference = TestAdaptiveLogSoftmaxWithLoss.reference
