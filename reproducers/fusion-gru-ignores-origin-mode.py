# The CPU kernel ignores origin_mode, which gru follows.
# fusion_gru, output check, pir path, float64, cpu: wrong Hidden.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_gru_and_lstm.py::TestFusionGru::test[witness-fusion-gru-ignores-origin-mode]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("X", [-1, 1], "float64")
    weight_x = paddle.static.data("WeightX", [1, 3], "float64")
    weight_h = paddle.static.data("WeightH", [1, 3], "float64")
    hidden = paddle._C_ops.fusion_gru(x, None, weight_x, weight_h, None, "tanh", "sigmoid", False, True, True, False)
    fetch = {"Hidden": hidden}
feed = {
    "X": paddle.base.create_lod_tensor(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5]).reshape([9, 1]), [[3, 1, 5]], paddle.CPUPlace()),
    "WeightX": np.array([[0.2, 0.75, 0.5]]), "WeightH": np.array([[0.25, 0.8, 0.1]]),
}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
expected = np.array([
    0.208029, 0.426121, 0.581687, 0.320734, 0.116341, 0.34553, 0.469281, 0.564436,
    0.667125,
]).reshape([9, 1])
np.testing.assert_allclose(np.array(results["Hidden"]), expected, rtol=9.7e-06, atol=0)
