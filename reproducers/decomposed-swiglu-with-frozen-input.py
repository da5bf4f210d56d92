# With either input frozen, the decomposed gradient is a segmentation fault.
# swiglu, grad check, prim path, float64, cpu: the process dies or hangs. x is frozen.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_gates.py::TestSwiglu::test[witness-decomposed-swiglu-with-frozen-input]

import faulthandler
import numpy as np
import paddle
from paddle.autograd import ir_backward
from paddle.base import core

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [1, 1], "float64")
    y = paddle.static.data("y", [1, 1], "float64")
    y.stop_gradient = False
    out = paddle.nn.functional.swiglu(x, y=y)
    core._set_prim_backward_enabled(True)
    core._clear_prim_vjp_skip_default_ops()
    out_cotangent = paddle.static.data("out.cotangent", out.shape, out.dtype)
    gradients = ir_backward.grad([out], [y], [out_cotangent], allow_unused=True)
    fetch = {"gradient of y": gradients[0]}
feed = {"x": np.array([[1.0]]), "y": np.array([[2.0]]), "out.cotangent": np.array([[1.0]])}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results.get("gradient of y", np.zeros([1, 1], "float64"))))
