"""eigh, eigvalsh, eig and eigvals. Vectors are not unique, so properties judge them."""

import numpy as np

from optest import OpSweep, Sample

from . import matrices
from .matrices import adjoint, assert_close, fixed, identity_like


def spectrum(x):
    return np.arange(x.shape[-1]) - 1.5


def with_unlike_triangles(x):
    """Each triangle stands for another Hermitian matrix, so reading the wrong one shows."""
    rows, columns = np.indices(x.shape[-2:])
    signs = np.where(columns > rows, (-1) ** (rows + columns), 1)
    return matrices.with_eigenvalues(x, spectrum(x)) * signs


def from_triangle(x, UPLO):
    x = x if UPLO == "L" else adjoint(x)
    return np.tril(x) + adjoint(np.tril(x, -1))


class Hermitian(OpSweep):
    takes = {"X": "*batch n n", "UPLO": ["L", "U"]}
    samples = [
        {"X": (10, 10), "UPLO": "L"},
        Sample({"X": (2, 3, 3), "UPLO": "L"}, "batch"),
        Sample({"X": (6, 6), "UPLO": "U"}, "upper-and-complex", "complex128"),
        Sample(
            {"X": matrices.hermitian(fixed(), (4, 4), [0, 1, 2, 2]), "UPLO": "L"},
            "repeated-and-zero-values",
            "float32",
            no_gradient=["X"],
        ),
    ]
    refuses = [{"X": (3, 4), "UPLO": "L"}]
    prepare = {"X": lambda x: with_unlike_triangles(x) if x.shape[-1] == x.shape[-2] else x}
    undefined = matrices.NOT_FINITE

    def judge_outputs(outputs, expected, x, UPLO):
        w, v = outputs["Eigenvalues"], outputs["Eigenvectors"]
        assert_close(w, expected["Eigenvalues"])
        matrices.assert_orthonormal_columns(v)
        assert_close(v * w[..., None, :] @ adjoint(v), from_triangle(x, UPLO))


# Differences would move one triangle alone, so the gradients are stated among Hermitian matrices.
# They are those of first-order perturbation theory.


def eigh(x, UPLO):
    return tuple(np.linalg.eigh(x, UPLO))


def of_values(cotangents, outputs, x, UPLO):
    _, v = eigh(x, UPLO)
    return {"X": v * cotangents["Eigenvalues"][..., None, :] @ adjoint(v)}


class TestEigh(Hermitian):
    op_type = "eigh"
    reference = eigh

    def reference_gradient(cotangents, outputs, x, UPLO):
        w, v = outputs["Eigenvalues"], outputs["Eigenvectors"]
        turn = adjoint(v) @ cotangents["Eigenvectors"]
        gaps = np.where(identity_like(v), np.inf, w[..., None, :] - w[..., None])
        of_vectors = v @ ((turn - adjoint(turn)) / (2 * gaps)) @ adjoint(v)
        return {"X": of_values(cotangents, outputs, x, UPLO)["X"] + of_vectors}


class TestEigvalsh(Hermitian):
    op_type = "eigvalsh"
    no_gradient = ["Eigenvectors"]  # they are only saved for the backward pass
    reference = eigh
    reference_gradient = of_values


class TestEigvalshInInference(OpSweep):
    op_type = "eigvalsh"
    samples = [{"X": (2, 3, 3), "UPLO": "U", "is_test": True}]
    no_gradient, edges = ["X"], False
    not_compared = {"Eigenvectors": "only the backward pass needs them"}
    prepare = Hermitian.prepare

    def reference(x, UPLO, is_test):
        return {"Eigenvalues": np.linalg.eigvalsh(x, UPLO)}


def similar_to(core, x):
    basis = matrices.invertible(np.tanh(x.real) + (x - x.real))
    return basis @ core @ np.linalg.inv(basis)


def with_distinct_values(x):
    if x.shape[-1] != x.shape[-2]:
        return x
    slant = 1 + 0.5j if x.dtype.kind == "c" else 1
    return similar_to(np.diag(slant * spectrum(x)), matrices.finite(x))


def assert_spectrum(got, right):
    """The order is free. They are sorted along a slanted line, where conjugates do not tie."""
    assert_close(
        *(np.take_along_axis(w, np.argsort(w.real + w.imag / 16), -1) for w in (got, right))
    )


ROTATION = similar_to(
    np.array([[1.0, -2, 0], [2, 1, 0], [0, 0, 0]]), matrices.normal(fixed(), (3, 3))
)


class General(OpSweep):
    takes = {"X": "*batch n n"}
    samples = [
        {"X": (4, 4)},
        Sample({"X": (10, 10)}, "real-values"),
        Sample({"X": (2, 3, 3)}, "batch"),
        Sample({"X": ROTATION}, "conjugate-pair-and-zero", "float32"),
        Sample({"X": np.array([[1, np.inf], [np.inf, 1]])}, "infinite-elements"),
    ]
    refuses = [{"X": (3, 4)}]
    prepare = {"X": with_distinct_values}
    undefined = matrices.NOT_FINITE


class TestEig(General):
    op_type = "eig"
    no_gradient = ["Eigenvectors"]  # their phases are free

    def reference(x):
        return tuple(np.linalg.eig(matrices.finite(x).astype(complex)))

    def reference_gradient(cotangents, outputs, x):
        """The order of the eigenvalues is free, and differences in float64 may have another."""
        values, vectors = np.linalg.eig(x.astype(complex))
        own = (
            abs(values[..., None] - outputs["Eigenvalues"][..., None, :]).argmin(-1)
            if x.size
            else values.astype(int)
        )
        weights = np.take_along_axis(cotangents["Eigenvalues"], own, -1)
        adjoint = vectors.conj().swapaxes(-1, -2)
        gradient = np.linalg.solve(adjoint, weights[..., None] * adjoint)
        return {"X": gradient if np.iscomplexobj(x) else gradient.real}

    def judge_outputs(outputs, expected, x):
        w, v = outputs["Eigenvalues"], outputs["Eigenvectors"]
        assert_spectrum(w, expected["Eigenvalues"])
        assert_close(v * w[..., None, :], x @ v)
        assert_close(np.linalg.norm(v, axis=-2), np.ones(w.shape))


class TestEigvals(General):
    op_type = "eigvals"
    no_gradient = ["X"]

    def reference(x):
        return np.linalg.eigvals(matrices.finite(x).astype(complex))

    def judge_outputs(outputs, expected, x):
        assert_spectrum(outputs["Out"], expected["Out"])
