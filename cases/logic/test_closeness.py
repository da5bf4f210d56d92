"""Whole tensors compared: equal_all, allclose, isclose and accuracy_check."""

import numpy as np

from optest import OpSweep, Sample


def pair(name, x, y, slots=("X", "Y"), **more):
    return Sample({slots[0]: np.array(x), slots[1]: np.array(y), **more}, name=name)


def copying_every(step):
    """Copies elements of the first operand to the second. Fixed samples have one axis, and stay."""

    def prepare(inputs, **attrs):
        (_, x), (name, y), *_ = inputs.items()
        if x.ndim == 1 or x.shape != y.shape:
            return {}
        return {name: np.where(np.arange(x.size).reshape(x.shape) % step, y, x)}

    return prepare


class TestEqualAll(OpSweep):
    op_type = "equal_all"
    takes = {"X": "*shape", "Y": "*shape"}
    samples = [
        {"X": (3, 4), "Y": (3, 4)},
        pair("last-integer-differs", [1, 2**60], [1, 2**60 + 1]),
        pair("tiny-difference", [1, 1e-9], [1, 2e-9]),
        pair("shapes-differ", np.ones((2, 3)), np.ones((3, 2))),
        pair("infinities", [np.inf, -np.inf], [np.inf, -np.inf]),
    ]
    prepare = copying_every(1)
    reference = np.array_equal


def near(name, x, y, **more):
    return pair(name, x, y, ("Input", "Other"), **more)


def closeness(function):
    """The legacy operator has its tolerances as text, or as inputs."""

    def reference(x, y, *tensors, rtol="1e-5", atol="1e-8", equal_nan=False):
        if x.shape != y.shape:
            raise ValueError("the operands do not broadcast")
        rtol, atol = [each.item() for each in tensors] or (float(rtol), float(atol))
        return function(x, y, rtol, atol, equal_nan)

    return reference


class Closeness(OpSweep):
    takes = {"Input": "*shape", "Other": "*shape", "equal_nan": [False, True]}
    samples = [
        {"Input": (3, 4), "Other": (3, 4), "rtol": "1e-5", "atol": "1e-8", "equal_nan": False},
        near("default-tolerance", np.float32([1, -300]), np.float32([1.000002, -300.0006])),
        near("tolerances-add-up", [4.0, 2.5, 5.5], [4.0, 4.0, 4.0], rtol="0.25", atol="0.5"),
        near("rtol-scales-the-second", [3.0, 4.0], [4.0, 3.0], rtol="0.25", atol="0.0"),
        Sample(
            {"Input": np.array([2.5, 5.5]), "Other": np.array([4.0, 4.0])}
            | {"Rtol": np.array([0.25]), "Atol": np.array([0.5])},
            name="tolerance-inputs",
            dtype="float64",
        ),
        near("equal-nan", [1, np.nan, np.inf], [1, np.nan, np.inf], equal_nan=True),
        near("close-to-infinity", [1, -np.inf], [np.inf, np.inf]),
    ]
    prepare = copying_every(1)


class TestAllclose(Closeness):
    op_type = "allclose"
    reference = closeness(np.allclose)


class TestIsclose(Closeness):
    op_type = "isclose"
    prepare = copying_every(2)
    reference = closeness(np.isclose)


def checked(name, x, y, **attrs):
    return pair(name, x, y, ("x", "y"), fn_name="case", **attrs)


class TestAccuracyCheck(OpSweep):
    """Like `isclose`, but it raises unless all elements are close."""

    op_type = "accuracy_check"
    takes = {"x": "*shape", "y": "*shape"}
    samples = [
        {"x": (3, 4), "y": (3, 4), "fn_name": "case", "equal_nan": True},
        checked("tolerances-add-up", [4.0, 2.5, 5.5], [4.0, 4.0, 4.0], rtol=0.25, atol=0.5),
    ]
    refuses = [
        checked("far-apart", [1.0, 2], [1.0, 3]),
        checked("nan", [1, np.nan], [1, np.nan], equal_nan=False),
    ]
    prepare = copying_every(1)

    def reference(x, y, fn_name, **tolerances):
        if x.shape != y.shape or not np.allclose(x, y, **tolerances):
            raise ValueError("the operands are not close")
        return np.ones(x.shape, bool)
