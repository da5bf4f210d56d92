# The gradient of a product is the result divided by each factor, so a zero in the input or the
# values gives NaN.
# api.scatter_reduce, grad check, eager path, float64, cpu: wrong gradient of src.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_scatter.py::TestScatterReduce::test[witness-put-along-axis-gradient-at-zero]

import numpy as np
import paddle

src_values = np.array([0.0, 4.0])
out_grad = np.array([1.0, 3.0])
input = paddle.to_tensor(np.array([5.0, 2.0]), stop_gradient=False)
index = paddle.to_tensor(np.array([0, 1]))
src = paddle.to_tensor(src_values, stop_gradient=False)
out = paddle.scatter_reduce(input=input, index=index, src=src, dim=0, reduce="prod")
out.backward(paddle.to_tensor(out_grad))

def forward(src_values):
    src = paddle.to_tensor(src_values)
    out = paddle.scatter_reduce(input=input, index=index, src=src, dim=0, reduce="prod")
    return out.numpy()

steps = [1e-06 * np.eye(1, 2, i).reshape([2]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(src_values + h) - forward(src_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(src.grad.numpy().ravel()[[0]], expected, rtol=0, atol=0.005)
