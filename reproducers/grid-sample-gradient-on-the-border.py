# With border padding, a point that lies exactly on the last row or column gets a gradient as if
# zeros lay beyond it.
# grid_sampler, grad check, eager path, float64, cpu: wrong gradient of Grid.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/vision/test_grids.py::TestGridSample::test[witness-grid-sample-gradient-on-the-border]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[[[2.0, 3.0]]]]), stop_gradient=False)
grid = paddle.to_tensor(np.array([[[[1.0, 0.3]]]]), stop_gradient=False)
output = paddle.nn.functional.grid_sample(x, grid, padding_mode="border")
output.backward(paddle.to_tensor(np.array([[[[1.0]]]])))
# Differences on both sides of these elements show that any slope in its range is right.
got = grid.grad.numpy().ravel()[[0]]
expected = np.array([[-3.145293019382636e-08, 0.5000000313049004]])
wrong = ~((expected[:, 0] <= got) & (got <= expected[:, 1]))
assert not wrong.any(), f"got {got[wrong]}, expected {expected[wrong]}"
