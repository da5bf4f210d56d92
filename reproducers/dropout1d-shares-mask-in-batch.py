# dropout1d draws one mask for the whole batch, so every sample loses the same channels.
# api.dropout1d, output check, eager path, float32, cpu: the checker raised AssertionError: not the
# distribution: counted 6, for about 0.0 (laws.py:24).
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/random/test_dropout.py::TestDropout1dMasks::test[float32]

import numpy as np
import paddle

paddle.seed(1624138040)
input = paddle.to_tensor(np.resize(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0, 4.5], "float32"), [8, 6, 1]))
out = paddle.utils.flatten(paddle.nn.functional.dropout1d(input=input, p=0.5))[0]
rejected = {
    "Out": np.array([
        2.0, 0.0, 0.0, 6.0, 0.0, 0.0, 3.0, 0.0, 0.0, 12.0, 0.0, 0.0, 9.0, 0.0, 0.0, 8.0, 0.0,
        0.0, 10.0, 0.0, 0.0, 5.0, 0.0, 0.0, 16.0, 0.0, 0.0, 4.0, 0.0, 0.0, 1.0, 0.0, 0.0, 14.0,
        0.0, 0.0, 7.0, 0.0, 0.0, 2.0, 0.0, 0.0, 6.0, 0.0, 0.0, 3.0, 0.0, 0.0,
    ], "float32").reshape([8, 6, 1]),
}
got, expected = {"Out": out.numpy()}, "others, since the checker raised AssertionError: not the distribution: counted 6, for about 0.0 (laws.py:24)"
assert not all(np.array_equal(got[n], rejected[n], equal_nan=True) for n in got), f"got {got}, expected {expected}"
