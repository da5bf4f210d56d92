# An empty image ends the process with a floating-point exception.
# transfer_layout, output check, eager path, float64, cpu: the process dies or hangs.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_transpose.py::TestTransferLayout::test[witness-transfer-layout-of-empty-tensor]

import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
x = paddle.to_tensor(np.zeros([0, 0, 1, 1], "float64"))
results = {"Out": [paddle.base.framework._create_tensor()]}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("transfer_layout", {"X": [x]}, results, {"src_layout": 2, "dst_layout": 1})
results = paddle.utils.flatten(list(results.values()))
