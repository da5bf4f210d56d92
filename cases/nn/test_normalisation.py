"""layer_norm, batch_norm, group_norm, instance_norm and affine_channel, and their functions."""

import math

import numpy as np

from optest import Input, OpSweep, Sample

from .windows import either_layout

EPSILON = 2**-10  # attributes are stored as float32, which holds this exactly
EPSILONS = [2**-17, EPSILON, 0.5]


def normalise(rows, epsilon):
    return (rows - rows.mean(-1, keepdims=True)) / np.sqrt(rows.var(-1, keepdims=True) + epsilon)


def moments(rows):
    """A row without elements has none."""
    return (rows.mean(-1), rows.var(-1)) if rows.shape[-1] else (None, None)


def in_at_least_float32(dtype):
    return np.float64 if dtype == np.float64 else np.float32


class WithMoments(OpSweep):
    no_gradient = ["Mean", "Variance"]
    not_compared = dict.fromkeys(no_gradient, "no elements have no mean")
    returns = dict.fromkeys(no_gradient, in_at_least_float32)


def per_channel(values, like):
    return values.reshape(like.shape[1], *[1] * (like.ndim - 2))


def affine(x, scale=None, bias=None):
    scaled = x if scale is None else x * per_channel(scale, x)
    return scaled if bias is None else scaled + per_channel(bias, x)


def optional(pattern, *names):
    return dict.fromkeys(names, Input(pattern, optional=True))


class TestLayerNorm(WithMoments):
    op_type = "layer_norm"
    takes = {
        "X": "*rows:begin_norm_axis *columns",
        **optional("prod(columns)", "Scale", "Bias"),
        "epsilon": [2**-17, EPSILON],
    }
    samples = [
        {"X": (4, 5, 6), "Scale": (30,), "Bias": (30,), "epsilon": EPSILON, "begin_norm_axis": 1},
        {"X": (10, 12), "Scale": (12,), "Bias": (12,), "epsilon": EPSILON},
        {"X": (4, 5, 6), "Scale": (6,), "epsilon": EPSILON, "begin_norm_axis": 2},
        {"X": (4, 5, 6), "epsilon": EPSILON, "begin_norm_axis": 2},
    ]

    def reference(x, scale=None, bias=None, *, epsilon, begin_norm_axis=1):
        if not 0 <= begin_norm_axis < x.ndim:
            raise ValueError("there is no axis to normalise")
        rows = x.reshape(math.prod(x.shape[:begin_norm_axis]), math.prod(x.shape[begin_norm_axis:]))
        y = affine(normalise(rows, epsilon), scale, bias).reshape(x.shape)
        return y, *moments(rows.reshape(*x.shape[:begin_norm_axis], rows.shape[1]))


def batch_statistics(x, layout):
    channels = x.ndim - 1 if layout.endswith("C") else 1
    others = tuple(axis for axis in range(x.ndim) if axis != channels)
    return x.mean(others), x.var(others)


@either_layout
def standardise(x, mean, variance, *weights, epsilon):
    y = (x - per_channel(mean, x)) / np.sqrt(per_channel(variance, x) + epsilon)
    return affine(y, *weights)


class TestBatchNorm(OpSweep):
    op_type = "batch_norm"
    takes = {
        "X": "n c *image",
        "Mean": "c",
        "Variance": "c",
        **optional("c", "Scale", "Bias"),
        "epsilon": [2**-17, EPSILON],
        "momentum": [0.0, 0.75, 1.0],
        "use_global_stats": [False, True],
    }
    bare = {"X": (3, 4, 3, 3), "Mean": (4,), "Variance": (4,), "epsilon": EPSILON, "momentum": 0.75}
    plain = {**bare, "Scale": (4,), "Bias": (4,)}
    infinite = np.array([1, np.inf, 1, -np.inf])
    samples = [
        Sample(plain, name="training"),
        Sample({**plain, "X": (6, 4)}, name="rows"),
        Sample({**plain, "X": (3, 4, 5)}, name="sequences"),
        Sample({**plain, "X": (3, 5, 2, 4), "data_layout": "NHWC"}, name="channels-last"),
        Sample({**plain, "X": (2, 3, 2, 3, 4), "data_layout": "NHWC"}, name="volumes"),
        Sample({**plain, "use_global_stats": True}, name="global-statistics"),
        Sample({**plain, "is_test": True}, name="inference"),
        Sample({**plain, "is_test": True, "trainable_statistics": True}, name="trainable"),
        Sample(bare, name="no-weights"),
        Sample({**plain, "X": (6, 4), "Scale": infinite}, name="infinite-scale"),
        Sample({**plain, "X": (1, 4, 1, 1)}, name="one-value"),
        Sample(
            {
                "X": (1, 1),
                "Mean": (1,),
                "Variance": (1,),
                "epsilon": 2**-10,
                "momentum": 0.75,
                "Scale": (1,),
                "Bias": None,
                "is_test": True,
            },
            "scale-without-a-bias",
            no_gradient=["X", "Scale"],
        ),
    ]
    # An infinite weight has its own sample: drawn at random, an infinite X could hide it.
    domain = {"Variance": (0.5, 2), "Mean": (-3, 3), "Scale": (-3, 3), "Bias": (-3, 3)}
    valid = {"Variance": (0, np.inf)}
    updates_inputs = {"MeanOut": "Mean", "VarianceOut": "Variance"}
    no_gradient = ["Mean", "Variance", "MeanOut", "VarianceOut", "SavedMean"]
    not_compared = {
        **dict.fromkeys(["MeanOut", "VarianceOut"], "an empty batch has no statistics"),
        # The operator for inference has three outputs, so the function's others have no names.
        **dict.fromkeys(["SavedMean", "Out3", "Out4"], "no statistics of the batch are taken"),
        "SavedVariance": "some kernels save the variance, and others the inverse deviation",
        **dict.fromkeys(["ReserveSpace", "Out5"], "it is a workspace of cuDNN"),
    }
    undefined = {"limits-negative-zero": "the order of the arithmetic decides the sign of a zero"}

    def reference(x, mean, variance, *weights, epsilon, momentum, data_layout="NCHW", **modes):
        infers = modes.get("is_test") and not modes.get("trainable_statistics")
        used = running = mean, variance
        saved = {}
        if not infers and not modes.get("use_global_stats"):
            used = batch_statistics(x, data_layout)
            running = momentum * np.array(running) + (1 - momentum) * np.array(used)
            saved = {"SavedMean": used[0]}
        y = standardise(x, *used, *weights, epsilon=epsilon, data_layout=data_layout)
        if not x.size:  # an empty batch has no statistics
            return {"Y": y}
        return {"Y": y, "MeanOut": running[0], "VarianceOut": running[1], **saved}


class TestFunctionalBatchNorm(OpSweep):
    python_api = "paddle.nn.functional.batch_norm"
    takes = {
        "x": "n c *image",
        "running_mean": "c",
        "running_var": "c",
        **optional("c", "weight", "bias"),
        "epsilon": [2**-17, EPSILON],
    }
    statistics = {"running_mean": (4,), "running_var": (4,)}
    plain = {"x": (3, 4, 3, 3), **statistics, "weight": (4,), "bias": (4,), "epsilon": EPSILON}
    # With a momentum of 1 the running statistics stay. The operator's case checks their update.
    training = {**plain, "training": True, "momentum": 1.0}
    samples = [
        Sample(plain, name="inference"),
        Sample(training, name="training"),
        Sample({**training, "x": (3, 5, 4), "data_format": "NLC"}, name="channels-last"),
        Sample({**training, "use_global_stats": True}, name="global-statistics"),
        Sample(
            {
                "x": (1, 1),
                "running_mean": (1,),
                "running_var": (1,),
                "weight": (1,),
                "bias": (1,),
                "epsilon": 2**-10,
                "training": True,
                "momentum": 1.0,
            },
            "one-value-in-training",
            no_gradient=["x", "weight", "bias"],
        ),
    ]
    domain = {"running_var": (0.5, 2), "running_mean": (-3, 3), "weight": (-3, 3), "bias": (-3, 3)}
    valid = {"running_var": (0, np.inf)}
    no_gradient = ["running_mean", "running_var"]

    def reference(x, mean, variance, *weights, epsilon, data_format="NCHW", **modes):
        if modes.get("training") and not modes.get("use_global_stats"):
            has_minus_zero = np.signbit(mean[mean == 0]).any()  # to add zero changes that
            if modes.get("momentum") != 1 or has_minus_zero or not np.isfinite(x).all():
                raise NotImplementedError("it would update its inputs")
            mean, variance = batch_statistics(x, data_format)
        return standardise(x, mean, variance, *weights, epsilon=epsilon, data_format=data_format)


@either_layout
def group_norm(x, *weights, epsilon, groups=None):
    if groups and x.shape[1] % groups:
        raise ValueError("the groups do not divide the channels")
    shape = (groups, x.shape[1] // groups) if groups else (x.shape[1], 1)
    rows = x.reshape(len(x), shape[0], shape[1] * math.prod(x.shape[2:]))
    return affine(normalise(rows, epsilon).reshape(x.shape), *weights)


class TestGroupNorm(WithMoments):
    op_type = "group_norm"
    takes = {
        "X": "n groups*c *image",
        **optional("groups*c", "Scale", "Bias"),
        "groups": range(1, 7),
        "epsilon": EPSILONS,
    }
    weights = {"Scale": (6,), "Bias": (6,), "epsilon": EPSILON}
    samples = [
        {"X": (2, 6, 3, 3), **weights, "groups": 2},
        {"X": (2, 3, 4, 6), **weights, "groups": 3, "data_layout": "NHWC"},
        {"X": (2, 6, 5), "Scale": (6,), "epsilon": EPSILON, "groups": 6},
        {"X": (2, 6, 3, 4), "epsilon": EPSILON, "groups": 1},
        Sample({"X": (2, 6, 0, 0), **weights, "groups": 2}, name="empty-images"),
        Sample({"X": (1, 2, 1, 1), "epsilon": 2**-10, "groups": 2}, "one-value-in-a-group"),
    ]
    refuses = [Sample({"X": (2, 6, 3, 3), **weights, "groups": 4}, name="groups-do-not-divide")]

    def reference(x, *weights, epsilon, groups, data_layout="NCHW"):
        y = group_norm(x, *weights, epsilon=epsilon, groups=groups, data_layout=data_layout)
        x = np.moveaxis(x, -1, 1) if data_layout == "NHWC" else x
        return y, *moments(x.reshape(len(x), groups, math.prod(x.shape[1:]) // groups))


class TestFunctionalGroupNorm(OpSweep):
    python_api = "paddle.nn.functional.group_norm"
    takes = {
        "x": "n num_groups*c *image",
        **optional("num_groups*c", "weight", "bias"),
        "num_groups": range(1, 7),
        "epsilon": EPSILONS,
    }
    weights = {"weight": (6,), "bias": (6,), "epsilon": EPSILON}
    samples = [
        {"x": (3, 6, 7), **weights, "num_groups": 2},
        {"x": (2, 3, 4, 6), **weights, "num_groups": 3, "data_format": "NHWC"},
    ]

    def reference(x, *weights, num_groups, **attrs):
        return group_norm(x, *weights, groups=num_groups, **attrs)


class TestInstanceNorm(OpSweep):
    op_type = "instance_norm"
    reference = group_norm
    takes = {"X": "n c w *more", **optional("c", "Scale", "Bias"), "epsilon": [2**-17, EPSILON]}
    weights = {"Scale": (3,), "Bias": (3,), "epsilon": EPSILON}
    samples = [
        {"X": (2, 3, 4, 5), **weights},
        {"X": (2, 3, 7), "epsilon": EPSILON},
        Sample({"X": (2, 3, 2, 3, 4), **weights}, dtype="float32"),
        Sample({"X": (1, 1, 1), "Scale": (1,), "epsilon": EPSILON}, "scale-alone", "float32"),
    ]


class TestAffineChannel(OpSweep):
    op_type = "affine_channel"
    reference = either_layout(affine)
    takes = {"X": "n c *image", "Scale": "c", "Bias": "c"}
    samples = [
        {"X": (2, 3, 4, 5), "Scale": (3,), "Bias": (3,), "data_layout": "NCHW"},
        {"X": (2, 4, 5, 3), "Scale": (3,), "Bias": (3,), "data_layout": "NHWC"},
    ]
