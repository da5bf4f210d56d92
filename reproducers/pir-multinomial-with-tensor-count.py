# PIR takes num_samples as a tensor, and then refuses it because its value is not known when the
# program is built.
# multinomial, output check, pir path, float64, cpu: raised ValueError: (InvalidArgument) The number
# of samples should be > 0, but got -1. [Hint: Expected ... The attribute num_samples is passed as a
# tensor.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/random/test_discrete.py::TestMultinomial::test_without_replacement

import numpy as np
import paddle

paddle.enable_static()
with paddle.pir_utils.IrGuard():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("X", [5000, 5], "float64")
        out = paddle.multinomial(x, num_samples=paddle.assign(paddle._C_ops.full([1], 2, paddle.pir.core.convert_np_dtype_to_dtype_("int64"), paddle.CPUPlace())))
        fetch = {"Out": out}
    feed = {"X": np.resize(np.array([1.0, 0.0, 3.0, 4.0, 2.0]), [5000, 5])}
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]))
