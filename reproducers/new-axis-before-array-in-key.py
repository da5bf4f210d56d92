# If None comes before an array or a mask in a key, as in x[None, index], the array is applied to
# the wrong axis. An assignment may write beyond the memory of x.
# api.setitem, output check, eager path, float64, cpu: wrong Out. It shows only in some runs, so a
# run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_subscripts.py::TestWriteTensor::test[witness-new-axis-before-array-in-key-3]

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

x = paddle.to_tensor(np.array([[1.0, 2.0], [4.0, 3.0]]))
value = paddle.to_tensor(np.array([[[0.5]], [[5.0]]]))
i_ = paddle.to_tensor(np.array([0]))
out = setitem(x=x, value=value, i=i_, key=":, None, i")
expected = np.array([[0.5, 2.0], [5.0, 3.0]])
np.testing.assert_allclose(out.numpy(), expected, rtol=1.5e-07, atol=1e-07)
