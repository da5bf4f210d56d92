# inplace_pass does not know that the result of share_data, or of a branch that returns an outer
# tensor as it is, has the memory of that tensor. A later operator then overwrites it while it is
# still needed.
# These calls go wrong on the path pir, and not without inplace_pass.
# It fails with Paddle 3.3.1, NumPy 2.4.6 and optest 0.3.0.

import numpy as np
import paddle

def part_of_the_model(x):
    a = paddle._C_ops.sin(x)
    b = paddle._C_ops.share_data(a)
    c = paddle._C_ops.cos(b)
    return a, c

x_values = np.random.default_rng(0).uniform(-1, 1, [3]).astype("float32")

paddle.enable_static()
with paddle.pir_utils.IrGuard():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("x", [3], "float32")
        results = paddle.utils.flatten(part_of_the_model(x))
        a_out, c_out = results[0], results[1]
        fetch = {"a.out": a_out, "c.out": c_out}
    feed = {"x": x_values}
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()
got = np.array(results["a.out"])
expected = part_of_the_model(*map(paddle.to_tensor, [x_values]))[0].numpy()
np.testing.assert_allclose(got, expected, rtol=0, atol=5.1e-05)
