# In PIR, an integer step of 0 ends the process with a division by zero. Eager raises an error.
# range_tensor, refusal check, pir path, int32, cpu: the process dies or hangs.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/creation/test_ranges.py::TestRangeTensor::test[witness-range-divides-by-zero-step]

import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
with np.testing.assert_raises(Exception):
    paddle.enable_static()
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        start = paddle.static.data("start", [], "int32")
        end = paddle.static.data("end", [], "int32")
        step = paddle.static.data("step", [], "int32")
        out = paddle.range(start=start, end=end, step=step, dtype=paddle.pir.core.convert_np_dtype_to_dtype_("int32"))
        fetch = {"Out": out}
    feed = {
        "start": np.array(2, "int32"), "end": np.array(-3, "int32"),
        "step": np.array(0, "int32"),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
    paddle.disable_static()
    print(np.array(results["Out"]))
