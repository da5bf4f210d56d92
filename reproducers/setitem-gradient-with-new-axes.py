# After an assignment with None in the key, as x[None, ..., 2, None] = value, the gradient of value
# cannot be computed.
# api.setitem, grad check, eager path, float64, cpu: raised ValueError: (InvalidArgument) An error
# occurred while calculating ValueTensor@GRAD: [1, 2, 1] can not be ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_subscripts.py::TestWriteTensor::test[witness-setitem-gradient-with-new-axes]

import numpy as np
import paddle

def written(x, key, value):
    """Static graphs have a function in the place of the statement."""
    x = paddle.assign(x)
    if not paddle.in_dynamic_mode():
        return paddle.static.setitem(x, key, value)
    x[key] = value
    return x

def parsed(key, i=None, j=None):
    return eval(f"np.s_[{key}]", {"np": np, "i": i, "j": j})

def setitem(x, value, i=None, j=None, key=""):
    return written(x, parsed(key, i, j), value)

x = paddle.to_tensor(np.array([[[1.0, 2.0, 4.0], [3.0, 0.5, 5.0]]]), stop_gradient=False)
value = paddle.to_tensor(np.array([[[[1.5], [7.0]]]]), stop_gradient=False)
out = setitem(x=x, value=value, key="None, ..., 2, None")
out.backward(paddle.to_tensor(np.array([[[1.0, 3.0, -2.0], [0.5, 2.0, -1.5]]])))
print(x.grad, value.grad)
