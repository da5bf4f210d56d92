# In float32, the gradient is wrong if the hidden size is a multiple of 8.
# lstm, grad check, eager path, float32, cpu: wrong gradient of Input, gradient of Weight, gradient
# of Bias, gradient of H0 and gradient of C0.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_gru_and_lstm.py::TestLstm::test[witness-lstm-gradient-of-whole-vectors]

import numpy as np
import paddle

weight_values = np.resize(np.array([0.8, 0.1, 0.6, 0.3, 0.9, 0.4, 0.7, 0.2, 0.75, 0.5, 0.25], "float32"), [8, 32])
bias_values = np.resize(np.array([0.3, 0.9, 0.4, 0.7, 0.2, 0.75, 0.5, 0.25, 0.8, 0.1, 0.6], "float32"), [1, 56])
h0_values = np.resize(np.array([0.9, 0.4, 0.7, 0.2, 0.75, 0.5, 0.25, 0.8, 0.1, 0.6, 0.3], "float32"), [3, 8])
c0_values = np.resize(np.array([0.7, 0.2, 0.75, 0.5, 0.25, 0.8, 0.1, 0.6, 0.3, 0.9, 0.4], "float32"), [3, 8])
hidden_grad = np.resize(np.array([1.0, 3.0, -2.0, 0.5, 2.0, -1.5, 4.0], "float32"), [9, 8])
input = paddle.to_tensor(np.resize(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0, 4.5], "float32"), [9, 32]), stop_gradient=False)
input.get_tensor().set_recursive_sequence_lengths([[3, 1, 5]])
weight = paddle.to_tensor(weight_values, stop_gradient=False)
bias = paddle.to_tensor(bias_values, stop_gradient=False)
h0 = paddle.to_tensor(h0_values, stop_gradient=False)
c0 = paddle.to_tensor(c0_values, stop_gradient=False)
hidden = paddle.utils.flatten(paddle._C_ops.lstm(input, h0, c0, weight, bias, True, False, False, "sigmoid", "tanh", "tanh"))[0]
hidden_cotangent = paddle.to_tensor(hidden_grad)
hidden_cotangent.get_tensor().set_recursive_sequence_lengths([[3, 1, 5]])
hidden.backward(hidden_cotangent)
# Differences on both sides of these elements show that any slope in its range is right.
got = (np.zeros([9, 32], "float32") if input.grad is None else input.grad.numpy()).ravel()[[89, 219]]
expected = np.array([
    [-1.1129905033158138e-06, 1.1129905033158138e-06],
    [-1.1129905033158138e-06, 1.1129905033158138e-06],
])
wrong = ~((expected[:, 0] <= got) & (got <= expected[:, 1]))
assert not wrong.any(), f"got {got[wrong]}, expected {expected[wrong]}"

def forward(weight_values):
    input = paddle.to_tensor(np.resize(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0, 4.5]), [9, 32]))
    input.get_tensor().set_recursive_sequence_lengths([[3, 1, 5]])
    weight = paddle.to_tensor(weight_values)
    bias = paddle.to_tensor(np.resize(np.array([
        0.30000001192092896, 0.8999999761581421, 0.4000000059604645, 0.699999988079071,
        0.20000000298023224, 0.75, 0.5, 0.25, 0.800000011920929, 0.10000000149011612,
        0.6000000238418579,
    ]), [1, 56]))
    h0 = paddle.to_tensor(np.resize(np.array([
        0.8999999761581421, 0.4000000059604645, 0.699999988079071, 0.20000000298023224, 0.75,
        0.5, 0.25, 0.800000011920929, 0.10000000149011612, 0.6000000238418579,
        0.30000001192092896,
    ]), [3, 8]))
    c0 = paddle.to_tensor(np.resize(np.array([
        0.699999988079071, 0.20000000298023224, 0.75, 0.5, 0.25, 0.800000011920929,
        0.10000000149011612, 0.6000000238418579, 0.30000001192092896, 0.8999999761581421,
        0.4000000059604645,
    ]), [3, 8]))
    hidden = paddle.utils.flatten(paddle._C_ops.lstm(input, h0, c0, weight, bias, True, False, False, "sigmoid", "tanh", "tanh"))[0]
    return hidden.numpy()

steps = [1e-06 * np.eye(1, 256, i).reshape([8, 32]) for i in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]]  # central differences
expected = [np.vdot(hidden_grad, forward(weight_values.astype("float64") + h) - forward(weight_values.astype("float64") - h)) / 2e-06 for h in steps]
np.testing.assert_allclose((np.zeros([8, 32], "float32") if weight.grad is None else weight.grad.numpy()).ravel()[[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]], expected, rtol=0, atol=3e-06)

def forward(bias_values):
    input = paddle.to_tensor(np.resize(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0, 4.5]), [9, 32]))
    input.get_tensor().set_recursive_sequence_lengths([[3, 1, 5]])
    weight = paddle.to_tensor(np.resize(np.array([
        0.800000011920929, 0.10000000149011612, 0.6000000238418579, 0.30000001192092896,
        0.8999999761581421, 0.4000000059604645, 0.699999988079071, 0.20000000298023224, 0.75,
        0.5, 0.25,
    ]), [8, 32]))
    bias = paddle.to_tensor(bias_values)
    h0 = paddle.to_tensor(np.resize(np.array([
        0.8999999761581421, 0.4000000059604645, 0.699999988079071, 0.20000000298023224, 0.75,
        0.5, 0.25, 0.800000011920929, 0.10000000149011612, 0.6000000238418579,
        0.30000001192092896,
    ]), [3, 8]))
    c0 = paddle.to_tensor(np.resize(np.array([
        0.699999988079071, 0.20000000298023224, 0.75, 0.5, 0.25, 0.800000011920929,
        0.10000000149011612, 0.6000000238418579, 0.30000001192092896, 0.8999999761581421,
        0.4000000059604645,
    ]), [3, 8]))
    hidden = paddle.utils.flatten(paddle._C_ops.lstm(input, h0, c0, weight, bias, True, False, False, "sigmoid", "tanh", "tanh"))[0]
    return hidden.numpy()

steps = [1e-06 * np.eye(1, 56, i).reshape([1, 56]) for i in [0, 1, 2, 3, 4, 5, 6, 8, 9]]  # central differences
expected = [np.vdot(hidden_grad, forward(bias_values.astype("float64") + h) - forward(bias_values.astype("float64") - h)) / 2e-06 for h in steps]
np.testing.assert_allclose((np.zeros([1, 56], "float32") if bias.grad is None else bias.grad.numpy()).ravel()[[0, 1, 2, 3, 4, 5, 6, 8, 9]], expected, rtol=0, atol=8.1e-06)

def forward(h0_values):
    input = paddle.to_tensor(np.resize(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0, 4.5]), [9, 32]))
    input.get_tensor().set_recursive_sequence_lengths([[3, 1, 5]])
    weight = paddle.to_tensor(np.resize(np.array([
        0.800000011920929, 0.10000000149011612, 0.6000000238418579, 0.30000001192092896,
        0.8999999761581421, 0.4000000059604645, 0.699999988079071, 0.20000000298023224, 0.75,
        0.5, 0.25,
    ]), [8, 32]))
    bias = paddle.to_tensor(np.resize(np.array([
        0.30000001192092896, 0.8999999761581421, 0.4000000059604645, 0.699999988079071,
        0.20000000298023224, 0.75, 0.5, 0.25, 0.800000011920929, 0.10000000149011612,
        0.6000000238418579,
    ]), [1, 56]))
    h0 = paddle.to_tensor(h0_values)
    c0 = paddle.to_tensor(np.resize(np.array([
        0.699999988079071, 0.20000000298023224, 0.75, 0.5, 0.25, 0.800000011920929,
        0.10000000149011612, 0.6000000238418579, 0.30000001192092896, 0.8999999761581421,
        0.4000000059604645,
    ]), [3, 8]))
    hidden = paddle.utils.flatten(paddle._C_ops.lstm(input, h0, c0, weight, bias, True, False, False, "sigmoid", "tanh", "tanh"))[0]
    return hidden.numpy()

steps = [1e-06 * np.eye(1, 24, i).reshape([3, 8]) for i in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]]  # central differences
expected = [np.vdot(hidden_grad, forward(h0_values.astype("float64") + h) - forward(h0_values.astype("float64") - h)) / 2e-06 for h in steps]
np.testing.assert_allclose((np.zeros([3, 8], "float32") if h0.grad is None else h0.grad.numpy()).ravel()[[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]], expected, rtol=0, atol=2.1e-05)

def forward(c0_values):
    input = paddle.to_tensor(np.resize(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0, 4.5]), [9, 32]))
    input.get_tensor().set_recursive_sequence_lengths([[3, 1, 5]])
    weight = paddle.to_tensor(np.resize(np.array([
        0.800000011920929, 0.10000000149011612, 0.6000000238418579, 0.30000001192092896,
        0.8999999761581421, 0.4000000059604645, 0.699999988079071, 0.20000000298023224, 0.75,
        0.5, 0.25,
    ]), [8, 32]))
    bias = paddle.to_tensor(np.resize(np.array([
        0.30000001192092896, 0.8999999761581421, 0.4000000059604645, 0.699999988079071,
        0.20000000298023224, 0.75, 0.5, 0.25, 0.800000011920929, 0.10000000149011612,
        0.6000000238418579,
    ]), [1, 56]))
    h0 = paddle.to_tensor(np.resize(np.array([
        0.8999999761581421, 0.4000000059604645, 0.699999988079071, 0.20000000298023224, 0.75,
        0.5, 0.25, 0.800000011920929, 0.10000000149011612, 0.6000000238418579,
        0.30000001192092896,
    ]), [3, 8]))
    c0 = paddle.to_tensor(c0_values)
    hidden = paddle.utils.flatten(paddle._C_ops.lstm(input, h0, c0, weight, bias, True, False, False, "sigmoid", "tanh", "tanh"))[0]
    return hidden.numpy()

steps = [1e-06 * np.eye(1, 24, i).reshape([3, 8]) for i in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]]  # central differences
expected = [np.vdot(hidden_grad, forward(c0_values.astype("float64") + h) - forward(c0_values.astype("float64") - h)) / 2e-06 for h in steps]
np.testing.assert_allclose((np.zeros([3, 8], "float32") if c0.grad is None else c0.grad.numpy()).ravel()[[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]], expected, rtol=0, atol=0.0016)
