# The forward kernel counts a negative index from the end, and the backward kernel does not. The
# gradient lands in other elements, or beyond the tensor.
# api.scatter_add, grad check, eager path, float64, cpu: wrong gradient of src. It shows only in
# some runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_scatter.py::TestScatterAdd::test[witness-gradient-with-negative-index]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

src_values = np.array([[5.0]])
out_grad = np.array([[1.0]])
input = paddle.to_tensor(np.array([[3.0]]), stop_gradient=False)
index = paddle.to_tensor(np.array([[-1]]))
src = paddle.to_tensor(src_values, stop_gradient=False)
out = paddle.scatter_add(input=input, index=index, src=src, dim=1)
out.backward(paddle.to_tensor(out_grad))

def forward(src_values):
    src = paddle.to_tensor(src_values)
    out = paddle.scatter_add(input=input, index=index, src=src, dim=1)
    return out.numpy()

steps = [5e-06 * np.eye(1, 1, i).reshape([1, 1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(src_values + h) - forward(src_values - h)) / 1e-05 for h in steps]
np.testing.assert_allclose(src.grad.numpy().ravel()[[0]], expected, rtol=0, atol=0.001)
