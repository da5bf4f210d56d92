# In a static program, the operator after set reads its result as if it were contiguous.
# These calls go wrong on the path pir.
# It fails with Paddle 3.3.1, NumPy 2.4.6 and optest 0.3.0.

import numpy as np
import paddle

def part_of_the_model(x, y):
    a = paddle._C_ops.set(x, y, [5, 4], [1, 5], 0)
    b = paddle._C_ops.sin(a)
    return b

x_values = np.random.default_rng(0).uniform(-1, 1, [3]).astype("float32")
y_values = np.random.default_rng(1).uniform(-1, 1, [4, 5]).astype("float32")

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [3], "float32")
    y = paddle.static.data("y", [4, 5], "float32")
    b_out = part_of_the_model(x, y)
    fetch = {"b.out": b_out}
feed = {"x": x_values, "y": y_values}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()
got = np.array(results["b.out"])
expected = part_of_the_model(*map(paddle.to_tensor, [x_values, y_values])).numpy()
np.testing.assert_allclose(got, expected, rtol=0, atol=3e-05)
