# The result of argmax does not stop the gradient in PIR. So to_static builds the backward pass of
# an integer matmul that uses it, and raises.
# These calls go wrong on the path jit.
# It fails with Paddle 3.3.1, NumPy 2.4.6 and optest 0.3.0.

import numpy as np
import paddle

def part_of_the_model(x, y):
    a = paddle._C_ops.argmax(x, 1, False, paddle.int64)
    b = paddle._C_ops.matmul(a, y, False, False)
    c = paddle._C_ops.sin(x)
    return b, c

def compiled(function):
    def traced(function, arguments, keywords):
        return function(*arguments, **keywords)

    static = paddle.jit.to_static(traced, full_graph=True)
    return lambda *arguments, **keywords: static(function, arguments, keywords)

x_values = np.random.default_rng(0).uniform(-1, 1, [2, 3]).astype("float32")
y_values = np.random.default_rng(1).integers(0, 2, [2]).astype("int64")

x = paddle.to_tensor(x_values, stop_gradient=False)
y = paddle.to_tensor(y_values)
results = paddle.utils.flatten(compiled(part_of_the_model)(x, y))
b_out, c_out = results[0], results[1]
c_out.backward(paddle.to_tensor(np.array([[0.5, 1.5, 1.0], [-1.25, 0.75, 0.25]], "float32")))
