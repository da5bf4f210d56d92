# A step on tensors that are not contiguous gives wrong values, raises an internal error or crashes.
# sgd, momentum and adam take them.
# merged_adam, output check, eager path, float64, cpu: the process dies or hangs. The tensors are
# not contiguous.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/optimizers/test_adam.py::TestMergedAdam::test[witness-optimizer-step-on-view]

import faulthandler
import numpy as np
import paddle

def view(array, stop_gradient=True):
    """A tensor of these values that is not contiguous."""
    padded = paddle.to_tensor(np.stack([np.full_like(array.T, 77), array.T], axis=-1))
    odd = paddle._C_ops.slice(padded, [array.ndim], [1], [2], [1], [array.ndim])
    tensor = paddle._C_ops.transpose(odd, list(reversed(range(array.ndim))))
    tensor.stop_gradient = stop_gradient
    return tensor

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
param0 = view(np.array([[1.0], [2.0]]))
grad0 = view(np.array([[4.0], [3.0]]))
learning_rate0 = paddle.to_tensor(np.array([0.125]))
moment10 = view(np.array([[0.5], [5.0]]))
moment20 = view(np.array([[1.5], [7.0]]))
beta1_pow0 = paddle.to_tensor(np.array([0.669921875]))
beta2_pow0 = paddle.to_tensor(np.array([0.909149169921875]))
print(paddle._C_ops.merged_adam_([param0], [grad0], [learning_rate0], [moment10], [moment20], None, [beta1_pow0], [beta2_pow0], None, 0.875, 0.96875, 0.015625, False, False, False))
