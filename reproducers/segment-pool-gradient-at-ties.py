# Each tied maximum or minimum gets the whole cotangent, so their gradients add up to too much.
# segment_pool, grad check, eager path, float64, cpu: gradient of X: 5 tied elements differ; the
# first is at [0, 0]: their gradients do not add up to the slope of moving ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/graph/test_message_passing.py::TestSegmentPool::test[witness-segment-pool-gradient-at-ties]

import numpy as np
import paddle

x_values = np.array([[-0.1], [-0.1], [-0.1], [-0.1], [0.1]])
out_grad = np.array([[1.0], [3.0], [-2.0], [0.5]])
x = paddle.to_tensor(x_values, stop_gradient=False)
segment_ids = paddle.to_tensor(np.array([0, 0, 0, 1, 3]))
out = paddle._C_ops.segment_pool(x, segment_ids, "MAX")
out.backward(paddle.to_tensor(out_grad))

def forward(x_values):
    x = paddle.to_tensor(x_values)
    out = paddle._C_ops.segment_pool(x, segment_ids, "MAX")
    return out.numpy()

# These are tied. Their gradients must add up to the slope of moving them together.
x_step = np.array([-1e-06, -1e-06, -1e-06, -1e-06, 1e-06]).reshape([5, 1])
expected = np.vdot(out_grad, forward(x_values + x_step) - forward(x_values - x_step)) / 2e-06
np.testing.assert_allclose((np.vdot(x_step, x.grad.numpy().ravel())).real / 1e-06, expected, rtol=0, atol=0.5)
