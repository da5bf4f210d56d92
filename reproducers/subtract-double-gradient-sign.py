# Where y has more axes than x, the double gradient has the wrong sign: ddy - ddx for ddx - ddy.
# Eager is right.
# elementwise_sub, grad2 check, pir path, float64, cpu: wrong gradient of cotangent of Out. It is
# the gradient of the gradient.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/binary/test_arithmetic.py::TestSubtract::test[witness-subtract-double-gradient-sign]

import numpy as np
import paddle
from paddle.autograd import ir_backward
from paddle.base.data_feeder import convert_dtype

cotangent_of_out_values = np.array([[[[1.0]]]])
gradient_of_x_grad = np.array([[1.0]])
gradient_of_y_grad = np.array([[[[3.0]]]])
paddle.enable_static()
with paddle.pir_utils.IrGuard():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("X", [1, 1], "float64")
        y = paddle.static.data("Y", [1, 1, 1, 1], "float64")
        cotangent_of_out = paddle.static.data("cotangent of Out", [1, 1, 1, 1], "float64")
        x.stop_gradient = False
        y.stop_gradient = False
        cotangent_of_out.stop_gradient = False
        out = paddle.utils.flatten(paddle.subtract(x, y))[0]
        [gradient_of_x, gradient_of_y] = ir_backward.grad([out], [x, y], [cotangent_of_out], allow_unused=True)
        gradient_of_x_cotangent = paddle.static.data("gradient of X.cotangent", gradient_of_x.shape, gradient_of_x.dtype)
        gradient_of_y_cotangent = paddle.static.data("gradient of Y.cotangent", gradient_of_y.shape, gradient_of_y.dtype)
        gradients = ir_backward.grad([gradient_of_x, gradient_of_y], [x, y, cotangent_of_out], [gradient_of_x_cotangent, gradient_of_y_cotangent], allow_unused=True)
        fetch = {
            "first gradient of X": gradient_of_x, "first gradient of Y": gradient_of_y,
            "gradient of X": gradients[0], "gradient of Y": gradients[1],
            "gradient of cotangent of Out": gradients[2],
        }
        fetch = {name: each for name, each in fetch.items() if each is not None}
    feed = {
        "X": np.array([[1.0]]), "Y": np.array([[[[2.0]]]]),
        "cotangent of Out": cotangent_of_out_values,
        "gradient of X.cotangent": gradient_of_x_grad.astype(convert_dtype(gradient_of_x_cotangent.dtype)),
        "gradient of Y.cotangent": gradient_of_y_grad.astype(convert_dtype(gradient_of_y_cotangent.dtype)),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()

def forward(cotangent_of_out_values):
    x = paddle.to_tensor(np.array([[1.0]]), stop_gradient=False)
    y = paddle.to_tensor(np.array([[[[2.0]]]]), stop_gradient=False)
    cotangent_of_out = paddle.to_tensor(cotangent_of_out_values)
    out = paddle.utils.flatten(paddle.subtract(x, y))[0]
    [gradient_of_x, gradient_of_y] = paddle.grad([out], [x, y], [cotangent_of_out], create_graph=True)
    return np.concatenate([gradient_of_x.numpy(), gradient_of_y.numpy()], axis=None)

steps = [1e-06 * np.eye(1, 1, i).reshape([1, 1, 1, 1]) for i in [0]]  # central differences
expected = [np.vdot(np.concatenate([gradient_of_x_grad, gradient_of_y_grad], axis=None), forward(cotangent_of_out_values + h) - forward(cotangent_of_out_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(np.array(results.get("gradient of cotangent of Out", np.zeros([1, 1, 1, 1], "float64"))).ravel()[[0]], expected, rtol=0, atol=0.004)
