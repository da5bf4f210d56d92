# If the variable of a static loop starts without a gradient, a tensor that the loop's body uses
# gets a gradient of zero.
# These calls go wrong on the path pir.
# It fails with Paddle 3.3.1, NumPy 2.4.6 and optest 0.3.0.

import numpy as np
import paddle

from paddle.autograd import ir_backward

def repeat(times, function, x):
    if paddle.in_dynamic_mode():
        for _ in range(times.item()):
            x = function(x)
        return x
    start = [paddle.zeros([1], "int64"), paddle.assign(x)]
    loop = lambda i, x: i < times, lambda i, x: (i + 1, function(x))
    return paddle.static.nn.while_loop(*loop, start)[1]

def part_of_the_model(x, y, n):
    a = repeat(n, lambda x: paddle._C_ops.multiply(x, y), x)
    return a

from paddle.base.data_feeder import convert_dtype

x_values = np.random.default_rng(0).uniform(-1, 1, [2]).astype("float32")
y_values = np.random.default_rng(1).uniform(-1, 1, [2]).astype("float32")
n_values = np.array([2])

paddle.enable_static()
with paddle.pir_utils.IrGuard():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("x", [2], "float32")
        y = paddle.static.data("y", [2], "float32")
        n = paddle.static.data("n", [1], "int64")
        y.stop_gradient = False
        a_out = paddle.utils.flatten(part_of_the_model(x=x, y=y, n=n))[0]
        a_out_cotangent = paddle.static.data("a.out.cotangent", a_out.shape, a_out.dtype)
        gradients = ir_backward.grad([a_out], [y], [a_out_cotangent], allow_unused=True)
        fetch = {"a.out": a_out, "gradient of y": gradients[0]}
        fetch = {name: each for name, each in fetch.items() if each is not None}
    feed = {
        "x": x_values, "y": y_values, "n": n_values,
        "a.out.cotangent": np.array([0.5, 1.0], "float32").astype(convert_dtype(a_out_cotangent.dtype)),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()
got = np.array(results.get("gradient of y", np.zeros([2], "float32")))
inputs = [
    paddle.to_tensor(x_values), paddle.to_tensor(y_values, stop_gradient=False),
    paddle.to_tensor(n_values),
]
results = paddle.utils.flatten(part_of_the_model(*inputs))
paddle.autograd.backward(
    [results[0]], [paddle.to_tensor(np.array([0.5, 1.0], "float32"))],
)
expected = (inputs[1] * 0 if inputs[1].grad is None else inputs[1].grad).numpy()
np.testing.assert_allclose(got, expected, rtol=0, atol=0.00014)
