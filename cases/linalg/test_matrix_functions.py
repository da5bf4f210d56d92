"""Functions of one matrix, or of a batch of them."""

import numpy as np
import paddle
import scipy.linalg

from cases.linalg.matrices import hermitian, invertible, normal, with_singular_values
from optest import OpSweep, OpTest

# Elimination meets an exact zero in the first two, and exchanges rows once in the last.
SINGULAR_AND_NOT = np.array([[[1.0, 2], [2, 4]], [[0, 0], [0, 0]], [[0, 2], [3, 1]]])


class TestTrace(OpSweep):
    op_type = "trace"
    samples = [
        {"Input": (11, 11)},
        {"Input": (3, 4, 5), "offset": 1, "axis1": 2, "axis2": 0},
        {"Input": (3, 5), "offset": -1},
        {"Input": (3, 5), "offset": 6},
    ]
    # Sums of eighths are exact in float16, so only the test below depends on how they add up.
    prepare = {"Input": lambda x: np.round(8 * x) / 8}

    def reference(x, offset=0, axis1=0, axis2=1):
        return np.trace(x, offset, axis1, axis2, dtype=x.dtype)

    def test_small_float16_terms_after_a_large_one(self):
        self.inputs = {"Input": np.diag(np.float16([2048] + 16 * [1]))}
        self.outputs = {"Out": np.float16(2064)}
        self.check_output()


class OfInvertible(OpSweep):
    prepare = {"Input": invertible}
    undefined = {"inf": "what elimination makes of an infinity depends on its order"}


class TestInverse(OfInvertible):
    op_type = "inverse"
    samples = [{"Input": (3, 6, 6)}, {"Input": (4, 4)}]

    def reference(x):
        return np.linalg.inv(x)


class TestDeterminant(OfInvertible):
    op_type = "determinant"
    samples = [{"Input": (3, 6, 6)}, {"Input": (5, 5)}, {"Input": SINGULAR_AND_NOT}]

    def reference(x):
        return np.linalg.det(x)


class LogDeterminant:
    """`check` compares the outputs, and `check_slope` the gradient of the logarithm."""

    def test_batch(self):
        self.check(invertible(normal(self.rng, (3, 6, 6))))
        self.check_slope()

    def test_one_complex_matrix(self):
        self.check(invertible(normal(self.rng, (4, 4), "complex128")))
        self.check_slope()

    def test_singular(self):
        self.check(SINGULAR_AND_NOT)

    def test_determinant_beyond_float32(self):
        self.check(np.float32(1e10 * invertible(normal(self.rng, (5, 5)))))


class TestSlogdet(LogDeterminant, OpTest):
    op_type = "slogdeterminant"

    def check(self, x):
        self.inputs, self.outputs = {"Input": x}, {"Out": np.stack(np.linalg.slogdet(x))}
        self.check_output()

    def check_slope(self):
        self.check_grad(["Input"], "Out")


class TestSlogdetWithTwoOutputs(LogDeterminant, OpTest):
    op_type = "slogdet_v2"

    def check(self, x):
        sign, logarithm = np.linalg.slogdet(x)
        self.inputs, self.outputs = {"x": x}, {"sign": sign, "logdet": logarithm}
        self.check_output()

    def check_slope(self):
        self.check_grad(["x"], "logdet")


class TestMatrixPower(OpTest):
    op_type = "matrix_power"

    def check(self, n, shape=(4, 4), dtype="float64"):
        x = (invertible(normal(self.rng, shape, dtype)) / 3).astype(dtype)
        self.inputs, self.attrs = {"X": x}, {"n": n}
        self.outputs = {"Out": np.linalg.matrix_power(x, n)}
        self.check_output()
        self.check_grad(["X"], "Out")

    def test_batch(self):
        self.check(7, (3, 6, 6))

    def test_zeroth(self):
        self.check(0)

    def test_negative_in_float32(self):
        self.check(-3, dtype="float32")

    def test_complex(self):
        self.check(2, dtype="complex128")


class TestMatrixExp(OpTest):
    python_api = "paddle.linalg.matrix_exp"

    def check(self, x):
        self.inputs, self.outputs = {"x": x}, {"Out": scipy.linalg.expm(x)}
        self.check_output()

    def test_small_and_large_norms(self):
        self.check(normal(self.rng, (3, 6, 6)) * np.reshape([0.001, 0.2, 3], (3, 1, 1)))


class TestPinv(OpTest):
    python_api = paddle.linalg.pinv

    def check(self, x, **attrs):
        self.inputs, self.attrs = {"x": x}, attrs
        self.outputs = {"Out": np.linalg.pinv(x, **attrs)}
        self.check_output()

    def test_batch_of_tall_matrices(self):
        self.check(with_singular_values(self.rng, (3, 9, 4), [4, 3, 2, 1]))
        self.check_grad(["x"], "Out")

    def test_small_singular_values_are_cut_off(self):
        self.check(with_singular_values(self.rng, (4, 5), [4, 3, 0.25, 0]), rcond=0.125)

    def test_hermitian(self):
        self.check(hermitian(self.rng, (3, 3), [-2, 1, 3], "complex128"), hermitian=True)


class TestCov(OpTest):
    python_api = paddle.linalg.cov

    def check(self, x, weights, **attrs):
        self.inputs, self.attrs = {"x": x, **weights}, attrs
        self.outputs = {"Out": np.cov(x, **weights, **attrs)}
        self.check_output()
        self.check_grad(["x"], "Out")

    def test_variables_in_rows(self):
        self.check(normal(self.rng, (5, 20)), {})

    def test_biased_with_variables_in_columns(self):
        self.check(normal(self.rng, (6, 3)), {}, rowvar=False, ddof=False)

    def test_weights(self):
        weights = {"fweights": np.array([1, 3, 2, 1]), "aweights": np.array([0.5, 1, 2, 0.25])}
        self.check(normal(self.rng, (3, 4)), weights)
