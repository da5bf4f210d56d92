# It does not check that the part lies inside the input, and reads beyond it.
# crop, refusal check, eager path, float64, cpu: the process dies or hangs. It shows only in some
# runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_slices.py::TestLegacyCrop::test[witness-legacy-crop-ignores-bounds]

import faulthandler
import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
with np.testing.assert_raises(Exception):
    x = paddle.to_tensor(np.zeros([0, 1, 1], "float64"))
    results = {"Out": [paddle.base.framework._create_tensor()]}
    paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("crop", {"X": [x]}, results, {"shape": [2, 3, 4], "offsets": [1, 0, 2]})
    results = paddle.utils.flatten(list(results.values()))
