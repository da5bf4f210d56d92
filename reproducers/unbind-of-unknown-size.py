# Building it on an axis of unknown size aborts the process, where an error is due.
# unbind, meta check, pir path, float64, cpu: the process dies or hangs. The program declares some
# sizes as -1.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_split.py::TestUnbind::test[witness-unbind-of-unknown-size]

import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("X", [-1], "float64")
    out0 = paddle.utils.flatten(paddle.unbind(x))[0]
    fetch = {"Out0": out0}
feed = {"X": np.array([1.0])}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out0"]))
