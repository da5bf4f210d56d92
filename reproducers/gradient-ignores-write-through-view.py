# A write to a tensor changes its views too, but their gradients still flow as if it had not
# happened. The same holds for a write to a view.
# These calls go wrong on the path eager.
# It fails with Paddle 3.3.1, NumPy 2.4.6 and optest 0.3.0.

import numpy as np
import paddle

def part_of_the_model(x):
    y = paddle._C_ops.scale(x, 2.0, 0.0, True)
    v = paddle._C_ops.flatten(y, 0, 1)
    y[0, 0] = 9.0
    return v

x_values = np.random.default_rng(0).uniform(-1, 1, [2, 2]).astype("float32")

x = paddle.to_tensor(x_values, stop_gradient=False)
v_out = paddle.utils.flatten(part_of_the_model(x=x))[0]
v_out.backward(paddle.to_tensor(np.array([0.5, 0.25, 1.0, 1.5], "float32")))
got = (np.zeros([2, 2], "float32") if x.grad is None else x.grad.numpy())
expected = np.array([[0.0, 0.5], [2.0, 3.0]], "float32")
np.testing.assert_allclose(got, expected, rtol=0, atol=5e-05)
