# The eigenvalues of an empty complex matrix keep its complex dtype.
# eigh, output check, eager path, complex128, cpu: Eigenvalues: dtype is complex128, expected
# float64.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_eigenvalues.py::TestEigh::test[witness-eigenvalues-of-empty-matrix-are-complex]

import numpy as np
import paddle

x = paddle.to_tensor(np.zeros([0, 0], "complex128"))
eigenvalues = paddle.utils.flatten(paddle.linalg.eigh(x))[0]
got, expected = eigenvalues.numpy().dtype, "float64"
assert got == expected, f"got {got}, expected {expected}"
