"""Making, coding and filtering the boxes of a detector. None of these has a gradient."""

import numpy as np
from scipy.special import expit

from cases.nn.examples import Examples


def corners(centres, sizes):
    return np.concatenate([centres - sizes / 2, centres + sizes / 2], axis=-1)


def random_boxes(rng, count):
    return corners(rng.uniform(4, 10, (count, 2)), rng.uniform(2, 6, (count, 2)))


class TestNms(Examples):
    op_type = "nms"
    output_names = ["KeepBoxesIdxs"]

    def reference(boxes, iou_threshold):
        low, high = boxes[:, :2], boxes[:, 2:]
        shared = (np.minimum(high, high[:, None]) - np.maximum(low, low[:, None])).clip(0).prod(-1)
        areas = (high - low).prod(-1)
        overlaps, kept = shared / (areas + areas[:, None] - shared), []
        for index, row in enumerate(overlaps):
            if not (row[kept] > iou_threshold).any():
                kept.append(index)
        return np.array(kept, np.int64)

    def test_more_than_64_boxes(self):
        self.check(Boxes=random_boxes(self.rng, 70), iou_threshold=0.25)

    def test_duplicate_and_overlap_at_the_threshold(self):
        boxes = np.array([[0.0, 0, 2, 2], [0, 0, 2, 2], [0, 0, 2, 1], [2, 2, 3, 3]])
        self.check(np.float32, Boxes=boxes, iou_threshold=0.5)


class TestBoxCoder(Examples):
    op_type = "box_coder"
    output_names = ["OutputBox"]
    no_gradient = output_names

    def reference(priors, targets, spread=None, *, code_type, box_normalized=True, **attrs):
        spread = np.array(attrs.get("variance", [1.0] * 4)) if spread is None else spread
        if attrs.get("axis") == 1:
            priors = priors[:, None]
        pixel = 0 if box_normalized else 1  # in pixels, a box includes its last row and column
        sizes = priors[..., 2:] - priors[..., :2] + pixel
        centres = priors[..., :2] + sizes / 2
        if code_type == "encode_center_size":
            low, high = targets[:, None, :2], targets[:, None, 2:] + pixel
            code = [((low + high) / 2 - centres) / sizes, np.log((high - low) / sizes)]
            return np.concatenate(code, axis=-1) / spread
        shift, growth = np.split(targets * spread, 2, axis=-1)
        return corners(centres + shift * sizes, np.exp(growth) * sizes) - [0, 0, pixel, pixel]

    def encode(self, **arguments):
        boxes = {"PriorBox": random_boxes(self.rng, 5), "TargetBox": random_boxes(self.rng, 3)}
        self.check(**boxes, code_type="encode_center_size", **arguments)

    def decode(self, shape, **arguments):
        boxes = {"PriorBox": random_boxes(self.rng, 5), "TargetBox": shape}
        self.check(**boxes, code_type="decode_center_size", **arguments)

    def test_encode(self):
        self.encode(PriorBoxVar=self.rng.uniform(0.5, 2, (5, 4)))

    def test_encode_pixels(self):
        self.encode(box_normalized=False)

    def test_decode(self):
        self.decode((3, 5, 4), PriorBoxVar=self.rng.uniform(0.5, 2, (5, 4)))

    def test_decode_pixels_along_the_other_axis(self):
        self.decode((5, 3, 4), box_normalized=False, axis=1)

    def test_decode_with_shared_variances(self):
        self.decode((3, 5, 4), variance=[0.125, 0.25, 0.5, 0.75])

    def test_decode_with_shared_variances_in_float32(self):
        self.decode((3, 5, 4), dtype=np.float32, variance=[0.125, 0.25, 0.5, 0.75])


class TestPriorBox(Examples):
    op_type = "prior_box"
    output_names = ["Boxes", "Variances"]
    no_gradient = output_names
    common = {"Input": (1, 2, 3, 4), "Image": (1, 3, 24, 16), "variances": [0.125, 0.25, 0.5, 1.0]}

    def reference(features, image, min_sizes, aspect_ratios, variances, flip, clip, **attrs):
        ratios = [r**power for r in aspect_ratios if r != 1 for power in (1, -1)[: 1 + flip]]
        sizes = []
        for index, side in enumerate(min_sizes):
            oblong = [(side * r**0.5, side / r**0.5) for r in ratios]
            large = [
                ((side * s) ** 0.5,) * 2 for s in attrs.get("max_sizes", [])[index : index + 1]
            ]
            rest = large + oblong if attrs.get("min_max_aspect_ratios_order") else oblong + large
            sizes += [(side, side), *rest]
        extent = np.array(image.shape[:1:-1])
        steps = (
            [attrs["step_w"], attrs["step_h"]]
            if "step_w" in attrs
            else extent / features.shape[:1:-1]
        )
        cells = np.stack(np.indices(features.shape[2:])[::-1], axis=-1)[:, :, None]
        boxes = corners((cells + attrs.get("offset", 0.5)) * steps / extent, sizes / extent)
        return boxes.clip(0, 1) if clip else boxes, np.broadcast_to(variances, boxes.shape)

    def test_flipped_and_clipped(self):
        sizes = {"min_sizes": [2.0, 4.0], "max_sizes": [8.0, 9.0], "aspect_ratios": [1.0, 4.0]}
        self.check(**self.common, **sizes, flip=True, clip=True)

    def test_steps_and_caffe_order_in_float32(self):
        sizes = {"min_sizes": [3.0], "max_sizes": [5.0], "aspect_ratios": [2.0, 3.0]}
        attrs = {"step_w": 3.0, "step_h": 5.0, "offset": 0.25, "min_max_aspect_ratios_order": True}
        self.check(np.float32, **self.common, **sizes, **attrs, flip=False, clip=False)


class TestYoloBox(Examples):
    op_type = "yolo_box"
    output_names = ["Boxes", "Scores"]
    no_gradient = output_names
    common = {
        "ImgSize": np.array([[48, 64], [40, 30]], np.int32),
        "anchors": [10, 13, 16, 30],
        "class_num": 3,
        "downsample_ratio": 8,
    }

    def reference(
        x, image_sizes, anchors, class_num, downsample_ratio, conf_thresh, clip_bbox, **attrs
    ):
        anchors, grid = np.reshape(anchors, (-1, 1, 1, 2)), np.array(x.shape[:1:-1])
        overlap, x = np.split(x, [len(anchors) if attrs.get("iou_aware") else 0], axis=1)
        raw = np.moveaxis(x.reshape(len(x), len(anchors), -1, *x.shape[2:]), 2, -1)
        confidence = expit(raw[..., 4:5])
        if share := attrs.get("iou_aware_factor"):
            confidence = confidence ** (1 - share) * expit(overlap[..., None]) ** share
        cells = np.stack(np.indices(x.shape[2:])[::-1], axis=-1)
        centres = cells + 0.5 + (expit(raw[..., :2]) - 0.5) * attrs.get("scale_x_y", 1)
        sizes = anchors * np.exp(raw[..., 2:4]) / downsample_ratio
        extent = image_sizes[:, None, None, None, ::-1]
        boxes = corners(centres / grid * extent, sizes / grid * extent)
        if clip_bbox:
            boxes[..., :2] = np.maximum(boxes[..., :2], 0)
            boxes[..., 2:] = np.minimum(boxes[..., 2:], extent - 1)
        kept, scores = confidence >= conf_thresh, confidence * expit(raw[..., 5:])
        return (kept * boxes).reshape(len(x), -1, 4), (kept * scores).reshape(len(x), -1, class_num)

    def test_threshold_and_clipping(self):
        self.check(X=(2, 16, 3, 3), **self.common, conf_thresh=0.375, clip_bbox=True)

    def test_iou_aware_and_scaled_in_float32(self):
        attrs = {"iou_aware": True, "iou_aware_factor": 0.25, "scale_x_y": 1.25}
        self.check(
            np.float32, X=(2, 18, 3, 3), **self.common, **attrs, conf_thresh=0.0, clip_bbox=False
        )
