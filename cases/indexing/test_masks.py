import numpy as np

from cases.shape.chosen import ChosenInputs


def mask(*shape):
    """Two elements in five, in no regular rows or columns."""
    return np.arange(np.prod(shape)).reshape(shape) ** 2 % 5 == 1


class TestMaskedSelect(ChosenInputs):
    op_type = "masked_select"
    output = "Y"

    def reference(x, mask):
        x, mask = np.broadcast_arrays(x, mask)
        return x[mask]

    def test_same_shape(self):
        self.check({"X": self.normal(10, 12), "Mask": mask(10, 12)})

    def test_mask_broadcasts(self):
        self.check({"X": self.normal(3, 5), "Mask": mask(5)})

    def test_input_broadcasts(self):
        self.check({"X": self.normal(3, 1), "Mask": mask(3, 4)})

    def test_nothing_is_selected(self):
        self.check({"X": self.normal(2, 3), "Mask": np.zeros((2, 3), bool)})


class TestMaskedFill(ChosenInputs):
    op_type = "masked_fill"
    output = "out"

    def reference(x, mask, value):
        return np.where(mask, value, x)

    def test_same_shape(self):
        self.check({"x": self.normal(10, 12), "mask": mask(10, 12), "value": self.normal()})
        self.check_grad(["x"], "out")

    def test_mask_broadcasts(self):
        self.check({"x": self.normal(3, 5), "mask": mask(5), "value": self.normal(1)})

    def test_input_broadcasts(self):
        self.check({"x": self.normal(3, 1), "mask": mask(3, 4), "value": self.normal()})

    def test_a_value_for_each_element(self):
        self.check({"x": self.normal(3, 4), "mask": mask(3, 4), "value": self.normal(3, 4)})


class TestMaskedScatter(ChosenInputs):
    python_api = "paddle.masked_scatter"

    def reference(x, mask, value):
        mask = np.broadcast_to(mask, x.shape)
        x[mask] = value.ravel()[: mask.sum()]
        return x

    def test_values_to_spare(self):
        self.check({"x": self.normal(10, 12), "mask": mask(10, 12), "value": self.normal(6, 10)})

    def test_mask_broadcasts(self):
        self.check({"x": self.normal(3, 5), "mask": mask(5), "value": self.normal(6)})
