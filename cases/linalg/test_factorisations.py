"""cholesky, lu, lu_unpack, qr, and householder_product and ormqr, which build on qr."""

import numpy as np
import scipy.linalg

from optest import Input, OpSweep, Sample

from . import matrices
from .matrices import FLAG, NOT_FINITE, adjoint, identity_like, invertible


def packed_lu(x):
    """L and U in one matrix, the row exchanges counted from 1, and the first zero pivot or 0."""
    (getrf,) = scipy.linalg.get_lapack_funcs(["getrf"], [x])
    lu, infos = np.empty_like(x), np.zeros(x.shape[:-2], "int32")
    rows = np.zeros((*x.shape[:-2], min(x.shape[-2], x.shape[-1])), "int32")
    for at in np.ndindex(x.shape[:-2]) if x.size else ():
        lu[at], rows[at], infos[at] = getrf(x[at])
    return lu, rows + 1, infos


def reflections(x, tau):
    """The square product of the reflections, whose vectors lie below the diagonal of `x`."""
    matrices.require(x.shape[-2] >= x.shape[-1] >= tau.shape[-1], "there are too many columns")
    matrices.require(x.shape[:-2] == tau.shape[:-1], "the batches differ")
    vectors = np.tril(x, -1) + identity_like(x)
    q = np.broadcast_to(np.eye(x.shape[-2], dtype=x.dtype), (*x.shape[:-1], x.shape[-2]))
    for i in range(tau.shape[-1]):
        v = vectors[..., i : i + 1]
        q = q - tau[..., i, None, None] * (q @ v @ adjoint(v))
    return q


class TestCholesky(OpSweep):
    op_type = "cholesky"
    takes = {"X": "*batch n n", "upper": FLAG}
    samples = [{"X": (3, 6, 6)}, {"X": (5, 5), "upper": True}]
    refuses = [Sample({"X": np.array([[1.0, 2], [2, 1]])}, "indefinite")]
    prepare = {"X": lambda x: matrices.with_eigenvalues(x, np.linspace(1, 4, x.shape[-1]))}
    undefined = NOT_FINITE

    def reference(x, upper=False):
        return matrices.transposed(np.linalg.cholesky(x), upper)

    def reference_gradient(cotangents, outputs, x, upper=False):
        """Among symmetric matrices. Differences would move one triangle alone."""
        lower = np.linalg.cholesky(x)
        inner = adjoint(lower) @ matrices.transposed(cotangents["Out"], upper)
        inner = np.tril(inner) + adjoint(np.tril(inner, -1))
        inverse = np.linalg.inv(lower)
        return {"X": adjoint(inverse) @ inner @ inverse / 2}


class TestLu(OpSweep):
    op_type = "lu"
    takes = {"X": "*batch m n"}
    samples = [
        {"X": (3, 6, 6)},
        {"X": (2, 5, 3)},
        {"X": (2, 3, 5)},
        Sample({"X": (3, 3)}, "one-matrix"),
        Sample(
            {"X": np.array([[[1.0, 2], [2, 4]], [[0, 1], [0, 2]]])}, "singular", no_gradient=["X"]
        ),
    ]
    refuses = [{"X": np.ones(4)}]
    prepare = {"X": invertible}
    undefined = NOT_FINITE
    reference = packed_lu


class TestLuUnpack(OpSweep):
    op_type = "lu_unpack"
    takes = {"X": "*batch m n", "Pivots": Input("*batch min(m,n)", dtype="int32")}
    samples = [
        {"X": (3, 6, 6), "Pivots": (3, 6)},
        Sample({"X": (5, 3), "Pivots": (3,)}, "tall"),
        Sample({"X": (3, 5), "Pivots": (3,)}, "wide"),
    ]
    no_gradient = ["Pmat"]

    def prepare(inputs):
        """Row i is exchanged with itself or a later one, counted from 1."""
        rows = np.arange(inputs["Pivots"].shape[-1])
        return {"Pivots": 1 + rows + inputs["Pivots"] % np.maximum(inputs["X"].shape[-2] - rows, 1)}

    def reference(x, pivots):
        *batch, m, n = x.shape
        k = min(m, n)
        matrices.require(pivots.shape == (*batch, k), "each step has one pivot")
        p = np.tile(np.eye(m, dtype=x.dtype), (*batch, 1, 1))
        for *at, i in np.ndindex(pivots.shape):
            matrix, other = p[tuple(at)], pivots[(*at, i)] - 1
            matrix[:, [i, other]] = matrix[:, [other, i]]
        return p, np.tril(x, -1)[..., :k] + np.eye(m, k), np.triu(x)[..., :k, :]


class TestLuUnpackInPart(TestLuUnpack):
    square = {"X": (3, 3), "Pivots": (3,)}
    samples = [
        Sample(square | {"unpack_pivots": False}, "factors"),
        Sample(square | {"unpack_ludata": False}, "permutation"),
    ]
    no_gradient, dtypes, edges = ["X"], ["float64"], False
    not_compared = dict.fromkeys(["Pmat", "L", "U"], "the call does not ask for it")

    def prepare(inputs, **_):
        return TestLuUnpack.prepare(inputs)

    def reference(x, pivots, unpack_pivots=True, unpack_ludata=True):
        p, *factors = TestLuUnpack.reference(x, pivots)
        return p if unpack_pivots else None, *(each if unpack_ludata else None for each in factors)


class TestQr(OpSweep):
    op_type = "qr"
    takes = {"X": "*batch m n", "mode": ["reduced"]}
    samples = [
        {"X": (3, 9, 4), "mode": "reduced"},
        {"X": (3, 5), "mode": "reduced"},
        Sample(
            {
                "X": matrices.with_singular_values(matrices.fixed(), (2, 5, 3), [2, 1, 0]),
                "mode": "complete",
            },
            "complete-and-singular",
            "float32",
            no_gradient=["X"],
        ),
        Sample(
            {"X": (0, 1, 1, 1, 1, 1), "mode": "reduced"},
            "empty-batch-of-six-axes",
            dtype="complex64",
        ),
    ]
    refuses = [{"X": (3, 3), "mode": "other"}]
    prepare = {"X": matrices.spread}
    undefined = NOT_FINITE

    def reference(x, mode):
        return tuple(np.linalg.qr(x, mode))

    def judge_outputs(outputs, expected, x, mode):
        """The signs of R's rows are free."""
        matrices.assert_orthonormal_columns(outputs["Q"])
        matrices.assert_close(outputs["Q"] @ outputs["R"], x)
        assert not np.tril(outputs["R"], -1).any(), "R is not triangular"


class OfReflections(OpSweep):
    domain = {"x": (-1, 1), "tau": (0, 1)}
    undefined = dict.fromkeys(["nan", "inf"], "it spreads further if the zeros are multiplied too")


class TestHouseholderProduct(OfReflections):
    python_api = "paddle.linalg.householder_product"
    # Python loops over the batch, and a static program grows with it.
    takes = {"x": "*batch m n", "tau": "*batch k", "batch": range(3)}
    samples = [
        {"x": (4, 3), "tau": (2,)},
        {"x": (2, 17, 3), "tau": (2, 1)},
        Sample({"x": (3, 2), "tau": (2,)}, "complex", "complex128"),
    ]
    refuses = [{"x": (2, 3), "tau": (2,)}]

    def reference(x, tau):
        return reflections(x, tau)[..., : x.shape[-1]]


class TestOrmqr(OfReflections):
    python_api = "paddle.linalg.ormqr"
    takes = {
        "x": "*batch m m",
        "tau": "*batch m",
        "y": "*batch m n",
        "transpose": FLAG,
        "batch": range(3),
        "m": range(5),
    }
    samples = [
        {"x": (3, 3), "tau": (3,), "y": (3, 4)},
        {"x": (2, 2, 2), "tau": (2, 2), "y": (2, 25, 2), "left": False, "transpose": True},
        Sample({"x": (3, 2), "tau": (2,), "y": (3, 4), "transpose": True}, "fewer-reflections"),
        Sample({"x": (2, 2), "tau": (2,), "y": (2, 3), "transpose": True}, "complex", "complex128"),
        Sample(
            {"x": (1, 1), "tau": (1,), "y": (1, 1), "transpose": False},
            "one-complex-reflection",
            dtype="complex128",
        ),
    ]

    def reference(x, tau, y, left=True, transpose=False):
        q = adjoint(reflections(x, tau)) if transpose else reflections(x, tau)
        return q @ y if left else y @ q
