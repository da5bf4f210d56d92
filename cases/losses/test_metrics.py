"""Measures of a model's predictions: accuracy, auc, chunk_eval and edit_distance."""

from functools import cache

import numpy as np

from optest import Input, OpSweep, Sample

from .common import EITHER, require_classes


def sequences(tensor, lengths):
    """The rows of a padded batch, or the parts of a tensor with LoD."""
    if lengths is None:
        rows, (lengths,) = tensor
        return np.split(rows[:, 0], np.cumsum(lengths)[:-1])
    require_classes(lengths, tensor.shape[1] + 1)
    return [row[:length] for row, length in zip(tensor, lengths, strict=True)]


def with_lod(*rows):
    return np.concatenate(rows)[:, None], [[len(row) for row in rows]]


class TestAccuracy(OpSweep):
    op_type = "accuracy"
    takes = {
        "Out": "batch k",
        "Indices": Input("batch k", below="5"),
        "Label": Input("batch 1", below="5"),
    }
    samples = [{"Out": (12, k), "Indices": (12, k), "Label": (12, 1)} for k in (3, 1)]
    returns = {"Accuracy": "float32", "Correct": "int32", "Total": "int32"}
    no_gradient = ["Out"]

    def reference(scores, best, label):
        is_right = (best == label).any(1)
        return is_right.mean(), is_right.sum(), len(is_right)


def area_under_roc(positives, negatives):
    """The chance that a positive is in a higher bucket than a negative. A tie counts half."""
    return positives @ (negatives.cumsum() - negatives / 2) / (positives.sum() * negatives.sum())


def area_under_pr(positives, negatives):
    """Of precision over recall, by trapezoids from the highest bucket down."""
    found, taken = positives[::-1].cumsum(), (positives + negatives)[::-1].cumsum()
    precision = np.r_[1, found / taken]
    return positives[::-1] @ (precision[1:] + precision[:-1]) / (2 * positives.sum())


def histograms(scores, label, num_thresholds):
    if ((label != 0) & (label != 1)).any():
        raise NotImplementedError("it is not said how other labels than 0 and 1 count")
    if not np.all((scores >= 0) & (scores <= 1)):
        raise ValueError("a score is no probability")
    buckets = (scores[:, -1] * num_thresholds).astype(int)
    return [
        np.bincount(buckets[label[:, 0] == side], minlength=num_thresholds + 1) for side in (1, 0)
    ]


class Auc(OpSweep):
    domain = {"Predict": (0, 1), "StatPos": (0, 9), "StatNeg": (0, 9)}
    valid = dict.fromkeys(["StatPos", "StatNeg"], (0, np.inf))
    returns = {"AUC": "float64"}
    updates_inputs = {"StatPosOut": "StatPos", "StatNegOut": "StatNeg"}
    no_gradient = ["Predict"]


class TestAucOfAllBatches(Auc):
    op_type = "auc"
    takes = {
        "Predict": "batch columns",
        "Label": Input("batch 1", below="2"),
        **dict.fromkeys(["StatPos", "StatNeg"], Input("1 num_thresholds+1", dtype="int64")),
        "columns": [1, 2],
        "num_thresholds": [1, 2, 8, 64],
    }
    samples = [
        {
            "Predict": (40, 2),
            "Label": (40, 1),
            "StatPos": (1, 9),
            "StatNeg": (1, 9),
            "num_thresholds": 8,
            "slide_steps": 0,
        }
    ]
    samples += [Sample({**samples[0], "curve": "PR"}, name="precision-and-recall")]
    samples += [
        Sample({**samples[0], "InsTagWeight": np.float32([[1]])}, name="real-data"),
        Sample({**samples[0], "InsTagWeight": np.float32([[0]])}, name="fake-data"),
    ]
    no_gradient = ["Predict", "InsTagWeight"]

    def reference(scores, label, positives, negatives, tag=1, *, curve="ROC", **attrs):
        """A tag of 0 marks a batch of fake data, which does not count."""
        if min(positives.min(initial=0), negatives.min(initial=0)) < 0:
            raise NotImplementedError("no batches give a negative count")
        if curve not in ("ROC", "PR"):
            raise ValueError("there is no such curve")
        if np.ptp(tag):
            raise NotImplementedError("it is not said what a batch of both kinds adds")
        more_positives, more_negatives = histograms(scores, label, attrs["num_thresholds"])
        if np.any(tag):
            positives, negatives = positives + more_positives, negatives + more_negatives
        area = area_under_roc if curve == "ROC" else area_under_pr
        return area(positives[0], negatives[0]), positives, negatives


class TestAucOfTheLastBatches(Auc):
    """A state holds a histogram for each batch in the window, their sum, and a batch count."""

    op_type = "auc"
    takes = {"Predict": "batch 2", "Label": Input("batch 1", below="2")}
    samples = [
        {
            "Predict": (20, 2),
            "Label": (20, 1),
            "StatPos": np.array([1, 2, 0, 0, 4, 1, 1, 6, 1, 3]),
            "StatNeg": np.array([3, 1, 1, 2, 2, 0, 5, 3, 1, 3]),
            "num_thresholds": 2,
            "slide_steps": 2,
        }
    ]
    samples += [
        Sample(
            {**samples[0], "Predict": (6, 1), "Label": np.arange(6)[:, None] % 2}, name="one-column"
        )
    ]

    def reference(scores, label, *states, num_thresholds, slide_steps):
        if not np.array_equal(states[0][-1], states[1][-1]):
            raise NotImplementedError("the two states have seen different numbers of batches")
        totals = []
        for state, new in zip(states, histograms(scores, label, num_thresholds), strict=True):
            rows = state[:-1].reshape(slide_steps + 1, -1)
            rows[state[-1] % slide_steps] = new
            rows[-1] = rows[:-1].sum(0)
            state[-1] += 1
            totals.append(rows[-1])
        return area_under_roc(*totals), *states


def chunks(rows, types, scheme):
    """Each is its row, its first and last position, and its type. One type more means outside."""
    letters = {"IOB": "BI", "IOE": "IE", "IOBES": "BIES", "plain": "I"}[scheme]
    found = []
    for number, row in enumerate(rows):
        require_classes(row, types * len(letters) + 1)
        open_type = None
        for at, tag in enumerate(row):
            kind, letter = tag // len(letters), letters[tag % len(letters)]
            if kind == open_type and letter in "IE":
                found[-1][2] = at
            elif kind < types:
                found.append([number, at, at, kind])
            open_type = kind if kind < types and letter in "BI" else None
    return set(map(tuple, found))


class TestChunkEval(OpSweep):
    op_type = "chunk_eval"
    takes = {
        **dict.fromkeys(["Inference", "Label"], Input("batch length", below="2*num_chunk_types+1")),
        "SeqLength": Input("batch", below="length+1"),
        "num_chunk_types": range(1, 5),
        "chunk_scheme": ["IOB", "IOE", "IOBES"],
    }
    padded = {"Inference": (12, 8), "Label": (12, 8), "SeqLength": (12,), "num_chunk_types": 2}
    samples = [
        {**padded, "chunk_scheme": "IOB"},
        {**padded, "chunk_scheme": "IOE", "excluded_chunk_types": [1]},
        {**padded, "chunk_scheme": "IOBES"},
        {
            "Inference": with_lod([0, 0, 2, 1], [1, 1, 0]),
            "Label": with_lod([0, 0, 1, 1], [1, 1, 2]),
            "SeqLength": None,
            "num_chunk_types": 2,
            "chunk_scheme": "plain",
        },
    ]
    refuses = [{**padded, "chunk_scheme": "BIO"}]
    returns = dict.fromkeys(["Precision", "Recall", "F1-Score"], "float32")

    def reference(
        inference, label, lengths, num_chunk_types, chunk_scheme, excluded_chunk_types=()
    ):
        found, wanted = (
            {
                c
                for c in chunks(sequences(tags, lengths), num_chunk_types, chunk_scheme)
                if c[-1] not in excluded_chunk_types
            }
            for tags in (inference, label)
        )
        counts = np.array([[len(found)], [len(wanted)], [len(found & wanted)]])
        totals = [counts[0], counts[1], counts[:2].mean(0)]
        return *(counts[2] / np.maximum(total, 0.5) for total in totals), *counts


@cache
def levenshtein(a, b):
    if not a or not b:
        return len(a) + len(b)
    replaced = levenshtein(a[1:], b[1:]) + (a[0] != b[0])
    return min(replaced, levenshtein(a[1:], b) + 1, levenshtein(a, b[1:]) + 1)


def words(*pairs, normalized):
    sides = dict(zip(("Hyps", "Refs"), zip(*pairs, strict=True), strict=True))
    texts = {n: np.array([list(w.ljust(8).encode()) for w in side]) for n, side in sides.items()}
    lengths = {f"{name}Length": np.array(list(map(len, side))) for name, side in sides.items()}
    return {**texts, **lengths, "normalized": normalized}


class TestEditDistance(OpSweep):
    op_type = "edit_distance"
    takes = {
        "Hyps": Input("batch m", below="3"),
        "Refs": Input("batch n", below="3"),
        "HypsLength": Input("batch", below="m+1"),
        "RefsLength": Input("batch", below="n+1"),
        "m": range(65),
        "n": range(65),
        "normalized": EITHER,
    }
    samples = [
        {
            "Hyps": (4, 5),
            "Refs": (4, 6),
            "HypsLength": (4,),
            "RefsLength": (4,),
            "normalized": False,
        },
        Sample(
            words(("same", "same"), ("", "abc"), ("ab", ""), ("form", "from"), normalized=False),
            name="equal-empty-and-swapped",
        ),
        Sample(
            words(("tensor", "sensors"), ("gradient", "rain"), normalized=True), name="normalized"
        ),
        {
            "Hyps": with_lod([1, 2, 3], [4]),
            "Refs": with_lod([1, 3], [5, 4, 4]),
            "normalized": False,
        },
    ]
    refuses = [Sample(words(("ab", ""), normalized=True), name="normalized-by-nothing")]

    def reference(hyps, refs, hyps_length=None, refs_length=None, *, normalized):
        pairs = list(zip(sequences(hyps, hyps_length), sequences(refs, refs_length), strict=True))
        distances = [
            int(levenshtein(tuple(a), tuple(b))) / (len(b) if normalized else 1) for a, b in pairs
        ]
        return np.array([len(pairs)]), np.reshape(distances, (-1, 1))
