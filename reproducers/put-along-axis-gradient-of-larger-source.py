# If the values are larger than the index, their gradient has the shape of the index.
# api.scatter_add, grad check, eager path, float64, cpu: gradient of src: shape is [1, 1], expected
# [1, 2].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_scatter.py::TestScatterAdd::test[witness-put-along-axis-gradient-of-larger-source]

import numpy as np
import paddle

input = paddle.to_tensor(np.array([[1.0, 2.0]]), stop_gradient=False)
index = paddle.to_tensor(np.array([[1]]))
src = paddle.to_tensor(np.array([[8.0, 4.5]]), stop_gradient=False)
out = paddle.scatter_add(input=input, index=index, src=src, dim=-1)
out.backward(paddle.to_tensor(np.array([[1.0, 3.0]])))
got, expected = src.grad.numpy().shape, (1, 2)
assert got == expected, f"got {got}, expected {expected}"
