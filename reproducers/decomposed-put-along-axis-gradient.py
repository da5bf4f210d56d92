# With reduce="assign" and several indices along the axis, the decomposed gradient of the values is
# not the cotangent at their indices.
# put_along_axis, grad check, prim path, float64, cpu: wrong gradient of Value.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_scatter.py::TestPutAlongAxis::test[witness-decomposed-put-along-axis-gradient]

import numpy as np
import paddle
from paddle.autograd import ir_backward
from paddle.base import core

value_values = np.array([[-0.9, 2.0]])
result_grad = np.array([[1.0, 3.0, -2.0]])
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    input = paddle.static.data("Input", [1, 3], "float64")
    index = paddle.static.data("Index", [1, 2], "int64")
    value = paddle.static.data("Value", [1, 2], "float64")
    input.stop_gradient = False
    value.stop_gradient = False
    result = paddle.put_along_axis(input, index, value, 1)
    core._set_prim_backward_enabled(True)
    core._clear_prim_vjp_skip_default_ops()
    result_cotangent = paddle.static.data("Result.cotangent", result.shape, result.dtype)
    gradients = ir_backward.grad([result], [input, value], [result_cotangent], allow_unused=True)
    fetch = {
        "Result": result, "gradient of Input": gradients[0], "gradient of Value": gradients[1],
    }
feed = {
    "Input": np.array([[2.0, -0.4, -0.5]]), "Index": np.array([[1, 2]]),
    "Value": value_values, "Result.cotangent": result_grad,
}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()

def forward(value_values):
    input = paddle.to_tensor(np.array([[2.0, -0.4, -0.5]]))
    index = paddle.to_tensor(np.array([[1, 2]]))
    value = paddle.to_tensor(value_values)
    result = paddle.put_along_axis(input, index, value, 1)
    return result.numpy()

steps = [1e-06 * np.eye(1, 2, i).reshape([1, 2]) for i in [0]]  # central differences
expected = [np.vdot(result_grad, forward(value_values + h) - forward(value_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(np.array(results["gradient of Value"]).ravel()[[0]], expected, rtol=0, atol=0.006)
