"""The less used reductions, each on the few inputs that matter."""

import numpy as np

from optest import OpTest


class Statistic(OpTest):
    def reduce(self, x, expected, **attrs):
        source, result = self.names
        self.inputs = {source: x}
        self.attrs = attrs
        self.outputs = {result: np.asarray(expected)}
        self.check_output(equal_nan=True)

    def differentiate(self, **options):
        self.check_grad([self.names[0]], self.names[1], **options)

    def with_gaps(self, *shape):
        """Every seventh element is NaN."""
        x = self.rng.normal(size=shape)
        x.flat[::7] = np.nan
        return x


class TestMeanAll(Statistic):
    op_type = "mean"
    names = ("X", "Out")

    def mean(self, x):
        self.reduce(x, x.mean())
        self.differentiate()

    def test_float64(self):
        self.mean(self.rng.normal(size=(10, 12)))

    def test_float32(self):
        self.mean(self.rng.normal(size=(2, 3, 4)).astype(np.float32))

    def test_no_axes(self):
        self.mean(np.array(2.5))


class Extreme:
    names = ("X", "Out")

    def test_one_axis(self):
        x = self.rng.normal(size=(4, 5, 6))
        self.reduce(x, self.extreme(x, 1), dim=[1])
        self.differentiate()

    def test_two_axes_kept(self):
        x = self.rng.normal(size=(2, 3, 4)).astype(np.float32)
        self.reduce(x, self.extreme(x, (0, 2), keepdims=True), dim=[0, -1], keep_dim=True)
        self.differentiate()

    def test_all_axes_of_integers(self):
        x = self.rng.integers(-(2**62), 2**62, (3, 4))
        self.reduce(x, self.extreme(x), reduce_all=True)

    def test_nan_in_each_place(self):
        x = np.where(np.eye(3), np.nan, 1.0)
        self.reduce(x, self.extreme(x, 1), dim=[1])

    def test_ties_share_the_gradient(self):
        x = np.array([[1.0, 1, 1, 2], [0, 3, 3, 0], [5, 5, 5, 5]])
        out = self.extreme(x, 1, keepdims=True)
        shares = (x == out) / (x == out).sum(1, keepdims=True)
        self.reduce(x, out, dim=[1], keep_dim=True)
        self.differentiate(user_defined_grads=lambda seeds, _: [seeds["Out"] * shares])


class TestAmax(Extreme, Statistic):
    op_type = "reduce_amax"
    extreme = staticmethod(np.max)


class TestAmin(Extreme, Statistic):
    op_type = "reduce_amin"
    extreme = staticmethod(np.min)


class TestNansum(Statistic):
    op_type = "nansum"
    names = ("x", "out")

    def test_one_axis(self):
        x = self.with_gaps(4, 5, 6)
        self.reduce(x, np.nansum(x, 1), axis=[1])
        self.differentiate(user_defined_grads=lambda seeds, _: [seeds[0][:, None] * ~np.isnan(x)])

    def test_all_axes_kept(self):
        x = self.rng.normal(size=(3, 4)).astype(np.float32)
        self.reduce(x, x.sum(keepdims=True), axis=[], keepdim=True)
        self.differentiate()

    def test_only_nan_and_infinities(self):
        x = np.array([[np.nan, np.nan], [np.inf, np.nan], [np.inf, -np.inf]])
        self.reduce(x, [0, np.inf, np.nan], axis=[-1])


class Spread:
    names = ("x", "out")

    def test_one_axis(self):
        x = self.rng.normal(size=(4, 5, 6))
        self.reduce(x, self.spread(x, 1, ddof=1), axis=[1])
        self.differentiate()

    def test_biased_over_two_axes_kept(self):
        x = self.rng.normal(size=(2, 3, 4))
        expected = self.spread(x, (0, 2), keepdims=True)
        self.reduce(x, expected, axis=[0, -1], keepdim=True, unbiased=False, correction=0.0)
        self.differentiate()

    def test_correction_over_all_axes(self):
        x = self.rng.normal(size=(3, 4)).astype(np.float32)
        self.reduce(x, self.spread(x, ddof=2), axis=[], correction=2.0)
        self.differentiate()

    def test_far_from_zero(self):
        x = 1e7 + self.rng.normal(size=(3, 8))
        self.reduce(x, self.spread(x, 1, ddof=1), axis=[1])


class TestVar(Spread, Statistic):
    op_type = "var"
    spread = staticmethod(np.var)


class TestStd(Spread, Statistic):
    op_type = "std"
    spread = staticmethod(np.std)


class Middle:
    since = "3.0"

    def test_even_count(self):
        x = self.rng.normal(size=(4, 6, 5))
        self.reduce(x, np.median(x, 1), axis=[1], keepdim=False)
        self.differentiate()

    def test_odd_count_over_all_axes(self):
        x = self.rng.normal(size=(3, 5)).astype(np.float32)
        self.reduce(x, np.median(x, keepdims=True), axis=[], keepdim=True)
        self.differentiate()

    def test_lower_of_the_two(self):
        x = self.rng.normal(size=(3, 6))
        self.inputs = {self.names[0]: x}
        self.attrs = {"axis": [-1], "keepdim": False, "mode": "min"}
        self.outputs = {self.names[1]: np.sort(x)[:, 2], self.index: np.argsort(x)[:, 2]}
        self.check_output()
        self.differentiate()

    def test_nan(self):
        x = self.with_gaps(5, 4)
        self.reduce(x, self.middle(x, 1), axis=[1], keepdim=False)


class TestMedian(Middle, Statistic):
    op_type = "median"
    names, index = ("x", "out"), "medians"
    middle = staticmethod(np.median)


class TestNanmedian(Middle, Statistic):
    op_type = "nanmedian"
    names, index = ("X", "Out"), "MedianIndex"
    middle = staticmethod(np.nanmedian)


class TestReduceAs(OpTest):
    op_type = "reduce_as"

    def reduce_as(self, x, shape, axes):
        self.inputs = {"x": x, "target": np.zeros(shape, x.dtype)}
        self.outputs = {"out": x.sum(axes).reshape(shape)}
        self.check_output()

    def test_leading_and_inner_axes(self):
        self.reduce_as(self.rng.normal(size=(4, 5, 6)), (5, 1), (0, 2))
        self.check_grad(["x"], "out")

    def test_same_shape(self):
        self.reduce_as(self.rng.normal(size=(3, 4)), (3, 4), ())
        self.check_grad(["x"], "out")

    def test_integers(self):
        self.reduce_as(self.rng.integers(-9, 9, (3, 4)), (4,), 0)
