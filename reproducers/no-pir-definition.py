# PIR has no definition of it, of its gradient, or of its form that writes to a parameter.
# moving_average_abs_max_scale, grad check, pir path, float32, cpu: raised ValueError: op
# 'pd_op.moving_average_abs_max_scale' has no grad op, consider enable prim to decompose it.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/quantization/test_fake_quantization.py::TestMovingAverageAbsMaxScale::test[witness-no-pir-definition]

import numpy as np
import paddle
from paddle.autograd import ir_backward

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("X", [1], "float32")
    in_accum = paddle.static.data("InAccum", [1], "float32")
    in_state = paddle.static.data("InState", [1], "float32")
    x.stop_gradient = False
    in_accum.stop_gradient = False
    in_state.stop_gradient = False
    out = paddle.utils.flatten(paddle._C_ops.moving_average_abs_max_scale(x, in_accum, in_state, 0.75, True))[0]
    out_cotangent = paddle.static.data("Out.cotangent", out.shape, out.dtype)
    gradients = ir_backward.grad([out], [x], [out_cotangent], allow_unused=True)
    fetch = {"Out": out, "gradient of X": gradients[0]}
feed = {
    "X": np.array([1.0], "float32"), "InAccum": np.array([2.5], "float32"),
    "InState": np.array([1.5], "float32"), "Out.cotangent": np.array([1.0], "float32"),
}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]), np.array(results.get("gradient of X", np.zeros([1], "float32"))))
