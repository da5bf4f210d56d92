# If the rows of a sparse gradient are distinct and not sorted, momentum and rmsprop do not find
# some of them, and lose their gradient.
# momentum, output check, eager path, float64, cpu: wrong Param and Velocity.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/sparse/test_selected_rows.py::TestMomentumOfRows::test[witness-optimizer-needs-sorted-rows]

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

param = paddle.to_tensor(np.array([[2.0], [4.0]]))
grad = rows_tensor(np.array([1, 0]).tolist(), np.array([[0.5], [3.0]]), 2, paddle.CPUPlace(), True)
learning_rate = paddle.to_tensor(np.array([0.1]))
velocity = paddle.to_tensor(np.array([[1.5], [7.0]]))
results = paddle.utils.flatten(paddle._C_ops.momentum_(param, grad, velocity, learning_rate, None, 0.75, False, "", 0.0, False, 1.0))
param_new, velocity_new = param, velocity
expected = np.array([[1.5875], [3.425]])
np.testing.assert_allclose(param_new.numpy(), expected, rtol=1.5e-07, atol=8.3e-08)
expected = np.array([[4.125], [5.75]])
np.testing.assert_allclose(velocity_new.numpy(), expected, rtol=1.8e-07, atol=6.9e-09)
