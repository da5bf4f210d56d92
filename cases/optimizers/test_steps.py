import numpy as np

from optest import OpTest

RATE = 0.125


class OptimizerStep(OpTest):
    def setUp(self):
        self.param, self.grad = self.rng.normal(size=(2, 5, 6))
        self.inputs = {"Param": self.param, "Grad": self.grad, "LearningRate": np.array([RATE])}


class TestSgd(OptimizerStep):
    op_type = "sgd"

    def test_step(self):
        self.outputs = {"ParamOut": self.param - RATE * self.grad}
        self.check_output()


class TestMomentum(OptimizerStep):
    op_type = "momentum"

    def step(self, nesterov):
        self.inputs["Velocity"] = self.rng.normal(size=self.param.shape)
        self.attrs = {"mu": 0.75, "use_nesterov": nesterov}
        velocity = 0.75 * self.inputs["Velocity"] + self.grad
        direction = self.grad + 0.75 * velocity if nesterov else velocity
        self.outputs = {"ParamOut": self.param - RATE * direction, "VelocityOut": velocity}
        self.check_output()

    def test_classical(self):
        self.step(nesterov=False)

    def test_nesterov(self):
        self.step(nesterov=True)


class TestAdam(OptimizerStep):
    op_type = "adam"

    def test_third_step(self):
        beta1, beta2, epsilon = 0.875, 0.96875, 2**-12
        first, second = self.rng.normal(size=(5, 6)), self.rng.uniform(0.1, 1, (5, 6))
        powers = {"Beta1Pow": np.array([beta1**3]), "Beta2Pow": np.array([beta2**3])}
        self.inputs |= {"Moment1": first, "Moment2": second, **powers}
        self.attrs = {"beta1": beta1, "beta2": beta2, "epsilon": epsilon}
        first = beta1 * first + (1 - beta1) * self.grad
        second = beta2 * second + (1 - beta2) * self.grad**2
        direction = first / (1 - beta1**3) / (np.sqrt(second / (1 - beta2**3)) + epsilon)
        self.outputs = {
            "ParamOut": self.param - RATE * direction,
            "Moment1Out": first,
            "Moment2Out": second,
            "Beta1PowOut": np.array([beta1**4]),
            "Beta2PowOut": np.array([beta2**4]),
        }
        self.check_output()
