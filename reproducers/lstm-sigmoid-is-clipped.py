# The sigmoid clips its argument to [-40, 13], so an open gate is 0.999998 and a closed one is not
# 0, in float64 too.
# lstm, output check, eager path, float64, cpu: wrong Hidden and Cell.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_gru_and_lstm.py::TestLstm::test[witness-lstm-sigmoid-is-clipped]

import numpy as np
import paddle

input = paddle.to_tensor(np.array([
    -0.8, 0.9, 0.4, -0.9, -1.0, -0.7, -1.0, 0.7, 0.5, 0.3, 0.8, -900.0, -2.0, 0.005, 0.6,
    -2.0, 2.0, -0.4, 0.5, 0.5, 0.5, 3.0, -2.0, 2000.0, 1.0, -900.0, 2000.0, -0.9, -0.004,
    -0.05, 0.09, -1.0, 0.4, 0.006, 1.0, -0.4,
]).reshape([9, 4]))
input.get_tensor().set_recursive_sequence_lengths([[3, 1, 5]])
weight = paddle.to_tensor(np.array([[-0.7, 0.8, -0.4, 0.05]]))
bias = paddle.to_tensor(np.array([[-0.8, -0.4, -0.08, 0.8, -0.9, -0.4, -0.6]]))
h0 = paddle.to_tensor(np.array([[0.2], [0.5], [0.1]]))
c0 = paddle.to_tensor(np.array([[0.9], [-0.8], [0.5]]))
results = paddle.utils.flatten(paddle._C_ops.lstm(input, h0, c0, weight, bias, True, False, False, "sigmoid", "tanh", "tanh"))
hidden, cell = results[0], results[1]
expected = np.array([
    -0.0056977974927484906, -0.19773747788665907, -0.0, -0.3224242918794783,
    0.31934025105417685, -0.3824710301454704, -0.2029480666954665, -0.23208787190438165,
    -0.2945307431444706,
]).reshape([9, 1])
np.testing.assert_allclose(hidden.numpy(), expected, rtol=1.7e-07, atol=2.4e-08)
expected = np.array([
    -0.011888429046505389, -0.24047202177077043, -0.24915381261425867, -1.1950401399827286,
    0.4645334007566274, -0.4029508981721346, -0.4029508981721346, -0.4805905961526704,
    -0.4778018481983139,
]).reshape([9, 1])
np.testing.assert_allclose(cell.numpy(), expected, rtol=1.4e-07, atol=4.2e-08)
