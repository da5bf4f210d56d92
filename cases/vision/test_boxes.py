"""Making and coding boxes: anchor_generator, prior_box, box_coder, box_clip, bipartite_match."""

import numpy as np

from optest import Input, OpSweep, Sample

from .boxes import (
    NO_ORDER,
    UNIT,
    as_boxes,
    cells_of,
    centres_and_sizes,
    corners,
    decoded,
    image_numbers,
)

VARIANCES = [0.125, 0.25, 0.5, 0.75]


class BoxCoder(OpSweep):
    domain = {"PriorBox": UNIT, "PriorBoxVar": (0.5, 2)}
    valid = {"PriorBoxVar": (0, np.inf)}
    prepare = {"PriorBox": as_boxes}
    no_gradient = ["OutputBox"]

    def reference(priors, spread, targets, code_type, box_normalized=True, axis=0, variance=1.0):
        if spread is not None and isinstance(variance, list) and variance:
            raise ValueError("the variances are given twice")
        spread, pixel = np.array(variance) if spread is None else spread, 1 - box_normalized
        if code_type == "decode_center_size":
            if axis == 1:
                priors, spread = priors[:, None], spread[:, None] if spread.ndim == 2 else spread
            return decoded(targets * spread, priors, pixel)
        centres, sizes = centres_and_sizes(priors, pixel)
        to_centres, to_sizes = centres_and_sizes(targets[:, None], pixel)
        code = [(to_centres - centres) / sizes, np.log(to_sizes / sizes)]
        return np.concatenate(code, axis=-1) / spread


class TestBoxEncoding(BoxCoder):
    op_type = "box_coder"
    takes = {"PriorBox": "m 4", "PriorBoxVar": Input("m 4", optional=True), "TargetBox": "n 4"}
    plain = {
        "PriorBox": (5, 4),
        "PriorBoxVar": None,
        "TargetBox": (3, 4),
        "code_type": "encode_center_size",
    }
    samples = [
        {**plain, "PriorBoxVar": (5, 4)},
        Sample({**plain, "box_normalized": False}, name="pixels"),
        Sample({**plain, "variance": VARIANCES}, name="shared-variances"),
    ]
    domain = {**BoxCoder.domain, "TargetBox": UNIT}
    prepare = {"PriorBox": as_boxes, "TargetBox": as_boxes}


class TestBoxDecoding(BoxCoder):
    op_type = "box_coder"
    takes = {**TestBoxEncoding.takes, "TargetBox": "n m 4", "axis": [0]}
    plain = {**TestBoxEncoding.plain, "TargetBox": (3, 5, 4), "code_type": "decode_center_size"}
    samples = [
        {**plain, "PriorBoxVar": (5, 4)},
        Sample(
            {**plain, "TargetBox": (5, 3, 4), "box_normalized": False, "axis": 1},
            name="pixels-along-the-other-axis",
        ),
        Sample({**plain, "variance": VARIANCES}, name="shared-variances"),
        Sample({**plain, "variance": VARIANCES}, name="shared-in-float32", dtype="float32"),
    ]
    refuses = [Sample({**plain, "code_type": "decode"}, name="unknown-code")]


class TestPriorBox(OpSweep):
    op_type = "prior_box"
    takes = {
        "Input": "n c h w",
        "Image": "n colours height width",
        **dict.fromkeys(["height", "width"], range(1, 65)),
        **{name: [False, True] for name in ("flip", "clip", "min_max_aspect_ratios_order")},
    }
    common = {"Input": (1, 2, 3, 4), "Image": (1, 3, 24, 16), "variances": VARIANCES}
    two = {"min_sizes": [2.0, 4.0], "max_sizes": [8.0, 9.0], "aspect_ratios": [1.0, 4.0]}
    one = {"min_sizes": [3.0], "max_sizes": [5.0], "aspect_ratios": [2.0, 3.0]}
    steps = {"step_w": 3.0, "step_h": 5.0, "offset": 0.25, "min_max_aspect_ratios_order": True}
    samples = [
        Sample({**common, **two, "flip": True, "clip": True}, name="flipped-and-clipped"),
        Sample(
            {**common, **one, **steps, "flip": False, "clip": False},
            name="steps-and-caffe-order",
            dtype="float32",
        ),
        Sample({**common, **two, "max_sizes": [], "flip": True, "clip": True}, "no-large-boxes"),
        Sample(
            {**common, **one, "variances": [1.0, 0.5, 2.0, 4.0], "flip": True, "clip": False},
            "other-variances",
        ),
    ]
    refuses = [Sample({**common, **one, "max_sizes": [5.0, 6.0]}, name="unpaired-sizes")]
    no_gradient = ["Boxes", "Variances"]

    def reference(features, image, min_sizes, aspect_ratios, variances, flip, clip, **attrs):
        ratios = [r**power for r in aspect_ratios if r != 1 for power in (1, -1)[: 1 + flip]]
        sizes = []
        for side, longest in zip(
            min_sizes, attrs["max_sizes"] or [0] * len(min_sizes), strict=True
        ):
            oblong = [(side * r**0.5, side / r**0.5) for r in ratios]
            large = [((side * longest) ** 0.5,) * 2] if longest else []
            rest = large + oblong if attrs.get("min_max_aspect_ratios_order") else oblong + large
            sizes += [(side, side), *rest]
        extent = np.array(image.shape[:1:-1])
        given = [attrs.get("step_w"), attrs.get("step_h")]
        steps = given if all(given) else extent / features.shape[:1:-1]
        cells = cells_of(features.shape[2:])[:, :, None]
        boxes = corners((cells + attrs.get("offset", 0.5)) * steps / extent, sizes / extent)
        return boxes.clip(0, 1) if clip else boxes, np.broadcast_to(variances, boxes.shape)


class TestAnchorGenerator(OpSweep):
    op_type = "anchor_generator"
    takes = {"Input": "n c h w"}
    common = {"Input": (1, 2, 3, 4), "anchor_sizes": [32.0, 48.0], "variances": VARIANCES}
    samples = [
        Sample({**common, "aspect_ratios": [0.5, 1.0, 2.0]}, name="three-ratios"),
        Sample(
            {**common, "aspect_ratios": [0.75], "stride": [8.0, 4.0], "offset": 0.25},
            name="stride-and-offset",
        ),
        Sample(
            {
                **common,
                "anchor_sizes": [8.0],
                "variances": [1.0, 0.5, 2.0, 4.0],
                "aspect_ratios": [2.0],
            },
            "one-size",
        ),
    ]
    no_gradient = ["Input"]

    def reference(x, anchor_sizes, variances, aspect_ratios, stride=(16, 16), offset=0.5):
        widths = np.sqrt(np.prod(stride) / aspect_ratios).round()
        shapes = np.c_[widths, np.floor(widths * aspect_ratios + 0.5)] / stride
        sizes = (shapes[:, None] * np.c_[anchor_sizes]).reshape(-1, 2)
        centres = cells_of(x.shape[2:])[:, :, None] * stride + offset * np.subtract(stride, 1)
        anchors = corners(centres, sizes - 1)
        return anchors, np.broadcast_to(variances, anchors.shape)


class TestBoxClip(OpSweep):
    op_type = "box_clip"
    takes = {"Input": "rows classes 4"}
    images = np.array([[5, 8, 1], [9, 7, 1.25]])  # the height, the width and the scale
    samples = [
        {"Input": ((5, 3, 4), [[2, 3]]), "ImInfo": images},
        {"Input": ((5, 4), [[4, 1]]), "ImInfo": images},
    ]
    prepare = {"Input": lambda drawn: 3 + 4 * drawn}
    no_gradient = ["Output"]

    def reference(boxes, images):
        boxes, lod = boxes
        ends = (images[:, [1, 0, 1, 0]] / images[:, 2:]).round() - 1
        clipped = boxes.swapaxes(0, -2).clip(0, ends[image_numbers(lod[0], boxes)])
        return clipped.swapaxes(0, -2), lod


def matches(closeness, match_type, threshold):
    """The closest free pair is matched first. Then a free column may take any row."""
    free, rows = closeness.copy(), np.full(closeness.shape[1], -1, np.int32)
    while (free > 0).any():
        row, column = np.unravel_index(free.argmax(), free.shape)
        rows[column], free[row], free[:, column] = row, 0, 0
    if match_type == "per_prediction" and len(closeness):
        is_close = (rows < 0) & (closeness.max(0) >= threshold)
        rows[is_close] = closeness.argmax(0)[is_close]
    return rows, np.where(np.c_[: len(closeness)] == rows, closeness, 0).sum(0)


class TestBipartiteMatch(OpSweep):
    op_type = "bipartite_match"
    takes = {"DistMat": "rows columns", "match_type": ["bipartite", "per_prediction"]}
    samples = [
        {"DistMat": (4, 7)},
        {"DistMat": ((7, 5), [[2, 5]])},
        {"DistMat": (3, 9), "match_type": "per_prediction", "dist_threshold": 0.625},
        Sample({"DistMat": (131, 3)}, name="many-rows"),
    ]
    domain = UNIT
    no_gradient = ["DistMat"]
    undefined = {edge: NO_ORDER[edge] for edge in ("nan", "ties")}

    def reference(closeness, match_type="bipartite", dist_threshold=0.5):
        closeness, lod = closeness if isinstance(closeness, tuple) else (closeness, [[0]])
        parts = np.split(closeness, np.cumsum(lod[0])[:-1])
        found = [matches(part, match_type, dist_threshold) for part in parts]
        return tuple(map(np.array, zip(*found, strict=True)))
