# Under to_static, the backward pass of its loop raises an internal error about a missing
# variable.
# These calls go wrong on the path jit.
# It fails with Paddle 3.3.1, NumPy 2.4.6 and optest 0.3.0.

import numpy as np
import paddle

def repeat(times, function, x):
    if paddle.in_dynamic_mode():
        for _ in range(times.item()):
            x = function(x)
        return x
    start = [paddle.zeros([1], "int64"), paddle.assign(x)]
    loop = lambda i, x: i < times, lambda i, x: (i + 1, function(x))
    return paddle.static.nn.while_loop(*loop, start)[1]

def part_of_the_model(x, n):
    a = repeat(n, lambda x: paddle._C_ops.sin(x), x)
    return a

def compiled(function):
    def traced(function, arguments, keywords):
        return function(*arguments, **keywords)

    static = paddle.jit.to_static(traced, full_graph=True)
    return lambda *arguments, **keywords: static(function, arguments, keywords)

x_values = np.random.default_rng(0).uniform(-1, 1, [3]).astype("float32")
n_values = np.array([2])

x = paddle.to_tensor(x_values, stop_gradient=False)
n = paddle.to_tensor(n_values)
a_out = paddle.utils.flatten(compiled(part_of_the_model)(x=x, n=n))[0]
a_out.backward(paddle.to_tensor(np.array([0.5, 1.0, 0.75], "float32")))
