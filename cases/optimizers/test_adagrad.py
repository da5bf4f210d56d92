"""adagrad, decayed_adagrad, adadelta, rmsprop and ftrl, which scale by earlier gradients."""

import numpy as np

from optest import Input, OpSweep

from .steps import (
    DECAYS,
    EPSILON,
    EPSILONS,
    FLAG,
    POSITIVE,
    RATE,
    SHAPE,
    alike,
    average,
    in_place,
    updating_the_master,
    variants,
    with_master,
)

STEP = {"Param": SHAPE, "Grad": SHAPE, "LearningRate": RATE}


class TestAdagrad(OpSweep):
    op_type = "adagrad"
    takes = alike("Param", "Grad", "Moment") | {"epsilon": EPSILONS}
    first = STEP | {"Moment": SHAPE, "epsilon": EPSILON}
    samples = variants(first)
    domain = {"Moment": POSITIVE}
    updates_inputs = in_place("Param", "Moment")
    no_gradient = tuple(updates_inputs)

    def reference(param, grad, rate, moment, epsilon):
        moment = moment + grad**2
        return param - rate.item() * grad / (np.sqrt(moment) + epsilon), moment


class TestAdagradWithMaster(TestAdagrad):
    samples = [with_master(TestAdagrad.samples[0].arguments)]
    refuses, edges = (), False  # the class above has them
    updates_inputs = TestAdagrad.updates_inputs | {"MasterParamOut": "MasterParam"}
    no_gradient = tuple(updates_inputs)
    reference = updating_the_master(TestAdagrad.reference)


class TestDecayedAdagrad(OpSweep):
    """Its function returns new tensors."""

    op_type = "decayed_adagrad"
    takes = TestAdagrad.takes | {"decay": DECAYS}
    samples = variants(TestAdagrad.first | {"decay": 0.75})
    domain = {"Moment": POSITIVE}
    no_gradient = ["ParamOut", "MomentOut"]

    def reference(param, grad, rate, moment, decay, epsilon):
        moment = average(moment, grad**2, decay)
        return param - rate.item() * grad / (np.sqrt(moment) + epsilon), moment


class TestDecayedAdagradInPlace(TestDecayedAdagrad):
    updates_inputs = in_place("Param", "Moment")
    edges = False  # the class above has them


class TestAdadelta(OpSweep):
    op_type = "adadelta"
    domain = {"AvgSquaredGrad": POSITIVE, "AvgSquaredUpdate": POSITIVE}
    takes = alike("Param", "Grad", *domain) | {"rho": DECAYS, "epsilon": EPSILONS}
    first = STEP | dict.fromkeys(domain, SHAPE) | {"rho": 0.75, "epsilon": EPSILON}
    samples = variants(first)
    updates_inputs = in_place("Param", *domain)
    no_gradient = tuple(updates_inputs)

    def reference(param, grad, rate, squares, updates, rho, epsilon):
        if epsilon < 0:
            raise NotImplementedError("it is not said what a negative epsilon does")
        squares = average(squares, grad**2, rho)
        update = grad * np.sqrt((updates + epsilon) / (squares + epsilon))
        return param - rate.item() * update, squares, average(updates, update**2, rho)


class TestAdadeltaWithMaster(TestAdadelta):
    samples = [with_master(TestAdadelta.samples[0].arguments)]
    refuses, edges = (), False  # the class above has them
    updates_inputs = TestAdadelta.updates_inputs | {"MasterParamOut": "MasterParam"}
    no_gradient = tuple(updates_inputs)
    reference = updating_the_master(TestAdadelta.reference)


class TestRmsProp(OpSweep):
    op_type = "rmsprop"
    takes = alike("Param", "Grad", "Moment", "MeanSquare")
    takes |= {"MeanGrad": Input("*shape", optional=True), "centered": FLAG}
    takes |= {"decay": DECAYS, "momentum": DECAYS, "epsilon": EPSILONS}
    first = STEP | {"Moment": SHAPE, "MeanSquare": SHAPE, "MeanGrad": SHAPE}
    first |= {"decay": 0.75, "momentum": 0.5, "epsilon": EPSILON}
    samples = variants(first, centred={"centered": True})
    domain = {"MeanSquare": (0.25, np.inf), "MeanGrad": (-0.5, 0.5)}  # so the variance is positive
    valid = {"MeanSquare": POSITIVE}
    updates_inputs = in_place("Param", "Moment", "MeanSquare", "MeanGrad")
    no_gradient = tuple(updates_inputs)
    not_compared = {"MeanGradOut": "there is no mean to update"}

    def reference(
        param,
        grad,
        rate,
        moment,
        square,
        mean,
        decay,
        momentum,
        epsilon,
        centered=False,
    ):
        if centered and mean is None:
            raise ValueError("centring needs the mean of the gradient")
        square = average(square, grad**2, decay)
        mean = average(mean, grad, decay) if centered else mean
        variance = square - mean**2 if centered else square
        moment = momentum * moment + rate.item() * grad / np.sqrt(variance + epsilon)
        return param - moment, moment, square, mean


class TestRmsPropWithMaster(TestRmsProp):
    samples = [with_master(TestRmsProp.samples[0].arguments)]
    refuses, edges = (), False  # the class above has them
    updates_inputs = TestRmsProp.updates_inputs | {"MasterParamOut": "MasterParam"}
    no_gradient = tuple(updates_inputs)
    reference = updating_the_master(TestRmsProp.reference)


class TestFtrl(OpSweep):
    """FTRL-Proximal, as in McMahan et al., "Ad Click Prediction", with a penalty of l2 * w**2."""

    op_type = "ftrl"
    takes = alike("Param", "Grad", "SquaredAccumulator", "LinearAccumulator")
    takes |= {"l1": [0.0, 0.5], "l2": [0.0, 0.25], "lr_power": [-1.0, -0.5, 0.0]}
    first = STEP | {"SquaredAccumulator": SHAPE, "LinearAccumulator": SHAPE}
    samples = variants(
        first | {"l1": 0.5, "l2": 0.25, "lr_power": -0.5}, other_power={"lr_power": -0.75}
    )
    domain = {"SquaredAccumulator": POSITIVE}
    no_gradient = ["ParamOut", "SquaredAccumOut", "LinearAccumOut"]

    def reference(param, grad, rate, old_squares, linear, l1, l2, lr_power):
        squares = old_squares + grad**2
        before, after = (each**-lr_power / rate.item() for each in (old_squares, squares))
        linear = linear + grad - (after - before) * param
        if not (after + 2 * l2).all():
            raise NotImplementedError("it divides by zero, even where it then takes no notice")
        param = np.where(abs(linear) > l1, (l1 * np.sign(linear) - linear) / (after + 2 * l2), 0)
        return param, squares, linear


class TestFtrlInPlace(TestFtrl):
    samples = TestFtrl.samples[:1]
    updates_inputs = in_place("Param")
    edges = False  # the class above has them
