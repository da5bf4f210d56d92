# With no output columns, it divides by zero and kills the process.
# fc, output check, eager path, float64, cpu: the process dies or hangs.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_linear.py::TestFc::test[witness-fc-divides-by-empty-width]

import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
input = paddle.to_tensor(np.array([[1.0]]))
w = paddle.to_tensor(np.zeros([1, 0], "float64"))
results = {"Out": [paddle.base.framework._create_tensor()]}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("fc", {"Input": [input], "W": [w]}, results, {"in_num_col_dims": 1})
results = paddle.utils.flatten(list(results.values()))
