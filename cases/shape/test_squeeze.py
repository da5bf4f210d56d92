import ml_dtypes
import numpy as np

from optest import OpTest

RANK_DEPENDS_ON_SIZES = {"check_unknown_sizes": False}


class ChangesShape(OpTest):
    def reshape(self, shape, axes, new_shape, dtype=np.float64, **switches):
        x = self.rng.normal(size=shape).astype(dtype)
        self.inputs = {"X": x}
        self.attrs = {"axes": axes}
        self.outputs = {"Out": x.reshape(new_shape)}
        self.check_output(**switches)
        self.check_grad(["X"], "Out")


class TestSqueeze(ChangesShape):
    op_type = "squeeze2"

    def test_named_axes(self):
        self.reshape((1, 10, 1, 12, 1), [0, -1], (10, 1, 12))

    def test_every_axis_of_size_one(self):
        self.reshape((1, 3, 1, 4), [], (3, 4), **RANK_DEPENDS_ON_SIZES)

    def test_longer_axis_stays(self):
        self.reshape((3, 1, 4), [0, 1], (3, 4), **RANK_DEPENDS_ON_SIZES)

    def test_float16(self):
        self.reshape((3, 1, 4), [1], (3, 4), np.float16)

    def test_bfloat16(self):
        self.reshape((3, 1, 4), [1], (3, 4), ml_dtypes.bfloat16)


class TestUnsqueeze(ChangesShape):
    op_type = "unsqueeze2"

    def test_axes_are_inserted_in_turn(self):
        self.reshape((10, 12), [0, 2], (1, 10, 1, 12))

    def test_negative_axis(self):
        self.reshape((3, 4), [-1], (3, 4, 1))

    def test_zero_dimensions(self):
        self.reshape((), [0], (1,))

    def test_float16(self):
        self.reshape((3, 4), [1], (3, 1, 4), np.float16)

    def test_bfloat16(self):
        self.reshape((3, 4), [1], (3, 1, 4), ml_dtypes.bfloat16)
