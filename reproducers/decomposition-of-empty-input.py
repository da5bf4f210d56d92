# For an empty input or index, which the kernel takes, the decomposition fails or gives a wrong
# shape.
# instance_norm, output check, prim path, float64, cpu: the process dies or hangs.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_normalisation.py::TestInstanceNorm::test[witness-decomposition-of-empty-input-2]

import faulthandler
import numpy as np
import paddle
from paddle.base import core

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("X", [0, 1, 1], "float64")
    y = paddle.utils.flatten(paddle.nn.functional.instance_norm(x, eps=0.0009765625))[0]
    results = [paddle.assign(y)]
    core._set_prim_forward_enabled(True)
    paddle.set_flags({"FLAGS_comp_skip_default_ops": False})
    [y] = paddle.decomposition.decompose(program, results)
    core._set_prim_forward_enabled(False)
    fetch = {"Y": y}
feed = {"X": np.zeros([0, 1, 1], "float64")}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Y"]))
