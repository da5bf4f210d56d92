# For an empty batch, the two counts are never written.
# accuracy, output check, eager path, float64, cpu: wrong Accuracy, Correct and Total. It shows only
# in some runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_metrics.py::TestAccuracy::test[witness-accuracy-of-empty-batch]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

out = paddle.to_tensor(np.zeros([0, 1], "float64"))
indices = paddle.to_tensor(np.zeros([0, 1], "int64"))
label = paddle.to_tensor(np.zeros([0, 1], "int64"))
results = paddle.utils.flatten(paddle._C_ops.accuracy(out, indices, label))
accuracy, correct, total = results[0], results[1], results[2]
expected = np.array(np.nan, "float32")
np.testing.assert_allclose(accuracy.numpy(), expected, rtol=0, atol=0)
expected = np.array(0, "int32")
np.testing.assert_array_equal(correct.numpy(), expected)
expected = np.array(0, "int32")
np.testing.assert_array_equal(total.numpy(), expected)
