"""Boxes as x1, y1, x2, y2. With `pixel` at 1, a box includes its last row and column."""

import numpy as np

UNIT = (0, 1)
NO_RANK = {"nan": "a NaN has no rank"}
NO_ORDER = {**NO_RANK, **dict.fromkeys(["ties", "zeros"], "equal scores may come in any order")}


def corners(centres, sizes):
    return np.concatenate([centres - sizes / 2, centres + sizes / 2], axis=-1)


def as_boxes(drawn):
    """From numbers between 0 and 1, boxes of which many overlap."""
    return corners(4 + 6 * drawn[..., :2], 2 + 4 * drawn[..., 2:4])


def centres_and_sizes(boxes, pixel=0):
    if boxes.shape[-1] != 4:
        raise ValueError("a box has four numbers")
    sizes = boxes[..., 2:] - boxes[..., :2] + pixel
    return boxes[..., :2] + sizes / 2, sizes


def decoded(code, priors, pixel):
    (centres, sizes), (shift, growth) = centres_and_sizes(priors, pixel), np.split(code, 2, -1)
    return corners(centres + shift * sizes, np.exp(growth) * sizes) - [0, 0, pixel, pixel]


def cells_of(sizes):
    """The (x, y) of each cell of a grid."""
    return np.stack(np.indices(sizes)[::-1], axis=-1)


def overlaps(rows, columns, pixel=0):
    """The intersection over the union, for each pair."""
    areas = [centres_and_sizes(each, pixel)[1].prod(-1) for each in (rows[:, None], columns)]
    low = np.maximum(rows[:, None, :2], columns[:, :2])
    sides = np.minimum(rows[:, None, 2:], columns[:, 2:]) - low
    shared = np.where(sides < 0, 0, sides + pixel).prod(-1)
    return shared / (sum(areas) - shared)


def best(scores, count=-1, above=-np.inf):
    """The indices of the highest scores, in order. A negative count keeps all."""
    order = np.argsort(-scores, kind="stable")
    return order[scores[order] > above][: None if count < 0 else count]


def survivors(boxes, threshold, pixel=0, eta=1.0):
    """Each box falls to an earlier survivor. A threshold above a half shrinks by `eta`."""
    kept = []
    for index, row in enumerate(overlaps(boxes, boxes, pixel)):
        if not (row[kept] > threshold).any():
            kept.append(index)
            threshold *= eta if threshold > 0.5 else 1
    return np.array(kept, np.int64)


def image_numbers(counts, rows):
    """For each row, the image that it belongs to."""
    if sum(counts) != len(rows):
        raise ValueError("the counts do not add up to the number of rows")
    return np.repeat(np.arange(len(counts)), counts)
