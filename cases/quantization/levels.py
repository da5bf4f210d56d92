"""Values whose quantised level is known beforehand, and safe from rounding errors."""

import numpy as np

SHAPE = (4, 5, 6)


def top_level(bits):
    return 2 ** (bits - 1) - 1


def along(scales, axis):
    """Scales by channel, or a single one if `axis` is None, in a shape that broadcasts."""
    return scales.reshape([-1 if each == axis else 1 for each in range(len(SHAPE))])


def draw_scales(rng, axis):
    return rng.uniform(0.5, 4, 1 if axis is None else SHAPE[axis]).astype(np.float32)


def draw_levels(rng, bits):
    """Levels, and values in the same unit that round to them. Every channel reaches the top."""
    top = top_level(bits)
    levels = rng.integers(1 - top, top, SHAPE).astype(float)
    values = levels + rng.uniform(-0.45, 0.45, SHAPE)
    diagonal = tuple(np.arange(max(SHAPE)) % size for size in SHAPE)
    levels[diagonal] = values[diagonal] = top * (-1) ** np.arange(max(SHAPE))
    return levels.astype(np.float32), values
