# With the first state frozen, the gradients of the other inputs are wrong.
# gru, grad check, eager path, float64, cpu: wrong gradient of Weight. Input and H0 are frozen.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_gru_and_lstm.py::TestGru::test[witness-gru-gradient-with-frozen-inputs]

import numpy as np
import paddle

weight_values = np.array([[0.3, 0.9, 0.4]])
hidden_grad = np.array([1.0, 3.0, -2.0, 0.5, 2.0, -1.5, 4.0, 1.0, 3.0]).reshape([9, 1])
input = paddle.to_tensor(np.resize(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0, 4.5]), [9, 3]))
input.get_tensor().set_recursive_sequence_lengths([[3, 1, 5]])
weight = paddle.to_tensor(weight_values, stop_gradient=False)
h0 = paddle.to_tensor(np.array([[0.7], [0.2], [0.75]]))
hidden = paddle._C_ops.gru(input, h0, weight, None, "tanh", "sigmoid", False, False, False)
hidden_cotangent = paddle.to_tensor(hidden_grad)
hidden_cotangent.get_tensor().set_recursive_sequence_lengths([[3, 1, 5]])
hidden.backward(hidden_cotangent)

def forward(weight_values):
    weight = paddle.to_tensor(weight_values)
    hidden = paddle._C_ops.gru(input, h0, weight, None, "tanh", "sigmoid", False, False, False)
    return hidden.numpy()

steps = [1e-06 * np.eye(1, 3, i).reshape([1, 3]) for i in [0, 1, 2]]  # central differences
expected = [np.vdot(hidden_grad, forward(weight_values + h) - forward(weight_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(weight.grad.numpy().ravel()[[0, 1, 2]], expected, rtol=0, atol=4.6e-05)
