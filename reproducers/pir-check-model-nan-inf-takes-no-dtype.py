# PIR checks the input against an empty list of dtypes, and so refuses all.
# check_model_nan_inf, output check, pir path, float64, cpu: raised ValueError: (InvalidArgument)
# Check data type error for op: enable_check_model_nan_inf, input: x, x.dtype is ...
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_finiteness.py::TestCheckModelNanInf::test[witness-pir-check-model-nan-inf-takes-no-dtype]

import numpy as np
import paddle

def python_api(x, flag):
    return paddle._C_ops.enable_check_model_nan_inf(x, flag)

paddle.enable_static()
with paddle.pir_utils.IrGuard():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("x", [], "float64")
        out = python_api(x=x, flag=0)
        fetch = {"out": out}
    feed = {"x": np.array(1.0)}
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["out"]))
