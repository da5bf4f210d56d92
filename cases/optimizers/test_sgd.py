"""sgd, momentum with its merged, LARS and DGC forms, dgc_clip_by_norm, dpsgd, asgd and rprop."""

import numpy as np
from numpy.linalg import norm
from scipy import stats

from optest import OpSweep, OpTest, Sample

from ..random.laws import assert_follows
from .steps import (
    DECAYS,
    FLAG,
    ONLY_MULTI_PRECISION,
    RATE,
    SHAPE,
    alike,
    in_place,
    merged,
    updating_the_master,
    variants,
    with_master,
)

STEP = {"Param": SHAPE, "Grad": SHAPE, "LearningRate": RATE}
MOMENTUM = STEP | {"Velocity": SHAPE, "mu": 0.75}
DECAY = {"regularization_method": "l2_decay", "regularization_coeff": 0.25}


class TestSgd(OpSweep):
    op_type = "sgd"
    takes = alike("Param", "Grad", "MasterParam")
    samples = [*variants(STEP), with_master(STEP, dtype="bfloat16")]
    updates_inputs = in_place("Param", "MasterParam")
    no_gradient = tuple(updates_inputs)
    returns = {"MasterParamOut": "float32"}
    not_compared = {"MasterParamOut": ONLY_MULTI_PRECISION}
    refuses = [Sample(STEP | {"LearningRate": np.ones(2)}, name="two-rates")]

    def reference(param, grad, rate, master=None, multi_precision=False):
        if multi_precision and master is None:
            raise ValueError("it needs the master parameter")
        new = param - rate.item() * grad
        return {"ParamOut": new, "MasterParamOut": new if multi_precision else None}


def momentum(
    param,
    grad,
    rate,
    velocity,
    mu,
    use_nesterov=False,
    regularization_method="",
    regularization_coeff=0.0,
    rescale_grad=1.0,
):
    grad = rescale_grad * grad
    if regularization_method == "l2_decay":
        grad = grad + regularization_coeff * param
    velocity = mu * velocity + grad
    direction = grad + mu * velocity if use_nesterov else velocity
    return {"ParamOut": param - rate.item() * direction, "VelocityOut": velocity}


class WithVelocity(OpSweep):
    takes = alike("Param", "Grad", "Velocity") | {"mu": DECAYS, "use_nesterov": FLAG}
    updates_inputs = in_place("Param", "Velocity")
    no_gradient = tuple(updates_inputs)


class TestMomentum(WithVelocity):
    op_type = "momentum"
    samples = [
        *variants(
            MOMENTUM,
            nesterov={"use_nesterov": True},
            weight_decay={"use_nesterov": True, **DECAY},
            rescaled_gradient={"rescale_grad": 0.5},
        ),
    ]
    reference = momentum


class TestMomentumWithMaster(TestMomentum):
    samples = [with_master(TestMomentum.samples[0].arguments)]
    refuses, edges = (), False  # the class above has them
    updates_inputs = TestMomentum.updates_inputs | {"MasterParamOut": "MasterParam"}
    no_gradient = tuple(updates_inputs)
    reference = updating_the_master(TestMomentum.reference)


def several(*shapes):
    """Each parameter has its own learning rate."""
    rates = [RATE * (at + 1) for at in range(len(shapes))]
    return (
        MOMENTUM
        | {key: [*shapes] for key in ["Param", "Grad", "Velocity"]}
        | {"LearningRate": rates}
    )


class TestMergedMomentum(WithVelocity):
    op_type = "merged_momentum"
    samples = [
        *variants(
            several(SHAPE, SHAPE),
            nesterov_with_a_decay_for_each=several(SHAPE, (3,), (2, 3, 4))
            | {
                "use_nesterov": True,
                "regularization_method": ["l2_decay", "", "l2_decay"],
                "regularization_coeff": [0.25, 0.0, 0.5],
            },
            one_rate={"LearningRate": [RATE]},
            rescaled_gradient={"rescale_grad": 0.5},
        ),
    ]
    refuses = [Sample(several(SHAPE, SHAPE) | {"Grad": [SHAPE]}, name="too-few-gradients")]

    def reference(params, grads, rates, velocities, **attrs):
        if any(len(x) != len(params) for x in attrs.values() if isinstance(x, list) and x):
            raise ValueError("each parameter needs its own setting")
        if bool(attrs.get("regularization_method")) != bool(attrs.get("regularization_coeff")):
            raise NotImplementedError("a decay has a method and a coefficient")
        rates = rates * len(params) if len(rates) == 1 else rates
        return merged(
            [
                momentum(
                    *inputs, **{n: x[at] if isinstance(x, list) else x for n, x in attrs.items()}
                )
                for at, inputs in enumerate(zip(params, grads, rates, velocities, strict=True))
            ]
        )


class TestMergedMomentumWithMaster(TestMergedMomentum):
    samples = [with_master(TestMergedMomentum.samples[0].arguments)]
    refuses, edges = (), False  # the class above has them
    updates_inputs = TestMergedMomentum.updates_inputs | {"MasterParamOut": "MasterParam"}
    no_gradient = tuple(updates_inputs)
    reference = updating_the_master(TestMergedMomentum.reference)


class TestLarsMomentum(WithVelocity):
    op_type = "lars_momentum"
    takes = alike("Param", "Grad", "Velocity") | {"mu": DECAYS, "epsilon": [0.0, 0.125]}
    first = several(SHAPE) | {"lars_coeff": 0.5, "lars_weight_decay": [0.25], "epsilon": 0.125}
    samples = [
        *variants(
            first,
            without_decay={"lars_weight_decay": [0.0], "epsilon": 0.0},
            rescaled_gradient={"rescale_grad": 0.5},
        ),
    ]

    def reference(
        params,
        grads,
        rates,
        velocities,
        mu,
        lars_coeff,
        lars_weight_decay,
        epsilon,
        rescale_grad=1.0,
    ):
        def step(param, grad, rate, velocity, decay):
            grad, size = rescale_grad * grad, norm(param)
            trust = lars_coeff * size / (norm(grad) + decay * size + epsilon)
            rate = rate.item() * (trust if size > 0 and norm(grad) > 0 else 1)
            velocity = mu * velocity + rate * (grad + decay * param)
            return {"ParamOut": param - velocity, "VelocityOut": velocity}

        if len(lars_weight_decay) != len(params):
            raise ValueError("each parameter needs its decay")
        return merged(list(map(step, params, grads, rates, velocities, lars_weight_decay)))


class TestLarsMomentumWithMaster(TestLarsMomentum):
    samples = [with_master(TestLarsMomentum.samples[0].arguments)]
    refuses, edges = (), False  # the class above has them
    updates_inputs = TestLarsMomentum.updates_inputs | {"MasterParamOut": "MasterParam"}
    no_gradient = tuple(updates_inputs)
    reference = updating_the_master(TestLarsMomentum.reference)


class TestDgcMomentum(WithVelocity):
    """It averages the gradient over the ranks, and drops the momentum once compression begins."""

    op_type = "dgc_momentum"
    first = MOMENTUM | {"current_step": np.array([2.0]), "nranks": np.array([4.0])}
    first |= {"MasterParam": SHAPE, "rampup_begin_step": 5.0}
    takes = WithVelocity.takes | alike("MasterParam")
    samples = [
        *variants(
            first,
            nesterov_with_decay={"use_nesterov": True, **DECAY},
            compressing={"current_step": np.array([5.0])},
        ),
        with_master(first),
        Sample(
            with_master(first).arguments | {"current_step": np.array([5.0])},
            "compressing-with-a-master",
            dtype="float32",
        ),
    ]
    refuses = [Sample(first | {"nranks": np.array([1.0])}, name="one-rank")]
    updates_inputs = WithVelocity.updates_inputs | {"Grad_out": "Grad"} | in_place("MasterParam")
    no_gradient = tuple(updates_inputs)

    def reference(param, grad, rate, velocity, step, ranks, master, rampup_begin_step, **attrs):
        if rampup_begin_step < 0:
            raise NotImplementedError("a negative step turns the operator off")
        grad = grad / ranks.item()
        if step.item() < rampup_begin_step:
            used = [master] * attrs.get("multi_precision", False)
            outputs = updating_the_master(momentum)(param, grad, rate, velocity, *used, **attrs)
            return outputs | {"Grad_out": grad}
        return {"ParamOut": param - rate.item() * grad, "VelocityOut": velocity, "Grad_out": grad}


class TestDgcMomentumRescaled(TestDgcMomentum):
    samples = [Sample(TestDgcMomentum.first | {"rescale_grad": 0.5}, "step")]
    refuses, dtypes, edges = (), ["float32"], False


def clipped(x, max_norm):
    return x * max_norm / np.maximum(norm(x), max_norm)


class TestDgcClipByNorm(OpSweep):
    """Before `rampup_begin_step` it does not write its output, so no sample is that early."""

    op_type = "dgc_clip_by_norm"
    takes = {"X": "*shape", "max_norm": [0.5, 2.0, 64.0]}
    samples = variants(
        {"X": SHAPE, "current_step": np.array([5.0]), "max_norm": 2.0, "rampup_begin_step": 5.0},
        short_enough={"max_norm": 64.0},
    )
    no_gradient = ["Out"]

    def reference(x, step, max_norm, rampup_begin_step):
        if rampup_begin_step < 0:
            raise NotImplementedError("a negative step turns the operator off")
        return clipped(x, max_norm)


class TestDpsgd(OpSweep):
    op_type = "dpsgd"
    takes = alike("Param", "Grad") | {"clip": [0.5, 2.0, 64.0]}
    samples = variants(STEP | {"clip": 2.0, "sigma": 0.0}, short_enough={"clip": 64.0})
    no_gradient = ["ParamOut"]

    def reference(param, grad, rate, clip, sigma):
        if sigma:
            raise NotImplementedError("the noise is random")
        return param - rate.item() * clipped(grad, clip)


class TestDpsgdNoise(OpTest):
    """As in Abadi et al., "Deep Learning with Differential Privacy"."""

    op_type = "dpsgd"

    def test_each_element_has_its_own(self):
        zeros = np.zeros((100, 50), np.float32)
        self.inputs = {"Param": zeros, "Grad": zeros, "LearningRate": np.float32([1])}
        self.attrs = {"clip": 1.0, "sigma": 2.0, "batch_size": 4.0, "seed": 7}
        self.outputs = {"ParamOut": zeros}
        self.check_output_customized(lambda outputs: assert_follows(outputs[0], stats.norm(0, 0.5)))


class TestAsgd(OpSweep):
    """`d` is the sum of the last `n` gradients, and `y` is the oldest of those."""

    op_type = "asgd"
    takes = alike("param", "grad", "d", "y")
    first = dict.fromkeys(takes, SHAPE) | {"learning_rate": RATE, "n": np.array([3.0])}
    samples = variants(first)
    updates_inputs = in_place("param", "d", "y", suffix="_out")
    no_gradient = tuple(updates_inputs)

    def reference(param, grad, d, y, rate, n):
        total = d - y + grad
        return {"param_out": param - rate.item() * total / n.item(), "d_out": total, "y_out": grad}


class TestAsgdWithMaster(TestAsgd):
    samples = [with_master(TestAsgd.samples[0].arguments, "param", "master_param")]
    refuses, edges = (), False  # the class above has them
    updates_inputs = TestAsgd.updates_inputs | {"master_param_out": "master_param"}
    no_gradient = tuple(updates_inputs)
    reference = updating_the_master(TestAsgd.reference, "param_out", "master_param_out")


class TestRprop(OpSweep):
    """It has a rate for each element. Some of them reach each end of the range."""

    op_type = "rprop"
    first = dict.fromkeys(["param", "grad", "prev", "learning_rate"], SHAPE)
    takes = alike(*first, "master_param")
    first |= {"learning_rate_range": np.array([0.25, 1]), "etas": np.array([0.5, 1.5])}
    samples = [
        *variants(first),
        Sample(
            first | {"grad": np.tri(*SHAPE), "prev": -np.tri(*SHAPE)[::-1]},
            name="zero-gradients",
            dtype="float32",
        ),
        with_master(first, "param", "master_param", "bfloat16"),
    ]
    domain = {"learning_rate": (0.25, 1)}
    valid = {"learning_rate": (0, np.inf)}
    updates_inputs = in_place("param", "prev", "learning_rate", "master_param", suffix="_out")
    no_gradient = tuple(updates_inputs)
    returns = {"master_param_out": "float32"}
    not_compared = {"master_param_out": ONLY_MULTI_PRECISION}
    undefined = {"nan": "the rule goes by signs, and NaN has none"}

    def reference(param, grad, prev, rate, limits, etas, master=None, multi_precision=False):
        if multi_precision and master is None:
            raise ValueError("it needs the master parameter")
        turned, agrees = np.sign(grad) * np.sign(prev) < 0, np.sign(grad) * np.sign(prev) > 0
        rate = np.clip(rate * np.select([turned, agrees], etas, 1), *limits)
        grad = np.where(turned, 0, grad)
        new = param - np.sign(grad) * rate
        outputs = {"param_out": new, "prev_out": grad, "learning_rate_out": rate}
        return outputs | {"master_param_out": new if multi_precision else None}
