# With an empty batch, the gradients of a simple RNN's biases are uninitialised memory. They should
# be 0.
# rnn, grad check, eager path, float64, cpu: wrong gradient of WeightList2 and gradient of
# WeightList3. It shows only in some runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_recurrent.py::TestRnn::test[witness-rnn-bias-gradient-of-empty-batch]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

weight_list2_values = np.array([0.1])
weight_list3_values = np.array([0.6])
out_grad = np.zeros([1, 0, 1], "float64")
state0_grad = np.zeros([1, 0, 1], "float64")
input = paddle.to_tensor(np.zeros([1, 0, 1], "float64"), stop_gradient=False)
pre_state0 = paddle.to_tensor(np.zeros([1, 0, 1], "float64"), stop_gradient=False)
weight_list0 = paddle.to_tensor(np.array([[0.5]]), stop_gradient=False)
weight_list1 = paddle.to_tensor(np.array([[0.8]]), stop_gradient=False)
weight_list2 = paddle.to_tensor(weight_list2_values, stop_gradient=False)
weight_list3 = paddle.to_tensor(weight_list3_values, stop_gradient=False)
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
    "mode": "RNN_TANH", "is_bidirec": False, "input_size": 2, "hidden_size": 1,
    "num_layers": 1,
})
results = paddle.utils.flatten(list(results.values()))
out, state0 = results[0], results[1]
paddle.autograd.backward([out, state0], [paddle.to_tensor(out_grad), paddle.to_tensor(state0_grad)])

def forward(weight_list2_values):
    weight_list2 = paddle.to_tensor(weight_list2_values)
    weight_list3 = paddle.to_tensor(np.array([0.6]))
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
        "mode": "RNN_TANH", "is_bidirec": False, "input_size": 2, "hidden_size": 1,
        "num_layers": 1,
    })
    results = paddle.utils.flatten(list(results.values()))
    out, state0 = results[0], results[1]
    return np.concatenate([out.numpy(), state0.numpy()], axis=None)

steps = [1e-06 * np.eye(1, 1, i).reshape([1]) for i in [0]]  # central differences
expected = [np.vdot(np.concatenate([out_grad, state0_grad], axis=None), forward(weight_list2_values + h) - forward(weight_list2_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(weight_list2.grad.numpy().ravel()[[0]], expected, rtol=0, atol=4.7e-313)

def forward(weight_list3_values):
    weight_list2 = paddle.to_tensor(np.array([0.1]))
    weight_list3 = paddle.to_tensor(weight_list3_values)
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
        "mode": "RNN_TANH", "is_bidirec": False, "input_size": 2, "hidden_size": 1,
        "num_layers": 1,
    })
    results = paddle.utils.flatten(list(results.values()))
    out, state0 = results[0], results[1]
    return np.concatenate([out.numpy(), state0.numpy()], axis=None)

steps = [1e-06 * np.eye(1, 1, i).reshape([1]) for i in [0]]  # central differences
expected = [np.vdot(np.concatenate([out_grad, state0_grad], axis=None), forward(weight_list3_values + h) - forward(weight_list3_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(weight_list3.grad.numpy().ravel()[[0]], expected, rtol=0, atol=4.7e-313)
