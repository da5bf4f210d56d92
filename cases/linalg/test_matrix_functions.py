"""trace, matrix_power and matrix_exp."""

import numpy as np
import scipy.linalg

from optest import OpSweep, Sample

from .matrices import fixed, invertible, normal, require_square


class TestTrace(OpSweep):
    op_type = "trace"
    takes = {"Input": "*shape", "offset": range(-12, 13)}
    samples = [
        {"Input": (11, 11)},
        {"Input": (3, 4, 5), "offset": 1, "axis1": 2, "axis2": 0},
        {"Input": (3, 5), "offset": -1},
        {"Input": (3, 5), "offset": 6},
        Sample(
            {"Input": np.diag([2048.0] + 16 * [1])},
            "small-float16-terms-after-a-large-one",
            "float16",
        ),
    ]
    refuses = [{"Input": (3, 3), "axis1": 1, "axis2": 1}]
    # Sums of eighths are exact in float16, so only the last sample depends on how they add up.
    prepare = {"Input": lambda x: np.round(8 * x) / 8}

    def reference(x, offset=0, axis1=0, axis2=1):
        return np.trace(x, offset, axis1, axis2, dtype=x.dtype)


class TestMatrixPower(OpSweep):
    op_type = "matrix_power"
    takes = {"X": "*batch m m", "n": range(-4, 9)}
    samples = [
        {"X": (2, 4, 4), "n": 2},
        {"X": (3, 6, 6), "n": 7},
        *({"X": (4, 4), "n": n} for n in (0, 1, 3, 4, -1, -3)),
    ]
    refuses = [{"X": (3, 4), "n": 2}]
    prepare = {"X": lambda x: invertible(x) / 3}

    def reference(x, n):
        return np.linalg.matrix_power(x, n)


class TestMatrixExp(OpSweep):
    python_api = "paddle.linalg.matrix_exp"
    takes = {"x": "*batch n n"}
    domain = (-2, 2)  # beyond it, the small elements of the result are lost among the large
    samples = [
        {"x": (2, 3, 3)},
        Sample(
            {"x": normal(fixed(), (3, 6, 6)) * np.reshape([0.001, 0.2, 3], (3, 1, 1))},
            "small-and-large-norms",
        ),
    ]
    refuses = [{"x": (3, 4)}]
    no_gradient = ["x"]  # the next class checks it

    def reference(x):
        require_square(x)
        return scipy.linalg.expm(x)


class TestMatrixExpGradient(TestMatrixExp):
    """Where the norm is large, the backward pass goes through a loop that squares the result."""

    samples = [{"x": (3, 6, 6)}, TestMatrixExp.samples[1]]
    domain = (-1, 1)
    refuses, no_gradient, edges = [], [], False
