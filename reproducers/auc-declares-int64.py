# It declares the area int64, and returns float64.
# auc, meta check, pir path, float32, cpu: AUC: declared int64, but it returns float64.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_metrics.py::TestAucOfAllBatches::test[witness-auc-ignores-curve]

import numpy as np
import paddle

paddle.enable_static()
with paddle.pir_utils.IrGuard():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        predict = paddle.static.data("Predict", [1, 1], "float32")
        label = paddle.static.data("Label", [1, 1], "int64")
        stat_pos = paddle.static.data("StatPos", [1, 2], "int64")
        stat_neg = paddle.static.data("StatNeg", [1, 2], "int64")
        auc = paddle.utils.flatten(paddle._C_ops.auc(predict, label, stat_pos, stat_neg, None, "ROC", 1, 0))[0]
        fetch = {"AUC": auc}
    feed = {
        "Predict": np.array([[0.5]], "float32"), "Label": np.array([[1]]),
        "StatPos": np.array([[2, 5]]), "StatNeg": np.array([[7, 3]]),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()
got, expected = paddle.base.data_feeder.convert_dtype(fetch["AUC"].dtype), np.array(results["AUC"]).dtype.name
assert got == expected, f"got {got}, expected {expected}"
