"""The head of a YOLO detector: yolo_box and yolo_loss."""

import numpy as np
from scipy.special import expit

from optest import Input, OpSweep, Sample

from .boxes import UNIT, cells_of, corners, overlaps


def by_anchor(x, count, class_num):
    """As [n, anchor, y, x, field]. The fields are the box, the confidence and the classes."""
    return np.moveaxis(x.reshape(len(x), count, 5 + class_num, *x.shape[2:]), 2, -1)


def predicted(raw, anchors, downsample_ratio, scale_x_y):
    """The boxes, as shares of the image."""
    grid = np.array(raw.shape[3:1:-1])
    centres = cells_of(raw.shape[2:4]) + 0.5 + (expit(raw[..., :2]) - 0.5) * scale_x_y
    sizes = anchors[:, None, None] * np.exp(raw[..., 2:4]) / downsample_ratio
    return corners(centres / grid, sizes / grid)


class TestYoloBox(OpSweep):
    op_type = "yolo_box"
    takes = {
        "X": "n 2*(5+class_num) h w",
        "ImgSize": Input("n 2", dtype="int32"),
        "class_num": range(1, 9),
        "downsample_ratio": range(1, 33),
    }
    common = {"ImgSize": (2, 2), "anchors": [10, 13, 16, 30], "class_num": 3, "downsample_ratio": 8}
    aware = {"iou_aware": True, "iou_aware_factor": 0.25, "scale_x_y": 1.25}
    samples = [
        Sample({"X": (2, 16, 3, 4), **common, "conf_thresh": 0.375, "clip_bbox": True}, "clipped"),
        Sample(
            {"X": (2, 18, 3, 3), **common, **aware, "conf_thresh": 0.0, "clip_bbox": False},
            name="iou-aware-and-scaled",
            dtype="float32",
        ),
    ]
    samples += [Sample({**samples[0].arguments, "anchors": [7, 3, 5, 20]}, name="other-anchors")]
    prepare = {"ImgSize": lambda drawn: 48 + 2 * drawn}
    no_gradient = ["X"]

    def reference(x, images, anchors, class_num, downsample_ratio, conf_thresh, clip_bbox, **attrs):
        anchors = np.reshape(anchors, (-1, 2))
        overlap, x = np.split(x, [len(anchors) if attrs.get("iou_aware") else 0], axis=1)
        raw = by_anchor(x, len(anchors), class_num)
        confidence = expit(raw[..., 4:5])
        if share := attrs.get("iou_aware", 0) * attrs.get("iou_aware_factor", 0.5):
            confidence = confidence ** (1 - share) * expit(overlap[..., None]) ** share
        extent = images.reshape(len(x), 1, 1, 1, 2)[..., ::-1]
        boxes = predicted(raw, anchors, downsample_ratio, attrs.get("scale_x_y", 1))
        boxes *= np.tile(extent, 2)
        if clip_bbox:
            boxes[..., :2] = np.maximum(boxes[..., :2], 0)
            boxes[..., 2:] = np.minimum(boxes[..., 2:], extent - 1)
        shape, scores = (len(x), np.prod(raw.shape[1:4])), confidence * expit(raw[..., 5:])
        return tuple(
            np.where(confidence < conf_thresh, 0, each).reshape(*shape, each.shape[-1])
            for each in (boxes, scores)
        )


def cross_entropy(logits, labels):
    return np.logaddexp(0, logits) - logits * labels


def image_loss(raw, truths, labels, weights, anchors, anchor_mask, ratio, smoothing, **attrs):
    """A true box belongs to the anchor of the likest shape, in the cell of its centre.

    Beside the loss, it returns each cell's weight as an object, which is -1 if it is ignored, and
    each true box's place in `anchor_mask`, or -1.
    """
    grid, loss = np.array(raw.shape[2:0:-1]), 0
    shapes, is_real = anchors / (grid * ratio), (truths[:, 2:] > 0).all(1)
    truths, labels, weights = truths[is_real], labels[is_real], weights[is_real]
    boxes = predicted(raw[None], anchors[anchor_mask], ratio, attrs.get("scale_x_y", 1))
    fits = overlaps(boxes.reshape(-1, 4), corners(truths[:, :2], truths[:, 2:])).max(1, initial=0)
    is_background = ~(fits > attrs["ignore_thresh"]).reshape(raw.shape[:3])
    confidence = np.where(is_background, cross_entropy(raw[..., 4], 0), 0)
    likest = overlaps(corners(0, truths[:, 2:]), corners(0, shapes)).argmax(1)
    objects, matches = np.where(is_background, 0.0, -1), np.full(len(is_real), -1, "int32")
    matches[is_real] = [anchor_mask.index(each) if each in anchor_mask else -1 for each in likest]
    for truth, label, weight, anchor in zip(truths, labels, weights, likest, strict=True):
        if anchor in anchor_mask:
            cell, within = np.divmod(truth[:2] * grid, 1)
            at = (anchor_mask.index(anchor), *cell[::-1].astype(int))
            place = cross_entropy(raw[at][:2], within).sum()
            size = abs(raw[at][2:4] - np.log(truth[2:] / shapes[anchor])).sum()
            classes = cross_entropy(raw[at][5:], abs(np.eye(raw.shape[-1] - 5)[label] - smoothing))
            loss += weight * ((2 - truth[2:].prod()) * (place + size) + classes.sum())
            confidence[at] = weight * cross_entropy(raw[at][4], 1)
            objects[at] = weight
    return loss + confidence.sum(), objects, matches


def in_separate_cells(drawn):
    """Each box is centred in another quarter of the image. A centre must be a number."""
    quarters = np.resize([[0, 0], [1, 0], [1, 1], [0, 1]], (drawn.shape[1], 2))
    boxes = np.nan_to_num(drawn)
    boxes[..., :2] = (quarters + boxes[..., :2]) / 2
    return boxes


class TestYoloLoss(OpSweep):
    op_type = "yolov3_loss"
    takes = {
        "X": "n len(anchor_mask)*(5+class_num) side side",
        "GTBox": "n boxes 4",
        "GTLabel": Input("n boxes", dtype="int32", below="class_num"),
        "GTScore": Input("n boxes", optional=True),
        "class_num": range(1, 9),
        "downsample_ratio": range(1, 33),
    }
    plain = {
        "X": (2, 14, 2, 2),
        "GTBox": (2, 3, 4),
        "GTLabel": (2, 3),
        "GTScore": (2, 3),
        "anchors": [3, 4, 6, 9, 11, 8],
        "anchor_mask": [2, 1],
        "class_num": 2,
        "downsample_ratio": 8,
        "ignore_thresh": 0.375,
    }
    crowded = np.array([[[2, 3, 11, 8], [5, 6, 12, 7], [0, 0, 0, 0]]] * 2) / 16
    samples = [
        Sample(plain, name="plain"),
        Sample({**plain, "use_label_smooth": False, "scale_x_y": 1.5}, name="sharp-and-scaled"),
        Sample({**plain, "GTBox": crowded}, name="two-boxes-in-a-cell"),
        Sample(
            {**plain, "anchors": [5, 3, 7, 10, 12, 6], "anchor_mask": [0, 2]}, name="other-anchors"
        ),
    ]
    refuses = [Sample({**plain, "anchor_mask": [3, 1]}, name="no-such-anchor")]
    domain = {"GTBox": UNIT, "GTScore": (0.25, 1)}
    valid = {"GTBox": UNIT, "GTScore": UNIT}
    prepare = {"GTBox": in_separate_cells}
    no_gradient = ["GTBox", "GTScore", "ObjectnessMask"]
    undefined = {"inf": "the cross entropy of an infinite logit is a difference of infinities"}

    def reference(x, truths, labels, weights, anchors, class_num, downsample_ratio, **attrs):
        if ((labels < 0) | (labels >= class_num)).any():
            raise ValueError("there is no such class")
        raw = by_anchor(x, len(attrs["anchor_mask"]), class_num)
        weights = np.ones(labels.shape) if weights is None else weights
        attrs["smoothing"] = min(1 / class_num, 1 / 40) * attrs.get("use_label_smooth", True)
        attrs |= {"anchors": np.reshape(anchors, (-1, 2)), "ratio": downsample_ratio}
        images = zip(raw, truths, labels, weights, strict=True)
        losses, matches = np.zeros(len(x)), np.zeros(labels.shape, "int32")
        objects = np.zeros(raw.shape[:4])
        for at, image in enumerate(images):
            losses[at], objects[at], matches[at] = image_loss(*image, **attrs)
        return losses, objects, matches
