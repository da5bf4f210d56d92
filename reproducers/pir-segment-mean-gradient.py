# In PIR, the gradient of the mean raises an internal error.
# segment_pool, grad check, pir path, float64, cpu: raised RuntimeError: PreconditionNotMetError:
# The meta data must be valid when call the mutable data function. ...
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/graph/test_message_passing.py::TestSegmentPool::test[witness-pir-segment-mean-gradient]

import numpy as np
import paddle
from paddle.autograd import ir_backward

paddle.enable_static()
with paddle.pir_utils.IrGuard():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("X", [1, 1], "float64")
        segment_ids = paddle.static.data("SegmentIds", [1], "int32")
        x.stop_gradient = False
        out = paddle.utils.flatten(paddle._C_ops.segment_pool(x, segment_ids, "MEAN"))[0]
        out_cotangent = paddle.static.data("Out.cotangent", out.shape, out.dtype)
        gradients = ir_backward.grad([out], [x], [out_cotangent], allow_unused=True)
        fetch = {"Out": out, "gradient of X": gradients[0]}
    feed = {
        "X": np.array([[1.0]]), "SegmentIds": np.array([3], "int32"),
        "Out.cotangent": np.array([[1.0], [3.0], [-2.0], [0.5]]),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]), np.array(results.get("gradient of X", np.zeros([1, 1], "float64"))))
