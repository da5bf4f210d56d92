"""Whole tensors compared, exactly or within a tolerance."""

import numpy as np

from optest import OpTest


class TestEqualAll(OpTest):
    op_type = "equal_all"

    def equal_all(self, x, y):
        self.inputs = {"X": x, "Y": y}
        self.outputs = {"Out": np.array(np.array_equal(x, y))}
        self.check_output()

    def test_equal(self):
        x = self.rng.normal(size=(3, 4))
        self.equal_all(x, x.copy())

    def test_last_integer_differs(self):
        self.equal_all(np.array([1, 2**60]), np.array([1, 2**60 + 1]))

    def test_tiny_difference(self):
        self.equal_all(np.array([1, 1e-9]), np.array([1, 2e-9]))

    def test_shapes_differ(self):
        self.equal_all(np.ones((2, 3)), np.ones((3, 2)))

    def test_infinities(self):
        self.equal_all(np.array([np.inf, -np.inf]), np.array([np.inf, -np.inf]))

    def test_nan(self):
        self.equal_all(np.array([1, np.nan]), np.array([1, np.nan]))


class Closeness:
    def compare(self, x, y, rtol=1e-5, atol=1e-8, equal_nan=False):
        x, y = np.asarray(x), np.asarray(y)
        self.inputs = {"Input": x, "Other": y}
        self.attrs = {"rtol": str(rtol), "atol": str(atol), "equal_nan": equal_nan}
        self.outputs = {"Out": np.asarray(type(self).reference(x, y, rtol, atol, equal_nan))}
        self.check_output()

    def test_within_the_default_tolerance(self):
        x = self.rng.normal(size=(3, 4)).astype(np.float32)
        self.compare(x, x * np.float32(1 + 2e-6))

    def test_both_tolerances_add_up(self):
        self.compare([4.0, 2.5, 5.5], [4.0, 4.0, 4.0], rtol=0.25, atol=0.5)

    def test_rtol_scales_the_second_operand(self):
        self.compare([3.0, 4.0], [4.0, 3.0], rtol=0.25, atol=0.0)

    def test_tolerances_as_inputs(self):
        x, y = np.array([2.5, 5.5]), np.array([4.0, 4.0])
        self.inputs = {"Input": x, "Other": y, "Rtol": np.array([0.25]), "Atol": np.array([0.5])}
        self.outputs = {"Out": np.asarray(type(self).reference(x, y, 0.25, 0.5))}
        self.check_output()

    def test_nan_differs_from_itself(self):
        self.compare([1, np.nan], [1, np.nan])

    def test_equal_nan(self):
        self.compare([1, np.nan, np.inf], [1, np.nan, np.inf], equal_nan=True)

    def test_nothing_else_is_close_to_infinity(self):
        self.compare([1, -np.inf], [np.inf, np.inf])


class TestAllclose(Closeness, OpTest):
    op_type = "allclose"
    reference = np.allclose


class TestIsclose(Closeness, OpTest):
    op_type = "isclose"
    reference = np.isclose
