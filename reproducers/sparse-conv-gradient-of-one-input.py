# The backward pass crashes if the gradient of the input or of the kernel is not wanted.
# sparse_conv3d, grad check, eager path, float64, cpu: the process dies or hangs. x is frozen.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/sparse/test_layers.py::TestSparseConv3d::test[witness-sparse-conv-gradient-of-one-input]

import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
x = paddle.sparse.sparse_coo_tensor(np.full([5, 1], 0), np.array([1.0]), [1, 1, 1, 1, 1])
kernel = paddle.to_tensor(np.array([[[[[2.0]]]]]), stop_gradient=False)
out = paddle.utils.flatten(paddle.sparse.nn.functional.conv3d(x, kernel, padding=[0, 0, 0], dilation=[1, 1, 1], stride=[1, 1, 1]))[0]
out.backward(paddle.sparse.sparse_coo_tensor(np.full([4, 1], 0), np.array([[1.0]]), [1, 1, 1, 1, 1]))
print(kernel.grad)
