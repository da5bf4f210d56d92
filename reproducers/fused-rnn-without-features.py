# With no input features, their product with the weights is left as uninitialised memory. It is an
# empty sum, 0.
# fusion_lstm, output check, eager path, float64, cpu: wrong Hidden and Cell. It shows only in some
# runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_gru_and_lstm.py::TestFusionLstm::test[witness-fused-rnn-without-features]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

x = paddle.to_tensor(np.zeros([9, 0], "float64"))
x.get_tensor().set_recursive_sequence_lengths([[3, 1, 5]])
weight_x = paddle.to_tensor(np.zeros([0, 8], "float64"))
weight_h = paddle.to_tensor(np.array([
    0.5, 0.25, 0.8, 0.1, 0.6, 0.3, 0.9, 0.4, 0.7, 0.2, 0.75, 0.5, 0.25, 0.8, 0.1, 0.6,
]).reshape([2, 8]))
bias = paddle.to_tensor(np.array([0.3, 0.9, 0.4, 0.7, 0.2, 0.75, 0.5, 0.25, 0.8, 0.1, 0.6, 0.3, 0.9, 0.4]).reshape([1, 14]))
results = {
    "Hidden": [paddle.base.framework._create_tensor()],
    "Cell": [paddle.base.framework._create_tensor()],
    "XX": [paddle.base.framework._create_tensor()],
    "BatchedInput": [paddle.base.framework._create_tensor()],
    "BatchedHidden": [paddle.base.framework._create_tensor()],
    "BatchedCell": [paddle.base.framework._create_tensor()],
    "ReorderedH0": [paddle.base.framework._create_tensor()],
    "ReorderedC0": [paddle.base.framework._create_tensor()],
    "CheckedCell": [paddle.base.framework._create_tensor()],
}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("fusion_lstm", {"X": [x], "WeightX": [weight_x], "WeightH": [weight_h], "Bias": [bias]}, results, {})
results = paddle.utils.flatten(list(results.values()))
hidden, cell = results[0], results[1]
expected = np.array([
    0.113709, 0.270913, 0.313442, 0.496342, 0.57161, 0.667785, 0.113709, 0.270913,
    0.113709, 0.270913, 0.313442, 0.496342, 0.57161, 0.667785, 0.792348, 0.785521, 0.91402,
    0.856842,
]).reshape([9, 2])
np.testing.assert_allclose(hidden.numpy(), expected, rtol=9.7e-06, atol=0)
expected = np.array([
    0.174405, 0.478621, 0.453202, 0.8984, 0.844157, 1.32579, 0.174405, 0.478621, 0.174405,
    0.478621, 0.453202, 0.8984, 0.844157, 1.32579, 1.34365, 1.78469, 1.92592, 2.27361,
]).reshape([9, 2])
np.testing.assert_allclose(cell.numpy(), expected, rtol=9.7e-06, atol=0)
