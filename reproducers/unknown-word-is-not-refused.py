# An attribute that chooses a mode may have any text. The kernel then takes some mode or none, or
# the process dies.
# eigvalsh, refusal check, eager path, float64, cpu: it returns a result of shape [1], [1, 1], and
# should raise an error.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_eigenvalues.py::TestEigvalsh::test[witness-unknown-word-is-not-refused]

import numpy as np
import paddle

with np.testing.assert_raises(Exception):
    x = paddle.to_tensor(np.array([[1.0]]))
    print(paddle.linalg.eigvalsh(x))
