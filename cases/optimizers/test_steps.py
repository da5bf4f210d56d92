"""Gradient descent, with and without a memory of earlier gradients."""

import ml_dtypes
import numpy as np
from numpy.linalg import norm

from cases.optimizers.steps import Merged, Step, StepInBothPrecisions
from optest import OpTest


class TestSgd(StepInBothPrecisions, OpTest):
    op_type = "sgd"

    def rule(self, x):
        return {"ParamOut": x.Param - x.LearningRate[0] * x.Grad}

    def test_bfloat16(self):
        self.step(dtype=ml_dtypes.bfloat16)


class Momentum(StepInBothPrecisions):
    signed = ("Velocity",)
    settings = {"mu": 0.75}

    def rule(
        self,
        x,
        mu,
        use_nesterov=False,
        regularization_method="",
        regularization_coeff=0.0,
        rescale_grad=1.0,
    ):
        decay = regularization_coeff if regularization_method == "l2_decay" else 0
        grad = rescale_grad * x.Grad + decay * x.Param
        velocity = mu * x.Velocity + grad
        direction = grad + mu * velocity if use_nesterov else velocity
        return {"ParamOut": x.Param - x.LearningRate[0] * direction, "VelocityOut": velocity}


class TestMomentum(Momentum, OpTest):
    op_type = "momentum"

    def test_nesterov(self):
        self.step(use_nesterov=True)

    def test_weight_decay(self):
        self.step(use_nesterov=True, regularization_method="l2_decay", regularization_coeff=0.25)

    def test_rescaled_gradient(self):
        self.step(rescale_grad=0.5)


class TestMergedMomentum(Merged, OpTest):
    op_type = "merged_momentum"

    def test_classical(self):
        self.attrs = {"mu": 0.75}
        self.steps(Momentum(), [self.attrs] * 3, np.float32)

    def test_nesterov_with_a_decay_for_each(self):
        shared = {"mu": 0.75, "use_nesterov": True}
        own = {
            "regularization_method": ["l2_decay", "", "l2_decay"],
            "regularization_coeff": [0.25, 0.0, 0.5],
        }
        self.attrs = shared | own
        self.steps(Momentum(), [shared | {name: own[name][i] for name in own} for i in range(3)])


class Lars(Step):
    signed = ("Velocity",)

    def rule(self, x, mu, lars_coeff, lars_weight_decay, epsilon=0.0):
        (decay,) = lars_weight_decay
        trust = lars_coeff * norm(x.Param) / (norm(x.Grad) + decay * norm(x.Param) + epsilon)
        velocity = mu * x.Velocity + x.LearningRate[0] * trust * (x.Grad + decay * x.Param)
        return {"ParamOut": x.Param - velocity, "VelocityOut": velocity}


class TestLarsMomentum(Merged, OpTest):
    op_type = "lars_momentum"
    shapes = ((5, 7),)

    def lars(self, decay, dtype=np.float64, **attrs):
        self.attrs = {"mu": 0.75, "lars_coeff": 0.5, "lars_weight_decay": [decay], **attrs}
        self.steps(Lars(), [self.attrs], dtype)

    def test_step(self):
        self.lars(0.25, epsilon=0.125)

    def test_float32(self):
        self.lars(0.25, np.float32)

    def test_without_decay(self):
        self.lars(0.0)


class TestAveragedGradient(StepInBothPrecisions, OpTest):
    """`d` is the sum of the last `n` gradients, and `y` is the oldest of those."""

    op_type = "asgd"
    names = ("param", "grad", "learning_rate")
    signed = ("d", "y")

    def other_inputs(self, shape):
        return {"n": [3.0]}

    def rule(self, x):
        total = x.d - x.y + x.grad
        param = x.param - x.learning_rate[0] * total / x.n[0]
        return {"param_out": param, "d_out": total, "y_out": x.grad}


class TestRprop(Step, OpTest):
    op_type = "rprop"
    names = ("param", "grad", "learning_rate")
    signed = ("prev",)

    def other_inputs(self, shape):
        """A rate for each element, some of which reach each end of the range."""
        rates = self.rng.uniform(0.25, 1, shape)
        return {"learning_rate": rates, "learning_rate_range": [0.25, 1], "etas": [0.5, 1.5]}

    def rule(self, x):
        turned, agrees = x.grad * x.prev < 0, x.grad * x.prev > 0
        factor = np.select([turned, agrees], x.etas, 1)
        rate = np.clip(x.learning_rate * factor, *x.learning_rate_range)
        grad = np.where(turned, 0, x.grad)
        param = x.param - np.sign(grad) * rate
        return {"param_out": param, "prev_out": grad, "learning_rate_out": rate}

    def test_nan_gradient(self):
        self.skipTest("not defined: the rule goes by signs, and NaN has none")

    def test_zero_gradients_in_float32(self):
        inputs = self.draw()
        inputs["prev"][:2], inputs["grad"][1:3] = 0, 0
        self.step(inputs, np.float32)
