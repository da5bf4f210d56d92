"""Singular values and eigenvalues. Vectors are not unique, so they are checked by property."""

import numpy as np

from cases.linalg.matrices import (
    adjoint,
    assert_close,
    assert_like,
    assert_orthonormal_columns,
    hermitian,
    identity_like,
    invertible,
    normal,
    with_singular_values,
)
from optest import OpTest

SPECTRUM = np.arange(10) - 3.5


class TestSvd(OpTest):
    op_type = "svd"

    def check(self, shape, values, full_matrices=False, dtype="float64"):
        x = with_singular_values(self.rng, shape, values, dtype)
        self.inputs, self.attrs = {"X": x}, {"full_matrices": full_matrices}
        self.outputs = dict(zip(("U", "S", "VH"), np.linalg.svd(x, full_matrices), strict=True))

        def is_a_decomposition(outputs):
            u, s, vh = outputs["U"], outputs["S"], outputs["VH"]
            assert_like(outputs, self.outputs)
            assert_close(s, self.outputs["S"])
            assert_orthonormal_columns(u)
            assert_orthonormal_columns(adjoint(vh))
            assert_close(u[..., : len(values)] * s[..., None, :] @ vh[..., : len(values), :], x)

        self.check_output_customized(is_a_decomposition)

    def test_tall_batch(self):
        self.check((3, 9, 4), [4, 3, 2, 1])
        self.check_grad(["X"], ["U", "S", "VH"])

    def test_wide(self):
        self.check((3, 5), [3, 2, 1])
        self.check_grad(["X"], ["U", "S", "VH"])

    def test_full_matrices(self):
        self.check((5, 3), [3, 2, 1], full_matrices=True)
        self.check_grad(["X"], "S")

    def test_complex(self):
        self.check((4, 3), [3, 2, 1], dtype="complex128")
        self.check_grad(["X"], "S")

    def test_repeated_and_zero_values_in_float32(self):
        self.check((4, 4), [2, 2, 1, 0], dtype="float32")


class TestSvdvals(OpTest):
    op_type = "svdvals"

    def check(self, shape, values, dtype="float64"):
        self.inputs = {"x": with_singular_values(self.rng, shape, values, dtype)}
        self.outputs = {"s": np.broadcast_to(values, (*shape[:-2], len(values))).astype(dtype)}
        self.check_output()
        self.check_grad(["x"], "s")

    def test_tall_batch(self):
        self.check((3, 9, 4), [4, 3, 2, 1])

    def test_wide_in_float32(self):
        self.check((3, 5), [3, 2, 1], "float32")


class Hermitian:
    def check(self, shape, values, uplo="L", dtype="float64"):
        """The other triangle holds noise, which must not be read."""
        x, noise = hermitian(self.rng, shape, values, dtype), normal(self.rng, shape, dtype)
        self.inputs = {"X": x + (np.triu(noise, 1) if uplo == "L" else np.tril(noise, -1))}
        self.attrs = {"UPLO": uplo}
        self.outputs = dict(zip(("Eigenvalues", "Eigenvectors"), np.linalg.eigh(x), strict=True))

        def is_a_decomposition(outputs):
            w, v = outputs["Eigenvalues"], outputs["Eigenvectors"]
            assert_like(outputs, self.outputs)
            assert_close(w, self.outputs["Eigenvalues"])
            assert_orthonormal_columns(v)
            assert_close(v * w[..., None, :] @ adjoint(v), x)

        self.check_output_customized(is_a_decomposition)

    # Differences would move one triangle alone, so the gradients are stated among Hermitian
    # matrices. They are those of first-order perturbation theory.

    def of_values(self, cotangents, _):
        v = self.outputs["Eigenvectors"]
        return [v * cotangents["Eigenvalues"][..., None, :] @ adjoint(v)]

    def of_values_and_vectors(self, cotangents, outputs):
        w, v = outputs["Eigenvalues"], outputs["Eigenvectors"]
        turn = adjoint(v) @ cotangents["Eigenvectors"]
        gaps = w[..., None, :] - w[..., None] + identity_like(v)
        of_vectors = v @ ((turn - adjoint(turn)) / (2 * gaps)) @ adjoint(v)
        return [self.of_values(cotangents, outputs)[0] + of_vectors]

    def test_one_matrix(self):
        self.check((10, 10), SPECTRUM)
        self.check_slope()

    def test_batch(self):
        self.check((2, 3, 3), [-1, 1, 2])
        self.check_slope()

    def test_upper_and_complex(self):
        self.check((6, 6), SPECTRUM[:6], "U", "complex128")
        self.check_grad(["X"], "Eigenvalues", user_defined_grads=self.of_values)

    def test_repeated_and_zero_values_in_float32(self):
        self.check((4, 4), [0, 1, 2, 2], dtype="float32")


class TestEigh(Hermitian, OpTest):
    op_type = "eigh"

    def check_slope(self):
        self.check_grad(["X"], list(self.outputs), user_defined_grads=self.of_values_and_vectors)


class TestEigvalsh(Hermitian, OpTest):
    op_type = "eigvalsh"

    def check_slope(self):
        self.check_grad(["X"], "Eigenvalues", user_defined_grads=self.of_values)


class General:
    """The order of the eigenvalues is free too."""

    def similar_to(self, core, batch=(), dtype="float64"):
        basis = invertible(normal(self.rng, (*batch, *core.shape), dtype))
        return (basis @ core @ np.linalg.inv(basis)).astype(dtype)

    def assert_spectrum(self, w, core):
        """Sorted along a slanted line, on which a conjugate pair does not tie."""
        got, right = (
            np.take_along_axis(each, np.argsort(each.real + each.imag / 16), -1)
            for each in (w, np.broadcast_to(np.linalg.eigvals(core), w.shape))
        )
        assert_close(got, right)

    def test_real_values(self):
        self.check(np.diag(SPECTRUM))

    def test_batch(self):
        self.check(np.diag([-1.0, 1, 2]), batch=(2,))

    def test_conjugate_pair_and_zero_in_float32(self):
        self.check(np.array([[1.0, -2, 0], [2, 1, 0], [0, 0, 0]]), dtype="float32")

    def test_complex(self):
        self.check(np.diag([-2 + 1j, 1j, 2]), dtype="complex128")


class TestEig(General, OpTest):
    op_type = "eig"

    def check(self, core, batch=(), dtype="float64"):
        x = self.similar_to(core, batch, dtype)
        like = x.astype(np.result_type(dtype, "complex64"))
        self.inputs, self.outputs = {"X": x}, {"Eigenvalues": like[..., 0], "Eigenvectors": like}

        def is_a_decomposition(outputs):
            w, v = outputs["Eigenvalues"], outputs["Eigenvectors"]
            assert_like(outputs, self.outputs)
            self.assert_spectrum(w, core)
            assert_close(v * w[..., None, :], x @ v)
            assert_close(np.linalg.norm(v, axis=-2), np.ones(w.shape))

        self.check_output_customized(is_a_decomposition)
        self.check_grad(["X"], "Eigenvalues")


class TestEigvals(General, OpTest):
    op_type = "eigvals"

    def check(self, core, batch=(), dtype="float64"):
        x = self.similar_to(core, batch, dtype)
        self.inputs = {"X": x}
        self.outputs = {"Out": x[..., 0].astype(np.result_type(dtype, "complex64"))}

        def is_the_spectrum(outputs):
            assert_like(outputs, self.outputs)
            self.assert_spectrum(outputs["Out"], core)

        self.check_output_customized(is_the_spectrum)
