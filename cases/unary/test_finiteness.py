"""NaN and infinity: isfinite, isinf, isnan, isposinf, isneginf, nan_to_num and the debug checks."""

import numpy as np
import paddle

from optest import OpSweep, Sample

from .elementwise import EXTREMES


def not_finite_in_places(x):
    if x.dtype.kind in "fc" and x.size > 3:
        x.flat[:3] = np.nan, np.inf, -np.inf
    if x.dtype.kind == "c" and x.size > 6:
        x.flat[3:6] = complex(1, np.nan), complex(1, -np.inf), complex(np.nan, np.inf)
    return x


class Predicate(OpSweep):
    samples = [{"X": (24,)}]
    prepare = {"X": not_finite_in_places}


class TestIsFinite(Predicate):
    op_type = "isfinite_v2"
    reference = np.isfinite


class TestIsInf(Predicate):
    op_type = "isinf_v2"
    reference = np.isinf


class TestIsNan(Predicate):
    op_type = "isnan_v2"
    reference = np.isnan


class SignedInfinity(OpSweep):
    samples = [{"x": (24,)}]
    prepare = {"x": not_finite_in_places}
    dtypes = ["float64", "float32", "int64", "int32"]


class TestIsPosInf(SignedInfinity):
    python_api = "paddle.isposinf"
    reference = np.isposinf


class TestIsNegInf(SignedInfinity):
    python_api = "paddle.isneginf"
    reference = np.isneginf


class TestNanToNum(OpSweep):
    python_api = "paddle.nan_to_num"
    samples = [
        {"x": (120,), "nan": 0.5, "posinf": 9.0, "neginf": -7.0},
        Sample({"x": EXTREMES}, name="default-replacements"),
    ]
    prepare = {"x": not_finite_in_places}
    reference = np.nan_to_num


RAISE, REPORT = 0, 1  # what `check_numerics` does when it finds NaN or infinity


class TestCheckNumerics(OpSweep):
    op_type = "check_numerics"
    takes = {"tensor": "*shape", "shape": range(1, 30000)}
    samples = [
        {"tensor": (24,), "check_nan_inf_level": REPORT},
        {"tensor": np.array([-2, 0, 0, 3.5]), "check_nan_inf_level": RAISE},
    ]
    refuses = [{"tensor": np.array([1, np.nan]), "check_nan_inf_level": RAISE}]
    returns = {"values": "float32"}
    not_compared = {"values": "with a NaN or an infinity, no extremes or mean are promised"}
    no_gradient = ["tensor"]
    undefined = dict.fromkeys(["complex64", "complex128"], "complex numbers have no maximum")

    def reference(x, check_nan_inf_level):
        if not x.size:
            raise NotImplementedError("no elements have no maximum")
        counts = np.array([np.isnan(x).sum(), np.isinf(x).sum(), (x == 0).sum()])
        is_finite = np.isfinite(x).all()
        return counts, np.array([x.max(), x.min(), x.mean()]).real if is_finite else None


class TestCheckModelNanInf(OpSweep):
    """It copies its input, and sets FLAGS_check_nan_inf. That stays off, for the later tests."""

    op_type = "check_model_nan_inf"
    samples = [{"x": (120,), "flag": 0}]
    output_names = ["out"]

    def python_api(x, flag):
        return paddle._C_ops.enable_check_model_nan_inf(x, flag)

    def reference(x, flag):
        return x
