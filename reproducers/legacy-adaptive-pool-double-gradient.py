# The double gradient of adaptive pooling dies with a segmentation fault on the legacy executor.
# pool2d, grad2 check, legacy path, float64, cpu: the process dies or hangs. It is the gradient of
# the gradient.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_pooling.py::TestMeanPool2d::test[witness-legacy-adaptive-pool-double-gradient]

import contextlib
import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
paddle.enable_static()
with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("X", [1, 1, 1, 1], "float64")
        cotangent_of_out = paddle.static.data("cotangent of Out", [1, 1, 2, 2], "float64")
        x.stop_gradient = False
        cotangent_of_out.stop_gradient = False
        block = program.global_block()
        out = block.create_var(name="Out", dtype="float64")
        block.append_op(
            type="pool2d", inputs={"X": [x]}, outputs={"Out": [out]},
            attrs={"pooling_type": "avg", "ksize": [2, 2], "adaptive": True},
        )
        [gradient_of_x] = paddle.static.gradients([out], [x], [cotangent_of_out]) or [None]
        gradient_of_x_cotangent = paddle.static.data("gradient of X.cotangent", gradient_of_x.shape, gradient_of_x.dtype)
        gradients = paddle.static.gradients([gradient_of_x], [x, cotangent_of_out], [gradient_of_x_cotangent]) or [None]
        fetch = {
            "first gradient of X": gradient_of_x, "gradient of X": gradients[0],
            "gradient of cotangent of Out": gradients[1],
        }
        fetch = {name: each for name, each in fetch.items() if each is not None}
    paddle.set_flags({"FLAGS_enable_pir_in_executor": False})
    feed = {
        "X": np.array([[[[1.0]]]]),
        "cotangent of Out": np.array([[[[1.0, 3.0], [-2.0, 0.5]]]]),
        "gradient of X.cotangent": np.array([[[[1.0]]]]),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results.get("gradient of X", np.zeros([1, 1, 1, 1], "float64"))), np.array(results.get("gradient of cotangent of Out", np.zeros([1, 1, 2, 2], "float64"))))
