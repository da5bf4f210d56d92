# Under to_static, an assignment to a tensor does not reach its views, nor one to a view its
# tensor. The dynamic graph changes both, and nothing warns.
# These calls go wrong on the path jit.
# It fails with Paddle 3.3.1, NumPy 2.4.6 and optest 0.3.0.

import numpy as np
import paddle

def part_of_the_model(x):
    y = paddle._C_ops.scale(x, 1.0, 0.0, True)
    v = paddle._C_ops.flatten(y, 0, 1)
    y[0, 0] = 9.0
    return v

def compiled(function):
    def traced(function, arguments, keywords):
        return function(*arguments, **keywords)

    static = paddle.jit.to_static(traced, full_graph=True)
    return lambda *arguments, **keywords: static(function, arguments, keywords)

x_values = np.random.default_rng(0).uniform(-1, 1, [2, 2]).astype("float32")

x = paddle.to_tensor(x_values)
v_out = compiled(part_of_the_model)(x=x)
got = v_out.numpy()
expected = part_of_the_model(*map(paddle.to_tensor, [x_values])).numpy()
np.testing.assert_allclose(got, expected, rtol=0, atol=0.0001)
