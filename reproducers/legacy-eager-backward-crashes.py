# The backward pass of the legacy eager function crashes. For expand and flatten2, that takes
# tensors that are not contiguous.
# crop, grad check, eager path, float64, cpu: the process dies or hangs.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_slices.py::TestLegacyCrop::test[witness-legacy-eager-backward-crashes-2]

import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
x = paddle.to_tensor(np.resize(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0, 4.5]), [3, 3, 6]), stop_gradient=False)
results = {"Out": [paddle.base.framework._create_tensor()]}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("crop", {"X": [x]}, results, {"shape": [2, 3, 4], "offsets": [1, 0, 2]})
results = paddle.utils.flatten(list(results.values()))
out = results[0]
out.backward(paddle.to_tensor(np.resize(np.array([1.0, 3.0, -2.0, 0.5, 2.0, -1.5, 4.0]), [2, 3, 4])))
print(x.grad)
