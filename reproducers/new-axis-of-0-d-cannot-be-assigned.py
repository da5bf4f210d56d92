# For a tensor with no axes, x[None] = 1 raises an error about a rank of 7.
# api.setitem_number, output check, eager path, float64, cpu: raised ValueError: (InvalidArgument)
# The rank of input should be less than 7, but received 0. (test_subscripts.py:105).
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_subscripts.py::TestWriteNumber::test[witness-new-axis-of-0-d-cannot-be-assigned]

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

def setitem_number(x, i=None, j=None, key="", value=1.5):
    return written(x, parsed(key, i, j), value)

x = paddle.to_tensor(np.array(1.0))
print(setitem_number(x=x, key="None"))
