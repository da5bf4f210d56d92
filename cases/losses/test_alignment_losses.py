"""Losses that sum over every alignment of a label with its frames: warpctc and warprnnt."""

from itertools import combinations

import numpy as np
from scipy.special import log_softmax, logsumexp

from optest import Input, OpSweep, Sample

from .common import INFINITE_LOGITS, require_classes

SAVED_GRADIENT = "the backward pass only scales it, so the gradient check compares it"


def ctc_loss(logits, label, blank):
    """A path walks along the label with blanks put in. It may skip one between unlike tokens."""
    require_classes(label, logits.shape[1])
    states = np.full(2 * len(label) + 1, blank)
    states[1::2] = label
    may_skip = states != np.concatenate([states[:2], states])[: len(states)]
    reached = np.where(np.arange(len(states)) == 0, 0, -np.inf)
    for log_p in log_softmax(logits, axis=1):
        before = np.concatenate([[-np.inf, -np.inf], reached])
        ways = [reached, before[1:-1], np.where(may_skip, before[:-2], -np.inf)]
        reached = np.logaddexp.reduce(ways) + log_p[states]
    return -logsumexp(reached[-2:])


def transducer_loss(log_p, label, blank):
    """A path emits the label's tokens and one blank a frame, and ends with a blank."""
    require_classes(label, log_p.shape[-1])
    steps = len(log_p) + len(label)
    paths = []
    for emitting in combinations(range(steps - 1), len(label)):
        done = np.searchsorted(emitting, range(steps))  # tokens emitted before each step
        tokens = [label[done[step]] if step in emitting else blank for step in range(steps)]
        paths.append(log_p[np.arange(steps) - done, done, tokens].sum())
    return -logsumexp(paths)


def slopes(losses, x, cotangent):
    """Central differences of the reference, for a gradient that is then scaled."""
    moves = 1e-5 * np.eye(x.size).reshape(x.size, *x.shape)
    changes = [np.sum(cotangent * (losses(x + move) - losses(x - move))) for move in moves]
    return np.reshape(changes, x.shape) / 2e-5


def without_blanks(label, blank):
    return np.where(label == blank, 0 if blank else 1, label).astype("int32")


def require_lengths(lengths, longest):
    require_classes(lengths, longest + 1)


class TestWarpCtc(OpSweep):
    op_type = "warpctc"
    takes = {
        "Logits": "frames batch classes",
        "Label": Input("batch tokens", dtype="int32", below="classes"),
        "LogitsLength": Input("batch", below="frames+1"),
        "LabelLength": Input("batch", below="tokens+1"),
        "frames": range(1, 65),
        "classes": range(2, 65),
        "blank": lambda classes: range(classes),
    }
    samples = [
        {
            "Logits": (5, 5, 4),
            "Label": np.int32([[1, 2, 3], [2, 2, 1], [3, 1, 1], [1, 1, 1], [3, 1, 1]]),
            "LogitsLength": np.array([5, 4, 2, 5, 2]),
            "LabelLength": np.array([3, 2, 1, 3, 2]),
            "blank": 0,
        },
        Sample(
            {
                "Logits": (4, 2, 4),
                "Label": np.int32([[0, 2, 1], [1, 1, 1]]),
                "LogitsLength": np.array([4, 3]),
                "LabelLength": np.array([2, 0]),
                "blank": 3,
            },
            name="last-class-as-blank-and-an-empty-label",
        ),
    ]
    undefined = INFINITE_LOGITS
    not_compared = {"WarpCTCGrad": SAVED_GRADIENT}

    def prepare(inputs, blank):
        """A label is cut short until its frames can spell it. A repeat takes one frame more."""
        label, frames = without_blanks(inputs["Label"], blank), inputs["LogitsLength"].clip(min=1)
        needed = np.cumsum(1 + (np.diff(label, prepend=-1) == 0), axis=1)
        lengths = np.minimum(inputs["LabelLength"], (needed <= frames[:, None]).sum(1))
        return {"Label": label, "LogitsLength": frames, "LabelLength": lengths}

    def reference(logits, labels, frames, lengths, blank):
        require_lengths(frames, len(logits))
        require_lengths(lengths, labels.shape[1])
        rows = zip(logits.swapaxes(0, 1), labels, frames, lengths, strict=True)
        return np.reshape([ctc_loss(x[:t], label[:n], blank) for x, label, t, n in rows], (-1, 1))


class TestWarpCtcNormalisedByFrames(OpSweep):
    """The loss stays as it is, and each gradient is divided by the number of its frames."""

    op_type = "warpctc"
    samples = [Sample({**TestWarpCtc.samples[0], "norm_by_times": True}, name="padded")]
    dtypes, edges = ["float64"], False
    not_compared = TestWarpCtc.not_compared

    def reference(*inputs, blank, norm_by_times):
        return TestWarpCtc.reference(*inputs, blank)

    def reference_gradient(cotangents, outputs, logits, labels, frames, lengths, blank, **_):
        def losses(x):
            return TestWarpCtc.reference(x, labels, frames, lengths, blank)

        return {"Logits": slopes(losses, logits, cotangents["Loss"]) / frames[:, None]}


class TestWarpRnnt(OpSweep):
    """The CPU kernel takes log probabilities."""

    op_type = "warprnnt"
    takes = {
        "input": "batch frames tokens+1 classes",
        "label": Input("batch tokens", dtype="int32", below="classes"),
        "input_lengths": Input("batch", dtype="int32", below="frames+1"),
        "label_lengths": Input("batch", dtype="int32", below="tokens+1"),
        "frames": range(1, 9),
        "tokens": range(5),
        "classes": range(2, 65),
        "blank": lambda classes: range(classes),
    }
    samples = [
        {
            "input": (3, 4, 3, 4),
            "label": np.int32([[1, 2], [3, 3], [2, 1]]),
            "input_lengths": np.int32([4, 2, 3]),
            "label_lengths": np.int32([2, 2, 1]),
            "blank": 0,
        },
        {
            "input": (2, 3, 3, 3),
            "label": (2, 2),
            "input_lengths": (2,),
            "label_lengths": (2,),
            "blank": 2,
        },
    ]
    domain = (-np.inf, 0)
    not_compared = {"warprnntgrad": SAVED_GRADIENT}

    def prepare(inputs, blank):
        frames = inputs["input_lengths"].clip(min=1)
        return {"label": without_blanks(inputs["label"], blank), "input_lengths": frames}

    def reference(log_p, labels, frames, lengths, blank):
        require_lengths(frames, log_p.shape[1])
        require_lengths(lengths, labels.shape[1])
        rows = zip(log_p, labels, frames, lengths, strict=True)
        return np.array([transducer_loss(x[:t], label[:n], blank) for x, label, t, n in rows])


class TestWarpRnntWithFastEmit(OpSweep):
    """FastEmit (Yu et al., 2021) scales the gradient of each token that is not the blank."""

    op_type = "warprnnt"
    samples = [Sample({**TestWarpRnnt.samples[0], "fastemit_lambda": 0.25}, name="a-quarter")]
    domain, dtypes, edges = TestWarpRnnt.domain, ["float64"], False
    not_compared = TestWarpRnnt.not_compared

    def reference(*inputs, blank, fastemit_lambda):
        return TestWarpRnnt.reference(*inputs, blank)

    def reference_gradient(cotangents, outputs, log_p, *rest, blank, fastemit_lambda):
        plain = slopes(lambda x: TestWarpRnnt.reference(x, *rest, blank), log_p, cotangents["loss"])
        return {"input": plain * (1 + fastemit_lambda * (np.arange(log_p.shape[-1]) != blank))}
