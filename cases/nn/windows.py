"""The geometry that convolution, pooling and resizing share, for any number of spatial axes."""

from functools import wraps

import numpy as np


def either_layout(reference):
    """Let a reference that is written for channels first take a layout attribute."""

    @wraps(reference)
    def in_layout(x, *inputs, data_format="NC", data_layout="NC", **attrs):
        if x.ndim < 2:
            raise ValueError("there is no axis of channels")
        if data_format.endswith("HWC") or data_layout.endswith("HWC") or data_format == "NLC":
            return np.moveaxis(reference(np.moveaxis(x, -1, 1), *inputs, **attrs), 1, -1)
        return reference(x, *inputs, **attrs)

    return in_layout


def require_a_layout_of(x, data_format):
    """The public functions want one letter for each axis."""
    if data_format and len(data_format) != x.ndim:
        raise ValueError("the layout is for another number of axes")


def margins(sizes, reach, strides, paddings=None, algorithm="EXPLICIT"):
    """The padding (before, after) of each axis, for windows that reach over so many elements."""
    if algorithm == "SAME":
        last_start = (np.array(sizes) - 1) // strides * strides
        totals = np.maximum(last_start + reach - sizes, 0)
        return np.stack([totals // 2, totals - totals // 2], axis=1)
    if algorithm == "VALID" or paddings is None:
        return np.zeros((len(sizes), 2), int)
    return np.broadcast_to(np.reshape(paddings, (len(sizes), -1)), (len(sizes), 2))


def window_counts(sizes, reach, strides, pads, ceil_mode=False):
    if (pads < 0).any():
        raise NotImplementedError("it is not said what a negative padding does")
    if np.min(strides) < 1:
        raise ValueError("a window must move forwards")
    room = np.array(sizes) + pads.sum(1) - reach
    if (room < 0).any() or min(reach) < 1 or min(sizes) < 1:
        raise ValueError("no window fits")
    return (-(-room // strides) if ceil_mode else room // strides) + 1


def taps(kernel, counts, strides, dilations):
    """For each place in the kernel, the index of what it meets in the padded array."""
    for place in np.ndindex(*kernel):
        axes = zip(np.multiply(place, dilations), counts, strides, strict=True)
        yield (..., *(slice(first, first + n * step, step) for first, n, step in axes))


def patches(x, kernel, strides, pads, dilations):
    """From [n, c, *sizes] to [n, c, place in the kernel, *window]."""
    counts = window_counts(x.shape[2:], reach_of(kernel, dilations), strides, pads)
    padded = np.pad(x, [(0, 0), (0, 0), *pads])
    return np.stack([padded[index] for index in taps(kernel, counts, strides, dilations)], 2)


def overlap_add(pieces, sizes, kernel, strides, pads, dilations):
    """The adjoint of `patches`."""
    padded = np.zeros((*pieces.shape[:2], *(sizes + pads.sum(1))), pieces.dtype)
    for number, index in enumerate(taps(kernel, pieces.shape[3:], strides, dilations)):
        padded[index] += pieces[:, :, number]
    return padded[(..., *map(slice, pads[:, 0], pads[:, 0] + sizes))]


def reach_of(kernel, dilations):
    if np.min(dilations) < 1:
        raise ValueError("the places of a kernel must lie apart")
    return (np.array(kernel) - 1) * dilations + 1


def adaptive_spans(sizes, counts):
    """For each axis, the (start, end) of equal parts, widened to whole elements."""
    if 0 in counts:
        raise NotImplementedError("it is not said whether a result may be empty")
    return [
        [(i * size // count, -(-(i + 1) * size // count)) for i in range(count)]
        for size, count in zip(sizes, counts, strict=True)
    ]


def reduce_spans(reduce, x, spans):
    """Reduce each box of the last axes. What lies outside the array is left out."""
    for axis, pairs in enumerate(spans, start=x.ndim - len(spans)):
        parts = [x.take(range(max(a, 0), min(b, x.shape[axis])), axis) for a, b in pairs]
        x = np.stack([reduce(part, axis=axis) for part in parts], axis)
    return x


def in_groups(array, axis, groups):
    shape = array.shape
    return array.reshape(*shape[:axis], groups, shape[axis] // groups, *shape[axis + 1 :])


def apply_filters(pieces, weights, groups):
    """From [n, c, place in the kernel, *window] to [n, filter, *window]."""
    flat = weights.reshape(*weights.shape[:2], pieces.shape[2])
    y = np.einsum("ngck...,gock->ngo...", in_groups(pieces, 1, groups), in_groups(flat, 0, groups))
    return y.reshape(len(y), len(weights), *y.shape[3:])
