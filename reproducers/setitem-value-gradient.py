# After x[index] = value with an array or a mask, the gradient of value is garbage, and computing it
# can corrupt the heap.
# api.setitem, grad check, eager path, float64, cpu: wrong gradient of value. It shows only in some
# runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_subscripts.py::TestWriteTensor::test[witness-setitem-value-gradient]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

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

value_values = np.array([[6.0], [3.5]])
out_grad = np.resize(np.array([1.0, 3.0, -2.0, 0.5, 2.0, -1.5, 4.0]), [4, 2, 6])
x = paddle.to_tensor(np.resize(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0, 4.5]), [4, 2, 6]), stop_gradient=False)
value = paddle.to_tensor(value_values, stop_gradient=False)
i_ = paddle.to_tensor(np.array([3, 0]))
j = paddle.to_tensor(np.array([5, 2]))
out = setitem(x=x, value=value, i=i_, j=j, key="i, 1:4, j")
out.backward(paddle.to_tensor(out_grad))

def forward(value_values):
    value = paddle.to_tensor(value_values)
    out = setitem(x=x, value=value, i=i_, j=j, key="i, 1:4, j")
    return out.numpy()

steps = [6e-06 * np.eye(1, 2, i).reshape([2, 1]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(value_values + h) - forward(value_values - h)) / 1.2e-05 for h in steps]
np.testing.assert_allclose(value.grad.numpy().ravel()[[0]], expected, rtol=0, atol=0.0015)
