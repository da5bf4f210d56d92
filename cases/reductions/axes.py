"""What the reductions and the statistics share."""

import numpy as np

EITHER = [False, True]


def along(function, **options):
    """A reference with `axis` and `keepdim`. An empty list stands for all axes."""

    def reference(x, axis=None, keepdim=False):
        axes = tuple(axis) or None if isinstance(axis, list) else axis
        return np.asarray(function(x, axis=axes, keepdims=keepdim, **options))

    return reference


def with_gaps(*shape):
    """Every seventh element is NaN."""
    x = np.random.default_rng(0).normal(size=shape)
    x.flat[::7] = np.nan
    return x
