# If add_n in a branch has a frozen operand beside one that needs a gradient, the backward pass
# ends the process, or to_static raises.
# These calls go wrong on the path jit.
# It fails with Paddle 3.3.1, NumPy 2.4.6 and optest 0.3.0.

import numpy as np
import paddle

def part_of_the_model(x, y, c):
    a = paddle.static.nn.cond(
        c, lambda: paddle._C_ops.add_n([x, y]), lambda: paddle.assign(x),
    )
    return a

def compiled(function):
    def traced(function, arguments, keywords):
        return function(*arguments, **keywords)

    static = paddle.jit.to_static(traced, full_graph=True)
    return lambda *arguments, **keywords: static(function, arguments, keywords)

x_values = np.random.default_rng(0).uniform(-1, 1, [2]).astype("float32")
y_values = np.random.default_rng(1).uniform(-1, 1, [2]).astype("float32")
c_values = np.random.default_rng(2).integers(0, 2, [1]).astype("bool")

x = paddle.to_tensor(x_values)
y = paddle.to_tensor(y_values, stop_gradient=False)
c = paddle.to_tensor(c_values)
a_out = paddle.utils.flatten(compiled(part_of_the_model)(x=x, y=y, c=c))[0]
a_out.backward(paddle.to_tensor(np.array([0.5, 1.0], "float32")))
