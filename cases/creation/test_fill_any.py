import ml_dtypes
import numpy as np
import paddle

from optest import OpTest


class TestFillAny(OpTest):
    """`fill_any` is the legacy name of `fill`."""

    op_type = "fill_any"

    def fill(self, value, dtype, shape=(10, 12)):
        self.inputs = {"X": self.rng.uniform(1, 9, shape).astype(dtype)}
        self.attrs = {"value": value}
        self.outputs = {"Out": np.full(shape, value, dtype)}

    def test_gradient_is_zero(self):
        self.fill(-2.5, np.float64)
        self.check_output()
        self.check_grad(["X"], "Out")

    def test_float16(self):
        self.fill(0.1, np.float16)
        self.check_output(atol=0, rtol=0)
        self.check_grad(["X"], "Out")

    def test_bfloat16(self):
        self.fill(0.375, ml_dtypes.bfloat16)
        self.check_output(atol=0, rtol=0)

    def test_large_value(self):
        self.fill(111111555.0, np.float32)
        self.check_output(atol=0, rtol=0)
        self.check_grad(["X"], "Out")

    def test_value_that_float32_cannot_hold(self):
        self.fill(111111555.0, np.float64)
        self.check_output(atol=0, rtol=0)

    def test_large_integer(self):
        self.fill(111111555, np.int64)
        self.check_output()

    def test_zero_dimensions(self):
        self.fill(3.0, np.float32, shape=())
        self.check_output()


class TestFillAnyLike(OpTest):
    op_type = "fill_any_like"

    def fill_like(self, value, dtype, out_dtype=None):
        self.inputs = {"X": self.rng.uniform(1, 9, (3, 4)).astype(dtype)}
        self.attrs = {"value": value, "dtype": out_dtype or dtype}
        self.outputs = {"Out": np.full((3, 4), value, out_dtype or dtype)}
        self.check_output(atol=0, rtol=0)

    def test_float32(self):
        self.fill_like(1.5, np.float32)

    def test_float16(self):
        self.fill_like(-0.25, np.float16)

    def test_bfloat16(self):
        self.fill_like(-0.25, ml_dtypes.bfloat16)

    def test_bool(self):
        self.fill_like(1.0, np.bool_)

    def test_default_dtype(self):
        self.inputs = {"X": np.ones((3, 4))}
        self.attrs = {"value": 2.0}
        self.outputs = {"Out": np.full((3, 4), 2.0)}
        self.check_output()

    def test_other_dtype(self):
        self.fill_like(7.0, np.float32, np.int64)


class TestFillConstant(OpTest):
    op_type = "fill_constant"

    def full(self, shape, value, dtype):
        self.attrs = {"shape": shape, "value": value, "dtype": dtype}
        self.outputs = {"Out": np.full(shape, value, dtype)}
        self.check_output(atol=0, rtol=0)

    def test_matrix(self):
        self.full([2, 3], 0.75, np.float64)

    def test_empty(self):
        self.full([0, 3], 1.0, np.int32)

    def test_zero_dimensions(self):
        self.full([], -2.5, np.float32)

    def test_bool(self):
        self.full([4], True, np.bool_)

    def test_float16(self):
        self.full([4], -0.375, np.float16)

    def test_bfloat16(self):
        self.full([4], -0.375, ml_dtypes.bfloat16)

    def test_complex(self):
        self.full([4], 1.5, np.complex128)

    def test_infinity(self):
        self.full([4], -np.inf, np.float32)


class TestFillConstantExactly(OpTest):
    """The legacy attribute `value` is a float32, so `paddle.full` passes the value as text too."""

    op_type = "fill_constant"

    def python_api(self, *attributes):
        return paddle.full([], self.value, self.attrs["dtype"])

    def full(self, value, dtype):
        self.value = value
        self.attrs = {"shape": [], "value": float(value), "str_value": str(value), "dtype": dtype}
        self.outputs = {"Out": np.array(value, dtype)}
        self.check_output(atol=0, rtol=0)

    def test_value_that_float32_cannot_hold(self):
        self.full(0.1, "float64")

    def test_integer_that_float64_cannot_hold(self):
        self.full(2**53 + 1, "int64")


class TestFillConstantBatchSizeLike(OpTest):
    op_type = "fill_constant_batch_size_like"

    def full(self, shape, dtype, **axes):
        self.inputs = {"Input": np.ones((6, 7), np.float32)}
        self.attrs = {"shape": [2, 3, 4], "value": 3.0, "dtype": dtype, **axes}
        self.outputs = {"Out": np.full(shape, 3, dtype)}
        self.check_output(atol=0, rtol=0)

    def test_first_axis(self):
        self.full((6, 3, 4), np.float64)

    def test_other_axes(self):
        self.full((2, 3, 7), np.int64, input_dim_idx=1, output_dim_idx=2)
