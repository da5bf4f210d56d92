# It branches on the labels in Python, so it raises in a static graph.
# api.adaptive_log_softmax_with_loss, output check, pir path, float64, cpu: raised TypeError:
# bool(Tensor) is not supported in static graph mode. Because it's value is not available during the
# ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_many_classes.py::TestAdaptiveLogSoftmaxWithLoss::test[witness-adaptive-log-softmax-branches-on-labels]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    input = paddle.static.data("input", [1, 4], "float64")
    label = paddle.static.data("label", [1], "int64")
    head_weight = paddle.static.data("head_weight", [4, 5], "float64")
    tail_weights = paddle.static.data("tail_weights", [2, 2, 4, 4], "float64")
    out = paddle.utils.flatten(paddle.nn.functional.adaptive_log_softmax_with_loss(input=input, label=label, head_weight=head_weight, tail_weights=tail_weights, cutoffs=[3, 7, 11]))[0]
    fetch = {"Out": out}
feed = {
    "input": np.array([[1.0, 2.0, 4.0, 3.0]]), "label": np.array([10]),
    "head_weight": np.resize(np.array([0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0, 4.5, 1.0, 2.0, 4.0, 3.0]), [4, 5]),
    "tail_weights": np.resize(np.array([8.0, 4.5, 1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5]), [2, 2, 4, 4]),
}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]))
