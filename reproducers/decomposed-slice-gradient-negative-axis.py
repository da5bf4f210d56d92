# With a negative axis, the decomposed gradient corrupts the memory.
# slice, grad check, prim path, float64, cpu: the process dies or hangs. The gradient goes through
# the decomposed forward pass. It shows only in some runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_slices.py::TestSlice::test[witness-decomposed-slice-gradient-negative-axis]

import faulthandler
import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB
from paddle.autograd import ir_backward
from paddle.base import core

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    input = paddle.static.data("Input", [1], "float64")
    input.stop_gradient = False
    out = paddle._C_ops.slice(input, [-1], [2], [3], [], [])
    core._set_prim_backward_enabled(True)
    core._clear_prim_vjp_skip_default_ops()
    results = [paddle.assign(out)]
    core._set_prim_forward_enabled(True)
    paddle.set_flags({"FLAGS_comp_skip_default_ops": False})
    [out] = paddle.decomposition.decompose(program, results)
    core._set_prim_forward_enabled(False)
    out_cotangent = paddle.static.data("Out.cotangent", out.shape, out.dtype)
    gradients = ir_backward.grad([out], [input], [out_cotangent], allow_unused=True)
    fetch = {"Out": out, "gradient of Input": gradients[0]}
feed = {"Input": np.array([1.0]), "Out.cotangent": np.zeros([0], "float64")}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]), np.array(results.get("gradient of Input", np.zeros([1], "float64"))))
