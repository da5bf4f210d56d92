"""Samples of continuous distributions."""

import numpy as np
from scipy import stats

from cases.random.laws import SHAPE, ByColumn, Sampler, SeededSampler, assert_follows
from optest import OpTest


class FromShape(SeededSampler):
    def arrange(self, dtype, shape=SHAPE):
        self.attrs = {"shape": list(shape), "dtype": dtype, **self.parameters}
        self.expect(shape, dtype)

    def test_zero_dimensions(self):
        self.arrange(self.dtype, ())
        self.sample()


class Overwrites(Sampler):
    input = "X"

    def arrange(self, dtype, shape=SHAPE):
        self.inputs = {self.input: np.full(shape, -99, dtype)}
        self.attrs = dict(self.parameters)
        self.expect(shape, dtype)

    def test_gradient_is_zero(self):
        self.arrange(self.dtype, (10, 12))
        self.check_grad([self.input], self.output)


class Uniform:
    parameters = {"min": -2.0, "max": 3.0}
    law = stats.uniform(-2, 5)


class Normal:
    parameters = {"mean": 1.5, "std": 2.0}
    law = stats.norm(1.5, 2)


class TestUniform(Uniform, FromShape, OpTest):
    op_type = "uniform_random"

    def test_upper_end_is_left_out_in_float16(self):
        def is_below_the_end(sample):
            assert_follows(sample, self.law)
            assert sample.max() < 3, "the upper end was drawn"

        self.arrange(np.float16)
        self.sample(is_below_the_end)


class TestUniformInPlace(Uniform, Overwrites, SeededSampler, OpTest):
    op_type = "uniform_random_inplace"


class TestGaussian(Normal, FromShape, OpTest):
    op_type = "gaussian_random"


class TestGaussianInPlace(Normal, Overwrites, SeededSampler, OpTest):
    op_type = "gaussian_inplace"
    input, output = "x", "out"


class TestTruncatedGaussian(FromShape, OpTest):
    op_type = "truncated_gaussian_random"
    parameters = {"mean": 0.0, "std": 1.0}
    law = stats.truncnorm(-2, 2)

    def test_bounds_are_values_and_not_deviations(self):
        self.since = "3.0"
        self.parameters = {"mean": 1.0, "std": 2.0, "a": -1.0, "b": 2.0}
        self.law = stats.truncnorm(-1, 0.5, loc=1, scale=2)
        self.test_distribution()


class TestExponential(Overwrites, OpTest):
    op_type = "exponential"
    parameters = {"lambda": 2.5}
    law = stats.expon(scale=1 / 2.5)


class TestStandardGamma(ByColumn, OpTest):
    op_type = "standard_gamma"
    output = "out"
    columns = {"x": [0.25, 1, 7.5]}  # samplers treat those below 1 apart
    family = stats.gamma


class TestDirichlet(ByColumn, OpTest):
    op_type = "dirichlet"
    columns = {"Alpha": [0.5, 2, 4.5]}

    def family(self, alpha):
        return stats.beta(alpha, sum(self.columns["Alpha"]) - alpha)

    def judge(self, sample):
        np.testing.assert_allclose(sample.sum(1), 1, rtol=8 * np.finfo(sample.dtype).eps)
        super().judge(sample)
