# If a table of selected rows needs a gradient, the eager call raises an internal error. The
# gradient kernel exists.
# lookup_table_v2, grad check, eager path, float64, cpu: raised SystemError: (Fatal) Unrecognized
# tensor type for no_need_buffer feature.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/sparse/test_selected_rows.py::TestEmbeddingOfRows::test[witness-embedding-of-selected-rows-has-no-gradient]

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

ids = paddle.to_tensor(np.array([0]))
w = rows_tensor(np.array([0]).tolist(), np.array([[1.0]]), 1, paddle.CPUPlace(), False)
out = paddle.nn.functional.embedding(ids, w, padding_idx=-1)
out.backward(paddle.to_tensor(np.array([[1.0]])))
print(w.grad)
