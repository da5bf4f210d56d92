# With a 0-D index on an inner axis, the gradient leaves out the size of the next axis, and lands in
# the wrong elements.
# api.gather, grad check, eager path, float64, cpu: wrong gradient of X.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_gather.py::TestGatherFunction::test[witness-gather-gradient-with-0-d-index]

import numpy as np
import paddle

x_values = np.array([[[1.0, 2.0]]])
out_grad = np.array([[-1.0727123822292854, 1.213012012470305]])
x = paddle.to_tensor(x_values, stop_gradient=False)
index = paddle.to_tensor(np.array(0))
out = paddle.gather(x=x, index=index, axis=1)
out.backward(paddle.to_tensor(out_grad))

def forward(x_values):
    x = paddle.to_tensor(x_values)
    out = paddle.gather(x=x, index=index, axis=1)
    return out.numpy()

steps = [2e-06 * np.eye(1, 2, i).reshape([1, 1, 2]) for i in [1]]  # central differences
expected = [np.vdot(out_grad, forward(x_values + h) - forward(x_values - h)) / 4e-06 for h in steps]
np.testing.assert_allclose(x.grad.numpy().ravel()[[1]], expected, rtol=0, atol=0.0012)
