# The number of rows is declared as the product of their sizes, so two unknown sizes, -1 and -1,
# give 1.
# fused_bias_residual_layernorm, meta check, pir path, float32, cpu: mean: declared shape [1], but
# it returns [2]. The program declares some sizes as -1.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_fused_normalisation.py::TestFusedBiasResidualLayernorm::test[witness-fused-norm-multiplies-unknown-sizes]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [-1, -1, -1], "float32")
    norm_weight = paddle.static.data("norm_weight", [-1], "float32")
    results = paddle.utils.flatten(paddle._C_ops.fused_bias_residual_layernorm(x, None, None, norm_weight, None, 0.0009765625, 0.5, 2, -1.0, 0, 0.0, 0.0))
    mean, variance = results[2], results[3]
    fetch = {"mean": mean, "variance": variance}
feed = {
    "x": np.array([[[1.0], [2.0]]], "float32"), "norm_weight": np.array([4.0], "float32"),
}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = list(fetch["mean"].shape), list(np.array(results["mean"]).shape)
assert len(got) == len(expected) and all(a in (-1, b) for a, b in zip(got, expected)), f"got {got}, expected {expected}"
got, expected = list(fetch["variance"].shape), list(np.array(results["variance"]).shape)
assert len(got) == len(expected) and all(a in (-1, b) for a, b in zip(got, expected)), f"got {got}, expected {expected}"
