"""generate_proposals in both versions, distribute_fpn_proposals and collect_fpn_proposals."""

import numpy as np

from optest import OpSweep, Sample

from .boxes import (
    NO_ORDER,
    UNIT,
    as_boxes,
    best,
    centres_and_sizes,
    corners,
    decoded,
    image_numbers,
    survivors,
)

LARGEST_GROWTH = np.log(1000 / 16)


def proposals(scores, deltas, images, anchors, variances, pixel_offset=True, **attrs):
    """An image is its height and width, and in the first version also its scale."""
    if min(attrs["pre_nms_topN"], attrs["post_nms_topN"], attrs["nms_thresh"]) <= 0:
        raise NotImplementedError("it is not said what a limit that is not positive does")
    rows, pixel, anchors = [], int(pixel_offset), anchors.reshape(-1, 4)
    for score, delta, (height, width, *scale) in zip(scores, deltas, images, strict=True):
        score = np.moveaxis(score, 0, -1).reshape(len(anchors))
        code = np.moveaxis(delta, 0, -1).reshape(anchors.shape) * variances.reshape(anchors.shape)
        code[:, 2:] = code[:, 2:].clip(None, LARGEST_GROWTH)
        boxes = decoded(code, anchors, pixel).clip(0, np.tile([width, height], 2) - pixel)
        sizes = centres_and_sizes(boxes)[1] / np.prod(scale) + pixel
        order = best(score, attrs["pre_nms_topN"])
        order = order[(sizes[order] >= max(attrs["min_size"], 1)).all(1)]
        kept = order[survivors(boxes[order], attrs["nms_thresh"], pixel, attrs["eta"])]
        found = np.c_[boxes, score][kept[: attrs["post_nms_topN"]]]
        rows.append(found if len(found) else np.zeros((1, 5)))
    table = np.concatenate([np.empty((0, 5)), *rows])
    return table[:, :4], table[:, 4:], np.int32([len(each) for each in rows])


def proposal_samples(images, *more):
    tensors = {"Scores": (2, 3, 2, 4), "BboxDeltas": (2, 12, 2, 4), **images}
    tensors |= {"Anchors": (2, 4, 3, 4), "Variances": (2, 4, 3, 4)}
    attrs = {"pre_nms_topN": 30, "post_nms_topN": 30, "nms_thresh": 0.375, "min_size": 2.5}
    changes = {
        "plain": {},
        "top-n": {"pre_nms_topN": 12, "post_nms_topN": 4},
        "adaptive": {"nms_thresh": 0.75, "eta": 0.25},
        "nothing-found": {"min_size": 50.0},
        **dict(more),
    }
    return [Sample({**tensors, **attrs, "eta": 1.0, **c}, name) for name, c in changes.items()]


class Proposals(OpSweep):
    takes = {
        "Scores": "2 anchors h w",
        "BboxDeltas": "2 4*anchors h w",
        "Anchors": "h w anchors 4",
        "Variances": "h w anchors 4",
        "pre_nms_topN": range(1, 31),
        "post_nms_topN": range(1, 31),
    }
    domain = {"Scores": UNIT, "Anchors": UNIT, "Variances": (0.125, 0.5)}
    valid = {"Scores": UNIT, "Variances": (0, np.inf)}
    prepare = {"Anchors": as_boxes}
    no_gradient = ["RpnRois", "RpnRoiProbs"]
    undefined = NO_ORDER


class TestGenerateProposals(Proposals):
    op_type = "generate_proposals_v2"
    images = {"ImShape": np.array([[10.0, 12], [13, 9]])}
    samples = proposal_samples(images, ("no-pixel-offset", {"pixel_offset": False}))
    reference = proposals


class TestLegacyGenerateProposals(Proposals):
    op_type = "generate_proposals"
    samples = proposal_samples({"ImInfo": np.array([[10, 12, 1], [13, 9, 1.5]])})

    def reference(*inputs, **attrs):
        boxes, scores, counts = proposals(*inputs, **attrs)
        return (boxes, [counts.tolist()]), (scores, [counts.tolist()]), counts


def of_many_sizes(drawn):
    return corners(300 + 50 * drawn[:, :2], 2 ** (3 + 6 * drawn[:, 2:4]))


class TestDistributeFpnProposals(OpSweep):
    op_type = "distribute_fpn_proposals"
    takes = {"FpnRois": "rows 4", "refer_scale": range(1, 225), "pixel_offset": [False, True]}
    levels = {"min_level": 2, "max_level": 4, "refer_level": 3, "refer_scale": 48}
    squares = np.array([[0.0, 0, 1, 1]]) * np.c_[[47.5, 96, 48, 95.5, 4, 900]]
    on_the_steps = {"FpnRois": squares, "RoisNum": np.int32([2, 4]), **levels}
    samples = [
        {"FpnRois": (24, 4), "RoisNum": np.int32([10, 14]), **levels},
        Sample({**on_the_steps, "pixel_offset": False}, name="on-the-steps"),
        Sample(on_the_steps, name="on-the-steps-in-pixels"),
        Sample({**on_the_steps, "min_level": 1, "refer_scale": 2}, name="empty-levels"),
    ]
    domain, prepare = UNIT, {"FpnRois": of_many_sizes}
    no_gradient = ["FpnRois"]
    undefined = {"nan": "a box with a NaN has no level"}

    def reference(boxes, counts, min_level, max_level, refer_level, refer_scale, pixel_offset=True):
        if refer_scale < 1:
            raise NotImplementedError("no box has a level then")
        images = image_numbers(counts, boxes)
        sides = np.sqrt(centres_and_sizes(boxes, pixel_offset)[1].prod(-1))
        levels = np.floor(refer_level + np.log2(sides / refer_scale)).clip(min_level, max_level)
        members = [np.flatnonzero(levels == each) for each in range(min_level, max_level + 1)]
        found = [np.int32(np.bincount(images[each], minlength=len(counts))) for each in members]
        return (
            [(boxes[each], [n.tolist()]) for each, n in zip(members, found, strict=True)],
            np.int32(np.concatenate(members).argsort())[:, None],
            found,
        )


class TestDistributeToOtherLevels(TestDistributeFpnProposals):
    levels = {"min_level": 3, "max_level": 6, "refer_level": 5}
    samples = [Sample(TestDistributeFpnProposals.on_the_steps | levels, name="four-levels")]
    dtypes, edges = ["float64"], False


class TestCollectFpnProposals(OpSweep):
    op_type = "collect_fpn_proposals"
    takes = {"MultiLevelRois": "_ 4", "post_nms_topN": range(1, 17)}
    tensors = {
        "MultiLevelRois": [((5, 4), [[2, 3]]), ((7, 4), [[4, 3]])],
        "MultiLevelScores": [((5, 1), [[2, 3]]), ((7, 1), [[4, 3]])],
    }
    counted = {
        "MultiLevelRois": [(5, 4), (7, 4)],
        "MultiLevelScores": [(5, 1), (7, 1)],
        "MultiLevelRoIsNum": [np.int32([2, 3]), np.int32([4, 3])],
    }
    last_is_worst = {"MultiLevelScores": [np.c_[5.0:0:-1], np.c_[7.5:1:-1]]}
    samples = [
        Sample({**tensors, "post_nms_topN": 8}, name="lod"),
        Sample({**counted, "post_nms_topN": 8}, name="counts"),
        Sample({**counted, "post_nms_topN": 16}, name="fewer-than-asked-for"),
        Sample({**counted, **last_is_worst, "post_nms_topN": 3}, name="image-without-boxes"),
        Sample(
            {
                "MultiLevelRois": [((5, 4), [[2, 3]])],
                "MultiLevelScores": [((5, 1), [[2, 3]])],
                "post_nms_topN": 8,
            },
            "fewer-boxes-than-asked",
        ),
    ]
    no_gradient = ["FpnRois"]
    undefined = {
        **NO_ORDER,
        **dict.fromkeys(["large", "inf", "limits-negative-zero"], NO_ORDER["ties"]),
    }

    def reference(boxes, scores, counts=None, **attrs):
        if counts is None:
            counts = [lod[0] for _, lod in scores]
            boxes, scores = ([rows for rows, _ in each] for each in (boxes, scores))
        images = np.concatenate(list(map(image_numbers, counts, boxes)))
        scores = np.concatenate(scores).reshape(len(images))
        kept = np.argsort(-scores, kind="stable")[: attrs["post_nms_topN"]]
        kept = kept[np.argsort(images[kept], kind="stable")]
        found = np.bincount(images[kept], minlength=len(counts[0]))
        return (np.concatenate(boxes)[kept], [found.tolist()]), np.int32(found)
