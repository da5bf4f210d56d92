# masked_scatter_ fails with an IndexError for an empty input, which masked_scatter accepts.
# api.masked_scatter, inplace check, eager path, float64, cpu: raised IndexError: (OutOfRange) The
# starting index -1 of slice is out of bounds in tensor 0-th axis, it should be in ... The call is
# in place.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_masks.py::TestMaskedScatter::test[witness-masked-scatter-in-place-of-empty-input]

import numpy as np
import paddle

x = paddle.to_tensor(np.zeros([0], "float64"), stop_gradient=False)
mask = paddle.to_tensor(np.zeros([0], "bool"))
value = paddle.to_tensor(np.zeros([0], "float64"), stop_gradient=False)
x_leaf, x = x, x.clone()
value_leaf, value = value, value.clone()
out = paddle.masked_scatter_(x=x, mask=mask, value=value)
out.backward(paddle.to_tensor(np.zeros([0], "float64")))
print(x_leaf.grad, value_leaf.grad)
