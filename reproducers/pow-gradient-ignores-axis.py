# The gradient ignores the axis attribute, which the forward operator obeys.
# elementwise_pow, grad check, eager path, float64, cpu: wrong gradient of X and gradient of Y.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/binary/test_arithmetic.py::TestPow::test[witness-pow-gradient-ignores-axis]

import numpy as np
import paddle

x_values = np.array([[[1.0], [2.0]], [[4.0], [3.0]]])
y_values = np.array([0.5, 5.0])
out_grad = np.array([[[1.0], [3.0]], [[-2.0], [0.5]]])
x = paddle.to_tensor(x_values, stop_gradient=False)
y = paddle.to_tensor(y_values, stop_gradient=False)
results = {"Out": [paddle.base.framework._create_tensor()]}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("elementwise_pow", {"X": [x], "Y": [y]}, results, {"axis": 1})
results = paddle.utils.flatten(list(results.values()))
out = results[0]
out.backward(paddle.to_tensor(out_grad))

def forward(x_values):
    x = paddle.to_tensor(x_values)
    y = paddle.to_tensor(np.array([0.5, 5.0]))
    results = {"Out": [paddle.base.framework._create_tensor()]}
    paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("elementwise_pow", {"X": [x], "Y": [y]}, results, {"axis": 1})
    results = paddle.utils.flatten(list(results.values()))
    out = results[0]
    return out.numpy()

steps = [1e-06 * np.eye(1, 4, i).reshape([2, 2, 1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(x.grad.numpy().ravel()[[0]], expected, rtol=0, atol=0.015)

def forward(y_values):
    x = paddle.to_tensor(np.array([[[1.0], [2.0]], [[4.0], [3.0]]]))
    y = paddle.to_tensor(y_values)
    results = {"Out": [paddle.base.framework._create_tensor()]}
    paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("elementwise_pow", {"X": [x], "Y": [y]}, results, {"axis": 1})
    results = paddle.utils.flatten(list(results.values()))
    out = results[0]
    return out.numpy()

steps = [1e-06 * np.eye(1, 2, i).reshape([2]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(y_values + h) - forward(y_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(y.grad.numpy().ravel()[[0]], expected, rtol=0, atol=0.0036)
