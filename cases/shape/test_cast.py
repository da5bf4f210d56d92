import ml_dtypes
import numpy as np

from cases.shape.chosen import ChosenInputs
from optest import OpTest


class TestCast(OpTest):
    op_type = "cast"

    def cast(self, x, dtype):
        real = x.real if np.dtype(dtype).kind not in "cb" else x
        self.inputs = {"X": x}
        self.attrs = {"in_dtype": x.dtype, "out_dtype": np.dtype(dtype)}
        self.outputs = {"Out": real.astype(dtype)}
        self.check_output(atol=0, rtol=0, equal_nan=True)

    def cast_with_gradient(self, x, dtype):
        """Differences of a rounded result say little, so the gradient is stated."""

        def gradient(cotangents, _):
            cotangent = cotangents["Out"]
            return [(cotangent if x.dtype.kind == "c" else cotangent.real).astype(x.dtype)]

        self.cast(x, dtype)
        self.check_grad(["X"], "Out", user_defined_grads=gradient)

    def test_to_the_same_dtype(self):
        self.cast(self.rng.normal(size=(10, 12)), np.float64)
        self.check_grad(["X"], "Out")

    def test_narrower(self):
        self.cast_with_gradient(self.rng.normal(size=(10, 12)), np.float32)

    def test_wider(self):
        self.cast_with_gradient(self.rng.normal(size=(3, 4)).astype(np.float16), np.float32)

    def test_real_to_complex(self):
        self.cast_with_gradient(self.rng.normal(size=(3, 4)), np.complex128)

    def test_complex_to_real(self):
        self.cast_with_gradient(self.rng.normal(size=(3, 2)) @ [1, 1j], np.float64)

    def test_float16_rounds_to_nearest(self):
        self.cast(1 + np.arange(16, dtype=np.float32) * 2**-12, np.float16)

    def test_bfloat16_rounds_to_nearest(self):
        self.cast(1 + np.arange(16, dtype=np.float32) * 2**-9, ml_dtypes.bfloat16)

    def test_float16_keeps_special_values(self):
        self.cast(np.float32([np.nan, np.inf, -np.inf, 65504, 2**-24, 1]), np.float16)

    def test_to_integers_truncates(self):
        self.cast(np.array([-2.7, -0.5, 0.5, 1.5, 2.7, 2.0**40]), np.int64)

    def test_large_integers(self):
        self.cast(np.array([2**53 - 1, -(2**31) - 1, 3]), np.float64)

    def test_narrower_integers_wrap(self):
        self.cast(np.int32([-1, 255, 256, 300]), np.uint8)

    def test_to_bool(self):
        self.cast(np.array([0, -0.0, 1e-300, -2, np.nan, np.inf]), bool)

    def test_complex_to_bool(self):
        self.cast(np.array([0, 1, 1j, 1 + 1j]), bool)

    def test_from_bool(self):
        self.cast(np.array([True, False]), np.float32)


class TestAssign(ChosenInputs):
    op_type = "assign"
    reference = np.copy

    def test_matrix(self):
        self.check({"X": self.normal(10, 12)})

    def test_zero_dimensions(self):
        self.check({"X": self.normal()})

    def test_large_integers(self):
        self.check({"X": np.array([2**62 + 1, -3])})
