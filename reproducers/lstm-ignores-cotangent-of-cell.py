# The backward pass ignores the cotangent of the output Cell.
# lstm, grad check, eager path, float64, cpu: wrong gradient of Input, gradient of Weight, gradient
# of Bias, gradient of H0 and gradient of C0.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_gru_and_lstm.py::TestLstm::test[witness-lstm-ignores-cotangent-of-cell]

import numpy as np
import paddle

input_values = np.resize(np.array([-1.0, 2.0, -4.0, 3.0, -0.5, 5.0, -1.5, 7.0, -2.5, 6.0, -3.5, 8.0, -4.5]), [9, 4])
weight_values = np.array([[0.1, -0.6, 0.3, -0.9]])
bias_values = np.array([[0.4, -0.7, 0.2, -0.75, -0.5, 0.25, -0.8]])
h0_values = np.array([[0.1], [-0.6], [0.3]])
c0_values = np.array([[-0.9], [0.4], [-0.7]])
hidden_grad = np.array([1.0, 3.0, -2.0, 0.5, 2.0, -1.5, 4.0, 1.0, 3.0]).reshape([9, 1])
cell_grad = np.array([3.0, -2.0, 0.5, 2.0, -1.5, 4.0, 1.0, 3.0, -2.0]).reshape([9, 1])
input = paddle.to_tensor(input_values, stop_gradient=False)
input.get_tensor().set_recursive_sequence_lengths([[3, 1, 5]])
weight = paddle.to_tensor(weight_values, stop_gradient=False)
bias = paddle.to_tensor(bias_values, stop_gradient=False)
h0 = paddle.to_tensor(h0_values, stop_gradient=False)
c0 = paddle.to_tensor(c0_values, stop_gradient=False)
results = paddle.utils.flatten(paddle._C_ops.lstm(input, h0, c0, weight, bias, True, False, False, "sigmoid", "tanh", "tanh"))
hidden, cell = results[0], results[1]
hidden_cotangent = paddle.to_tensor(hidden_grad)
hidden_cotangent.get_tensor().set_recursive_sequence_lengths([[3, 1, 5]])
cell_cotangent = paddle.to_tensor(cell_grad)
cell_cotangent.get_tensor().set_recursive_sequence_lengths([[3, 1, 5]])
paddle.autograd.backward([hidden, cell], [hidden_cotangent, cell_cotangent])

def forward(input_values):
    input = paddle.to_tensor(input_values)
    input.get_tensor().set_recursive_sequence_lengths([[3, 1, 5]])
    weight = paddle.to_tensor(np.array([[0.1, -0.6, 0.3, -0.9]]))
    bias = paddle.to_tensor(np.array([[0.4, -0.7, 0.2, -0.75, -0.5, 0.25, -0.8]]))
    h0 = paddle.to_tensor(np.array([[0.1], [-0.6], [0.3]]))
    c0 = paddle.to_tensor(np.array([[-0.9], [0.4], [-0.7]]))
    results = paddle.utils.flatten(paddle._C_ops.lstm(input, h0, c0, weight, bias, True, False, False, "sigmoid", "tanh", "tanh"))
    hidden, cell = results[0], results[1]
    return np.concatenate([hidden.numpy(), cell.numpy()], axis=None)

steps = [1e-06 * np.eye(1, 36, i).reshape([9, 4]) for i in [0, 4]]  # central differences
expected = [np.vdot(np.concatenate([hidden_grad, cell_grad], axis=None), forward(input_values + h) - forward(input_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(input.grad.numpy().ravel()[[0, 4]], expected, rtol=0, atol=0.0019)

def forward(weight_values):
    input = paddle.to_tensor(np.resize(np.array([-1.0, 2.0, -4.0, 3.0, -0.5, 5.0, -1.5, 7.0, -2.5, 6.0, -3.5, 8.0, -4.5]), [9, 4]))
    input.get_tensor().set_recursive_sequence_lengths([[3, 1, 5]])
    weight = paddle.to_tensor(weight_values)
    bias = paddle.to_tensor(np.array([[0.4, -0.7, 0.2, -0.75, -0.5, 0.25, -0.8]]))
    h0 = paddle.to_tensor(np.array([[0.1], [-0.6], [0.3]]))
    c0 = paddle.to_tensor(np.array([[-0.9], [0.4], [-0.7]]))
    results = paddle.utils.flatten(paddle._C_ops.lstm(input, h0, c0, weight, bias, True, False, False, "sigmoid", "tanh", "tanh"))
    hidden, cell = results[0], results[1]
    return np.concatenate([hidden.numpy(), cell.numpy()], axis=None)

steps = [1e-06 * np.eye(1, 4, i).reshape([1, 4]) for i in [0, 1, 2, 3]]  # central differences
expected = [np.vdot(np.concatenate([hidden_grad, cell_grad], axis=None), forward(weight_values + h) - forward(weight_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(weight.grad.numpy().ravel()[[0, 1, 2, 3]], expected, rtol=0, atol=0.0014)

def forward(bias_values):
    input = paddle.to_tensor(np.resize(np.array([-1.0, 2.0, -4.0, 3.0, -0.5, 5.0, -1.5, 7.0, -2.5, 6.0, -3.5, 8.0, -4.5]), [9, 4]))
    input.get_tensor().set_recursive_sequence_lengths([[3, 1, 5]])
    weight = paddle.to_tensor(np.array([[0.1, -0.6, 0.3, -0.9]]))
    bias = paddle.to_tensor(bias_values)
    h0 = paddle.to_tensor(np.array([[0.1], [-0.6], [0.3]]))
    c0 = paddle.to_tensor(np.array([[-0.9], [0.4], [-0.7]]))
    results = paddle.utils.flatten(paddle._C_ops.lstm(input, h0, c0, weight, bias, True, False, False, "sigmoid", "tanh", "tanh"))
    hidden, cell = results[0], results[1]
    return np.concatenate([hidden.numpy(), cell.numpy()], axis=None)

steps = [1e-06 * np.eye(1, 7, i).reshape([1, 7]) for i in [0, 1, 2, 3, 4, 5, 6]]  # central differences
expected = [np.vdot(np.concatenate([hidden_grad, cell_grad], axis=None), forward(bias_values + h) - forward(bias_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(bias.grad.numpy().ravel()[[0, 1, 2, 3, 4, 5, 6]], expected, rtol=0, atol=0.00097)

def forward(h0_values):
    input = paddle.to_tensor(np.resize(np.array([-1.0, 2.0, -4.0, 3.0, -0.5, 5.0, -1.5, 7.0, -2.5, 6.0, -3.5, 8.0, -4.5]), [9, 4]))
    input.get_tensor().set_recursive_sequence_lengths([[3, 1, 5]])
    weight = paddle.to_tensor(np.array([[0.1, -0.6, 0.3, -0.9]]))
    bias = paddle.to_tensor(np.array([[0.4, -0.7, 0.2, -0.75, -0.5, 0.25, -0.8]]))
    h0 = paddle.to_tensor(h0_values)
    c0 = paddle.to_tensor(np.array([[-0.9], [0.4], [-0.7]]))
    results = paddle.utils.flatten(paddle._C_ops.lstm(input, h0, c0, weight, bias, True, False, False, "sigmoid", "tanh", "tanh"))
    hidden, cell = results[0], results[1]
    return np.concatenate([hidden.numpy(), cell.numpy()], axis=None)

steps = [1e-06 * np.eye(1, 3, i).reshape([3, 1]) for i in [0, 1, 2]]  # central differences
expected = [np.vdot(np.concatenate([hidden_grad, cell_grad], axis=None), forward(h0_values + h) - forward(h0_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(h0.grad.numpy().ravel()[[0, 1, 2]], expected, rtol=0, atol=0.00036)

def forward(c0_values):
    input = paddle.to_tensor(np.resize(np.array([-1.0, 2.0, -4.0, 3.0, -0.5, 5.0, -1.5, 7.0, -2.5, 6.0, -3.5, 8.0, -4.5]), [9, 4]))
    input.get_tensor().set_recursive_sequence_lengths([[3, 1, 5]])
    weight = paddle.to_tensor(np.array([[0.1, -0.6, 0.3, -0.9]]))
    bias = paddle.to_tensor(np.array([[0.4, -0.7, 0.2, -0.75, -0.5, 0.25, -0.8]]))
    h0 = paddle.to_tensor(np.array([[0.1], [-0.6], [0.3]]))
    c0 = paddle.to_tensor(c0_values)
    results = paddle.utils.flatten(paddle._C_ops.lstm(input, h0, c0, weight, bias, True, False, False, "sigmoid", "tanh", "tanh"))
    hidden, cell = results[0], results[1]
    return np.concatenate([hidden.numpy(), cell.numpy()], axis=None)

steps = [1e-06 * np.eye(1, 3, i).reshape([3, 1]) for i in [0, 1, 2]]  # central differences
expected = [np.vdot(np.concatenate([hidden_grad, cell_grad], axis=None), forward(c0_values + h) - forward(c0_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(c0.grad.numpy().ravel()[[0, 1, 2]], expected, rtol=0, atol=0.0027)
