# In mode 'nearest', a point in the outer half of a volume's border voxel gives 0, and not that
# voxel.
# grid_sampler, output check, eager path, float64, cpu: wrong Output.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/vision/test_grids.py::TestGridSample::test[witness-grid-sample-border-of-volume]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[[[[-1.1]], [[0.53]], [[0.53]]]]]))
grid = paddle.to_tensor(np.array([0.87, -1.2, 0.01, 0.52, 0.24, -1.3, -1.4, -0.61, 0.28]).reshape([1, 1, 3, 1, 3]))
output = paddle.nn.functional.grid_sample(x, grid, mode="nearest")
expected = np.array([[[[[0.53], [-1.1], [0.53]]]]])
np.testing.assert_allclose(output.numpy(), expected, rtol=1.1e-07, atol=5e-08)
