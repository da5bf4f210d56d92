# The decomposed gradient drops the batch axis of size 1 from an operand that is broadcast.
# api.einsum, grad check, prim path, float64, cpu: gradient of operands0: shape is [], expected [1,
# 1, 1].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_contractions.py::TestEinsumApi::test[witness-decomposed-einsum-gradient-shape]

import numpy as np
import paddle
from paddle.autograd import ir_backward
from paddle.base import core

def einsum(operands, equation):
    return paddle.einsum(equation, *operands)

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    operands0 = paddle.static.data("operands0", [1, 1, 1], "float64")
    operands1 = paddle.static.data("operands1", [1, 1, 1], "float64")
    operands2 = paddle.static.data("operands2", [1], "float64")
    operands0.stop_gradient = False
    operands1.stop_gradient = False
    operands2.stop_gradient = False
    out = einsum(operands=[operands0, operands1, operands2], equation="...ij,...jk,k")
    core._set_prim_backward_enabled(True)
    core._clear_prim_vjp_skip_default_ops()
    out_cotangent = paddle.static.data("Out.cotangent", out.shape, out.dtype)
    gradients = ir_backward.grad([out], [operands0, operands1, operands2], [out_cotangent], allow_unused=True)
    fetch = {
        "Out": out, "gradient of operands0": gradients[0],
        "gradient of operands1": gradients[1], "gradient of operands2": gradients[2],
    }
feed = {
    "operands0": np.array([[[1.0]]]), "operands1": np.array([[[2.0]]]),
    "operands2": np.array([4.0]), "Out.cotangent": np.array([[1.0]]),
}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = np.array(results["gradient of operands0"]).shape, (1, 1, 1)
assert got == expected, f"got {got}, expected {expected}"
got, expected = np.array(results["gradient of operands1"]).shape, (1, 1, 1)
assert got == expected, f"got {got}, expected {expected}"
