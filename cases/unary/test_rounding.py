"""Step functions, and the tests for values that are not finite."""

import numpy as np

from cases.unary.curves import EXTREMES, Curve
from optest import OpSweep, OpTest

HALVES = np.arange(-3.5, 4)
BEYOND_INT64 = [-1e19, 1e19]


class Step(OpSweep):
    samples = [{"X": (120,)}]
    prepare = {"X": lambda x: 3 * x}


class TestFloor(Step):
    op_type = "floor"
    dtypes = ["float64", "float32", "float16", "int64"]

    def reference(x):
        return np.floor(x).astype(x.dtype)


class TestCeil(Step):
    op_type = "ceil"
    dtypes = ["float64", "float32", "bfloat16", "int32"]

    def reference(x):
        return np.ceil(x).astype(x.dtype)


class TestRound(Step):
    op_type = "round"
    since = "3.0"
    samples = [
        *Step.samples,
        {"X": (12,), "decimals": 2},
        {"X": np.array([-126.0, -14, 4, 17, 2049]), "decimals": -1},
        {"X": np.array([-126, -14, 4, 17, 2**53 + 1]), "decimals": 0},
        {"X": np.array([-126, -14, 4, 17, 2049]), "decimals": -1},
        {"X": HALVES, "decimals": 0},
    ]
    reference = np.round


class TestSign(Step):
    op_type = "sign"
    dtypes = ["float64", "float32", "complex128", "int64", "uint8"]

    def reference(x):
        return x / abs(x) if np.iscomplexobj(x) else np.sign(x)


class Rounding(Curve):
    extremes = [*EXTREMES, *HALVES, *BEYOND_INT64]

    def test_integers_stay(self):
        x = np.array([-7, 0, 3, 2**53 + 1])
        self.inputs, self.outputs = {self.names[0]: x}, {self.names[1]: x}
        self.check_output()


class TestTrunc(Rounding, OpTest):
    op_type = "trunc"
    reference = np.trunc


class TestRint(Rounding, OpTest):
    op_type = "rint"
    names = ("x", "out")
    reference = np.rint


def not_finite_in_places(x):
    if x.dtype.kind in "fc" and x.size > 3:
        x.flat[:3] = np.nan, np.inf, -np.inf
    if x.dtype.kind == "c":
        x.flat[3:6] = complex(1, np.nan), complex(1, -np.inf), complex(np.nan, np.inf)
    return x


class Predicate(OpSweep):
    samples = [{"X": (24,)}]
    prepare = {"X": not_finite_in_places}
    dtypes = ["float64", "float32", "float16", "bfloat16", "complex64", "int32"]


class TestIsFinite(Predicate):
    op_type = "isfinite_v2"
    reference = np.isfinite


class TestIsInf(Predicate):
    op_type = "isinf_v2"
    reference = np.isinf


class TestIsNan(Predicate):
    op_type = "isnan_v2"
    reference = np.isnan


class TestNanToNum(OpSweep):
    python_api = "paddle.nan_to_num"
    samples = [
        {
            "x": np.array([*EXTREMES, *np.linspace(-2, 2, 100)]),
            "nan": 0.5,
            "posinf": 9.0,
            "neginf": -7.0,
        },
        {"x": np.array(EXTREMES)},
    ]
    reference = np.nan_to_num
