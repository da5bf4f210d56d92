# A NaN in the grid is taken for an index, and kills the process.
# grid_sampler, output check, eager path, float32, cpu: the process dies or hangs. It shows only in
# some runs, so a run that passes proves nothing.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/vision/test_grids.py::TestGridSample::test[witness-grid-sample-nan-in-grid]

import faulthandler
import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
x = paddle.to_tensor(np.array([[[[1.0]]]], "float32"))
grid = paddle.to_tensor(np.array([[[[np.nan, np.nan]]]], "float32"))
print(paddle.nn.functional.grid_sample(x, grid))
