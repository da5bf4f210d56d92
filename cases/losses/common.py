"""What the losses share."""

import numpy as np

EITHER = [False, True]
REDUCTIONS = ["mean", "sum", "none"]
INFINITE_LOGITS = {"inf": "the softmax of an infinite logit is infinity over infinity"}


def reduced(losses, reduction):
    if reduction == "batchmean":
        return losses.sum() / np.shape(losses)[0]
    return {"none": np.asarray, "mean": np.mean, "sum": np.sum}[reduction](losses)


def require_one_shape(*tensors):
    if len({each.shape for each in tensors}) > 1:
        raise ValueError("these inputs are documented to have one shape")


def require_classes(label, count):
    if np.any((label < 0) | (label >= count)):
        raise ValueError("a label is no class")


def picked(scores, label, axis, ignore_index=None):
    """The score of each label's class, with the class axis left in. That of class 0 if ignored."""
    shape = list(scores.shape)
    shape[axis] = 1
    label = np.where(label == ignore_index, 0, label).reshape(shape)
    require_classes(label, scores.shape[axis])
    return np.take_along_axis(scores, label, axis)


def signs(x):
    return np.where(x < 0, -1.0, 1.0)


def bits(x):
    return np.where(x < 0, 0.0, 1.0)


def each_reduction(*names, shape=(11, 11)):
    """Samples whose inputs have one shape: with the default, and then with each other reduction."""
    others = ({**dict.fromkeys(names, (3, 4)), "reduction": each} for each in ("none", "sum"))
    return [dict.fromkeys(names, shape), *others]
