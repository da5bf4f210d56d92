"""cast, from every dtype. There is one case for each dtype of the result."""

import ml_dtypes
import numpy as np

from optest import OpSweep, Sample


def to(dtype, *chosen):
    """Each chosen input is a name, the values, and their dtype."""
    target = {"out_dtype": np.dtype(dtype)}
    fixed = [Sample({"X": np.array(x, own)} | target, name, own) for name, x, own in chosen]
    return [{"X": (10, 12)} | target, *fixed]


class Cast(OpSweep):
    takes = {"X": "*shape", "in_dtype": np.dtype}
    check_tolerances = {"atol": 0, "rtol": 0}

    def reference(x, in_dtype, out_dtype):
        return (x if out_dtype.kind in "cb" else x.real).astype(out_dtype)


class RoundingCast(Cast):
    def reference_gradient(cotangents, outputs, x, in_dtype, out_dtype):
        """Differences of a rounded result say little."""
        return {"X": cotangents["Out"].astype(in_dtype)}


class TestCastToFloat64(Cast):
    op_type = "cast"
    returns = {"Out": "float64"}
    samples = to("float64", ("large-integers", [2**53 - 1, -(2**31) - 1, 3], "int64"))


class TestCastToFloat32(RoundingCast):
    op_type = "cast"
    returns = {"Out": "float32"}
    samples = to("float32")


class TestCastToFloat16(RoundingCast):
    op_type = "cast"
    returns = {"Out": "float16"}
    samples = [
        *to("float16", ("rounds-to-nearest", 1 + np.arange(16) * 2**-12, "float32")),
        Sample(
            {
                "X": np.float32([np.nan, np.inf, -np.inf, 65504, 2**-24, 1]),
                "out_dtype": np.dtype("float16"),
            },
            "special-values",
            "float32",
            no_gradient=["X"],
        ),
        Sample(
            {"X": np.array([1 + 2**-11 + 2**-30]), "out_dtype": np.dtype("float16")},
            "just-above-the-middle",
            dtype="float64",
            no_gradient=["X"],
        ),
    ]


class TestCastToBfloat16(RoundingCast):
    op_type = "cast"
    returns = {"Out": ml_dtypes.bfloat16}
    samples = to(ml_dtypes.bfloat16, ("rounds-to-nearest", 1 + np.arange(16) * 2**-9, "float32"))


class TestCastToComplex128(Cast):
    op_type = "cast"
    returns = {"Out": "complex128"}
    samples = to("complex128")


class TestCastToComplex64(RoundingCast):
    op_type = "cast"
    returns = {"Out": "complex64"}
    samples = to("complex64")
    dtypes, edges = ["float32", "float64", "complex128"], False

    def reference_gradient(cotangents, outputs, x, in_dtype, out_dtype):
        return {"X": Cast.reference(cotangents["Out"], out_dtype, in_dtype)}


class TestCastToInt64(Cast):
    op_type = "cast"
    valid = (-(2**62), 2**62)
    undefined = dict.fromkeys(["nan", "inf", "limits"], "no integer stands for such a value")
    samples = to("int64", ("truncates", [-2.7, -0.5, 0.5, 1.5, 2.7, 2.0**40], "float64"))


class NarrowingCast(Cast):
    """The edges are those of int64."""

    edges = False
    undefined = {"nan": "no integer stands for NaN"}


class TestCastToInt32(NarrowingCast):
    op_type = "cast"
    valid = (-(2**31), 2**31 - 1)
    samples = to("int32", ("truncates", [-2.7, -0.5, 0.5, 1.5, 2.7, 2.0**30], "float64"))


class TestCastToInt16(NarrowingCast):
    op_type = "cast"
    valid = (-(2**15), 2**15 - 1)
    samples = to("int16")


class TestCastToInt8(NarrowingCast):
    op_type = "cast"
    valid = (-128, 127)
    samples = to("int8")


class TestCastToUint8(Cast):
    op_type = "cast"
    domain = (0, 255)
    undefined = {"nan": "no integer stands for NaN"}
    samples = to("uint8", ("integers-wrap", [-1, 255, 256, 300], "int32"))


class TestCastToBool(Cast):
    op_type = "cast"
    samples = to(
        "bool",
        ("tiny-and-special-values", [0, -0.0, 1e-300, -2, np.nan, np.inf], "float64"),
        ("imaginary", [0, 1, 1j, 1 + 1j], "complex128"),
    )
