"""Reading an image between its pixels."""

import numpy as np


def pixels(image, indices):
    """From [c, *sizes] and an index array for each axis. Outside the image there are zeros."""
    pairs = list(zip(indices, image.shape[1:], strict=True))
    inside = np.all([(index >= 0) & (index < size) for index, size in pairs], axis=0)
    safe = [np.where(inside, index, 0).astype(int) for index in indices]
    return np.where(inside, image[(slice(None), *safe)], 0)


def interpolate(image, points):
    """Linear along each axis, at `points` of shape [axis, ...]."""
    total = 0
    for corner in np.ndindex((2,) * len(points)):
        indices = np.array([np.floor(p) + step for p, step in zip(points, corner, strict=True)])
        total = total + pixels(image, indices) * np.prod(1 - abs(points - indices), axis=0)
    return total
