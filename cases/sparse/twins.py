"""What the cases of sparse operators share."""

import numpy as np

from optest import OpSweep, coo, csr

SHAPE, BATCH = (16, 18), (3, 8, 10)  # each stores more than 100 elements


def both(**attrs):
    """A sample in each format."""
    return [{"x": coo(SHAPE), **attrs}, {"x": csr(BATCH), **attrs}]


def on_stored(function):
    """The reference of an operator that works on the stored values, and keeps the pattern."""
    return lambda x, **attrs: x.like(function(x, **attrs), x.stored)


def moving(function):
    """The reference of an operator that moves elements. It moves the pattern in the same way."""
    return lambda x, **attrs: x.like(function(x, **attrs), function(x.stored, **attrs))


class Sparse(OpSweep):
    takes = {"x": "*sizes"}
    samples = both()


def indices_of(x):
    return x.storage.of(x).indices


def values_of(x):
    return x.storage.of(x).values_of(np.asarray(x))
