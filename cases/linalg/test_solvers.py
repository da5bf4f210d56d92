"""Linear systems. `triangular_solve` is in test_matrices.py."""

import numpy as np
import scipy.linalg

from cases.linalg.matrices import adjoint, dominant, invertible, normal, with_singular_values
from optest import OpSweep, OpTest


class TestSolve(OpSweep):
    op_type = "solve"
    samples = [
        {"X": (3, 6, 6), "Y": (3, 6, 2)},
        {"X": (4, 4), "Y": (4,)},
        {"X": (2, 1, 4, 4), "Y": (1, 3, 4, 2)},
    ]
    prepare = {"X": invertible}
    undefined = {"inf": "what elimination makes of an infinity depends on its order"}

    def reference(a, b):
        return np.linalg.solve(a, b)


class TestCholeskySolve(OpTest):
    op_type = "cholesky_solve"

    def check(self, factor_shape, b_shape, upper, dtype="float64", other_triangle=0):
        lower = np.tril(dominant(normal(self.rng, factor_shape))).astype(dtype)
        b = normal(self.rng, b_shape, dtype)
        stored = lower + other_triangle * np.triu(np.ones_like(lower), 1)
        factor = adjoint(stored) if upper else stored
        self.inputs, self.attrs = {"X": b, "Y": factor}, {"upper": upper}
        self.outputs = {"Out": np.linalg.solve(lower @ adjoint(lower), b)}
        self.check_output()
        self.check_grad(["X", "Y"], "Out")

    def test_lower(self):
        self.check((3, 6, 6), (3, 6, 2), upper=False)

    def test_upper_and_broadcast_in_float32(self):
        self.check((4, 4), (2, 4, 3), upper=True, dtype="float32")

    def test_other_triangle_is_ignored(self):
        self.check((4, 4), (4, 2), upper=False, other_triangle=9)


class TestLuSolve(OpTest):
    op_type = "lu_solve"

    def check(self, trans, wrt, dtype="float64"):
        a, b = invertible(normal(self.rng, (10, 10), dtype)), normal(self.rng, (10, 11), dtype)
        lu, pivots = scipy.linalg.lu_factor(a)
        self.inputs, self.attrs = {"b": b, "lu": lu, "pivots": pivots + 1}, {"trans": trans}
        self.outputs = {"out": np.linalg.solve({"N": a, "T": a.T, "C": adjoint(a)}[trans], b)}
        self.check_output()
        self.check_grad(wrt, "out")

    def test_right_hand_side(self):
        self.check("N", ["b"])

    def test_factors(self):
        self.check("N", ["b", "lu"])

    def test_transposed(self):
        self.check("T", ["b"])

    def test_adjoint(self):
        self.check("C", ["b"], "complex128")


class TestLstsq(OpTest):
    op_type = "lstsq"

    def check(self, shape, values, driver, outputs):
        """`outputs` are those that the documentation promises for the driver and the shape."""
        a = with_singular_values(self.rng, shape, values)
        b = normal(self.rng, (*shape[:-1], 2))
        solution = np.linalg.pinv(a, rcond=2.0**-10) @ b
        results = {
            "Solution": solution,
            "Residuals": ((a @ solution - b) ** 2).sum(-2),
            "Rank": np.full(shape[:-2], np.count_nonzero(values), "int32"),
            "SingularValues": np.linalg.svd(a, compute_uv=False),
        }
        self.inputs, self.attrs = {"X": a, "Y": b}, {"driver": driver, "rcond": 2.0**-10}
        self.outputs = {name: results[name] for name in outputs}
        self.check_output()

    def test_overdetermined_batch(self):
        outputs = ["Solution", "Residuals", "Rank", "SingularValues"]
        self.check((2, 6, 3), [3, 2, 1], "gelsd", outputs)

    def test_underdetermined(self):
        self.check((3, 5), [3, 2, 1], "gels", ["Solution"])

    def test_rank_deficient(self):
        self.check((2, 5, 3), [3, 2, 0], "gelsy", ["Solution", "Rank"])
