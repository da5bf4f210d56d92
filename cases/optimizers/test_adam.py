"""adam with its merged and fused forms, adamw, lamb, adamax, nadam and radam."""

from functools import partial

import numpy as np
from numpy.linalg import norm

from optest import Input, OpSweep, Sample

from .steps import (
    DECAYS,
    EPSILON,
    EPSILONS,
    FLAG,
    ONLY_MULTI_PRECISION,
    POSITIVE,
    RATE,
    SHAPE,
    alike,
    average,
    in_place,
    merged,
    updating_the_master,
    variants,
    with_master,
)

BETA1, BETA2 = 0.875, 0.96875
SETTINGS = {"beta1": BETA1, "beta2": BETA2, "epsilon": EPSILON}
VALUES = {"beta1": DECAYS, "beta2": DECAYS, "epsilon": EPSILONS}
POWERS = {"Beta1Pow": np.array([BETA1**3]), "Beta2Pow": np.array([BETA2**3])}
MOMENTS = ["Moment1", "Moment2"]
ONLY_AMSGRAD = "it is used only with amsgrad"
SKIP = Input("1", dtype="bool", optional=True)


def one(shape):
    """The inputs of the third step."""
    return {
        "Param": shape,
        "Grad": shape,
        "LearningRate": RATE,
        **dict.fromkeys(MOMENTS, shape),
        **POWERS,
    }


def descend(param, rate, direction):
    return param - rate * direction


def adam(
    param,
    grad,
    rate,
    first,
    second,
    power1,
    power2,
    skip=None,
    largest=None,
    master=None,
    *,
    beta1,
    beta2,
    epsilon,
    amsgrad=False,
    use_global_beta_pow=False,
    multi_precision=False,
    move=descend,
    **own,
):
    """`move` makes the new parameter from Adam's direction and the attributes in `own`."""
    if amsgrad and largest is None:
        raise ValueError("AMSGrad needs the largest second moment")
    if not skip:
        first, second = average(first, grad, beta1), average(second, grad**2, beta2)
        largest = np.maximum(second, largest) if amsgrad else None
        scale = np.sqrt((largest if amsgrad else second) / (1 - power2.item()))
        param = move(param, rate.item(), first / (1 - power1.item()) / (scale + epsilon), **own)
        if not use_global_beta_pow:
            power1, power2 = power1 * beta1, power2 * beta2
    outputs = {"ParamOut": param, "Moment1Out": first, "Moment2Out": second}
    outputs |= {"Beta1PowOut": power1, "Beta2PowOut": power2}
    return outputs | ({"Moment2MaxOut": largest} if amsgrad else {})


def decay_and_descend(param, rate, direction, with_decay, coeff, lr_ratio=1.0):
    rate *= lr_ratio
    return param * (1 - with_decay * rate * coeff) - rate * direction


def adam_samples(first, **changes):
    first = first | {"SkipUpdate": None}
    amsgrad = first | {"Moment2Max": SHAPE, "amsgrad": True}
    return [
        *variants(
            first,
            skipped={"SkipUpdate": np.array([True])},
            more_elements_than_one_chunk=one((33, 35)),
            global_powers={"use_global_beta_pow": True},
            **changes,
        ),
        Sample(amsgrad, name="amsgrad", since="3.0"),
    ]


class Adam(OpSweep):
    takes = alike("Param", "Grad", *MOMENTS) | VALUES | {"SkipUpdate": SKIP}
    domain = {"Moment2": POSITIVE, "Moment2Max": POSITIVE}
    updates_inputs = in_place("Param", *MOMENTS, "Moment2Max", *POWERS)
    no_gradient = tuple(updates_inputs)


class TestAdam(Adam):
    op_type = "adam"
    not_compared = {"Moment2MaxOut": ONLY_AMSGRAD}
    samples = adam_samples(one(SHAPE) | SETTINGS)
    refuses = [Sample(one(SHAPE) | {"Beta1Pow": np.full(2, 0.5)}, name="two-powers")]
    reference = adam


class TestAdamWithMaster(TestAdam):
    samples = [with_master(TestAdam.samples[0].arguments)]
    refuses, edges = (), False  # the class above has them
    updates_inputs = TestAdam.updates_inputs | {"MasterParamOut": "MasterParam"}
    no_gradient = tuple(updates_inputs)
    reference = updating_the_master(TestAdam.reference)


class TestAdamW(Adam):
    op_type = "adamw"
    not_compared = TestAdam.not_compared
    takes = Adam.takes | {"with_decay": FLAG, "coeff": [0.0, 0.25]}
    samples = adam_samples(
        one(SHAPE) | SETTINGS | {"with_decay": True, "coeff": 0.25},
        without_decay={"with_decay": False},
        rate_of_the_layer={"lr_ratio": 0.5},
    )
    undefined = {"inf": "an infinite parameter decays to inf or NaN, by the order of the terms"}

    def reference(*inputs, **attrs):
        return adam(*inputs, **attrs, move=decay_and_descend)


class TestAdamWWithMaster(TestAdamW):
    samples = [with_master(TestAdamW.samples[0].arguments)]
    refuses, edges = (), False  # the class above has them
    updates_inputs = TestAdamW.updates_inputs | {"MasterParamOut": "MasterParam"}
    no_gradient = tuple(updates_inputs)
    reference = updating_the_master(TestAdamW.reference)


def with_tensor_settings(dense):
    """The tensors override the attributes."""
    tensors = {"Beta1Tensor": np.array([0.5]), "Beta2Tensor": np.array([0.75])}
    tensors |= {"EpsilonTensor": np.array([0.25])}
    return [Sample(dense.samples[0].arguments | tensors, "settings-in-tensors")]


class TestAdamWithTensorSettings(TestAdam):
    samples = with_tensor_settings(TestAdam)
    refuses, dtypes, edges = (), ["float64"], False

    def reference(*inputs, **attrs):
        settings = {name: each.item() for name, each in zip(SETTINGS, inputs[-3:], strict=True)}
        return adam(*inputs[:-3], **attrs | settings)


class TestAdamWWithTensorSettings(TestAdamW):
    samples = with_tensor_settings(TestAdamW)
    refuses, dtypes, edges = (), ["float64"], False

    def reference(*inputs, **attrs):
        return TestAdamWithTensorSettings.reference(*inputs, **attrs, move=decay_and_descend)


class TestLamb(Adam):
    op_type = "lamb"
    takes = Adam.takes | {"weight_decay": [0.0, 0.25], "always_adapt": FLAG}
    first = one(SHAPE) | SETTINGS | {"SkipUpdate": None, "weight_decay": 0.25}
    samples = [
        *variants(
            first,
            skipped={"SkipUpdate": np.array([True])},
            without_decay={"weight_decay": 0.0},
            always_adapt={"weight_decay": 0.0, "always_adapt": True},
            parameter_of_zeros={"Param": np.zeros(SHAPE)},
        ),
    ]

    def reference(*inputs, **attrs):
        if attrs["weight_decay"] < 0:
            raise NotImplementedError("it is not said what a negative decay does")

        def move(param, rate, direction, weight_decay, always_adapt=False):
            direction = direction + weight_decay * param
            adapts = (weight_decay or always_adapt) and norm(param) > 0 and norm(direction) > 0
            return param - rate * direction * (norm(param) / norm(direction) if adapts else 1)

        return adam(*inputs, **attrs, move=move)


class TestLambWithMaster(TestLamb):
    samples = [with_master(TestLamb.samples[0].arguments)]
    refuses, edges = (), False  # the class above has them
    updates_inputs = TestLamb.updates_inputs | {"MasterParamOut": "MasterParam"}
    no_gradient = tuple(updates_inputs)
    reference = updating_the_master(TestLamb.reference)


def several(*shapes):
    """Each parameter has its own learning rate."""
    steps = [one(shape) | {"LearningRate": RATE * (at + 1)} for at, shape in enumerate(shapes)]
    return merged(steps) | SETTINGS


def adam_of_each(inputs, largest, skip=None, **attrs):
    largest = largest if attrs.get("amsgrad") and largest else [None] * len(inputs[0])
    steps = zip(*inputs, largest, strict=True)
    return merged([adam(*each[:-1], skip, each[-1], **attrs) for each in steps])


class TestMergedAdam(Adam):
    op_type = "merged_adam"
    takes = alike("Param", "Grad", *MOMENTS, "Moment2Max", "MasterParam") | VALUES
    not_compared = TestAdam.not_compared | {"MasterParamOut": ONLY_MULTI_PRECISION}
    first = several(SHAPE, SHAPE) | {"Moment2Max": None, "MasterParam": None}
    samples = [
        *variants(
            first,
            shapes_differ=several(SHAPE, (3,), (2, 3, 4)),
            global_powers={"use_global_beta_pow": True},
        ),
        Sample(first | {"Moment2Max": [SHAPE] * 2, "amsgrad": True}, name="amsgrad", since="3.0"),
        with_master(first),
    ]
    refuses = [
        Sample(first | {"Grad": [SHAPE]}, name="too-few-gradients"),
        Sample(first | {"amsgrad": True}, "amsgrad-without-its-moment", since="3.0"),
    ]
    updates_inputs = TestAdamWithMaster.updates_inputs
    no_gradient = tuple(updates_inputs)

    def reference(*inputs, multi_precision=False, **attrs):
        largest, master = (*inputs[7:], None, None)[:2]
        outputs = adam_of_each(inputs[:7], largest, **attrs)
        if not multi_precision:
            return outputs
        if [*map(np.shape, master or [])] != [*map(np.shape, inputs[0])]:
            raise ValueError("a master copy has the shape of its parameter")
        return outputs | {"MasterParamOut": outputs["ParamOut"]}


PLURALS = {"Param": "Params", "Grad": "Grads", "Moment1": "Moments1", "Moment2": "Moments2"}
PLURALS |= {"Moment2Max": "Moments2Max", "Beta1Pow": "Beta1Pows", "Beta2Pow": "Beta2Pows"}


def fused(*shapes):
    arguments = {PLURALS.get(name, name): each for name, each in several(*shapes).items()}
    return arguments | {"LearningRate": RATE, "SkipUpdate": None, "chunk_size": 16}


class TestFusedAdam(OpSweep):
    op_type = "fused_adam"
    not_compared = {"Moments2MaxOut": ONLY_AMSGRAD}
    takes = alike("Params", "Grads", "Moments1", "Moments2") | VALUES
    takes |= {"SkipUpdate": SKIP, "chunk_size": range(1, 65537), "use_adamw": FLAG}
    first = fused(SHAPE, SHAPE)
    samples = [
        *variants(
            first,
            adamw=fused(SHAPE, (3,), (2, 3, 4)) | {"use_adamw": True, "weight_decay": 0.25},
            skipped={"SkipUpdate": np.array([True])},
            global_powers={"use_global_beta_pow": True},
        ),
        Sample(first | {"Moments2Max": [SHAPE] * 2, "amsgrad": True}, name="amsgrad", since="3.0"),
    ]
    domain = {"Moments2": POSITIVE, "Moments2Max": POSITIVE}
    updates_inputs = in_place(*(name for name in PLURALS.values() if name != "Grads"))
    no_gradient = tuple(updates_inputs)

    def reference(
        params, grads, rate, *rest, chunk_size, use_adamw=False, weight_decay=0.0, **attrs
    ):
        move = partial(decay_and_descend, with_decay=use_adamw, coeff=weight_decay)
        inputs = [params, grads, [rate] * len(params), *rest[:4]]
        outputs = adam_of_each(inputs, rest[-1], skip=rest[4], move=move, **attrs)
        return {f"{PLURALS[name.removesuffix('Out')]}Out": each for name, each in outputs.items()}


class TestFusedAdamWithMaster(TestFusedAdam):
    samples = [with_master(TestFusedAdam.samples[0].arguments, "Params", "MasterParams")]
    refuses, edges = (), False  # the class above has them
    updates_inputs = TestFusedAdam.updates_inputs | {"MasterParamsOut": "MasterParams"}
    no_gradient = tuple(updates_inputs)
    reference = updating_the_master(TestFusedAdam.reference, "ParamsOut", "MasterParamsOut")


class TestAdamax(OpSweep):
    op_type = "adamax"
    takes = alike("Param", "Grad", "Moment", "InfNorm") | VALUES
    first = dict.fromkeys(["Param", "Grad", "Moment", "InfNorm"], SHAPE) | SETTINGS
    first |= {"LearningRate": RATE, "Beta1Pow": POWERS["Beta1Pow"]}
    samples = variants(first)
    domain = {"InfNorm": POSITIVE}
    updates_inputs = in_place("Param", "Moment", "InfNorm")
    no_gradient = tuple(updates_inputs)

    def reference(
        param,
        grad,
        moment,
        largest,
        rate,
        power,
        beta1,
        beta2,
        epsilon,
    ):
        moment = average(moment, grad, beta1)
        largest = np.maximum(beta2 * largest + epsilon, abs(grad))
        return param - rate.item() / (1 - power.item()) * moment / largest, moment, largest


class TestAdamaxWithMaster(TestAdamax):
    samples = [with_master(TestAdamax.samples[0].arguments)]
    refuses, edges = (), False  # the class above has them
    updates_inputs = TestAdamax.updates_inputs | {"MasterParamOut": "MasterParam"}
    no_gradient = tuple(updates_inputs)
    reference = updating_the_master(TestAdamax.reference)


# nadam and radam keep their counters in the parameter's shape, and advance them before the step.
TENSORS = ["param", "grad", "moment1", "moment2"]


def filled_with(counters):
    return {name: partial(np.full_like, fill_value=value) for name, value in counters.items()}


class TestNAdam(OpSweep):
    op_type = "nadam"
    prepare = filled_with(
        {"momentum_decay_pow": 0.96**8, "beta2_pow": BETA2**8, "mu_product": 0.125}
    )
    takes = alike(*TENSORS, *prepare) | VALUES | {"momentum_decay": [0.0, 0.25]}
    first = dict.fromkeys([*TENSORS, *prepare], SHAPE) | SETTINGS
    first |= {"learning_rate": RATE, "momentum_decay": 0.25}
    samples = variants(first)
    domain = {"moment2": POSITIVE}
    updates_inputs = in_place("param", *prepare, "moment1", "moment2", suffix="_out")
    no_gradient = tuple(updates_inputs)

    def reference(
        param,
        grad,
        first,
        second,
        decay,
        power,
        product,
        rate,
        beta1,
        beta2,
        epsilon,
        momentum_decay,
    ):
        first, second = average(first, grad, beta1), average(second, grad**2, beta2)
        decay, power = decay * 0.96, power * beta2
        mu, next_mu = (beta1 * (1 - each**momentum_decay / 2) for each in (decay, decay * 0.96))
        product = product * mu
        mean = next_mu * first / (1 - product * next_mu) + (1 - mu) * grad / (1 - product)
        param = param - rate.item() * mean / (np.sqrt(second / (1 - power)) + epsilon)
        return param, decay, power, product, first, second


class TestNAdamWithMaster(TestNAdam):
    samples = [with_master(TestNAdam.samples[0].arguments, "param", "master_param")]
    refuses, edges = (), False  # the class above has them
    updates_inputs = TestNAdam.updates_inputs | {"master_param_out": "master_param"}
    no_gradient = tuple(updates_inputs)
    reference = updating_the_master(TestNAdam.reference)


def radam_counters(t):
    return {"beta1_pow": BETA1**t, "beta2_pow": BETA2**t, "rho": t * BETA2**t / (1 - BETA2**t)}


class TestRAdam(OpSweep):
    """Its counters hold only for these betas, so `takes` offers no others."""

    op_type = "radam"
    prepare = filled_with(radam_counters(8))
    takes = alike(*TENSORS, *prepare) | {"epsilon": EPSILONS}
    first = dict.fromkeys([*TENSORS, *prepare], SHAPE) | SETTINGS | {"learning_rate": RATE}
    samples = [
        *variants(
            first, too_early_to_adapt={n: np.full(SHAPE, x) for n, x in radam_counters(2).items()}
        ),
    ]
    domain = {"moment2": POSITIVE}
    updates_inputs = in_place("param", *prepare, "moment1", "moment2", suffix="_out")
    no_gradient = tuple(updates_inputs)

    def reference(
        param,
        grad,
        first,
        second,
        power1,
        power2,
        rho,
        rate,
        beta1,
        beta2,
        epsilon,
    ):
        first, second = average(first, grad, beta1), average(second, grad**2, beta2)
        t = rho * (1 - power2) / power2 + 1
        power1, power2 = power1 * beta1, power2 * beta2
        rho, limit = t * power2 / (1 - power2), 2 / (1 - beta2) - 1
        length = limit - 2 * rho
        rectifier = np.sqrt(
            (length - 4) * (length - 2) * limit / ((limit - 4) * (limit - 2) * length)
        )
        scale = np.where(
            length > 5, rectifier * np.sqrt(1 - power2) / (np.sqrt(second) + epsilon), 1
        )
        return (
            param - rate.item() * scale * first / (1 - power1),
            power1,
            power2,
            rho,
            first,
            second,
        )


class TestRAdamWithMaster(TestRAdam):
    samples = [with_master(TestRAdam.samples[0].arguments, "param", "master_param")]
    refuses, edges = (), False  # the class above has them
    updates_inputs = TestRAdam.updates_inputs | {"master_param_out": "master_param"}
    no_gradient = tuple(updates_inputs)
    reference = updating_the_master(TestRAdam.reference)
