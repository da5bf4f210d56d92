"""Choosing or mixing operands: maximum, minimum, fmax, fmin, heaviside, where, lerp."""

import numpy as np

from optest import Input, OpSweep, Sample

from .operands import AtAnAxis, plain_and_broadcast, signed_integers, special_pairs, with_axis


class TestMaximum(OpSweep):
    op_type = "elementwise_max"
    samples = plain_and_broadcast()
    reference = np.maximum


class TestMinimum(OpSweep):
    op_type = "elementwise_min"
    samples = plain_and_broadcast()
    reference = np.minimum


class TestMaximumAtAnAxis(AtAnAxis):
    op_type = "elementwise_max"
    reference = with_axis(np.maximum)


class TestMinimumAtAnAxis(AtAnAxis):
    op_type = "elementwise_min"
    reference = with_axis(np.minimum)


class IgnoresNan(OpSweep):
    samples = [
        *plain_and_broadcast(),
        special_pairs(),
        signed_integers(),
        Sample({"X": np.array([np.nan, 1]), "Y": np.array([2, np.nan])}, name="one-is-nan"),
    ]


class TestFmax(IgnoresNan):
    op_type = "elementwise_fmax"
    reference = np.fmax


class TestFmin(IgnoresNan):
    op_type = "elementwise_fmin"
    reference = np.fmin


class TestHeaviside(OpSweep):
    op_type = "elementwise_heaviside"
    samples = [
        *plain_and_broadcast(),
        special_pairs(),
        signed_integers(),
        Sample({"X": np.arange(12.0) % 3 - 1, "Y": (12,)}, name="x-is-zero", no_gradient=["X"]),
    ]

    def reference(x, y):
        return np.heaviside(x, y).astype(x.dtype)


class TestWhere(OpSweep):
    """X comes first, so that it is the input which the in-place twin must overwrite."""

    op_type = "where"
    takes = {"Condition": Input("*shape", dtype="bool"), "X": "*shape", "Y": "*shape"}
    samples = [
        {"X": (10, 12), "Y": (10, 12), "Condition": (10, 12)},
        Sample(
            {
                "X": np.array([2**62 + 1, 5]),
                "Y": np.array([7, -(2**62) - 1]),
                "Condition": np.array([True, False]),
            },
            name="beyond-float64",
            dtype="int64",
        ),
        Sample(
            {
                "X": np.array([1, np.nan, np.inf, 4]),
                "Y": np.array([np.nan, 2, 3, -np.inf]),
                "Condition": np.array([True, False, False, True]),
            },
            name="the-other-is-not-finite",
            no_gradient=["X", "Y"],
        ),
    ]

    def reference(x, y, condition):
        return np.where(condition, x, y)


class TestWhereFunction(OpSweep):
    """Unlike the operator, it broadcasts."""

    python_api = "paddle.where"
    takes = {"condition": Input("~shape", dtype="bool"), "x": "~shape", "y": "~shape"}
    samples = [
        {"condition": (3, 4), "x": (3, 4), "y": (3, 4)},
        {"condition": np.array([[True], [False], [True]]), "x": (10, 1, 12), "y": (12,)},
    ]
    reference = np.where


class TestLerp(OpSweep):
    op_type = "lerp"
    samples = [
        {"X": (10, 12), "Y": (10, 12), "Weight": (10, 12)},
        {"X": (3, 4), "Y": (3, 4), "Weight": ()},
        {"X": (3, 1), "Y": (2, 1, 4), "Weight": (4,)},
        Sample({"X": (4,), "Y": (4,), "Weight": (3, 4)}, name="weight-has-the-most-axes"),
    ]
    no_gradient = ["Weight"]
    undefined = {"inf": "the usual formulas differ at infinity"}

    def reference(x, y, weight):
        return x + weight * (y - x)
