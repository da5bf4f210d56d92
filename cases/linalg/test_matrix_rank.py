"""matrix_rank with each kind of tolerance, and cond."""

import numpy as np
import paddle

from optest import Input, OpSweep, Sample

from . import matrices
from .matrices import NOT_FINITE, fixed, spread

IS_PADDLE_2 = paddle.__version__.startswith("2.")
BATCH = matrices.with_singular_values(
    fixed(), (2, 4, 6), np.array([[[8, 4, 2, 1]], [[2, 1, 0.25, 0.125]]])
)
EXACT = np.array([np.zeros((3, 4)), np.outer([1, 2, 4], [1, 0, 2, 1]), np.eye(3, 4) / 2**30])
INDEFINITE = matrices.hermitian(fixed(), (4, 4), [-3, -0.25, 0, 2])


def rank(x, atol=None, rtol=None, hermitian=False):
    values = np.linalg.svd(x, compute_uv=False, hermitian=hermitian)
    if atol is None and rtol is None:
        rtol = 1e-6  # no sample has a singular value near the default tolerance
    atol, rtol = (np.asarray(0 if each is None else each)[..., None] for each in (atol, rtol))
    bound = np.maximum(atol, rtol * values[..., :1])
    if (np.abs(values - bound) < 1e-5 * bound).any():
        raise NotImplementedError("rounding decides whether a value is above the tolerance")
    return (values > bound).sum(-1)


def between_the_values(tolerance):
    """`spread` makes whole singular values."""
    return np.floor(tolerance) + 0.5


class Rank(OpSweep):
    domain = dict.fromkeys(["atol_tensor", "atol"], (0, 4)) | {"rtol": (0, 0.2)}
    prepare = {"X": spread, "x": spread, "atol_tensor": between_the_values}
    prepare |= {"atol": between_the_values}
    undefined = NOT_FINITE
    # The examples in the documentation of each release show that dtype.
    returns = dict.fromkeys(["Out", "out"], "int32" if IS_PADDLE_2 else "int64")


class TestMatrixRank(Rank):
    op_type = "matrix_rank"
    takes = {"X": "*batch m n", "tol": [0.5, 1.5, 2.5]}
    samples = [
        {"X": (2, 4, 6), "tol": 1.5, "use_default_tol": False},
        Sample({"X": EXACT}, "default-tolerance", "float32"),
        Sample({"X": BATCH, "tol": 0.5, "use_default_tol": False}, "unequal-ranks"),
        Sample(
            {"X": INDEFINITE, "tol": 0.5, "use_default_tol": False, "hermitian": True},
            "negative-eigenvalues-count",
        ),
        Sample(
            {"X": BATCH, "TolTensor": np.array([3, 0.2]), "use_default_tol": False},
            "tolerance-as-an-input",
        ),
    ]

    def reference(x, tensor=None, tol=0.0, use_default_tol=True, hermitian=False):
        if tensor is not None and use_default_tol:
            raise NotImplementedError("it is not said which of the two wins")
        if tensor is not None and tensor.shape != x.shape[:-2]:
            raise NotImplementedError("it is not said how the tolerances broadcast")
        given = tol if tensor is None else tensor
        if not (use_default_tol or np.all(given)):
            raise NotImplementedError("without a tolerance, rounding decides")
        return rank(x, None if use_default_tol else given, hermitian=hermitian)


# A tolerance has the real dtype of the matrix's precision, so each complex dtype needs a class.


class TestMatrixRankTol(Rank):
    op_type = "matrix_rank_tol"
    dtypes = ["float32", "float64"]
    takes = {"x": "*batch m n", "atol_tensor": "*batch"}
    samples = [{"x": (2, 4, 6), "atol_tensor": (2,), "use_default_tol": False}]

    def reference(x, atol, use_default_tol):
        return rank(x, atol)


class TestMatrixRankAtTheDefaultTolerance(OpSweep):
    """The second singular value is above the given tolerance, and below the default one."""

    op_type = "matrix_rank_tol"
    samples = [{"x": np.diag([1, 1e-20]), "atol_tensor": np.array(0.0), "use_default_tol": True}]
    returns, dtypes, edges = Rank.returns, ["float64"], False

    def reference(x, atol, use_default_tol):
        return rank(x)


class TestMatrixRankTolOfComplex64(TestMatrixRankTol):
    dtypes = ["complex64"]
    takes = {"x": "*batch m n", "atol_tensor": Input("*batch", dtype="float32")}


class TestMatrixRankTolOfComplex128(TestMatrixRankTol):
    dtypes = ["complex128"]
    takes = {"x": "*batch m n", "atol_tensor": Input("*batch", dtype="float64")}


def with_tolerances(dtype):
    atol, rtol = Input("*batch", dtype=dtype), Input("*batch", dtype=dtype, optional=True)
    return {"x": "*batch m n", "atol": atol, "rtol": rtol}


class TestMatrixRankAtolRtol(Rank):
    op_type = "matrix_rank_atol_rtol"
    dtypes = ["float32", "float64"]
    takes = with_tolerances(None)
    samples = [
        {"x": (2, 4, 6), "atol": (2,), "rtol": (2,)},
        Sample(
            {"x": BATCH, "atol": np.array(0.75), "rtol": np.array([0.375, 0.01])},
            "the-larger-tolerance-holds",
        ),
        Sample(
            {"x": INDEFINITE, "atol": np.array(0.5), "rtol": None, "hermitian": True}, "hermitian"
        ),
    ]
    output_names = ["out"]
    reference = rank


class TestMatrixRankAtolRtolOfComplex64(TestMatrixRankAtolRtol):
    dtypes = ["complex64"]
    takes = with_tolerances("float32")


class TestMatrixRankAtolRtolOfComplex128(TestMatrixRankAtolRtol):
    dtypes = ["complex128"]
    takes = with_tolerances("float64")


class TestMatrixRankApi(Rank):
    python_api = "paddle.linalg.matrix_rank"
    takes = {"x": "*batch m n", "tol": [0.5, 1.5, 2.5]}
    samples = [
        {"x": (2, 4, 6), "tol": 1.5},
        Sample({"x": EXACT}, "default-tolerance"),
        Sample({"x": INDEFINITE, "tol": 0.5, "hermitian": True}, "negative-eigenvalues-count"),
        Sample({"x": BATCH, "atol": 0.75, "rtol": 0.375}, "two-tolerances", since="3.0"),
    ]
    refuses = [{"x": (4,)}]

    def reference(x, tol=None, hermitian=False, atol=None, rtol=None):
        if tol is not None and (atol, rtol) != (None, None):
            raise ValueError("the tolerance is given twice")
        return rank(x, atol if tol is None else tol, rtol, hermitian)


class TestCond(OpSweep):
    python_api = "paddle.linalg.cond"
    takes = {"x": "*batch n n", "p": ["fro", "nuc", 1, -1, 2, -2, np.inf, -np.inf]}
    samples = [
        {"x": (3, 6, 6)},
        {"x": (5, 3), "p": -2},
        *({"x": (2, 3, 3), "p": p} for p in ("fro", "nuc", 1, -np.inf)),
        *({"x": (3, 3), "p": p} for p in (-1, np.inf)),
    ]
    refuses = [{"x": (5, 3), "p": 1}]
    prepare = {"x": spread}
    undefined = NOT_FINITE
    reference = np.linalg.cond
