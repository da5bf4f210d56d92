"""Triangular factorisations."""

import numpy as np
import scipy.linalg

from cases.linalg import matrices
from cases.linalg.matrices import adjoint, hermitian, invertible, normal, with_singular_values
from optest import OpTest


def each_matrix(function, x):
    """The results of a function of one matrix, with the batch axes of `x` before them."""
    results = zip(*map(function, x.reshape(-1, *x.shape[-2:])), strict=True)
    return [np.reshape(each, x.shape[:-2] + np.shape(each[0])) for each in results]


def packed_lu(x):
    """L and U in one matrix, the row exchanges counted from 1, and the first zero pivot or 0."""
    (getrf,) = scipy.linalg.get_lapack_funcs(["getrf"], [x])
    lu, pivots, info = getrf(x)
    return lu, pivots + 1, np.int32(info)


class TestCholesky(OpTest):
    op_type = "cholesky"

    def check(self, shape, upper, dtype="float64"):
        x = hermitian(self.rng, shape, np.linspace(1, 4, shape[-1]), dtype)
        lower = np.linalg.cholesky(x)

        def among_symmetric_matrices(cotangents, _):
            """Differences would move one triangle alone, which leaves the domain."""
            inner = adjoint(lower) @ (adjoint(cotangents["Out"]) if upper else cotangents["Out"])
            inner = np.tril(inner) + adjoint(np.tril(inner, -1))
            inverse = np.linalg.inv(lower)
            return [adjoint(inverse) @ inner @ inverse / 2]

        self.inputs, self.attrs = {"X": x}, {"upper": upper}
        self.outputs = {"Out": adjoint(lower) if upper else lower}
        self.check_output()
        self.check_grad(["X"], "Out", user_defined_grads=among_symmetric_matrices)

    def test_lower_batch(self):
        self.check((3, 6, 6), upper=False)

    def test_upper_in_float32(self):
        self.check((5, 5), upper=True, dtype="float32")

    def test_one_element(self):
        self.check((1, 1), upper=False)


class TestLu(OpTest):
    op_type = "lu"

    def check(self, x):
        self.inputs = {"X": x}
        self.outputs = dict(zip(("Out", "Pivots", "Infos"), each_matrix(packed_lu, x), strict=True))
        self.check_output()

    def check_with_gradient(self, shape, dtype="float64"):
        self.check(invertible(normal(self.rng, shape, dtype)).astype(dtype))
        self.check_grad(["X"], "Out")

    def test_square_batch(self):
        self.check_with_gradient((3, 6, 6))

    def test_tall_in_float32(self):
        self.check_with_gradient((2, 5, 3), "float32")

    def test_wide_and_complex(self):
        self.check_with_gradient((2, 3, 5), "complex128")

    def test_singular(self):
        self.check(np.array([[[1.0, 2], [2, 4]], [[0, 1], [0, 2]]]))

    def test_one_matrix(self):
        self.check_with_gradient((3, 3))


class TestLuUnpack(OpTest):
    op_type = "lu_unpack"

    def check(self, shape, dtype="float64"):
        x = invertible(normal(self.rng, shape, dtype)).astype(dtype)
        lu, pivots, _ = each_matrix(packed_lu, x)
        p, lower, upper = each_matrix(scipy.linalg.lu, x)
        self.inputs = {"X": lu, "Pivots": pivots}
        self.outputs = {"Pmat": p.astype(dtype), "L": lower, "U": upper}
        self.check_output()
        self.check_grad(["X"], ["L", "U"])

    def test_square_batch(self):
        self.check((3, 6, 6))

    def test_tall_in_float32(self):
        self.check((5, 3), "float32")

    def test_wide_and_complex(self):
        self.check((3, 5), "complex128")


class TestQr(OpTest):
    """The signs of R's rows are free."""

    op_type = "qr"

    def check(self, shape, values, mode="reduced", dtype="float64"):
        x = with_singular_values(self.rng, shape, values, dtype)
        self.inputs, self.attrs = {"X": x}, {"mode": mode}
        self.outputs = dict(zip("QR", np.linalg.qr(x, mode), strict=True))

        def is_a_factorisation(outputs):
            matrices.assert_like(outputs, self.outputs)
            matrices.assert_orthonormal_columns(outputs["Q"])
            matrices.assert_close(outputs["Q"] @ outputs["R"], x)
            assert not np.tril(outputs["R"], -1).any(), "R is not triangular"

        self.check_output_customized(is_a_factorisation)

    def test_tall_batch(self):
        self.check((3, 9, 4), [4, 3, 2, 1])
        self.check_grad(["X"], ["Q", "R"])

    def test_wide(self):
        self.check((3, 5), [3, 2, 1])
        self.check_grad(["X"], ["Q", "R"])

    def test_complex(self):
        self.check((4, 3), [3, 2, 1], dtype="complex128")
        self.check_grad(["X"], ["Q", "R"])

    def test_complete_and_singular_in_float32(self):
        self.check((2, 5, 3), [2, 1, 0], "complete", "float32")
