# In PIR, a signal without a batch axis gets one in the result, since the squeeze in place has no
# effect there.
# api.stft, output check, pir path, float64, cpu: Out: shape is [1, 5, 3], expected [5, 3].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/signal/test_frames.py::TestStftFunction::test[witness-static-stft-keeps-batch-axis]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = paddle.static.data("x", [5], "float64")
    out = paddle.signal.stft(x=x, n_fft=8)
    fetch = {"Out": out}
feed = {"x": np.array([1.0, 2.0, 4.0, 3.0, 0.5])}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = np.array(results["Out"]).shape, (5, 3)
assert got == expected, f"got {got}, expected {expected}"
