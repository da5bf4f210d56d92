# The rectifier of the scores, and in float32 the clipping in the activations, turn NaN into a
# number.
# attention_lstm, output check, eager path, float64, cpu: wrong Hidden and Cell.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_gru_and_lstm.py::TestAttentionLstm::test[witness-attention-lstm-drops-nan]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([-2.0, 0.05, np.nan, 2.0, np.nan, 0.9, 1.0, 0.6, -1.0]).reshape([9, 1]))
x.get_tensor().set_recursive_sequence_lengths([[3, 1, 5]])
c0 = paddle.to_tensor(np.array([0.6, np.nan, 0.2, -0.2, np.nan, -0.3, 0.3, -0.6, 0.7]).reshape([3, 3]))
attention_weight = paddle.to_tensor(np.array([[np.nan], [np.nan], [-0.3], [-0.4]]))
lstmweight = paddle.to_tensor(np.array([
    0.2, 0.4, -0.2, 0.7, -0.4, -0.4, -0.6, -0.7, 0.8, 0.7, -0.7, -0.5, 0.6, 0.8, -0.7,
    -0.9, 0.5, -0.9, -0.2, 0.06, 0.4, 0.07, -0.5, np.nan, -0.5, 0.07, 0.08, 0.9, 0.2, -0.1,
    np.nan, -0.06, -0.4, 0.02, -0.4, 0.5, -0.6, 0.8, -0.6, -0.3, 0.4, -0.8, 0.4, -0.5,
    -0.4, -0.5, 0.4, 0.02,
]).reshape([4, 12]))
lstmbias = paddle.to_tensor(np.array([-0.4, 0.7, -0.8, -0.8, -0.6, np.nan, 0.4, 0.9, 0.6, 0.5, np.nan, 0.1]).reshape([1, 12]))
results = paddle.utils.flatten(paddle._C_ops.attention_lstm(x, c0, None, attention_weight, None, None, None, lstmweight, lstmbias, "sigmoid", "tanh", "tanh"))
hidden, cell = results[0], results[1]
expected = np.array([
    np.nan, np.nan, np.nan, np.nan, np.nan, np.nan, np.nan, np.nan, np.nan, np.nan, np.nan,
    np.nan, np.nan, np.nan, np.nan, np.nan, np.nan, np.nan, np.nan, np.nan, np.nan, np.nan,
    np.nan, np.nan, np.nan, np.nan, np.nan,
]).reshape([9, 3])
np.testing.assert_allclose(hidden.numpy(), expected, rtol=0, atol=0)
expected = np.array([
    np.nan, np.nan, np.nan, np.nan, np.nan, np.nan, np.nan, np.nan, np.nan, np.nan, np.nan,
    np.nan, np.nan, np.nan, np.nan, np.nan, np.nan, np.nan, np.nan, np.nan, np.nan, np.nan,
    np.nan, np.nan, np.nan, np.nan, np.nan,
]).reshape([9, 3])
np.testing.assert_allclose(cell.numpy(), expected, rtol=0, atol=0)
