# If the gradient of one call needs only the shape of a tensor, as that of sum or reshape,
# to_static frees that tensor. The backward pass of a branch that needs its values then raises.
# These calls go wrong on the path jit.
# It fails with Paddle 3.3.1, NumPy 2.4.6 and optest 0.3.0.

import numpy as np
import paddle

def part_of_the_model(x, c):
    a = paddle._C_ops.reshape(x, [3, 1])
    b = paddle.static.nn.cond(c, lambda: paddle._C_ops.sin(x), lambda: paddle.assign(x))
    return a, b

def compiled(function):
    def traced(function, arguments, keywords):
        return function(*arguments, **keywords)

    static = paddle.jit.to_static(traced, full_graph=True)
    return lambda *arguments, **keywords: static(function, arguments, keywords)

x_values = np.random.default_rng(0).uniform(-1, 1, [3]).astype("float32")
c_values = np.array([True])

x = paddle.to_tensor(x_values, stop_gradient=False)
c = paddle.to_tensor(c_values)
results = paddle.utils.flatten(compiled(part_of_the_model)(x=x, c=c))
a_out, b_out = results[0], results[1]
paddle.autograd.backward([a_out, b_out], [paddle.to_tensor(np.array([[0.5], [1.0], [0.75]], "float32")), paddle.to_tensor(np.array([1.5, 0.75, 0.5], "float32"))])
