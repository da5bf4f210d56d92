# The double-gradient kernel is registered, but the legacy graph cannot build it. Paddle 2 can.
# mul, grad2 check, legacy path, float64, cpu: raised RuntimeError: (NotFound) Neither operator
# mul_grad's GradOpMaker nor CompGradOpMaker has been registered. ... It is the gradient of the
# gradient.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_matmul.py::TestMatmulWithFlatten::test[witness-legacy-mul-double-gradient]

import contextlib
import numpy as np
import paddle

paddle.enable_static()
with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("X", [1, 1], "float64")
        y = paddle.static.data("Y", [1, 1], "float64")
        cotangent_of_out = paddle.static.data("cotangent of Out", [1, 1], "float64")
        x.stop_gradient = False
        y.stop_gradient = False
        cotangent_of_out.stop_gradient = False
        block = program.global_block()
        out = block.create_var(name="Out", dtype="float64")
        block.append_op(
            type="mul", inputs={"X": [x], "Y": [y]}, outputs={"Out": [out]},
            attrs={"x_num_col_dims": 1, "y_num_col_dims": 1},
        )
        [gradient_of_x, gradient_of_y] = paddle.static.gradients([out], [x, y], [cotangent_of_out]) or [None]
        gradient_of_x_cotangent = paddle.static.data("gradient of X.cotangent", gradient_of_x.shape, gradient_of_x.dtype)
        gradient_of_y_cotangent = paddle.static.data("gradient of Y.cotangent", gradient_of_y.shape, gradient_of_y.dtype)
        gradients = paddle.static.gradients([gradient_of_x, gradient_of_y], [x, y, cotangent_of_out], [gradient_of_x_cotangent, gradient_of_y_cotangent]) or [None]
        fetch = {
            "first gradient of X": gradient_of_x, "first gradient of Y": gradient_of_y,
            "gradient of X": gradients[0], "gradient of Y": gradients[1],
            "gradient of cotangent of Out": gradients[2],
        }
        fetch = {name: each for name, each in fetch.items() if each is not None}
    paddle.set_flags({"FLAGS_enable_pir_in_executor": False})
    feed = {
        "X": np.array([[1.0]]), "Y": np.array([[2.0]]), "cotangent of Out": np.array([[1.0]]),
        "gradient of X.cotangent": np.array([[1.0]]),
        "gradient of Y.cotangent": np.array([[3.0]]),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results.get("gradient of X", np.zeros([1, 1], "float64"))), np.array(results.get("gradient of Y", np.zeros([1, 1], "float64"))), np.array(results.get("gradient of cotangent of Out", np.zeros([1, 1], "float64"))))
