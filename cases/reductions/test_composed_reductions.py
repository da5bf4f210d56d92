"""Reductions that Paddle composes in Python."""

import numpy as np
import paddle
from scipy import integrate

from optest import OpTest


class Composed(OpTest):
    def call(self, expected, **arguments):
        self.inputs = {name: a for name, a in arguments.items() if isinstance(a, np.ndarray)}
        self.attrs = {name: a for name, a in arguments.items() if name not in self.inputs}
        self.outputs = {"Out": np.asarray(expected)}
        self.check_output(equal_nan=True)

    def call_and_differentiate(self, expected, **arguments):
        self.call(expected, **arguments)
        self.check_grad(list(self.inputs), "Out")


class TestNanmean(Composed):
    python_api = paddle.nanmean

    def test_two_axes_kept(self):
        x = self.rng.normal(size=(4, 5, 6))
        self.call_and_differentiate(x.mean((0, 2), keepdims=True), x=x, axis=[0, 2], keepdim=True)

    def test_nan(self):
        x = np.array([[1, np.nan, 4], [np.nan, np.nan, np.nan], [1, 2, 6]])
        self.call([2.5, np.nan, 3], x=x, axis=-1)


class TestQuantile(Composed):
    python_api = paddle.quantile

    def test_several_along_an_axis(self):
        x, q = self.rng.normal(size=(10, 12)), [0, 0.25, 0.625, 1]
        self.call_and_differentiate(np.quantile(x, q, 1), x=x, q=q, axis=1)

    def test_two_axes_kept(self):
        x = self.rng.normal(size=(2, 3, 4))
        expected = np.quantile(x, 0.375, (0, 2), keepdims=True)
        self.call_and_differentiate(expected, x=x, q=0.375, axis=[0, 2], keepdim=True)

    def test_nan(self):
        self.call([np.nan, 2], x=np.array([[1, np.nan, 3], [3, 1, 2]]), q=0.5, axis=1)

    def test_midpoint(self):
        self.since = "3.0"
        x = self.rng.normal(size=(3, 4))
        expected = np.quantile(x, 0.25, method="midpoint")
        self.call_and_differentiate(expected, x=x, q=0.25, interpolation="midpoint")


class TestDiff(Composed):
    python_api = paddle.diff

    def test_last_axis(self):
        x = self.rng.normal(size=(10, 12))
        self.call_and_differentiate(np.diff(x), x=x)

    def test_with_both_ends(self):
        x, before, after = (self.rng.normal(size=(rows, 4)) for rows in (3, 1, 2))
        expected = np.diff(x, 1, 0, before, after)
        self.call_and_differentiate(expected, x=x, axis=0, prepend=before, append=after)

    def test_second_order(self):
        x = self.rng.normal(size=(3, 5))
        self.call_and_differentiate(np.diff(x, 2), x=x, n=2)

    def test_booleans(self):
        x = np.array([True, True, False, False, True])
        self.call(np.diff(x), x=x)


class TestTrapezoid(Composed):
    python_api = paddle.trapezoid

    def test_sample_points(self):
        y, x = self.rng.normal(size=(10, 12)), np.sort(self.rng.normal(size=12))
        self.call_and_differentiate(integrate.trapezoid(y, x), y=y, x=x)

    def test_even_spacing(self):
        y = self.rng.normal(size=(3, 4))
        self.call_and_differentiate(integrate.trapezoid(y, dx=0.25, axis=0), y=y, dx=0.25, axis=0)


class TestCountNonzero(Composed):
    python_api = paddle.count_nonzero

    def test_all_axes(self):
        self.call(np.int64(3), x=np.array([[0, -0.0, 1e-300], [np.nan, -np.inf, 0]]))

    def test_two_axes_kept(self):
        x = self.rng.integers(-1, 2, (2, 3, 4))
        self.call(np.count_nonzero(x, (0, 2), keepdims=True), x=x, axis=[0, -1], keepdim=True)
