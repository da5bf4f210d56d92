"""fused_bias_residual_layernorm and fused_rms_norm_quant. On the CPU, neither quantises."""

import math

import numpy as np

from optest import Input, OpSweep, Sample

from .processor import needs_avx512

ROW = Input("prod(columns)", optional=True)
TENSORS = {
    "x": (3, 20),
    "bias": (20,),
    "residual": (3, 20),
    "norm_weight": (20,),
    "norm_bias": (20,),
}
UNQUANTISED = {
    "quant_scale": -1.0,
    "quant_round_type": 0,
    "quant_max_bound": 0.0,
    "quant_min_bound": 0.0,
}
PLAIN = {**TENSORS, "epsilon": 2**-10, "begin_norm_axis": 1, **UNQUANTISED}
THREE_AXES = {"x": (2, 3, 20), "residual": (2, 3, 20), "begin_norm_axis": 2}


class FusedNorm(OpSweep):
    """A bias and a residual are added to x, and the sum is normalised."""

    takes = {
        "x": "*rows:begin_norm_axis *columns",
        "bias": ROW,
        "residual": Input("*rows *columns", optional=True),
        "norm_weight": "prod(columns)",
        "norm_bias": ROW,
        "epsilon": [2**-17, 2**-10, 0.5],
    }
    no_gradient = list(TENSORS)


def add_and_normalise(x, bias, residual, weight, shift, centred, epsilon, begin_norm_axis, **attrs):
    if not 0 <= begin_norm_axis < x.ndim:
        raise ValueError("there is no axis to normalise")
    columns = x.shape[begin_norm_axis:]
    total = x if residual is None else x + attrs.get("residual_alpha", 1) * residual
    total = total if bias is None else total + bias.reshape(columns)
    rows = total.reshape(*x.shape[:begin_norm_axis], math.prod(columns))
    mean = rows.mean(-1, keepdims=True) if centred else 0
    factor = 1 / np.sqrt(np.mean((rows - mean) ** 2, -1, keepdims=True) + epsilon)
    y = (rows - mean) * factor * weight
    y = y if shift is None else y + shift
    outputs = {"out": y.reshape(x.shape), "residual_out": None if residual is None else total}
    # In spite of its name, `variance` is the factor by which a row is scaled.
    return outputs | ({"mean": mean.ravel(), "variance": factor.ravel()} if centred else {})


@needs_avx512
class TestFusedBiasResidualLayernorm(FusedNorm):
    op_type = "fused_bias_residual_layernorm"
    plain = {**PLAIN, "residual_alpha": 0.5}
    samples = [
        Sample(plain, name="plain"),
        Sample({**plain, **THREE_AXES}, name="three-axes"),
        Sample({**plain, "bias": None, "residual": None}, name="nothing-added"),
    ]

    def reference(*tensors, **attrs):
        return add_and_normalise(*tensors, centred=True, **attrs)


@needs_avx512
class TestFusedRmsNormQuant(FusedNorm):
    op_type = "fused_rms_norm_quant"
    not_compared = {"inv_var": "only the GPU's backward pass reads it, and the CPU never writes it"}
    samples = [
        Sample(PLAIN, name="plain"),
        Sample({**PLAIN, **THREE_AXES}, name="three-axes"),
        Sample({**PLAIN, "bias": None, "residual": None}, name="nothing-added"),
    ]

    def reference(*tensors, **attrs):
        return add_and_normalise(*tensors, centred=False, **attrs)
