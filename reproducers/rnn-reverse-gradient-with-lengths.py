# If a sequence is shorter than the input, the gradient of the reverse direction's recurrent weight
# is wrong. In a GRU, so are those of the input and the first state.
# rnn, grad check, eager path, float64, cpu: wrong gradient of WeightList3.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_recurrent.py::TestRnn::test[witness-rnn-reverse-gradient-with-lengths]

import numpy as np
import paddle

weight_list3_values = np.array([-0.8, 0.1, -0.6, 0.3, -0.9, 0.4, -0.7, 0.2, -0.75]).reshape([3, 3])
out_grad = np.resize(np.array([1.0, 3.0, -2.0, 0.5, 2.0, -1.5, 4.0]), [5, 4, 6])
state0_grad = np.resize(np.array([3.0, -2.0, 0.5, 2.0, -1.5, 4.0, 1.0]), [2, 4, 3])
input = paddle.to_tensor(np.resize(np.array([-1.0, 2.0, -4.0, 3.0, -0.5, 5.0, -1.5, 7.0, -2.5, 6.0, -3.5, 8.0, -4.5]), [5, 4, 6]), stop_gradient=False)
pre_state0 = paddle.to_tensor(np.resize(np.array([-0.75, -0.5, 0.25, -0.8, 0.1, -0.6, 0.3, -0.9, 0.4, -0.7, 0.2]), [2, 4, 3]), stop_gradient=False)
weight_list0 = paddle.to_tensor(np.resize(np.array([0.25, -0.8, 0.1, -0.6, 0.3, -0.9, 0.4, -0.7, 0.2, -0.75, -0.5]), [3, 6]), stop_gradient=False)
weight_list1 = paddle.to_tensor(np.array([-0.7, 0.2, -0.75, -0.5, 0.25, -0.8, 0.1, -0.6, 0.3]).reshape([3, 3]), stop_gradient=False)
weight_list2 = paddle.to_tensor(np.resize(np.array([-0.9, 0.4, -0.7, 0.2, -0.75, -0.5, 0.25, -0.8, 0.1, -0.6, 0.3]), [3, 6]), stop_gradient=False)
weight_list3 = paddle.to_tensor(weight_list3_values, stop_gradient=False)
weight_list4 = paddle.to_tensor(np.array([-0.5, 0.25, -0.8]), stop_gradient=False)
weight_list5 = paddle.to_tensor(np.array([0.1, -0.6, 0.3]), stop_gradient=False)
weight_list6 = paddle.to_tensor(np.array([-0.9, 0.4, -0.7]), stop_gradient=False)
weight_list7 = paddle.to_tensor(np.array([0.2, -0.75, -0.5]), stop_gradient=False)
sequence_length = paddle.to_tensor(np.array([5, 2, 4, 1], "int32"))
results = {
    "Out": [paddle.base.framework._create_tensor()],
    "State": [paddle.base.framework._create_tensor()],
    "Reserve": [paddle.base.framework._create_tensor()],
    "DropoutState": [paddle.base.framework._create_tensor()],
}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("rnn", {
    "Input": [input], "PreState": [pre_state0],
    "WeightList": [weight_list0, weight_list1, weight_list2, weight_list3, weight_list4, weight_list5, weight_list6, weight_list7],
    "SequenceLength": [sequence_length],
}, results, {
    "mode": "RNN_TANH", "is_bidirec": True, "input_size": 6, "hidden_size": 3,
    "num_layers": 1,
})
results = paddle.utils.flatten(list(results.values()))
out, state0 = results[0], results[1]
paddle.autograd.backward([out, state0], [paddle.to_tensor(out_grad), paddle.to_tensor(state0_grad)])

def forward(weight_list3_values):
    weight_list3 = paddle.to_tensor(weight_list3_values)
    results = {
        "Out": [paddle.base.framework._create_tensor()],
        "State": [paddle.base.framework._create_tensor()],
        "Reserve": [paddle.base.framework._create_tensor()],
        "DropoutState": [paddle.base.framework._create_tensor()],
    }
    paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("rnn", {
        "Input": [input], "PreState": [pre_state0],
        "WeightList": [weight_list0, weight_list1, weight_list2, weight_list3, weight_list4, weight_list5, weight_list6, weight_list7],
        "SequenceLength": [sequence_length],
    }, results, {
        "mode": "RNN_TANH", "is_bidirec": True, "input_size": 6, "hidden_size": 3,
        "num_layers": 1,
    })
    results = paddle.utils.flatten(list(results.values()))
    out, state0 = results[0], results[1]
    return np.concatenate([out.numpy(), state0.numpy()], axis=None)

steps = [1e-06 * np.eye(1, 9, i).reshape([3, 3]) for i in [0, 1, 2, 6, 7, 8]]  # central differences
expected = [np.vdot(np.concatenate([out_grad, state0_grad], axis=None), forward(weight_list3_values + h) - forward(weight_list3_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(weight_list3.grad.numpy().ravel()[[0, 1, 2, 6, 7, 8]], expected, rtol=0, atol=0.00027)
