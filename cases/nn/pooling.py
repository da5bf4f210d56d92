"""Where the windows of a pooling lie, and where their maxima are."""

import numpy as np

from .windows import adaptive_spans, margins, window_counts


def pooling_spans(
    sizes,
    ksize,
    strides=1,
    paddings=None,
    padding_algorithm="EXPLICIT",
    ceil_mode=False,
    adaptive=False,
    global_pooling=False,
):
    """For each axis, each window's (start, end). They cover the padding, and end where it does."""
    if 0 in sizes:
        raise ValueError("the windows are empty")
    if adaptive and global_pooling:
        raise NotImplementedError("it is not said which of the two wins")
    if adaptive or global_pooling:
        return adaptive_spans(sizes, [1] * len(ksize) if global_pooling else ksize)
    strides = np.broadcast_to(strides, len(ksize))
    pads = margins(sizes, ksize, strides, paddings, padding_algorithm)
    counts = window_counts(sizes, ksize, strides, pads, ceil_mode)
    if (pads.max(1) > ksize).any() or ((counts - 1) * strides >= sizes + pads.sum(1)).any():
        raise NotImplementedError("it is not said what a window far from every element gives")
    axes = zip(sizes, ksize, strides, pads, counts, strict=True)
    return [
        [(start, min(start + width, size + after)) for start in np.arange(count) * step - before]
        for size, width, step, (before, after), count in axes
    ]


def maxima_and_places(x, spans):
    """A place counts through one channel of one image. Of equal values, the first wins."""
    numbers = np.arange(np.prod(x.shape[2:])).reshape(x.shape[2:])
    flat = x.reshape(*x.shape[:2], numbers.size)
    shape = (*x.shape[:2], *map(len, spans))
    maxima, places = np.empty(shape), np.empty(shape, np.int32)
    for window in np.ndindex(shape[2:]):
        bounds = [axis[i] for axis, i in zip(spans, window, strict=True)]
        inside = numbers[tuple(slice(max(start, 0), end) for start, end in bounds)].ravel()
        maxima[(..., *window)] = flat[..., inside].max(-1)
        places[(..., *window)] = inside[flat[..., inside].argmax(-1)]
    return maxima, places


def windows(rank, size="ksize"):
    """What the attributes of a pooling over so many axes may be."""
    return {
        size: [[1] * rank, [2] * rank, [3, 2, 2][:rank]],
        "strides": [[1] * rank, [3, 1, 2][:rank]],
        "paddings": [[0] * rank, [1] * rank],
    }
