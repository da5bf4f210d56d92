# PIR declares a result float32, whatever its dtype is. The gradient is then float32 too, or what
# follows raises.
# api.istft, output check, pir path, complex128, cpu: raised ValueError: InvalidArgumentError: The
# type of data we are trying to retrieve (float32) does not match the ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/signal/test_frames.py::TestIstft::test[witness-pir-declares-float32]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [5, 2], "complex128")
    out = paddle.signal.istft(x=x, n_fft=8)
    fetch = {"Out": out}
feed = {
    "x": np.array([1+4j, 2+3j, 4+0.5j, 3+5j, 0.5+1.5j, 5+7j, 1.5+2.5j, 7+6j, 2.5+3.5j, 6+8j]).reshape([5, 2]),
}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]))
