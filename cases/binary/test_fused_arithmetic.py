"""Arithmetic that is fused with an activation: fused_elementwise_* and fused_elemwise_*."""

import numpy as np
from scipy import special

from optest import OpSweep, Sample

from .operands import ALIGNED, AT_AXIS_1, lined_up, no_integer_zero, quotient


def then_activation(function):
    def reference(
        x,
        y,
        axis=-1,
        fuse_activation="",
        fused_output_scale=1,
        fuse_alpha=0.0,
        fuse_beta=0.0,
        fused_unsqueeze2_axes=(),
    ):
        out = function(x, lined_up(x, y, axis))
        out = np.maximum(out, 0) if fuse_activation == "relu" else out
        out = np.clip(out, fuse_alpha, fuse_beta) if fuse_activation == "clip" else out
        out = np.expand_dims(out, tuple(fused_unsqueeze2_axes))
        return out if fused_output_scale == 1 else fused_output_scale * out

    return reference


class ForInference(OpSweep):
    takes = ALIGNED
    samples = [
        {"X": (3, 4), "Y": (3, 4)},
        AT_AXIS_1,
        Sample(
            {
                "X": np.array([-3.0, 1, 2, -1]),
                "Y": np.array([1.0, -2, 4, -4]),
                "fuse_activation": "relu",
                "fused_output_scale": 2.0,
            },
            name="relu-and-scale",
        ),
    ]
    no_gradient = ["X", "Y"]


class TestFusedAdd(ForInference):
    op_type = "fused_elementwise_add"
    reference = then_activation(np.add)


class TestFusedSubtract(ForInference):
    op_type = "fused_elementwise_sub"
    reference = then_activation(np.subtract)


class TestFusedMultiply(ForInference):
    op_type = "fused_elementwise_mul"
    reference = then_activation(np.multiply)


class TestFusedDivide(ForInference):
    op_type = "fused_elementwise_div"
    prepare = {"Y": no_integer_zero}

    @then_activation
    def reference(x, y):
        """Like the legacy `elementwise_div`, which it replaces, it keeps an integer dtype."""
        return quotient(x, y)


class AfterMorePasses:
    """Only the kernels of oneDNN obey these attributes, and they are for float32."""

    operands = {"X": np.array([-3.0, 1, 2, -1]), "Y": np.array([1.0, -2, 4, -4])}
    clip = {"fuse_activation": "clip", "fuse_alpha": 0.375, "fuse_beta": 2.0}
    samples = [
        Sample(operands | clip, "clipped"),
        Sample(operands | {"fused_unsqueeze2_axes": [1]}, "unsqueezed"),
    ]
    takes, dtypes, edges = {}, ["float32"], False


class TestFusedAddAfterMorePasses(AfterMorePasses, TestFusedAdd):
    pass


class TestFusedSubtractAfterMorePasses(AfterMorePasses, TestFusedSubtract):
    pass


class TestFusedMultiplyAfterMorePasses(AfterMorePasses, TestFusedMultiply):
    pass


class TestFusedDivideAfterMorePasses(AfterMorePasses, TestFusedDivide):
    pass


BINARY = {"elementwise_add": np.add, "elementwise_mul": np.multiply}


def composed(x, y, functor_list, save_intermediate_out, scale=0.0, axis=-1):
    """The second functor is applied first. If it is unary, it is applied to Y."""
    unary = {
        "scale": lambda v: scale * v,
        "relu": lambda v: np.maximum(v, 0),
        "tanh": np.tanh,
        "sigmoid": special.expit,
        "gelu": lambda v: v * (1 + np.tanh(np.sqrt(2 / np.pi) * (v + 0.044715 * v**3))) / 2,
    }
    outer, inner = functor_list
    if outer in BINARY:
        between = unary[inner](y)
        out = BINARY[outer](x, lined_up(x, between, axis))
    else:
        between = BINARY[inner](x, lined_up(x, y, axis))
        out = unary[outer](between)
    return out, between if save_intermediate_out else None


def composition(*functors, x=(3, 4), y=(3, 4), **attrs):
    return {"X": x, "Y": y, "functor_list": [*functors], "save_intermediate_out": True, **attrs}


class Composition(OpSweep):
    takes = {"X": "*shape", "Y": "*shape", "axis": [-1], "save_intermediate_out": [True, False]}
    refuses = [composition("relu", "tanh")]
    no_gradient = ["IntermediateOut"]
    not_compared = {"IntermediateOut": "only `save_intermediate_out` asks for it"}


class TestFusedActivation(Composition):
    op_type = "fused_elemwise_activation"
    samples = [
        composition("scale", "elementwise_add", x=(10, 12), y=(10, 12), scale=0.375),
        composition("elementwise_add", "scale", y=(4,), scale=0.375),
        composition("elementwise_add", "relu", x=(2, 3, 4), y=(3,), axis=1),
        composition("relu", "elementwise_add", x=(4,)),
        composition("gelu", "elementwise_add"),
        composition("elementwise_mul", "scale", scale=-1.5, save_intermediate_out=False),
        composition("elementwise_mul", "tanh"),
        composition("elementwise_mul", "sigmoid"),
        Sample(
            {
                "X": np.array([-5.6]),
                "Y": np.array([12.4]),
                "functor_list": ["elementwise_mul", "tanh"],
                "save_intermediate_out": True,
            },
            "saturated-tanh",
            no_gradient=["X", "Y"],
        ),
    ]
    reference = composed


class TestFusedAddActivation(Composition):
    op_type = "fused_elemwise_add_activation"
    samples = [
        composition("relu", "elementwise_add", x=(10, 12), y=(10, 12)),
        composition("relu", "elementwise_add", x=(2, 3, 4), y=(3,), axis=1),
        composition("elementwise_add", "relu"),
        Sample(
            {
                "X": np.array(0.5),
                "Y": np.array(0.25),
                "functor_list": ["elementwise_add", "relu"],
                "save_intermediate_out": False,
            },
            "0-d-operands",
        ),
        composition("scale", "elementwise_add", scale=0.375),
    ]
    reference = composed
