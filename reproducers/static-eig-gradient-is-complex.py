# In PIR, the gradient of a real matrix is complex.
# eig, grad check, pir path, float64, cpu: gradient of X: dtype is complex128, expected float64.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_eigenvalues.py::TestEig::test[witness-static-eig-gradient-is-complex]

import numpy as np
import paddle
from paddle.autograd import ir_backward
from paddle.base.data_feeder import convert_dtype

paddle.enable_static()
with paddle.pir_utils.IrGuard():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("X", [1, 1], "float64")
        x.stop_gradient = False
        eigenvalues = paddle.utils.flatten(paddle.linalg.eig(x))[0]
        eigenvalues_cotangent = paddle.static.data("Eigenvalues.cotangent", eigenvalues.shape, eigenvalues.dtype)
        gradients = ir_backward.grad([eigenvalues], [x], [eigenvalues_cotangent], allow_unused=True)
        fetch = {"Eigenvalues": eigenvalues, "gradient of X": gradients[0]}
    feed = {
        "X": np.array([[-1.5000000000000002]]),
        "Eigenvalues.cotangent": np.array([1+3j]).astype(convert_dtype(eigenvalues_cotangent.dtype)),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()
got, expected = np.array(results.get("gradient of X", np.zeros([1, 1], "float64"))).dtype, "float64"
assert got == expected, f"got {got}, expected {expected}"
