# With inputs of a few hundred, the gradients of a GRU are NaN, although its outputs are right.
# rnn, grad check, eager path, float64, cpu: wrong gradient of Input, gradient of PreState0,
# gradient of WeightList0, gradient of WeightList1, gradient of WeightList2 and gradient of
# WeightList3.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_recurrent.py::TestRnn::test[witness-gru-gradient-at-large-input]

import numpy as np
import paddle

input_values = np.array([[[3000.0]], [[-3000.0]]])
pre_state0_values = np.array([[[0.5]]])
weight_list0_values = np.array([[0.5], [0.5], [0.5]])
weight_list1_values = np.array([[0.5], [0.5], [0.5]])
weight_list2_values = np.array([0.5, 0.5, 0.5])
weight_list3_values = np.array([0.5, 0.5, 0.5])
out_grad = np.array([[[1.0]], [[3.0]]])
state0_grad = np.array([[[3.0]]])
input = paddle.to_tensor(input_values, stop_gradient=False)
pre_state0 = paddle.to_tensor(pre_state0_values, stop_gradient=False)
weight_list0 = paddle.to_tensor(weight_list0_values, stop_gradient=False)
weight_list1 = paddle.to_tensor(weight_list1_values, stop_gradient=False)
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
    "mode": "GRU", "is_bidirec": False, "input_size": 6, "hidden_size": 1, "num_layers": 1,
})
results = paddle.utils.flatten(list(results.values()))
out, state0 = results[0], results[1]
paddle.autograd.backward([out, state0], [paddle.to_tensor(out_grad), paddle.to_tensor(state0_grad)])

def forward(input_values):
    input = paddle.to_tensor(input_values)
    pre_state0 = paddle.to_tensor(np.array([[[0.5]]]))
    weight_list0 = paddle.to_tensor(np.array([[0.5], [0.5], [0.5]]))
    weight_list1 = paddle.to_tensor(np.array([[0.5], [0.5], [0.5]]))
    weight_list2 = paddle.to_tensor(np.array([0.5, 0.5, 0.5]))
    weight_list3 = paddle.to_tensor(np.array([0.5, 0.5, 0.5]))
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
        "mode": "GRU", "is_bidirec": False, "input_size": 6, "hidden_size": 1, "num_layers": 1,
    })
    results = paddle.utils.flatten(list(results.values()))
    out, state0 = results[0], results[1]
    return np.concatenate([out.numpy(), state0.numpy()], axis=None)

steps = [0.003 * np.eye(1, 2, i).reshape([2, 1, 1]) for i in [0, 1]]  # central differences
expected = [np.vdot(np.concatenate([out_grad, state0_grad], axis=None), forward(input_values + h) - forward(input_values - h)) / 0.006 for h in steps]
np.testing.assert_allclose(input.grad.numpy().ravel()[[0, 1]], expected, rtol=0, atol=0.001)

def forward(pre_state0_values):
    input = paddle.to_tensor(np.array([[[3000.0]], [[-3000.0]]]))
    pre_state0 = paddle.to_tensor(pre_state0_values)
    weight_list0 = paddle.to_tensor(np.array([[0.5], [0.5], [0.5]]))
    weight_list1 = paddle.to_tensor(np.array([[0.5], [0.5], [0.5]]))
    weight_list2 = paddle.to_tensor(np.array([0.5, 0.5, 0.5]))
    weight_list3 = paddle.to_tensor(np.array([0.5, 0.5, 0.5]))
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
        "mode": "GRU", "is_bidirec": False, "input_size": 6, "hidden_size": 1, "num_layers": 1,
    })
    results = paddle.utils.flatten(list(results.values()))
    out, state0 = results[0], results[1]
    return np.concatenate([out.numpy(), state0.numpy()], axis=None)

steps = [1e-06 * np.eye(1, 1, i).reshape([1, 1, 1]) for i in [0]]  # central differences
expected = [np.vdot(np.concatenate([out_grad, state0_grad], axis=None), forward(pre_state0_values + h) - forward(pre_state0_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(pre_state0.grad.numpy().ravel()[[0]], expected, rtol=0, atol=0.001)

def forward(weight_list0_values):
    input = paddle.to_tensor(np.array([[[3000.0]], [[-3000.0]]]))
    pre_state0 = paddle.to_tensor(np.array([[[0.5]]]))
    weight_list0 = paddle.to_tensor(weight_list0_values)
    weight_list1 = paddle.to_tensor(np.array([[0.5], [0.5], [0.5]]))
    weight_list2 = paddle.to_tensor(np.array([0.5, 0.5, 0.5]))
    weight_list3 = paddle.to_tensor(np.array([0.5, 0.5, 0.5]))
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
        "mode": "GRU", "is_bidirec": False, "input_size": 6, "hidden_size": 1, "num_layers": 1,
    })
    results = paddle.utils.flatten(list(results.values()))
    out, state0 = results[0], results[1]
    return np.concatenate([out.numpy(), state0.numpy()], axis=None)

steps = [1e-06 * np.eye(1, 3, i).reshape([3, 1]) for i in [0, 1, 2]]  # central differences
expected = [np.vdot(np.concatenate([out_grad, state0_grad], axis=None), forward(weight_list0_values + h) - forward(weight_list0_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(weight_list0.grad.numpy().ravel()[[0, 1, 2]], expected, rtol=0, atol=0.001)

def forward(weight_list1_values):
    input = paddle.to_tensor(np.array([[[3000.0]], [[-3000.0]]]))
    pre_state0 = paddle.to_tensor(np.array([[[0.5]]]))
    weight_list0 = paddle.to_tensor(np.array([[0.5], [0.5], [0.5]]))
    weight_list1 = paddle.to_tensor(weight_list1_values)
    weight_list2 = paddle.to_tensor(np.array([0.5, 0.5, 0.5]))
    weight_list3 = paddle.to_tensor(np.array([0.5, 0.5, 0.5]))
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
        "mode": "GRU", "is_bidirec": False, "input_size": 6, "hidden_size": 1, "num_layers": 1,
    })
    results = paddle.utils.flatten(list(results.values()))
    out, state0 = results[0], results[1]
    return np.concatenate([out.numpy(), state0.numpy()], axis=None)

steps = [1e-06 * np.eye(1, 3, i).reshape([3, 1]) for i in [0, 1, 2]]  # central differences
expected = [np.vdot(np.concatenate([out_grad, state0_grad], axis=None), forward(weight_list1_values + h) - forward(weight_list1_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(weight_list1.grad.numpy().ravel()[[0, 1, 2]], expected, rtol=0, atol=0.001)

def forward(weight_list2_values):
    input = paddle.to_tensor(np.array([[[3000.0]], [[-3000.0]]]))
    pre_state0 = paddle.to_tensor(np.array([[[0.5]]]))
    weight_list0 = paddle.to_tensor(np.array([[0.5], [0.5], [0.5]]))
    weight_list1 = paddle.to_tensor(np.array([[0.5], [0.5], [0.5]]))
    weight_list2 = paddle.to_tensor(weight_list2_values)
    weight_list3 = paddle.to_tensor(np.array([0.5, 0.5, 0.5]))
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
        "mode": "GRU", "is_bidirec": False, "input_size": 6, "hidden_size": 1, "num_layers": 1,
    })
    results = paddle.utils.flatten(list(results.values()))
    out, state0 = results[0], results[1]
    return np.concatenate([out.numpy(), state0.numpy()], axis=None)

steps = [1e-06 * np.eye(1, 3, i).reshape([3]) for i in [0, 1, 2]]  # central differences
expected = [np.vdot(np.concatenate([out_grad, state0_grad], axis=None), forward(weight_list2_values + h) - forward(weight_list2_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(weight_list2.grad.numpy().ravel()[[0, 1, 2]], expected, rtol=0, atol=0.001)

def forward(weight_list3_values):
    input = paddle.to_tensor(np.array([[[3000.0]], [[-3000.0]]]))
    pre_state0 = paddle.to_tensor(np.array([[[0.5]]]))
    weight_list0 = paddle.to_tensor(np.array([[0.5], [0.5], [0.5]]))
    weight_list1 = paddle.to_tensor(np.array([[0.5], [0.5], [0.5]]))
    weight_list2 = paddle.to_tensor(np.array([0.5, 0.5, 0.5]))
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
        "mode": "GRU", "is_bidirec": False, "input_size": 6, "hidden_size": 1, "num_layers": 1,
    })
    results = paddle.utils.flatten(list(results.values()))
    out, state0 = results[0], results[1]
    return np.concatenate([out.numpy(), state0.numpy()], axis=None)

steps = [1e-06 * np.eye(1, 3, i).reshape([3]) for i in [0, 1, 2]]  # central differences
expected = [np.vdot(np.concatenate([out_grad, state0_grad], axis=None), forward(weight_list3_values + h) - forward(weight_list3_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(weight_list3.grad.numpy().ravel()[[0, 1, 2]], expected, rtol=0, atol=0.001)
