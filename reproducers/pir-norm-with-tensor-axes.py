# In PIR, two different axes that are given as a tensor are refused as duplicates.
# frobenius_norm, output check, pir path, float64, cpu: raised ValueError: (InvalidArgument) Axis
# contains duplicate dimensions. Dimension 1 appears more than once in axis. ... The attribute dim
# is passed as a tensor.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_norms.py::TestFrobeniusNorm::test[witness-pir-norm-with-tensor-axes]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("X", [1, 1], "float64")
    out = paddle._C_ops.frobenius_norm(x, paddle.assign(paddle._C_ops.full_int_array([0, 1], paddle.pir.core.convert_np_dtype_to_dtype_("int64"), paddle.CPUPlace())), False, False)
    fetch = {"Out": out}
feed = {"X": np.array([[1.0]])}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]))
