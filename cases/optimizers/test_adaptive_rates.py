"""Steps that scale each element by the size of its earlier gradients."""

import numpy as np

from cases.optimizers.steps import EPSILON, Step, StepInBothPrecisions, average
from optest import OpTest


class OlderStep(Step):
    """These have only a float32 kernel, and a function that returns new tensors."""

    dtype = np.float32
    in_place = False

    def test_in_place(self):
        self.in_place = True
        self.step()


class TestAdagrad(StepInBothPrecisions, OpTest):
    op_type = "adagrad"
    positive = ("Moment",)
    settings = {"epsilon": EPSILON}

    def rule(self, x, epsilon):
        moment = x.Moment + x.Grad**2
        change = x.LearningRate[0] * x.Grad / (np.sqrt(moment) + epsilon)
        return {"ParamOut": x.Param - change, "MomentOut": moment}


class TestDecayedAdagrad(OlderStep, OpTest):
    op_type = "decayed_adagrad"
    positive = ("Moment",)
    settings = {"decay": 0.75, "epsilon": EPSILON}

    def rule(self, x, decay, epsilon):
        moment = average(x.Moment, x.Grad**2, decay)
        change = x.LearningRate[0] * x.Grad / (np.sqrt(moment) + epsilon)
        return {"ParamOut": x.Param - change, "MomentOut": moment}


class TestAdadelta(StepInBothPrecisions, OpTest):
    op_type = "adadelta"
    positive = ("AvgSquaredGrad", "AvgSquaredUpdate")
    settings = {"rho": 0.75, "epsilon": EPSILON}

    def rule(self, x, rho, epsilon):
        squares = average(x.AvgSquaredGrad, x.Grad**2, rho)
        update = x.Grad * np.sqrt((x.AvgSquaredUpdate + epsilon) / (squares + epsilon))
        return {
            "ParamOut": x.Param - x.LearningRate[0] * update,
            "AvgSquaredGradOut": squares,
            "AvgSquaredUpdateOut": average(x.AvgSquaredUpdate, update**2, rho),
        }


class TestRmsProp(StepInBothPrecisions, OpTest):
    op_type = "rmsprop"
    signed = ("Moment",)
    positive = ("MeanSquare",)
    settings = {"decay": 0.75, "momentum": 0.5, "epsilon": EPSILON}

    def other_inputs(self, shape):
        return {"MeanGrad": self.rng.uniform(-0.5, 0.5, shape)}  # squared, below the mean square

    def rule(self, x, decay, momentum, epsilon, centered=False):
        square = average(x.MeanSquare, x.Grad**2, decay)
        mean = average(x.MeanGrad, x.Grad, decay) if centered else 0
        change = x.LearningRate[0] * x.Grad / np.sqrt(square - mean**2 + epsilon)
        moment = momentum * x.Moment + change
        outputs = {"ParamOut": x.Param - moment, "MomentOut": moment, "MeanSquareOut": square}
        return outputs | ({"MeanGradOut": mean} if centered else {})

    def test_centred(self):
        self.step(centered=True)

    def test_without_the_mean_gradient(self):
        self.step({name: x for name, x in self.draw().items() if name != "MeanGrad"})


class TestFtrl(OlderStep, OpTest):
    """FTRL-Proximal, as in McMahan et al., "Ad Click Prediction", with a penalty of l2 * w**2."""

    op_type = "ftrl"
    signed = ("LinearAccumulator",)
    positive = ("SquaredAccumulator",)
    settings = {"l1": 0.5, "l2": 0.25, "lr_power": -0.5}

    def rule(self, x, l1, l2, lr_power):
        squares = x.SquaredAccumulator + x.Grad**2
        before, after = (s**-lr_power / x.LearningRate[0] for s in (x.SquaredAccumulator, squares))
        linear = x.LinearAccumulator + x.Grad - (after - before) * x.Param
        param = np.where(abs(linear) > l1, (l1 * np.sign(linear) - linear) / (after + 2 * l2), 0)
        return {"ParamOut": param, "SquaredAccumOut": squares, "LinearAccumOut": linear}

    def test_other_power(self):
        self.step(lr_power=-0.75)
