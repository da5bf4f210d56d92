# If several axes are normalised, the decomposition does not reshape the weight, and raises.
# fused_rms_norm_quant, output check, prim path, float32, cpu: raised ValueError: (InvalidArgument)
# Broadcast dimension mismatch. Operands could not be broadcast together with the ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_fused_normalisation.py::TestFusedRmsNormQuant::test[rank-3x2x3x4x2-48-3x2x3x4x2-48-48-epsilon=0.0009765625-begin_norm_axis=1-quant_scale=-1.0-quant_round_type=0-quant_max_bound=0.0-quant_min_bound=0.0]

import numpy as np
import paddle
from paddle.base import core

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [1, 2, 2], "float32")
    bias = paddle.static.data("bias", [4], "float32")
    norm_weight = paddle.static.data("norm_weight", [4], "float32")
    out = paddle.utils.flatten(paddle._C_ops.fused_rms_norm_quant(x, bias, None, norm_weight, None, 0.0009765625, 1, -1.0, 0, 0.0, 0.0))[0]
    results = [paddle.assign(out)]
    core._set_prim_forward_enabled(True)
    paddle.set_flags({"FLAGS_comp_skip_default_ops": False})
    [out] = paddle.decomposition.decompose(program, results)
    core._set_prim_forward_enabled(False)
    fetch = {"out": out}
feed = {
    "x": np.array([[[1.0, 2.0], [4.0, 3.0]]], "float32"),
    "bias": np.array([0.5, 5.0, 1.5, 7.0], "float32"),
    "norm_weight": np.array([2.5, 6.0, 3.5, 8.0], "float32"),
}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["out"]))
