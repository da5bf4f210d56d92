# In an LSTM or a GRU, an empty batch raises an internal error. The result is empty.
# rnn, output check, eager path, float64, cpu: raised RuntimeError: (PreconditionNotMet) Tensor
# holds no memory. Call Tensor::mutable_data firstly. [Hint: holder_ ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_recurrent.py::TestRnn::test[witness-rnn-of-empty-batch]

import numpy as np
import paddle

input = paddle.to_tensor(np.zeros([1, 0, 6], "float64"))
pre_state0 = paddle.to_tensor(np.zeros([1, 0, 3], "float64"))
weight_list0 = paddle.to_tensor(np.resize(np.array([0.5, 0.25, 0.8, 0.1, 0.6, 0.3, 0.9, 0.4, 0.7, 0.2, 0.75]), [9, 6]))
weight_list1 = paddle.to_tensor(np.resize(np.array([0.75, 0.5, 0.25, 0.8, 0.1, 0.6, 0.3, 0.9, 0.4, 0.7, 0.2]), [9, 3]))
weight_list2 = paddle.to_tensor(np.array([0.6, 0.3, 0.9, 0.4, 0.7, 0.2, 0.75, 0.5, 0.25]))
weight_list3 = paddle.to_tensor(np.array([0.8, 0.1, 0.6, 0.3, 0.9, 0.4, 0.7, 0.2, 0.75]))
results = {
    "Out": [paddle.base.framework._create_tensor()],
    "State": [paddle.base.framework._create_tensor()],
    "Reserve": [paddle.base.framework._create_tensor()],
    "DropoutState": [paddle.base.framework._create_tensor()],
}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("rnn", {
    "Input": [input], "PreState": [pre_state0],
    "WeightList": [weight_list0, weight_list1, weight_list2, weight_list3],
}, results, {
    "mode": "GRU", "is_bidirec": False, "input_size": 6, "hidden_size": 3, "num_layers": 1,
})
results = paddle.utils.flatten(list(results.values()))
