# In PIR, an input without axes aborts the process if the axis is a tensor whose value is not yet
# known.
# arg_min, output check, pir path, float64, cpu: the process dies or hangs. The attribute axis is
# passed as a tensor.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/search/test_search.py::TestArgmin::test[witness-argmax-of-0-d-with-tensor-axis]

import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("X", [], "float64")
    out = paddle.argmin(x, paddle.assign(paddle._C_ops.full([1], 0, paddle.pir.core.convert_np_dtype_to_dtype_("int64"), paddle.CPUPlace())), False, "int64")
    fetch = {"Out": out}
feed = {"X": np.array(1.0)}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]))
