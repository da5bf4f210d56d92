"""randint, random, randperm, bernoulli, binomial, poisson, multinomial and the like."""

import numpy as np
from scipy import stats

from optest import OpTest

from .laws import (
    FLOATS,
    HALVES,
    INTEGERS,
    SHAPE,
    ByColumn,
    InPlace,
    Sampler,
    assert_counts,
)


class TestRandint(Sampler, OpTest):
    op_type = "randint"
    dtypes = INTEGERS

    def arrange(self, dtype, low=-3, high=8):
        self.attrs = {"low": low, "high": high, "shape": list(SHAPE), "dtype": dtype}
        self.law = stats.randint(low, high)
        self.expect(SHAPE, dtype)

    def test_one_possible_value(self):
        self.arrange(np.int64, 4, 5)
        self.sample()

    def test_range_wider_than_int32_holds(self):
        self.arrange(np.int32, -(2**31), 2**31 - 1)
        self.sample()


class TestRandom(InPlace, OpTest):
    op_type = "random"
    input, output = "x", "out"
    dtypes = FLOATS + HALVES + INTEGERS
    parameters = {"from": 3, "to": 14}
    law = stats.randint(3, 14)

    def between(self, low, high):
        self.parameters, self.law = {"from": low, "to": high}, stats.randint(low, high)
        self.test_int64()

    def test_negative_bound(self):
        self.between(-3, 8)

    def test_range_wider_than_int32_holds(self):
        self.between(0, 2**40)


class TestRandperm(Sampler, OpTest):
    op_type = "randperm"
    dtypes = INTEGERS + FLOATS

    def arrange(self, dtype, n=20_000):
        self.attrs = {"n": n, "dtype": dtype}
        self.expect((n,), dtype)

    def judge(self, sample):
        np.testing.assert_array_equal(np.sort(sample), np.arange(sample.size))
        # Disjoint pairs, near or far, are each in order with probability 1/2, and independently.
        half = sample.size // 2
        rising = [(sample[::2] < sample[1::2]).sum(), (sample[:half] < sample[half:]).sum()]
        assert_counts(rising, half, 0.5)


class TestBernoulli(ByColumn, OpTest):
    op_type = "bernoulli"
    columns = {"X": [0, 0.125, 0.75, 1]}
    family = stats.bernoulli


class TestBinomial(ByColumn, OpTest):
    op_type = "binomial"
    output, result_dtype = "out", np.int64
    columns = {"count": [10, 10, 400, 400, 6], "prob": [0.25, 0.875, 0.375, 0.75, 1]}
    family = stats.binom


class TestPoisson(ByColumn, OpTest):
    op_type = "poisson"
    columns = {"X": [0, 0.5, 6, 150]}
    family = stats.poisson

    def test_gradient_is_zero(self):
        self.arrange(np.float64, rows=30)
        self.check_grad(["X"], "Out", user_defined_grads=lambda *_: np.zeros((30, 4)))


class TestMultinomial(Sampler, OpTest):
    op_type = "multinomial"
    weights = np.array([[1, 0, 3, 4, 2], [0, 5, 0.5, 0.5, 0]])  # they need not add up to 1

    def arrange(self, dtype):
        self.inputs = {"X": self.weights.astype(dtype)}
        self.attrs = {"num_samples": 10_000, "replacement": True}
        self.expect((2, 10_000), np.int64)

    def judge(self, sample):
        counts = [np.bincount(row, minlength=5) for row in sample]
        assert_counts(counts, 10_000, self.weights / self.weights.sum(1, keepdims=True))

    def test_without_replacement(self):
        p = self.weights[0] / self.weights[0].sum()
        pairs = np.outer(p / (1 - p), p) * (1 - np.eye(5))  # the second is drawn from the rest

        def has_the_pairs(sample):
            codes = np.ravel_multi_index(sample.T, pairs.shape)
            assert_counts(np.bincount(codes, minlength=25), 5000, pairs.ravel())

        self.inputs = {"X": np.tile(self.weights[0], (5000, 1))}
        self.attrs = {"num_samples": 2, "replacement": False}
        self.expect((5000, 2), np.int64)
        self.sample(has_the_pairs)

    def test_every_possible_category_of_a_vector(self):
        self.inputs = {"X": self.weights[0]}
        self.attrs = {"num_samples": 4, "replacement": False}
        self.expect((4,), np.int64)
        self.sample(lambda sample: np.testing.assert_array_equal(np.sort(sample), [0, 2, 3, 4]))


class TestClassCenterSample(OpTest):
    """It takes the classes that occur, in order, and adds others until there are enough."""

    op_type = "class_center_sample"

    def draw(self, num_samples, dtype, num_classes=20, **attrs):
        labels = np.array([11, 5, 1, 3, 12, 2, 5, 19, 1], dtype)
        present, remapped = np.unique(labels, return_inverse=True)
        size, draws = max(num_samples, len(present)), set()
        self.inputs = {"Label": labels}
        self.attrs = {"num_classes": num_classes, "num_samples": num_samples, **attrs}
        self.outputs = {"RemappedLabel": labels, "SampledLocalClassCenter": np.zeros(size, dtype)}

        def is_a_sample(outputs):
            centres = outputs["SampledLocalClassCenter"]
            np.testing.assert_array_equal(
                outputs["RemappedLabel"], remapped.astype(dtype), strict=True
            )
            np.testing.assert_array_equal(centres[: len(present)], present, strict=True)
            assert len(set(centres)) == len(centres) == size, "not that many distinct classes"
            assert centres.min() >= 0 and centres.max() < num_classes, "no such class"
            draws.add(tuple(centres))

        self.check_output_customized(is_a_sample)
        return draws

    def test_others_are_added(self):
        self.draw(12, np.int64)

    def test_every_class_in_int32(self):
        self.draw(20, np.int32)

    def test_more_occur_than_are_asked_for(self):
        self.draw(4, np.int64)

    def test_own_seed_overrides_the_global_one(self):
        first, second = (self.draw(12, np.int64, 50, fix_seed=True, seed=7) for _ in range(2))
        assert len(first | second) <= 1, "one seed gave two samples"


class TestSeed(OpTest):
    op_type = "seed"

    def test_given_seed_is_returned(self):
        self.attrs = {"seed": 123}
        self.outputs = {"Out": np.int32([123])}
        self.check_output()

    def test_largest_seed(self):
        self.attrs = {"seed": 2**31 - 1}
        self.outputs = {"Out": np.int32([2**31 - 1])}
        self.check_output()
