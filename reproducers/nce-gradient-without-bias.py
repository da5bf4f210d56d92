# Without the optional bias, the backward pass kills the process in eager.
# nce, grad check, eager path, float64, cpu: the process dies or hangs.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_many_classes.py::TestNce::test[witness-nce-gradient-without-bias]

import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
input = paddle.to_tensor(np.array([[1.0]]), stop_gradient=False)
label = paddle.to_tensor(np.array([[3]]))
weight = paddle.to_tensor(np.array([[1.0], [2.0], [4.0], [3.0]]), stop_gradient=False)
results = {
    "Cost": [paddle.base.framework._create_tensor()],
    "SampleLogits": [paddle.base.framework._create_tensor()],
    "SampleLabels": [paddle.base.framework._create_tensor()],
}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("nce", {"Input": [input], "Label": [label], "Weight": [weight]}, results, {"num_total_classes": 4, "custom_neg_classes": [0, 3], "num_neg_samples": 2})
results = paddle.utils.flatten(list(results.values()))
cost = results[0]
cost.backward(paddle.to_tensor(np.array([[1.0]])))
print(input.grad, weight.grad)
