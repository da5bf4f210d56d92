# With no channels, it goes beyond the memory of the input.
# lrn, output check, eager path, float32, cpu: the process dies or hangs. It shows only in some
# runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_local_and_spectral_norm.py::TestLrn::test[witness-lrn-without-channels]

import faulthandler
import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
x = paddle.to_tensor(np.zeros([1, 0, 1, 1], "float32"))
results = {
    "Out": [paddle.base.framework._create_tensor()],
    "MidOut": [paddle.base.framework._create_tensor()],
}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("lrn", {"X": [x]}, results, {"n": 5, "k": 2.0, "alpha": 0.25, "beta": 0.75, "data_format": "NCHW"})
results = paddle.utils.flatten(list(results.values()))
