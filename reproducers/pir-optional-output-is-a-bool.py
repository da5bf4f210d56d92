# The PIR function returns a bool in the place of each optional output.
# moving_average_abs_max_scale, output check, pir path, float32, cpu: raised BadResult: OutState: a
# bool came back, not a tensor.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/quantization/test_fake_quantization.py::TestMovingAverageAbsMaxScale::test[witness-pir-optional-output-is-a-bool]

import numpy as np
import paddle

class BadResult(ValueError): ...

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("X", [], "float32")
    in_accum = paddle.static.data("InAccum", [1], "float32")
    in_state = paddle.static.data("InState", [1], "float32")
    results = paddle.utils.flatten(paddle._C_ops.moving_average_abs_max_scale(x, in_accum, in_state, 0.75, False))
    if not all(each is None or hasattr(each, "dtype") for each in results):
        raise BadResult("OutState: a bool came back, not a tensor")
    out = results[0]
    fetch = {"Out": out}
feed = {
    "X": np.array(1.0, "float32"), "InAccum": np.array([2.5], "float32"),
    "InState": np.array([1.5], "float32"),
}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]))
