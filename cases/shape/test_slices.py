import paddle

from cases.shape.chosen import FEW_DTYPES, ChosenInputs
from optest import OpSweep


def sliced(x, axes, *bounds):
    key = [slice(None)] * x.ndim
    for axis, *each in zip(axes, *bounds, strict=True):
        key[axis] = slice(*each)
    return x[tuple(key)]


class TestSlice(OpSweep):
    op_type = "slice"
    dtypes = [*FEW_DTYPES, "bool", "float16", "bfloat16"]
    samples = [
        {"Input": (10, 12), "axes": [0, 1], "starts": [0, -5], "ends": [7, 100]},
        {"Input": (3, 4, 5), "axes": [2, 0], "starts": [-9, 1], "ends": [-1, 2]},
        {"Input": (3, 4), "axes": [1], "starts": [2], "ends": [3], "decrease_axis": [1]},
    ]

    def reference(x, axes, starts, ends, decrease_axis=()):
        return sliced(x, axes, starts, ends).squeeze(tuple(decrease_axis))


class TestStridedSlice(ChosenInputs):
    op_type = "strided_slice"
    python_api = paddle.strided_slice  # the modern function has no infer_flags

    def reference(x, axes, starts, ends, strides, infer_flags):
        return sliced(x, axes, starts, ends, strides)

    def take(self, shape, axes, *slices):
        starts, ends, strides = map(list, zip(*slices, strict=True))
        bounds = {"starts": starts, "ends": ends, "strides": strides}
        self.check({"Input": self.normal(*shape)}, axes=axes, **bounds, infer_flags=[1] * len(axes))

    def test_forwards(self):
        self.take((4, 5, 6), [0, 2], (1, 100, 2), (-6, -1, 3))

    def test_backwards(self):
        self.take((10, 12), [0, 1], (8, 1, -3), (-1, -8, -2))

    def test_backwards_past_both_ends(self):
        self.take((3, 5), [1], (100, -100, -2))

    def test_backwards_to_the_last_element(self):
        self.take((3, 5), [1], (4, -5, -1))

    def test_start_before_the_first_element(self):
        self.take((3, 5), [1], (-100, 4, 2))


class TestCrop(ChosenInputs):
    op_type = "crop_tensor"

    def reference(x, shape, offsets):
        """A size of -1 takes the rest."""
        ends = [None if size < 0 else at + size for at, size in zip(offsets, shape, strict=True)]
        return sliced(x, range(x.ndim), offsets, ends)

    def test_to_the_border(self):
        self.check({"X": self.normal(4, 5, 6)}, shape=[2, 3, 4], offsets=[1, 0, 2])

    def test_rest_of_an_axis(self):
        self.check({"X": self.normal(4, 5)}, shape=[2, -1], offsets=[0, 2])
