"""rrelu and gumbel_softmax, which draw noise."""

import numpy as np
from scipy import stats
from scipy.special import softmax

from optest import OpTest

from .laws import FLOATS, Sampler, assert_counts, assert_follows


class TestRrelu(Sampler, OpTest):
    op_type = "rrelu"
    dtypes = (*FLOATS, np.float16)

    def arrange(self, dtype, shape=(100, 120), **attrs):
        self.x = self.rng.normal(size=shape).astype(dtype)
        self.inputs = {"X": self.x}
        self.attrs = {"lower": 0.125, "upper": 0.5, **attrs}
        self.expect(shape, dtype)

    def judge(self, sample):
        negative = self.x < 0
        np.testing.assert_array_equal(sample[~negative], self.x[~negative])
        negative &= self.x < -(2**-10)  # below that size, a product is subnormal in float16
        slopes, slack = sample[negative] / self.x[negative], max(1e-6, np.finfo(sample.dtype).eps)
        assert slopes.min() > 0.125 - slack and slopes.max() < 0.5 + slack, (
            "a slope is out of range"
        )
        assert_follows(slopes.clip(0.125, 0.5), stats.uniform(0.125, 0.375))

    def test_gradient_has_the_same_slopes(self):
        def through_the_slopes(cotangents, outputs):
            return cotangents["Out"] * outputs["Out"] / self.x

        self.arrange(np.float64, (10, 12))
        self.check_grad(["X"], "Out", user_defined_grads=through_the_slopes)

    def test_inference_takes_the_mean_slope(self):
        self.arrange(np.float64, (10, 12), is_test=True)
        self.outputs = {"Out": np.where(self.x < 0, 0.3125 * self.x, self.x)}
        self.check_output()
        self.check_grad(["X"], "Out")

    def test_equal_bounds_leave_one_slope(self):
        self.arrange(np.float64, (3, 4), lower=0.75, upper=0.75)
        self.sample(
            lambda sample: np.testing.assert_allclose(sample, np.maximum(self.x, 0.75 * self.x))
        )


class TestGumbelSoftmax(Sampler, OpTest):
    op_type = "gumbel_softmax"
    logits = np.array([0.5, -1, 1.25])

    def arrange(self, dtype, repeats=(100, 60), **attrs):
        x = np.tile(self.logits[:, None], (repeats[0], 1, repeats[1])).astype(dtype)
        self.inputs = {"X": x}
        self.attrs = {"temperature": 2.0, "axis": 1, **attrs}
        self.expect(x.shape, dtype)

    def judge(self, sample):
        """The difference of two Gumbel variables is logistic."""
        np.testing.assert_allclose(sample.sum(1), 1, rtol=8 * np.finfo(sample.dtype).eps)
        noise = self.attrs["temperature"] * np.log(sample) - self.logits[:, None].astype(
            sample.dtype
        )
        for other in (1, 2):
            assert_follows(noise[:, 0] - noise[:, other], stats.logistic())

    def test_hard(self):
        def is_a_categorical_draw(sample):
            assert np.isin(sample, [0, 1]).all() and (sample.sum(1) == 1).all(), "not one-hot"
            assert_counts(sample.sum((0, 2)), sample[:, 0].size, softmax(self.logits))

        self.arrange(np.float64, hard=True)
        self.sample(is_a_categorical_draw)

    def test_gradient(self):
        def of_softmax(cotangents, outputs):
            weighted = cotangents["Out"] * outputs["Out"]
            return (weighted - outputs["Out"] * weighted.sum(1, keepdims=True)) / 2

        self.arrange(np.float64, (5, 7))
        self.check_grad(["X"], "Out", user_defined_grads=of_softmax)

    def test_gradient_at_temperature_1(self):
        self.arrange(np.float64, (5, 7), temperature=1.0)
        self.check_grad(["X"], "Out")

    def test_hard_sample_has_the_gradient_of_the_soft_one(self):
        """At this temperature the soft sample is 1/3 everywhere, whatever the noise."""

        def of_a_flat_softmax(cotangents, outputs):
            return (cotangents["Out"] - cotangents["Out"].mean(1, keepdims=True)) / 3 / 2**30

        self.arrange(np.float64, (5, 7), hard=True, temperature=2.0**30)
        self.check_grad(["X"], "Out", user_defined_grads=of_a_flat_softmax)

    def test_last_axis_at_a_low_temperature(self):
        self.arrange(np.float64, temperature=0.5, axis=-1)
        self.inputs = {"X": self.inputs["X"].swapaxes(1, 2).copy()}
        self.expect(self.inputs["X"].shape, np.float64)
        self.sample(lambda sample: self.judge(sample.swapaxes(1, 2)))
