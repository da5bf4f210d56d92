# If one operand of matmul has an unknown batch size and the other a batch of 1, it declares a
# batch of 1. A later operator then raises, and the decomposed gradient is not summed over the
# batch.
# These calls go wrong on the path prim.
# It fails with Paddle 3.3.1, NumPy 2.4.6 and optest 0.3.0.

import numpy as np
import paddle

def part_of_the_model(x, y, z):
    a = paddle._C_ops.matmul(x, y, False, False)
    b = paddle._C_ops.concat([a, z], 1)
    return b

from paddle.base import core

x_values = np.random.default_rng(0).uniform(-1, 1, [4, 3, 2]).astype("float32")
y_values = np.random.default_rng(1).uniform(-1, 1, [1, 2, 2]).astype("float32")
z_values = np.random.default_rng(2).uniform(-1, 1, [4, 3, 2]).astype("float32")

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [-1, 3, 2], "float32")
    y = paddle.static.data("y", [1, 2, 2], "float32")
    z = paddle.static.data("z", [4, 3, 2], "float32")
    b_out = part_of_the_model(x, y, z)
    results = [paddle.assign(b_out)]
    core._set_prim_forward_enabled(True)
    paddle.set_flags({"FLAGS_comp_skip_default_ops": False})
    [b_out] = paddle.decomposition.decompose(program, results)
    core._set_prim_forward_enabled(False)
    fetch = {"b.out": b_out}
feed = {"x": x_values, "y": y_values, "z": z_values}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()
