import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cases.shape.chosen import ChosenInputs


class TestAsStrided(ChosenInputs):
    op_type = "as_strided"
    output = "out"

    def reference(x, dims, stride, offset):
        """The strides count elements, and the offset bytes."""
        return x.ravel()[offset // x.itemsize + np.tensordot(stride, np.indices(dims), 1)]

    def test_transposed(self):
        self.check({"input": self.normal(10, 12)}, dims=[12, 10], stride=[1, 12], offset=0)

    def test_gaps_and_an_offset(self):
        self.check({"input": self.normal(20)}, dims=[2, 3], stride=[8, 2], offset=16)

    def test_overlapping(self):
        self.check({"input": self.normal(6)}, dims=[4, 3], stride=[1, 1], offset=0)


class TestTensorUnfold(ChosenInputs):
    op_type = "tensor_unfold"
    output = "out"

    def reference(x, axis, size, step):
        starts = range(0, x.shape[axis] - size + 1, step)
        return sliding_window_view(x, size, axis).take(starts, axis % x.ndim)

    def test_gaps(self):
        self.check({"input": self.normal(10, 12)}, axis=0, size=2, step=3)

    def test_negative_axis(self):
        self.check({"input": self.normal(2, 6)}, axis=-1, size=3, step=3)

    def test_overlapping(self):
        self.check({"input": self.normal(2, 7)}, axis=1, size=3, step=2)


class TestViewShape(ChosenInputs):
    op_type = "view_shape"
    output = "out"

    def reference(x, dims):
        return x.reshape(dims)

    def test_more_axes(self):
        self.check({"input": self.normal(10, 12)}, dims=[2, 5, 12])

    def test_one_size_is_inferred(self):
        self.check({"input": self.normal(2, 6)}, dims=[-1, 3])


class TestViewDtype(ChosenInputs):
    op_type = "view_dtype"
    output = "out"

    def reference(x, dtype):
        return x.view(dtype)

    def test_bits_of_floats(self):
        self.check({"input": self.normal(3, 4)}, dtype=np.dtype("int64"))

    def test_narrower(self):
        self.check({"input": self.rng.integers(2**62, size=(3, 4))}, dtype=np.dtype("uint8"))

    def test_pairs_as_complex(self):
        self.check({"input": self.normal(10, 12)}, dtype=np.dtype("complex128"))
