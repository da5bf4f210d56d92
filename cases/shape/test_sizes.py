import numpy as np

from optest import OpTest


class Measures:
    slots = ("Input", "Out")

    def measure(self, x):
        self.inputs = {self.slots[0]: x}
        self.outputs = {self.slots[1]: type(self).reference(x)}
        self.check_output()

    def test_three_axes(self):
        self.measure(self.rng.normal(size=(2, 3, 4)))

    def test_vector_of_integers(self):
        self.measure(np.arange(5))


class TestShape(Measures, OpTest):
    op_type = "shape"

    def reference(x):
        return np.int32(x.shape)


class TestShape64(Measures, OpTest):
    op_type = "shape64"
    slots = ("input", "out")

    def reference(x):
        return np.int64(x.shape)


class TestNumel(Measures, OpTest):
    op_type = "size"

    def reference(x):
        return np.int64(x.size)

    def test_zero_dimensions(self):
        self.measure(np.array(2.0))


class TestIsEmpty(Measures, OpTest):
    op_type = "is_empty"
    slots = ("X", "Out")

    def reference(x):
        return np.bool_(x.size == 0)

    def test_empty(self):
        self.measure(np.zeros((2, 0)))
