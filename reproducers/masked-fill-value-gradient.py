# In eager mode, the gradient of a single value is wrong, mostly 0, if x needs a gradient too. That
# of several values is uninitialised where the mask is false.
# masked_fill, grad check, eager path, float64, cpu: wrong gradient of value.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_masks.py::TestMaskedFill::test[witness-masked-fill-value-gradient]

import numpy as np
import paddle

value_values = np.array(-1.0)
out_grad = np.array(1.0)
x = paddle.to_tensor(np.array(0.4), stop_gradient=False)
mask = paddle.to_tensor(np.array(True))
value = paddle.to_tensor(value_values, stop_gradient=False)
out = paddle.masked_fill(x, mask, value)
out.backward(paddle.to_tensor(out_grad))

def forward(value_values):
    value = paddle.to_tensor(value_values)
    out = paddle.masked_fill(x, mask, value)
    return out.numpy()

steps = [1e-06 * np.eye(1, 1, i).reshape([]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(value_values + h) - forward(value_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(value.grad.numpy().ravel()[[0]], expected, rtol=0, atol=0.001)
