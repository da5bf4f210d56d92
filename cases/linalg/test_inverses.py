"""inverse, cholesky_inverse and pinv."""

import numpy as np

from optest import OpSweep, Sample

from . import matrices
from .matrices import ELIMINATION, FLAG, adjoint, fixed, transposed


class TestInverse(OpSweep):
    op_type = "inverse"
    takes = {"Input": "*batch n n"}
    samples = [{"Input": (3, 6, 6)}, {"Input": (4, 4)}]
    refuses = [{"Input": (3, 4)}, Sample({"Input": np.ones((2, 2))}, "singular")]
    prepare = {"Input": matrices.invertible}
    undefined = {**ELIMINATION, "nan": "how far a NaN spreads depends on the pivots"}

    def reference(x):
        return np.linalg.inv(x)


class TestCholeskyInverse(OpSweep):
    python_api = "paddle.linalg.cholesky_inverse"
    takes = {"x": "n n", "upper": FLAG}
    samples = [{"x": (10, 10)}, {"x": (3, 3), "upper": True}]
    refuses = [{"x": (3, 4)}]
    undefined = ELIMINATION

    def prepare(inputs, upper=False):
        return {"x": transposed(np.tril(matrices.dominant(inputs["x"])), upper)}

    def reference(x, upper=False):
        matrices.require_square(x)
        return np.linalg.inv(adjoint(x) @ x if upper else x @ adjoint(x))


class TestPinv(OpSweep):
    python_api = "paddle.linalg.pinv"
    dtypes = matrices.REAL_AND_COMPLEX
    takes = {"x": "*batch m n", "rcond": [1e-15, 2.0**-10]}
    samples = [
        {"x": (2, 5, 3)},
        {"x": (9, 12)},
        Sample(
            {"x": matrices.with_singular_values(fixed(), (4, 5), [4, 3, 0.25, 0]), "rcond": 0.125},
            "small-singular-values-are-cut-off",
        ),
        Sample(
            {"x": matrices.hermitian(fixed(), (3, 3), [-2, 1, 3], "complex128"), "hermitian": True},
            "hermitian",
            "complex128",
            no_gradient=["x"],  # differences would leave the Hermitian matrices
        ),
    ]
    prepare = {"x": matrices.spread}
    undefined = matrices.NOT_FINITE

    def reference(x, rcond=1e-15, hermitian=False):
        if rcond <= 0 and np.any(np.linalg.matrix_rank(x) < min(x.shape[-2:])):
            raise NotImplementedError("rounding decides whether a singular value is cut off")
        adjoint = x.conj().swapaxes(-1, -2)
        if hermitian and (x.shape != adjoint.shape or not np.allclose(x, adjoint)):
            raise NotImplementedError("the matrix is not Hermitian")
        return np.linalg.pinv(x, rcond, hermitian)
