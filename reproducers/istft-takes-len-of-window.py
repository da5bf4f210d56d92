# In PIR, stft and istft raise whenever a window is given, since they call len() on it.
# api.stft, output check, pir path, float64, cpu: raised TypeError: object of type
# 'paddle.base.libpaddle.pir.Value' has no len().
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/signal/test_frames.py::TestStftFunction::test[witness-istft-takes-len-of-window]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [1, 6], "float64")
    window = paddle.static.data("window", [1], "float64")
    out = paddle.signal.stft(x=x, window=window, n_fft=8, win_length=1)
    fetch = {"Out": out}
feed = {"x": np.array([[1.0, 2.0, 4.0, 3.0, 0.5, 5.0]]), "window": np.array([1.5])}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]))
