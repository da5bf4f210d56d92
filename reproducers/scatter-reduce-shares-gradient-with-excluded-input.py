# With include_self=False, an input that equals the maximum or minimum still takes a share of the
# gradient of the values.
# api.scatter_reduce, grad check, eager path, float64, cpu: wrong gradient of src.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_scatter.py::TestScatterReduce::test[witness-scatter-reduce-shares-gradient-with-excluded-input]

import numpy as np
import paddle

src_values = np.array([0.5])
out_grad = np.array([1.0])
input = paddle.to_tensor(np.array([0.5]), stop_gradient=False)
index = paddle.to_tensor(np.array([0]))
src = paddle.to_tensor(src_values, stop_gradient=False)
out = paddle.scatter_reduce(input=input, index=index, src=src, dim=0, reduce="amax", include_self=False)
out.backward(paddle.to_tensor(out_grad))

def forward(src_values):
    src = paddle.to_tensor(src_values)
    out = paddle.scatter_reduce(input=input, index=index, src=src, dim=0, reduce="amax", include_self=False)
    return out.numpy()

steps = [1e-06 * np.eye(1, 1, i).reshape([1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(src_values + h) - forward(src_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(src.grad.numpy().ravel()[[0]], expected, rtol=0, atol=0.0005)
