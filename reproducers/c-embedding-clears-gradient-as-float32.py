# The gradient of the table is cleared as if its elements had four bytes. That leaves a wider dtype
# uninitialised, and writes out of bounds in a narrower one.
# c_embedding, grad check, eager path, float64, cpu: wrong gradient of W. It shows only in some
# runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_embedding.py::TestCEmbedding::test[witness-c-embedding-clears-gradient-as-float32]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

w_values = np.array([
    0.47451222887422373, 0.7905820853906584, -1.004583718522693, -1.9054832221453766,
    -0.10528485148401413, -0.8627453318457505, 0.9239942957857288, -0.09709706268116701,
    -0.1598129276788872, 1.3039948369347327, -0.8822500041930387, 0.6076832932919382,
]).reshape([3, 4])
out_grad = np.array([
    -0.9966792589174956, 1.1444033208811346, -0.7931983226617234, -0.8155076008884864,
    1.2244118879893446, -0.9096368718974529, 0.843525146723766, -0.7943778135442847,
    -0.9425110838179279, 1.2374268505717863, 1.0524389571943171, -0.9667712839198395,
    -0.9493761247893302, 1.201604013785816, -1.0339160035314194, 0.8318029719506843,
]).reshape([4, 4])
ids = paddle.to_tensor(np.array([2, 0, 2, 7], "int32"))
w = paddle.to_tensor(w_values, stop_gradient=False)
out = paddle._C_ops.c_embedding(w, ids, 1, -1)
out.backward(paddle.to_tensor(out_grad))

def forward(w_values):
    w = paddle.to_tensor(w_values)
    out = paddle._C_ops.c_embedding(w, ids, 1, -1)
    return out.numpy()

steps = [1e-06 * np.eye(1, 12, i).reshape([3, 4]) for i in [6, 7, 8, 9, 10, 11]]  # central differences
expected = [np.vdot(out_grad, forward(w_values + h) - forward(w_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(w.grad.numpy().ravel()[[6, 7, 8, 9, 10, 11]], expected, rtol=0, atol=0.0012)
