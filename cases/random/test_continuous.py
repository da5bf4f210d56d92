"""uniform, gaussian, exponential, standard_gamma, dirichlet, and the functions made of them."""

import numpy as np
from scipy import stats

from optest import OpTest

from .laws import (
    COMPLEX,
    FLOATS,
    HALVES,
    SHAPE,
    ByColumn,
    InPlace,
    Overwrites,
    Sampler,
    SeededSampler,
    assert_follows,
    assert_parts_follow,
)


class FromShape(Sampler):
    parameters = {}

    def arrange(self, dtype, shape=SHAPE):
        self.attrs = {"shape": list(shape), "dtype": dtype, **self.parameters}
        self.expect(shape, dtype)

    def test_zero_dimensions(self):
        self.arrange(self.dtype, ())
        self.sample()


class Uniform:
    parameters = {"min": -2.0, "max": 3.0}
    law = stats.uniform(-2, 5)

    def judge(self, sample):
        if np.iscomplexobj(sample):
            assert_parts_follow(sample, self.law, self.law)
        else:
            assert_follows(sample, self.law)


class Normal:
    parameters = {"mean": 1.5, "std": 2.0}
    law = stats.norm(1.5, 2)

    def judge(self, sample):
        if np.iscomplexobj(sample):  # each part has the mean, and half of the variance
            part = stats.norm(self.law.mean(), self.law.std() / np.sqrt(2))
            assert_parts_follow(sample, part, part)
        else:
            assert_follows(sample, self.law)


class TestUniform(Uniform, FromShape, SeededSampler, OpTest):
    op_type = "uniform_random"
    dtypes = FLOATS + HALVES + COMPLEX

    def test_diagonal(self):
        def has_the_diagonal(sample):
            np.testing.assert_array_equal(np.argwhere(sample == 7), [[0, 0], [1, 1], [2, 2]])

        self.arrange(np.float32, (4, 5))
        self.attrs |= {"diag_num": 3, "diag_step": 5, "diag_val": 7.0}
        self.check_output_customized(lambda outputs: has_the_diagonal(outputs[0]))

    def test_upper_end_is_left_out_in_float16(self):
        def is_below_the_end(sample):
            assert_follows(sample, self.law)
            assert sample.max() < 3, "the upper end was drawn"

        self.arrange(np.float16)
        self.sample(is_below_the_end)


class TestUniformInPlace(Uniform, InPlace, SeededSampler, OpTest):
    op_type = "uniform_random_inplace"


class TestUniformBatchSizeLike(Uniform, SeededSampler, OpTest):
    """One size of the result is one of the input."""

    op_type = "uniform_random_batch_size_like"
    dtypes = (*FLOATS, HALVES[1])

    def arrange(self, dtype):
        self.inputs = {"Input": np.zeros((SHAPE[0], 3), dtype)}
        self.attrs = {"shape": [-1, SHAPE[1]], "dtype": dtype, **self.parameters}
        self.expect(SHAPE, dtype)

    def test_other_axes(self):
        self.arrange(np.float32)
        self.attrs |= {"shape": [50, 40, -1], "input_dim_idx": 1, "output_dim_idx": 2}
        self.expect((50, 40, 3), np.float32)
        self.sample()

    def test_diagonal(self):
        def has_a_diagonal(sample):
            places = np.arange(3) * 5
            np.testing.assert_array_equal(sample.flat[places], 9)
            assert_follows(np.delete(sample, places), stats.uniform(1, 0.5))

        self.arrange(np.float64)
        self.attrs |= {"min": 1.0, "max": 1.5, "diag_num": 3, "diag_step": 4, "diag_val": 9.0}
        self.sample(has_a_diagonal)


class TestGaussian(Normal, FromShape, SeededSampler, OpTest):
    op_type = "gaussian_random"
    dtypes = FLOATS + HALVES + COMPLEX


class TestGaussianInPlace(Normal, InPlace, SeededSampler, OpTest):
    op_type = "gaussian_inplace"
    input, output = "x", "out"
    dtypes = FLOATS + COMPLEX


class TestTruncatedGaussian(FromShape, SeededSampler, OpTest):
    op_type = "truncated_gaussian_random"
    dtypes = (*FLOATS, HALVES[1])
    parameters = {"mean": 0.0, "std": 1.0}
    law = stats.truncnorm(-2, 2)

    def test_bounds_are_values_and_not_deviations(self):
        self.since = "3.0"
        self.parameters = {"mean": 1.0, "std": 2.0, "a": -1.0, "b": 2.0}
        self.law = stats.truncnorm(-1, 0.5, loc=1, scale=2)
        self.test_float64()


class TestExponential(InPlace, OpTest):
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


class TestRand(FromShape, OpTest):
    python_api = "paddle.rand"
    law = stats.uniform()


class TestRandn(FromShape, OpTest):
    python_api = "paddle.randn"
    law = stats.norm()


class TestStandardNormal(TestRandn):
    python_api = "paddle.standard_normal"


class TestRandnLike(Overwrites, OpTest):
    python_api = "paddle.randn_like"
    input, law = "x", stats.norm()

    def test_another_dtype(self):
        self.arrange(np.float32)
        self.attrs = {"dtype": "float64"}
        self.expect(SHAPE, np.float64)
        self.sample()


class TestRandLike(TestRandnLike):
    python_api = "paddle.rand_like"
    input, law = "input", stats.uniform()


class TestNormal(ByColumn, OpTest):
    python_api = "paddle.normal"
    columns = {"mean": [-1, 0, 1.5], "std": [0.25, 1, 0.5]}
    family = stats.norm
    switches = {"check_inplace": False}  # `normal_` fills a tensor, and is not its in-place twin

    def with_numbers(self, **numbers):
        """These parameters are numbers, and not tensors."""
        self.columns = self.columns | {name: [x] * 3 for name, x in numbers.items()}
        self.arrange(np.float32)
        self.inputs = {name: x for name, x in self.inputs.items() if name not in numbers}
        self.attrs = numbers if self.inputs else numbers | {"shape": [10_000, 3]}
        self.sample()

    def test_one_mean(self):
        self.with_numbers(mean=1.5)

    def test_one_deviation(self):
        self.with_numbers(std=0.5)

    def test_numbers_and_a_shape(self):
        self.with_numbers(mean=1.5, std=0.5)


class TestLogNormal(TestNormal):
    python_api = "paddle.log_normal"

    def family(self, mean, std):
        return stats.lognorm(std, scale=np.exp(mean))
