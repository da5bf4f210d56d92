# The backward pass crashes if the gradient of the input is not wanted, as in the first layer of a
# model.
# sparse_batch_norm, grad check, eager path, float64, cpu: the process dies or hangs. x, mean,
# variance and scale are frozen.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/sparse/test_layers.py::TestSparseBatchNorm::test[witness-sparse-batch-norm-gradient-without-x]

import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
x = paddle.sparse.sparse_coo_tensor(np.array([[0, 0], [0, 0], [0, 1], [0, 0]]), np.array([[1.0, 2.0], [4.0, 3.0]]), [1, 1, 2, 1, 2])
mean = paddle.to_tensor(np.array([0.5, 5.0]))
variance = paddle.to_tensor(np.array([1.5, 7.0]))
scale = paddle.to_tensor(np.array([2.5, 6.0]))
bias = paddle.to_tensor(np.array([3.5, 8.0]), stop_gradient=False)
bias_leaf, bias = bias, bias.clone()
out = paddle.utils.flatten(paddle._C_ops.sparse_batch_norm_(x, mean, variance, scale, bias, False, 0.75, 0.015625, "NHWC", False, False))[0]
out.backward(paddle.sparse.sparse_coo_tensor(np.array([[0, 0], [0, 0], [0, 1], [0, 0]]), np.array([[1.0, 3.0], [-2.0, 0.5]]), [1, 1, 2, 1, 2]))
print(bias_leaf.grad)
