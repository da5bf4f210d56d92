"""Suppressing boxes that overlap: nms, multiclass_nms, multiclass_nms3 and matrix_nms."""

import numpy as np

from optest import Input, OpSweep, Sample

from .boxes import NO_ORDER, NO_RANK, UNIT, as_boxes, best, overlaps, survivors


class TestNms(OpSweep):
    op_type = "nms"
    takes = {"Boxes": "n 4", "iou_threshold": [0.0, 0.25, 1.0]}
    boxes = np.array([[0.0, 0, 2, 2], [0, 0, 2, 2], [0, 0, 2, 1], [2, 2, 3, 3]])
    samples = [
        {"Boxes": (70, 4), "iou_threshold": 0.25},  # more than one mask of 64 bits
        Sample({"Boxes": boxes, "iou_threshold": 0.5}, "duplicate-and-at-the-threshold", "float32"),
    ]
    domain, prepare = UNIT, {"Boxes": as_boxes}
    undefined = {"nan": "a box with a NaN has no overlap to compare"}

    def reference(boxes, iou_threshold):
        return survivors(boxes, iou_threshold)


def detections(boxes, scores, choose, keep_top_k, background_label=0, by_class=False):
    """The rows (class, score, box), the index of each box, and the count of each image.

    `choose` gives the indices and the new scores of the boxes that one class keeps.
    """
    if scores.ndim != 3 or boxes.shape != (len(scores), scores.shape[2], 4):
        raise ValueError("each box needs a score for each class")
    images = []
    for number, (own, classes) in enumerate(zip(boxes, scores, strict=True)):
        rows = [
            (label, score, *own[index], number * len(own) + index)
            for label, each in enumerate(classes)
            for index, score in zip(*choose(own, each), strict=True)
            if label != background_label
        ]
        rows = np.reshape(rows, (-1, 7))
        order = best(rows[:, 1], keep_top_k)
        images.append(rows[np.sort(order) if by_class else order])
    rows = np.concatenate([np.empty((0, 7)), *images])
    return rows[:, :6], np.int32(rows[:, 6:]), np.int32([len(each) for each in images])


def greedy(boxes, scores, score_threshold, nms_top_k, nms_threshold, **attrs):
    pixel, eta = 1 - attrs.pop("normalized", True), attrs.pop("nms_eta", 1)

    def choose(boxes, scores):
        order = best(scores, nms_top_k, score_threshold)
        kept = order[survivors(boxes[order], nms_threshold, pixel, eta)]
        return kept, scores[kept]

    return detections(boxes, scores, choose, by_class=True, **attrs)


def with_limits(**attrs):
    tensors = {"BBoxes": (2, 9, 4), "Scores": (2, 3, 9)}
    return {**tensors, "score_threshold": 0.125, "nms_top_k": -1, "keep_top_k": -1, **attrs}


class ByClass(OpSweep):
    takes = {
        "BBoxes": "n boxes 4",
        "Scores": "n classes boxes",
        "boxes": range(257),  # the reference is slow
        "nms_top_k": range(1, 13),
        "keep_top_k": range(1, 25),
        "background_label": lambda classes: range(-1, classes),
    }
    domain, prepare = UNIT, {"BBoxes": as_boxes}
    no_gradient = ["Out"]


class Greedy(ByClass):
    samples = [
        Sample(with_limits(nms_threshold=0.25), name="plain"),
        Sample(with_limits(nms_threshold=0.25, nms_top_k=5, keep_top_k=4), name="top-k"),
        Sample(with_limits(nms_threshold=0.25, normalized=False, background_label=-1), "pixels"),
        Sample(with_limits(nms_threshold=0.75, nms_eta=0.25, background_label=2), name="adaptive"),
        Sample(with_limits(nms_threshold=0.25, score_threshold=1.0), name="nothing-found"),
    ]
    undefined = NO_RANK


class TestMulticlassNms(Greedy):
    op_type = "multiclass_nms"

    def reference(boxes, scores, **attrs):
        rows, _, counts = greedy(boxes, scores, **attrs)
        return (rows, [counts.tolist()]) if len(rows) else (np.full((1, 1), -1.0), [[1]])


class TestMulticlassNms3(Greedy):
    op_type = "multiclass_nms3"
    reference = greedy


class TestMulticlassNms3WithBoxesByClass(OpSweep):
    op_type = "multiclass_nms3"
    takes = {"BBoxes": "9 classes 4", "Scores": "9 classes", "RoisNum": Input("2", dtype="int32")}
    tensors = {"BBoxes": (9, 3, 4), "Scores": (9, 3), "RoisNum": np.int32([4, 5])}
    samples = [Sample(with_limits(**tensors, nms_threshold=0.25), name="plain")]
    domain, prepare = UNIT, {"BBoxes": as_boxes}
    no_gradient = ["Out"]
    undefined = NO_RANK

    def reference(boxes, scores, counts, score_threshold, nms_top_k, keep_top_k, nms_threshold):
        if boxes.shape[:2] != scores.shape or counts.sum() != len(boxes):
            raise ValueError("each box needs a score and an image")
        rows, found = [], np.zeros_like(counts)
        for image, own in enumerate(np.split(np.arange(len(boxes)), counts.cumsum()[:-1])):
            for label in range(1, scores.shape[1]):
                order = own[best(scores[own, label], nms_top_k, score_threshold)]
                for i in np.sort(order[survivors(boxes[order, label], nms_threshold)]):
                    index = i * scores.shape[1] + label
                    rows.append((label, scores[i, label], *boxes[i, label], index))
                    found[image] += 1
        if 0 <= keep_top_k < found.max(initial=0):
            raise NotImplementedError("the reference keeps all that it has found")
        rows = np.reshape(rows, (-1, 7))
        return rows[:, :6], np.int32(rows[:, 6:]), found


class TestMatrixNms(ByClass):
    op_type = "matrix_nms"
    samples = [
        Sample(with_limits(post_threshold=0.25), name="plain"),
        Sample(with_limits(nms_top_k=5, keep_top_k=4), name="top-k"),
        Sample(with_limits(normalized=False, background_label=-1), name="pixels"),
        Sample(with_limits(use_gaussian=True, gaussian_sigma=1.5), name="gaussian"),
        Sample(with_limits(score_threshold=1.0), name="nothing-found"),
    ]
    undefined = {edge: NO_ORDER[edge] for edge in ("nan", "ties")}

    def reference(boxes, scores, score_threshold, nms_top_k, keep_top_k, **attrs):
        if attrs.get("gaussian_sigma", 0) < 0:
            raise NotImplementedError("an overlap would raise the score")

        def spared(overlap):
            sigma = attrs.get("gaussian_sigma", 2)
            return np.exp(-sigma * overlap**2) if attrs.get("use_gaussian") else 1 - overlap

        def choose(boxes, scores):
            """A better box lowers the score, but less so if it is itself overlapped."""
            order, pixel = best(scores, nms_top_k, score_threshold), 1 - attrs.get("normalized", 1)
            pairs = np.tril(overlaps(boxes[order], boxes[order], pixel), -1)
            decay = spared(pairs) / spared(pairs.max(1, initial=0))
            lowered = scores[order] * decay.min(1, initial=1)
            is_kept = lowered > attrs.get("post_threshold", 0)
            return order[is_kept], lowered[is_kept]

        return detections(boxes, scores, choose, keep_top_k, attrs.get("background_label", 0))
