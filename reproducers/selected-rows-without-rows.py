# If no row is stored, sgd and rmsprop divide by zero. Other operators raise, lose the shape, or
# skip the step that a gradient of zeros would make.
# sgd, output check, eager path, float64, cpu: the process dies or hangs.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/sparse/test_selected_rows.py::TestSgdOfRows::test[witness-selected-rows-without-rows]

import faulthandler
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

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
param = paddle.to_tensor(np.array([1.0]))
grad = rows_tensor(np.zeros([0], "int64").tolist(), np.zeros([0], "float64"), 1, paddle.CPUPlace(), True)
learning_rate = paddle.to_tensor(np.array([0.1]))
print(paddle._C_ops.sgd_(param, learning_rate, grad, None, False))
