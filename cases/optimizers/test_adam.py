"""Adam and its relatives, some steps into the training."""

import numpy as np
from numpy.linalg import norm

from cases.optimizers.steps import BETA1, BETA2, EPSILON, Merged, StepInBothPrecisions, average
from optest import OpTest

SETTINGS = {"beta1": BETA1, "beta2": BETA2, "epsilon": EPSILON}


class Adam(StepInBothPrecisions):
    signed = ("Moment1",)
    positive = ("Moment2",)
    settings = SETTINGS

    def other_inputs(self, shape):
        return {"Beta1Pow": np.array([BETA1**3]), "Beta2Pow": np.array([BETA2**3])}

    def moved(self, x, direction):
        return x.Param - x.LearningRate[0] * direction

    def rule(self, x, beta1, beta2, epsilon, amsgrad=False, **own):
        first, second = average(x.Moment1, x.Grad, beta1), average(x.Moment2, x.Grad**2, beta2)
        scale = np.maximum(second, x.Moment2Max) if amsgrad else second
        direction = first / (1 - x.Beta1Pow[0]) / (np.sqrt(scale / (1 - x.Beta2Pow[0])) + epsilon)
        return {
            "ParamOut": self.moved(x, direction, **own),
            "Moment1Out": first,
            "Moment2Out": second,
            "Beta1PowOut": x.Beta1Pow * beta1,
            "Beta2PowOut": x.Beta2Pow * beta2,
        } | ({"Moment2MaxOut": scale} if amsgrad else {})


class SkippableAdam(Adam):
    def test_skipped_update(self):
        inputs = self.draw()
        self.inputs, self.attrs = inputs | {"SkipUpdate": np.array([True])}, self.settings
        kept = ("Param", "Moment1", "Moment2", "Beta1Pow", "Beta2Pow")
        self.outputs = {f"{name}Out": [(name, inputs[name])] for name in kept}
        self.check_output()


class TestAdam(SkippableAdam, OpTest):
    op_type = "adam"

    def test_amsgrad(self):
        self.since = "3.0"
        self.step(self.draw() | {"Moment2Max": self.rng.uniform(0.5, 2, (5, 7))}, amsgrad=True)

    def test_more_elements_than_one_chunk(self):
        self.step(self.draw((33, 35)))


class TestAdamW(TestAdam):
    op_type = "adamw"
    settings = SETTINGS | {"with_decay": True, "coeff": 0.25}

    def moved(self, x, direction, with_decay, coeff, lr_ratio=1.0):
        return super().moved(x, lr_ratio * (direction + with_decay * coeff * x.Param))

    def test_without_decay(self):
        self.step(with_decay=False)

    def test_rate_of_the_layer(self):
        self.step(lr_ratio=0.5)


class TestMergedAdam(Merged, OpTest):
    op_type = "merged_adam"
    attrs = SETTINGS

    def test_step(self):
        self.steps(Adam(), [SETTINGS] * 3)

    def test_float32(self):
        self.steps(Adam(), [SETTINGS] * 3, np.float32)


class TestLamb(SkippableAdam, OpTest):
    op_type = "lamb"
    settings = SETTINGS | {"weight_decay": 0.25}

    def moved(self, x, direction, weight_decay, always_adapt=False):
        direction = direction + weight_decay * x.Param
        adapts = (weight_decay or always_adapt) and norm(x.Param) > 0 and norm(direction) > 0
        return super().moved(x, direction * (norm(x.Param) / norm(direction) if adapts else 1))

    def test_without_decay(self):
        self.step(weight_decay=0.0)

    def test_always_adapt(self):
        self.step(weight_decay=0.0, always_adapt=True)

    def test_parameter_of_zeros(self):
        self.step(self.draw() | {"Param": np.zeros((5, 7))})


class TestAdamax(StepInBothPrecisions, OpTest):
    op_type = "adamax"
    signed = ("Moment",)
    positive = ("InfNorm",)
    settings = SETTINGS

    def other_inputs(self, shape):
        return {"Beta1Pow": [BETA1**3]}

    def rule(self, x, beta1, beta2, epsilon):
        moment = average(x.Moment, x.Grad, beta1)
        largest = np.maximum(beta2 * x.InfNorm + epsilon, abs(x.Grad))
        change = x.LearningRate[0] / (1 - x.Beta1Pow[0]) * moment / largest
        return {"ParamOut": x.Param - change, "MomentOut": moment, "InfNormOut": largest}


class CountsInEveryElement(StepInBothPrecisions):
    """These keep their counters in the parameter's shape, and advance them before the step."""

    names = ("param", "grad", "learning_rate")
    signed = ("moment1",)
    positive = ("moment2",)
    t = 9  # the number of the step

    def other_inputs(self, shape):
        return {name: np.full(shape, value) for name, value in self.after(self.t - 1).items()}

    def rule(self, x, beta1, beta2, epsilon, **_):
        first, second = average(x.moment1, x.grad, beta1), average(x.moment2, x.grad**2, beta2)
        param = x.param - x.learning_rate[0] * self.direction(x.grad, first, second, epsilon)
        counters = {f"{n}_out": np.full(param.shape, v) for n, v in self.after(self.t).items()}
        return {"param_out": param, "moment1_out": first, "moment2_out": second, **counters}


class TestNAdam(CountsInEveryElement, OpTest):
    op_type = "nadam"
    settings = SETTINGS | {"momentum_decay": 0.25}

    def mu(self, t):
        return BETA1 * (1 - 0.96 ** (t * self.settings["momentum_decay"]) / 2)

    def after(self, t):
        product = self.mu(np.arange(1, t + 1)).prod()
        return {"momentum_decay_pow": 0.96**t, "beta2_pow": BETA2**t, "mu_product": product}

    def direction(self, grad, first, second, epsilon):
        t = self.t
        ahead = self.mu(t + 1) * first / (1 - self.after(t + 1)["mu_product"])
        now = (1 - self.mu(t)) * grad / (1 - self.after(t)["mu_product"])
        return (ahead + now) / (np.sqrt(second / (1 - BETA2**t)) + epsilon)


class TestRAdam(CountsInEveryElement, OpTest):
    op_type = "radam"
    settings = SETTINGS

    def after(self, t):
        return {"beta1_pow": BETA1**t, "beta2_pow": BETA2**t, "rho": t * BETA2**t / (1 - BETA2**t)}

    def direction(self, grad, first, second, epsilon):
        limit = 2 / (1 - BETA2) - 1
        rho, mean = limit - 2 * self.after(self.t)["rho"], first / (1 - BETA1**self.t)
        if rho <= 5:
            return mean
        rectifier = np.sqrt((rho - 4) * (rho - 2) * limit / ((limit - 4) * (limit - 2) * rho))
        return mean * rectifier * np.sqrt(1 - BETA2**self.t) / (np.sqrt(second) + epsilon)

    def test_too_early_to_adapt(self):
        self.t = 3
        self.step()
