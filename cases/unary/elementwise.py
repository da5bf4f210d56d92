"""What the functions of one tensor share."""

import numpy as np

from optest import OpSweep, Sample

EXTREMES = np.array([np.nan, -np.inf, -800, -50, -1, 0, 1, 50, 800, np.inf])


def only_output(name, values, slot="X", **attrs):
    """For values where the function has no slope to check."""
    return Sample({slot: np.array(values, float), **attrs}, name=name, no_gradient=[slot])


def times(factor):
    """Spreads what was drawn, so that every piece of a function is met."""
    return lambda x: factor * x


# Clear of the cuts and poles on the axes.
QUADRANTS = Sample(
    {"X": np.outer(1j ** np.arange(4), [0.3 + 0.4j, 1.7 + 0.25j, 0.5 + 1.9j, 1.25 + 1.5j])},
    name="four-quadrants",
    dtype="complex128",
)
OUTSIDE_THE_DOMAIN = only_output("outside-the-domain", EXTREMES)
NEAR_ZERO = Sample({"X": np.array([-3e-13, 1e-17, 2e-11])}, name="near-zero")
FAR_FROM_ZERO = Sample({"X": np.array([-50.0, -30, -1, 1, 30, 50])}, name="far-from-zero")
EITHER_ZERO = {"limits-negative-zero": "two pieces meet at zero, and each gives it another sign"}
OVERFLOW = dict.fromkeys(["limits-int32", "limits-int64"], "the result does not fit the dtype")
PLAIN = {"X": (10, 12)}
FLAT = {"X": (120,)}


class Elementwise(OpSweep):
    samples = [FLAT]
