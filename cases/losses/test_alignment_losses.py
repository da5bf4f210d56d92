"""Losses that sum over every alignment of a label with its frames. Here each is enumerated."""

from itertools import combinations, groupby, product

import numpy as np
from scipy.special import softmax

from optest import OpTest


def ctc_loss(logits, label, blank):
    """A path spells the label once its repeats are merged and its blanks are dropped."""
    frames, classes = logits.shape
    p = softmax(logits, axis=1)
    paths = product(range(classes), repeat=frames)
    spelling = (path for path in paths if [c for c, _ in groupby(path) if c != blank] == label)
    return -np.log(sum(p[range(frames), path].prod() for path in spelling))


def transducer_loss(log_p, label, blank):
    """A path emits the label's tokens and one blank a frame, and ends with a blank."""
    steps = len(log_p) + len(label)
    total = 0
    for emitting in combinations(range(steps - 1), len(label)):
        done = np.searchsorted(emitting, range(steps))  # tokens emitted before each step
        tokens = [label[done[step]] if step in emitting else blank for step in range(steps)]
        total += np.exp(log_p[np.arange(steps) - done, done, tokens].sum())
    return -np.log(total)


class TestWarpCtc(OpTest):
    op_type = "warpctc"

    def check(self, labels, frames, blank, dtype="float64"):
        logits = self.rng.normal(size=(max(frames), len(labels), 4))
        self.inputs = {
            "Logits": logits.astype(dtype),
            "Label": np.int32([label + [1] * (3 - len(label)) for label in labels]),
            "LogitsLength": np.array(frames),
            "LabelLength": np.array([len(label) for label in labels]),
        }
        self.attrs = {"blank": blank}
        losses = [[ctc_loss(logits[:n, i], labels[i], blank)] for i, n in enumerate(frames)]
        self.outputs = {"Loss": np.array(losses, dtype)}
        self.check_output()
        self.check_grad(["Logits"], "Loss")

    def test_repeats_and_padding(self):
        self.check([[1, 2, 3], [2, 2], [3], [1, 1, 1], [3, 1]], [5, 4, 2, 5, 2], blank=0)

    def test_last_class_as_blank_and_an_empty_label_in_float32(self):
        self.check([[0, 2], []], [4, 3], blank=3, dtype="float32")


class TestWarpRnnt(OpTest):
    op_type = "warprnnt"

    def test_repeats_and_padding(self):
        """The CPU kernel takes log probabilities."""
        labels, frames = [[1, 2], [3, 3], [2]], [4, 2, 3]
        log_p = np.log(self.rng.dirichlet(np.full(4, 5), size=(3, 4, 3)))
        self.inputs = {
            "input": log_p,
            "label": np.int32([[1, 2], [3, 3], [2, 1]]),
            "input_lengths": np.int32(frames),
            "label_lengths": np.int32([len(label) for label in labels]),
        }
        losses = [transducer_loss(log_p[i, :n], labels[i], blank=0) for i, n in enumerate(frames)]
        self.outputs = {"loss": np.array(losses)}
        self.check_output()
        self.check_grad(["input"], "loss")
