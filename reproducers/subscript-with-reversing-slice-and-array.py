# A reversing slice together with an integer array, as in x[::-1, index], goes beyond the memory of
# x. PIR and 2.6.2 give NumPy's result.
# api.setitem_number, output check, eager path, float64, cpu: the process dies or hangs. It shows
# only in some runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_subscripts.py::TestWriteNumber::test[witness-subscript-with-reversing-slice-and-array]

import faulthandler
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

def setitem_number(x, i=None, j=None, key=""):
    return written(x, parsed(key, i, j), 1.5)

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
x = paddle.to_tensor(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0]).reshape([2, 6]))
i_ = paddle.to_tensor(np.array([4, 0]))
print(setitem_number(x=x, i=i_, key=": :-1, i"))
