# With a sparse gradient, adam adds epsilon before it corrects the second moment. So its step
# differs from that with the same dense gradient.
# adam, output check, eager path, float64, cpu: wrong Param.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/sparse/test_selected_rows.py::TestAdamOfRows::test[witness-sparse-adam-scales-epsilon]

import numpy as np
import paddle

def fill_rows(selected, rows, values, height, place):
    selected.set_rows(rows)
    selected.set_height(height)
    selected.get_tensor().set(values, place)

def rows_tensor(rows, values, height, place, stop_gradient):
    kinds, name = (paddle.base.core.VarDesc.VarType, paddle.utils.unique_name.generate('rows'))
    tensor = paddle.base.core.eager.Tensor(kinds.FP32, [], name, kinds.SELECTED_ROWS, True)
    fill_rows(tensor.get_selected_rows(), rows, values, height, place)
    tensor.stop_gradient = stop_gradient
    return tensor

param = paddle.to_tensor(np.array([[1.0]]))
grad = rows_tensor(np.array([0]).tolist(), np.array([[2.0]]), 1, paddle.CPUPlace(), True)
learning_rate = paddle.to_tensor(np.array([0.125]))
moment1 = paddle.to_tensor(np.array([[4.0]]))
moment2 = paddle.to_tensor(np.array([[3.0]]))
beta1_pow = paddle.to_tensor(np.array([0.669921875]))
beta2_pow = paddle.to_tensor(np.array([0.909149169921875]))
results = paddle.utils.flatten(paddle._C_ops.adam_(param, grad, learning_rate, moment1, moment2, None, beta1_pow, beta2_pow, None, None, 0.875, 0.96875, 0.015625, False, 1000, False, False, False))
param_new = param
expected = np.array([[0.754809]])
np.testing.assert_allclose(param_new.numpy(), expected, rtol=9.8e-06, atol=0)
