# In PIR, building the gradient raises an internal error.
# api.einsum, grad check, pir path, float64, cpu: raised ValueError: (InvalidArgument) Currently, we
# can only get phi::DataType from DenseTensorType and SelectedRowsType.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_contractions.py::TestEinsumApi::test[witness-pir-gradient-of-tensor-list]

import numpy as np
import paddle
from paddle.autograd import ir_backward

def einsum(operands, equation):
    return paddle.einsum(equation, *operands)

paddle.enable_static()
with paddle.pir_utils.IrGuard():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        operands0 = paddle.static.data("operands0", [1, 1], "float64")
        operands0.stop_gradient = False
        out = einsum(operands=[operands0], equation="ii")
        out_cotangent = paddle.static.data("Out.cotangent", out.shape, out.dtype)
        gradients = ir_backward.grad([out], [operands0], [out_cotangent], allow_unused=True)
        fetch = {"Out": out, "gradient of operands0": gradients[0]}
    feed = {"operands0": np.array([[1.0]]), "Out.cotangent": np.array(1.0)}
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]), np.array(results.get("gradient of operands0", np.zeros([1, 1], "float64"))))
