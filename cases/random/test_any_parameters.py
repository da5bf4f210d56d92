"""The samplers that models use, as sweeps, so that a call with any parameters can be judged.

Each reference gives only the shape and the dtype. The files beside this one test the laws on large
samples, and the seeds.
"""

import numpy as np
from scipy import stats

from optest import OpSweep

from .laws import assert_counts, assert_follows

SHAPE = [40, 50]


class Draws(OpSweep):
    takes = {"dtype": np.dtype}
    dtypes, edges, no_gradient = ["float32", "float64"], False, ["Out"]

    def reference(shape, dtype, **_):
        return np.zeros(shape, dtype)


class TestUniform(Draws):
    op_type = "uniform_random"
    dtypes = ["float32", "float64", "float16", "bfloat16"]
    samples = [{"shape": SHAPE, "min": -0.5, "max": 2.0, "seed": 7}]

    def judge_outputs(outputs, _, min=-1.0, max=1.0, **attrs):
        out, ends = outputs["Out"], np.float32([min, max])
        low, high = (ends.astype(out.dtype) if out.itemsize < 4 else ends).astype(float)
        assert_follows(out, stats.uniform(low, high - low))


class TestGaussian(Draws):
    op_type = "gaussian_random"
    dtypes = TestUniform.dtypes
    samples = [
        {"shape": SHAPE, "mean": 1.5, "std": 2.0, "seed": 7},
        {"shape": SHAPE, "mean": -3.0, "std": 0.25},
    ]

    def judge_outputs(outputs, _, mean=0.0, std=1.0, **attrs):
        assert_follows(outputs["Out"], stats.norm(mean, std))


class Overwrites(Draws):
    takes, no_gradient = {}, ["Out", "out"]

    def reference(x, **_):
        return x


class TestUniformInPlace(Overwrites):
    op_type = "uniform_random_inplace"
    samples = [{"X": tuple(SHAPE), "min": -0.5, "max": 2.0, "seed": 7}]

    def judge_outputs(outputs, expected, x, **attrs):
        TestUniform.judge_outputs(outputs, expected, **attrs)


class TestGaussianInPlace(Overwrites):
    op_type = "gaussian_inplace"
    samples = [
        {"x": tuple(SHAPE), "mean": 1.5, "std": 2.0, "seed": 7},
        {"x": tuple(SHAPE), "mean": -3.0, "std": 0.25},
    ]

    def judge_outputs(outputs, _, x, mean=0.0, std=1.0, **attrs):
        assert_follows(outputs["out"], stats.norm(mean, std))


class TestExponential(Overwrites):
    op_type = "exponential"
    samples = [{"X": tuple(SHAPE), "lambda": 0.25}]

    def judge_outputs(outputs, _, x, **attrs):
        assert_follows(outputs["Out"], stats.expon(scale=1 / attrs.get("lambda", 1)))


class TestTruncatedGaussian(Draws):
    op_type = "truncated_gaussian_random"
    since = "3.0"
    samples = [
        {"shape": SHAPE, "mean": 1.0, "std": 2.0, "a": -1.0, "b": 2.0, "seed": 7},
        {"shape": SHAPE, "mean": 0.0, "std": 0.5, "a": -0.25, "b": 0.75},
    ]

    def judge_outputs(outputs, _, mean, std, a=None, b=None, **attrs):
        """Paddle 2 has no bounds, and cuts at two deviations."""
        ends = (-2, 2) if a is None else (np.float32([a, b]).astype(float) - mean) / std
        assert_follows(outputs["Out"], stats.truncnorm(*ends, mean, std))


class TestRandint(Draws):
    op_type = "randint"
    dtypes = ["int32", "int64"]
    samples = [{"shape": SHAPE, "low": -3, "high": 8}]

    def judge_outputs(outputs, _, low=0, high=0, **attrs):
        assert_follows(outputs["Out"], stats.randint(low, high))


class TestRandperm(Draws):
    op_type = "randperm"
    dtypes = ["int32", "int64", "float32", "float64"]
    samples = [{"n": 100}]

    def reference(n, dtype):
        return np.arange(n, dtype=dtype)

    def judge_outputs(outputs, expected, **attrs):
        np.testing.assert_array_equal(np.sort(outputs["Out"]), expected["Out"])


class TestBernoulli(Draws):
    op_type = "bernoulli"
    takes, domain = {}, (0, 1)
    samples = [{"X": tuple(SHAPE)}]
    reference = np.zeros_like

    def judge_outputs(outputs, _, x):
        """Each tenth of the probabilities bounds the count of ones among its elements."""
        out, tenths = outputs["Out"], np.floor(10 * x)
        assert np.isin(out, [0, 1]).all(), "not 0 or 1"
        for among in (tenths == each for each in np.unique(tenths)):
            assert_counts(out[among].sum(), among.sum(), x[among].min(), x[among].max())


class TestMultinomial(Draws):
    op_type = "multinomial"
    takes, domain = {}, (0, np.inf)
    samples = [
        {"X": (400, 3), "num_samples": 2},
        {"X": np.array([1.0, 0, 3]), "num_samples": 400, "replacement": True},
    ]

    def reference(x, num_samples=1, replacement=False):
        if (np.count_nonzero(x, -1) < (1 if replacement else num_samples)).any():
            raise ValueError("there are too few categories with a weight")
        return np.zeros((*x.shape[:-1], num_samples), np.int64)

    def judge_outputs(outputs, _, x, num_samples=1, replacement=False):
        out = outputs["Out"]
        assert out.min() >= 0 and np.take_along_axis(x, out, -1).all(), "a category has no weight"
        assert replacement or np.diff(np.sort(out)).all(), "a category comes twice"
        independent = out if replacement else out[..., :1]
        likeliest, share = independent == x.argmax(-1)[..., None], x.max(-1) / x.sum(-1)
        assert_counts(likeliest.sum(), likeliest.size, share.min(), share.max())
