"""Tests of a sample against its distribution, and of seeding."""

import ml_dtypes
import numpy as np
from scipy.stats import binom

from optest import OpTest

FALSE_ALARM_RATE = 1e-9  # of one test
CALLS = 100  # more than a test makes of these functions, over all its paths and variants
LEVELS = np.r_[1e-4, 1e-3, 0.01, np.linspace(0.05, 0.95, 19), 0.99, 0.999, 0.9999]
SHAPE = (200, 250)
FLOATS, HALVES = (np.float64, np.float32), (np.float16, ml_dtypes.bfloat16)
INTEGERS, COMPLEX = (np.int64, np.int32), (np.complex128, np.complex64)


def assert_counts(counts, trials, probabilities, at_most=None):
    """Each count is binomial. The tests are exact, and share the false alarm rate.

    With `at_most`, each probability is only known to lie between the two.
    """
    below = binom.cdf(counts, trials, probabilities)
    above = binom.sf(np.subtract(counts, 1), trials, probabilities if at_most is None else at_most)
    assert np.minimum(below, above).min() >= FALSE_ALARM_RATE / CALLS / (2 * np.size(counts)), (
        f"not the distribution: counted {counts}, for about {np.round(trials * probabilities)}"
    )


def assert_follows(sample, law):
    """The range, and the share of the sample up to each of some quantiles of a SciPy law."""
    values = np.sort(sample.astype(float), axis=None)
    low, high = law.support()
    assert low <= values[0] and values[-1] <= high, f"out of range: {values[0]} to {values[-1]}"
    if hasattr(law, "pmf"):
        assert (values == values.round()).all(), "not whole numbers"
    points = np.unique(law.ppf(LEVELS))
    slack = 0
    if sample.dtype in HALVES and not hasattr(law, "pmf"):  # rounding moves values across a point
        slack = float(ml_dtypes.finfo(sample.dtype).eps) * (abs(points) + law.std())
    counts = np.searchsorted(values, points, "right")
    assert_counts(counts, values.size, law.cdf(points - slack), law.cdf(points + slack))


def assert_parts_follow(sample, real, imaginary):
    """The two parts of a complex sample are independent."""
    assert_follows(sample.real, real)
    assert_follows(sample.imag, imaginary)
    agree = (sample.real < real.median()) == (sample.imag < imaginary.median())
    assert_counts(agree.sum(), sample.size, 0.5)


def distribution_in(dtype):
    def test(self):
        self.arrange(dtype)
        self.sample()

    return test


class Sampler:
    """Mixed into an `OpTest`. `arrange` sets the arguments, and `judge` looks at a sample."""

    output = "Out"
    switches = {}
    dtypes = FLOATS  # all that the kernel registers. Each gets a test, such as `test_float32`.

    def __init_subclass__(cls, **keywords):
        cls.dtype = cls.dtypes[0]
        for dtype in cls.dtypes if issubclass(cls, OpTest) else ():
            setattr(cls, f"test_{np.dtype(dtype)}", distribution_in(dtype))
        super().__init_subclass__(**keywords)

    def judge(self, sample):
        assert_follows(sample, self.law)

    def is_same_draw(self, one, other):
        return np.array_equal(one, other)

    def expect(self, shape, dtype):
        self.outputs = {self.output: np.zeros(shape, dtype)}  # a placeholder

    def sample(self, judge=None):
        stated = self.outputs[self.output]

        def checker(outputs):
            sample = outputs[self.output]
            assert (sample.shape, sample.dtype) == (stated.shape, stated.dtype), (
                f"got {sample.dtype} of shape {sample.shape}"
            )
            (judge or self.judge)(sample)

        self.check_output_customized(checker, **self.switches)

    def sample_twice(self, repeats):
        """All the runs of one check have one global seed, and the next check has another."""
        seen = []

        def is_the_first(sample):
            seen.append(sample)
            assert self.is_same_draw(sample, seen[0]), "one seed gave two samples"

        def is_another(sample):
            assert not self.is_same_draw(sample, seen[0]), "two seeds gave one sample"

        self.sample(is_the_first)
        self.sample(is_the_first if repeats else is_another)

    def test_global_seed(self):
        self.arrange(self.dtype)
        self.sample_twice(repeats=False)


class SeededSampler(Sampler):
    def test_own_seed_overrides_the_global_one(self):
        self.arrange(self.dtype)
        self.attrs["seed"] = 7
        self.sample_twice(repeats=True)


class ByColumn(Sampler):
    """Each column has its own parameters, which `columns` lists by input."""

    result_dtype = None  # if it is not the input's

    def arrange(self, dtype, rows=10_000):
        self.inputs = {n: np.tile(row, (rows, 1)).astype(dtype) for n, row in self.columns.items()}
        self.expect(next(iter(self.inputs.values())).shape, self.result_dtype or dtype)

    def judge(self, sample):
        for column, *parameters in zip(sample.T, *self.columns.values(), strict=True):
            assert_follows(column, self.family(*parameters))


class Overwrites(Sampler):
    """Only the input's shape and dtype count."""

    input = "X"
    parameters = {}

    def arrange(self, dtype, shape=SHAPE):
        self.inputs = {self.input: np.full(shape, -99, dtype)}
        self.attrs = dict(self.parameters)
        self.expect(shape, dtype)


class InPlace(Overwrites):
    def test_gradient_is_zero(self):
        self.arrange(self.dtype, (10, 12))
        self.check_grad([self.input], self.output)
