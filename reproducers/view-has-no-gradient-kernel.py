# The backward pass fails for want of a kernel.
# api.view, grad check, eager path, float64, cpu: raised RuntimeError: (NotFound) The kernel
# `view_shape_grad` is not registered. [Hint: Expected iter != ...
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_views.py::TestView::test[witness-view-has-no-gradient-kernel]

import numpy as np
import paddle

x = paddle.to_tensor(np.resize(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0, 4.5]), [10, 12]), stop_gradient=False)
out = paddle.view(x=x, shape_or_dtype=[10, 3, 4])
out.backward(paddle.to_tensor(np.resize(np.array([1.0, 3.0, -2.0, 0.5, 2.0, -1.5, 4.0]), [10, 3, 4])))
print(x.grad)
