"""Uninitialised tensors. Their values are undefined, so only shape and dtype are checked."""

import numpy as np

from optest import OpTest


class Uninitialised(OpTest):
    def returns(self, shape, dtype):
        self.outputs = {"Out": np.zeros(shape, dtype)}  # a placeholder
        self.check_output_customized(lambda out: (out[0].shape, out[0].dtype) == (shape, dtype))


class TestEmpty(Uninitialised):
    op_type = "empty"

    def empty(self, shape, dtype):
        self.attrs = {"shape": list(shape), "dtype": dtype}
        self.returns(shape, dtype)

    def test_matrix(self):
        self.empty((3, 4), np.float64)

    def test_zero_dimensions(self):
        self.empty((), np.int32)

    def test_no_elements(self):
        self.empty((3, 0), np.complex64)


class TestEmptyLike(Uninitialised):
    op_type = "empty_like"
    inputs = {"x": np.ones((3, 4))}

    def test_same_dtype(self):
        self.returns((3, 4), np.float64)

    def test_other_dtype(self):
        self.attrs = {"dtype": np.dtype(np.int32)}
        self.returns((3, 4), np.int32)
