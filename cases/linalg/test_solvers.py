"""Linear systems: solve, triangular_solve, cholesky_solve, lu_solve and lstsq."""

import numpy as np
import scipy.linalg

from optest import Input, OpSweep, Sample

from . import matrices
from .matrices import ELIMINATION, FLAG, adjoint, dominant, identity_like, transposed


def solve(a, b):
    """NumPy 1 takes some matrices on the right for batches of vectors."""
    if b.ndim > 1 and b.shape == a.shape[:-1]:
        raise NotImplementedError("it may be a matrix or a batch of vectors")
    return np.linalg.inv(a) @ b


class TestSolve(OpSweep):
    op_type = "solve"
    takes = {"X": "~batch n n", "Y": "~batch n k"}
    samples = [
        {"X": (3, 6, 6), "Y": (3, 6, 2)},
        {"X": (4, 4), "Y": (4,)},
        {"X": (2, 1, 4, 4), "Y": (1, 3, 4, 2)},
    ]
    refuses = [{"X": (3, 4), "Y": (3, 2)}]
    prepare = {"X": matrices.invertible}
    undefined = ELIMINATION
    reference = solve


class TestTriangularSolve(OpSweep):
    op_type = "triangular_solve"
    takes = {"X": "~batch n n", "Y": "~batch n k"}
    takes |= {"upper": FLAG, "transpose": FLAG, "unitriangular": FLAG}
    samples = [
        {"X": (2, 4, 4), "Y": (2, 4, 3), "upper": True, "transpose": True},
        {"X": (2, 8, 8), "Y": (2, 8, 3), "upper": True},
        {"X": (4, 4), "Y": (4, 3), "upper": False, "transpose": True},
        Sample(
            {"X": (2, 4, 4), "Y": (3, 1, 4, 3), "upper": False, "unitriangular": True},
            "unit-diagonal-and-broadcast",
        ),
        Sample(
            {"X": (1, 1, 1, 1), "Y": (1, 1, 1, 1, 1), "upper": True, "transpose": True},
            "right-side-has-more-axes",
        ),
    ]
    refuses = [{"X": (3, 4), "Y": (3, 2), "upper": True}]
    prepare = {"X": dominant}
    undefined = {**ELIMINATION, "nan": "a NaN spreads further if the zeros are multiplied too"}

    def reference(a, b, upper, transpose=False, unitriangular=False):
        a = np.triu(a) if upper else np.tril(a)
        a = np.where(np.isinf(a), 1, a)  # see `undefined`. NumPy may call such a matrix singular
        return solve(transposed(np.where(unitriangular * identity_like(a), 1, a), transpose), b)


class TestCholeskySolve(OpSweep):
    op_type = "cholesky_solve"
    takes = {"X": "~batch n k", "Y": "~batch n n", "upper": FLAG}
    samples = [
        {"X": (3, 6, 2), "Y": (3, 6, 6)},
        {"X": (2, 4, 3), "Y": (4, 4), "upper": True},
        Sample({"X": (1, 1, 1, 1), "Y": (1, 1, 1)}, "right-side-has-more-axes"),
    ]
    undefined = TestTriangularSolve.undefined

    def prepare(inputs, upper=False):
        return {"Y": transposed(np.tril(dominant(inputs["Y"])), upper)}

    def reference(b, factor, upper=False):
        lower = np.tril(adjoint(factor) if upper else factor)
        return solve(lower @ adjoint(lower), b)


class TestCholeskySolveOfFullMatrix(TestCholeskySolve):
    samples = [Sample({"X": (4, 2), "Y": (4, 4)}, "other-triangle-is-ignored")]
    prepare = {"Y": dominant}
    dtypes, edges = ["float64"], False  # the class above has the rest


class TestLuSolve(OpSweep):
    op_type = "lu_solve"
    takes = {"b": "*batch n k", "lu": "*batch n n", "pivots": Input("*batch n", dtype="int32")}
    takes |= {"trans": ["N", "T", "C"]}
    samples = [
        {"b": (4, 3), "lu": (4, 4), "pivots": (4,), "trans": "N"},
        {"b": (3, 6, 2), "lu": (3, 6, 6), "pivots": (3, 6), "trans": "N"},
        Sample({"b": (4, 3), "lu": (4, 4), "pivots": (4,), "trans": "T"}, "transposed"),
        Sample({"b": (4, 3), "lu": (4, 4), "pivots": (4,), "trans": "C"}, "adjoint", "complex128"),
    ]
    undefined = TestTriangularSolve.undefined

    def prepare(inputs, trans):
        """Row i is exchanged with itself or a later one, counted from 1."""
        n = inputs["pivots"].shape[-1]
        rows = np.arange(n)
        return {"lu": dominant(inputs["lu"]), "pivots": 1 + rows + inputs["pivots"] % (n - rows)}

    def reference(b, lu, pivots, trans):
        matrices.require_square(lu)
        matrices.require(b.shape[:-1] == lu.shape[:-1] == pivots.shape, "the sizes differ")
        matrices.require(((pivots >= 1) & (pivots <= lu.shape[-1])).all(), "a pivot is no row")
        out = np.empty_like(b)
        for at in np.ndindex(b.shape[:-2]) if b.size else ():
            factors = lu[at], pivots[at] - 1
            out[at] = scipy.linalg.lu_solve(factors, b[at], "NTC".index(trans), check_finite=False)
        return out


class TestLstsq(OpSweep):
    op_type = "lstsq"
    takes = {"X": "*batch m n", "Y": "*batch m k", "driver": ["gelsd", "gelss"]}
    samples = [
        {"X": (2, 6, 3), "Y": (2, 6, 2), "driver": "gelsd", "rcond": 2.0**-10},
        {"X": (5, 3), "Y": (5, 2), "driver": "gelss", "rcond": 2.0**-10},
        Sample({"X": (3, 5), "Y": (3, 2), "driver": "gels", "rcond": 2.0**-10}, "underdetermined"),
        Sample(
            {
                "X": matrices.with_singular_values(matrices.fixed(), (2, 5, 3), [3, 2, 0]),
                "Y": (2, 5, 2),
                "driver": "gelsy",
                "rcond": 2.0**-10,
            },
            "rank-deficient",
        ),
    ]
    prepare = {"X": matrices.spread}
    no_gradient = ["X", "Y"]
    undefined = matrices.NOT_FINITE
    not_compared = dict.fromkeys(
        ["Residuals", "Rank", "SingularValues"], "it is not computed for this driver and shape"
    )

    def reference(a, b, driver, rcond):
        """Only the outputs that the documentation promises for the driver and the shape."""
        if driver not in ("gels", "gelsd", "gelss", "gelsy"):
            raise ValueError("there is no such driver")
        solution, values = np.linalg.pinv(a, rcond) @ b, np.linalg.svd(a, compute_uv=False)
        has_residuals = driver != "gelsy" and a.shape[-2] > a.shape[-1]
        return (
            solution,
            ((a @ solution - b) ** 2).sum(-2) if has_residuals else None,
            (values > rcond * values[..., :1]).sum(-1, "int32") if driver != "gels" else None,
            values if driver in ("gelsd", "gelss") else None,
        )
