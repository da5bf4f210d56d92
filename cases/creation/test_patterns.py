"""Tensors that are made from attributes alone."""

import numpy as np
import paddle

from optest import OpTest


class TestEye(OpTest):
    op_type = "eye"

    def eye(self, rows, columns, dtype):
        self.attrs = {"num_rows": rows, "num_columns": columns, "dtype": dtype}
        self.outputs = {"Out": np.eye(rows, rows if columns == -1 else columns, dtype=dtype)}
        self.check_output()

    def test_square_by_default(self):
        self.eye(4, -1, np.float64)

    def test_wide(self):
        self.eye(3, 5, np.int32)

    def test_tall(self):
        self.eye(5, 2, np.float16)

    def test_no_rows(self):
        self.eye(0, 3, np.float32)


class TestTrilIndices(OpTest):
    op_type = "tril_indices"
    size_names = ("rows", "cols")
    reference = staticmethod(np.tril_indices)

    def indices(self, rows, columns, offset, dtype=np.int64):
        self.attrs = dict(zip(self.size_names, (rows, columns), strict=True))
        self.attrs |= {"offset": offset, "dtype": dtype}
        self.outputs = {"out": np.array(self.reference(rows, offset, columns), dtype)}
        self.check_output()

    def test_square(self):
        self.indices(4, 4, 0, np.int32)

    def test_wide_above_the_diagonal(self):
        self.indices(3, 6, 2)

    def test_tall_below_the_diagonal(self):
        self.indices(6, 3, -2)

    def test_offset_past_the_last_column(self):
        self.indices(3, 4, 6)

    def test_offset_past_the_last_row(self):
        self.indices(3, 4, -6)


class TestTriuIndices(TestTrilIndices):
    op_type = "triu_indices"
    size_names = ("row", "col")
    reference = staticmethod(np.triu_indices)


class TestAssignValue(OpTest):
    op_type = "assign_value"

    def python_api(self, *attributes):
        return paddle.assign(self.values)

    def assign(self, values, attribute_in_paddle_2):
        self.values = values
        name = attribute_in_paddle_2 if paddle.__version__.startswith("2.") else "values"
        self.attrs = {"shape": list(values.shape), "dtype": values.dtype}
        self.attrs[name] = values.ravel().tolist()
        self.outputs = {"Out": values}
        self.check_output(atol=0, rtol=0)

    def test_float32(self):
        self.assign(self.rng.normal(size=(3, 4)).astype(np.float32), "fp32_values")

    def test_float64(self):
        self.assign(self.rng.normal(size=(3, 4)), "fp64_values")

    def test_int32(self):
        self.assign(self.rng.integers(-(2**31), 2**31, (2, 3, 2), np.int32), "int32_values")

    def test_int64(self):
        self.assign(np.array([2**53 + 1, -7]), "int64_values")
