# Without the optional bias, the eager backward pass dies with a segmentation fault.
# gru_unit, grad check, eager path, float64, cpu: the process dies or hangs.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_gru_and_lstm.py::TestGruUnit::test[witness-legacy-gru-unit-without-bias]

import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
input = paddle.to_tensor(np.array([[0.1, 0.1, 0.4]]), stop_gradient=False)
hidden_prev = paddle.to_tensor(np.array([[0.5]]), stop_gradient=False)
weight = paddle.to_tensor(np.array([[-0.9, 0.6, -0.9]]), stop_gradient=False)
results = {
    "Gate": [paddle.base.framework._create_tensor()],
    "ResetHiddenPrev": [paddle.base.framework._create_tensor()],
    "Hidden": [paddle.base.framework._create_tensor()],
}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("gru_unit", {"Input": [input], "HiddenPrev": [hidden_prev], "Weight": [weight]}, results, {})
results = paddle.utils.flatten(list(results.values()))
hidden = results[2]
hidden.backward(paddle.to_tensor(np.array([[1.0]])))
print(input.grad, hidden_prev.grad, weight.grad)
