"""normalize, norm (which normalises too), renorm and clip_by_norm."""

import numpy as np

from optest import OpSweep, Sample

from .matrices import norm


class TestNormalize(OpSweep):
    python_api = "paddle.nn.functional.normalize"
    takes = {"x": "*shape", "p": [1.0, 2.0, 2.5], "epsilon": [1e-12, 4.0]}
    samples = [
        {"x": (10, 12), "axis": 1},
        {"x": (3, 4, 5), "p": 1.0, "axis": -1, "epsilon": 4.0},
        Sample({"x": np.array([[2.0**-12]])}, "short-vector"),
        Sample({"x": (), "axis": -1}, "0-d-along-an-axis", no_gradient=["x"]),
    ]

    def reference(x, p=2.0, axis=1, epsilon=1e-12):
        return x / np.maximum(norm(x, p, axis, keepdims=True), epsilon)


class TestNorm(OpSweep):
    op_type = "norm"
    takes = {"X": "*before:axis n *after", "epsilon": [2.0**-40, 0.25]}
    samples = [
        {"X": (4, 5, 6), "axis": 1, "epsilon": 2.0**-40},
        {"X": (3, 4), "axis": -1, "epsilon": 0.25},
        Sample({"X": (3, 4), "axis": 1, "epsilon": 0.25, "is_test": True}, no_gradient=["X"]),
    ]
    no_gradient = ["Norm"]
    not_compared = {"Norm": "inference does not keep it"}

    def reference(x, axis, epsilon, is_test=False):
        length = np.sqrt(np.sum(x**2, axis, keepdims=True) + epsilon)
        return x / length, None if is_test else length


class TestRenorm(OpSweep):
    op_type = "renorm"
    takes = {"X": "*before:axis n *after", "p": [1.0, 2.0, 2.5], "max_norm": [0.5, 2.0]}
    samples = [
        {"X": (5, 4, 6), "p": 2.0, "axis": 1, "max_norm": 2.0},
        {"X": (2, 3, 4), "p": 1.0, "axis": 2, "max_norm": 2.0},
    ]

    def prepare(inputs, axis, **_):
        """Some slices are shorter than the limit, and some are longer."""
        x = np.moveaxis(inputs["X"], axis, -1)
        return {"X": np.moveaxis(x * np.geomspace(2, 0.05, x.shape[-1]), -1, axis)}

    def reference(x, p, axis, max_norm):
        if p == 0:
            raise NotImplementedError("that is no norm")
        x = np.moveaxis(x, axis, -1)
        lengths = norm(x, p, tuple(range(x.ndim - 1)))
        return np.moveaxis(x * np.where(lengths > max_norm, max_norm / lengths, 1), -1, axis)


class TestClipByNorm(OpSweep):
    op_type = "clip_by_norm"
    takes = {"X": "*shape", "max_norm": [0.5, 2.0, 64.0]}
    samples = [
        {"X": (10, 12), "max_norm": 2.0},
        Sample({"X": np.array([0.5, -1, 0]), "max_norm": 2.0}, "shorter-than-the-limit"),
        Sample({"X": np.zeros(3), "max_norm": 2.0}, "all-zero"),
    ]
    refuses = [{"X": (3, 4), "max_norm": -1.0}]
    no_gradient = ["X"]

    def reference(x, max_norm):
        return x * max_norm / np.maximum(norm(x), max_norm)
