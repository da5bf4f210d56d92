import numpy as np

from cases.shape.chosen import FEW_DTYPES, ChosenInputs
from optest import OpSweep


class TestDiag(ChosenInputs):
    op_type = "diag_v2"

    def reference(x, offset, padding_value=0.0):
        if x.ndim == 2:
            return np.diag(x, offset)
        return np.where(np.diag(np.ones(x.size, bool), offset), np.diag(x, offset), padding_value)

    def test_of_a_wide_matrix(self):
        self.check({"X": self.normal(10, 12)}, offset=3)

    def test_of_a_tall_matrix(self):
        self.check({"X": self.normal(5, 3)}, offset=-1)

    def test_from_a_vector(self):
        self.check({"X": self.normal(4)}, offset=1)

    def test_padding(self):
        self.check({"X": self.normal(4)}, offset=-2, padding_value=1.5)


class TestDiagEmbed(ChosenInputs):
    op_type = "diag_embed"

    def embed(self, shape, offset, dim1, dim2):
        x = self.normal(*shape)
        matrices = np.apply_along_axis(np.diag, -1, x, offset)
        self.inputs = {"Input": x}
        self.attrs = {"offset": offset, "dim1": dim1, "dim2": dim2}
        self.outputs = {"Out": np.moveaxis(matrices, (-2, -1), (dim1, dim2))}
        self.check_output()
        self.check_grad(["Input"], "Out")

    def test_last_axes(self):
        self.embed((25, 4), 0, -2, -1)

    def test_axes_in_reverse(self):
        self.embed((2, 3), 1, 2, 0)

    def test_below_the_diagonal(self):
        self.embed((3,), -2, 0, 1)


class TestDiagonal(OpSweep):
    op_type = "diagonal"
    dtypes = FEW_DTYPES
    samples = [
        {"Input": (5, 4, 5), "offset": 0, "axis1": 0, "axis2": 2},
        {"Input": (3, 2, 5), "offset": 1, "axis1": 2, "axis2": 0},
        {"Input": (5, 3), "offset": -3, "axis1": 0, "axis2": 1},
    ]
    reference = np.diagonal


class Triangle:
    def test_batch(self):
        self.check({"x": self.normal(4, 5, 6)}, diagonal=0)

    def test_above(self):
        self.check({"x": self.normal(3, 5)}, diagonal=2)

    def test_below(self):
        self.check({"x": self.normal(5, 3) > 0}, diagonal=-1)

    def test_outside_the_matrix(self):
        self.check({"x": self.normal(3, 4)}, diagonal=-7)

    def test_nan_and_infinity_are_dropped(self):
        self.inputs = {"x": np.array([[1, np.nan, np.inf], [np.nan, 2, 3], [-np.inf, 4, 5]])}
        self.attrs = {"diagonal": 0}
        self.outputs = {"Out": type(self).reference(self.inputs["x"], 0)}
        self.check_output(equal_nan=True)


class TestTril(Triangle, ChosenInputs):
    op_type = "tril"

    def reference(x, diagonal):
        return np.tril(x, diagonal)


class TestTriu(Triangle, ChosenInputs):
    op_type = "triu"

    def reference(x, diagonal):
        return np.triu(x, diagonal)


class TestTrilTriu(ChosenInputs):
    op_type = "tril_triu"

    def reference(x, diagonal, lower):
        return (np.tril if lower else np.triu)(x, diagonal)

    def test_lower(self):
        self.check({"X": self.normal(4, 5, 6)}, diagonal=1, lower=True)

    def test_upper(self):
        self.check({"X": self.normal(5, 3)}, diagonal=-1, lower=False)
