# When gradients are needed, to_static lets an operator work in place on a tensor that the
# function also returns. So `a = sin(x); return a, a + y` returns the sum twice.
# These calls go wrong on the path jit.
# It fails with Paddle 3.3.1, NumPy 2.4.6 and optest 0.3.0.

import numpy as np
import paddle

def part_of_the_model(x, y):
    a = paddle._C_ops.sin(x)
    b = paddle._C_ops.add(a, y)
    return a, b

def compiled(function):
    def traced(function, arguments, keywords):
        return function(*arguments, **keywords)

    static = paddle.jit.to_static(traced, full_graph=True)
    return lambda *arguments, **keywords: static(function, arguments, keywords)

x_values = np.random.default_rng(0).uniform(-1, 1, [3]).astype("float32")
y_values = np.random.default_rng(1).uniform(-1, 1, [3]).astype("float32")

x = paddle.to_tensor(x_values, stop_gradient=False)
y = paddle.to_tensor(y_values)
results = paddle.utils.flatten(compiled(part_of_the_model)(x, y))
a_out, b_out = results[0], results[1]
paddle.autograd.backward([a_out, b_out], [paddle.to_tensor(np.array([0.5, 1.0, 0.75], "float32")), paddle.to_tensor(np.array([1.5, 0.75, 0.5], "float32"))])
got = a_out.numpy()
expected = part_of_the_model(*map(paddle.to_tensor, [x_values, y_values]))[0].numpy()
np.testing.assert_allclose(got, expected, rtol=0, atol=2.8e-05)
