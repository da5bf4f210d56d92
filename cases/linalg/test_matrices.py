import numpy as np

from cases.linalg.matrices import dominant, normal
from optest import OpSweep, OpTest


class TestMatmul(OpSweep):
    op_type = "matmul_v2"
    samples = [
        {"X": (10, 12), "Y": (12, 9)},
        {"X": (2, 1, 4, 3), "Y": (3, 5, 4), "trans_x": True, "trans_y": True},
        {"X": (4,), "Y": (2, 4, 3)},
        {"X": (5,), "Y": (5,)},
    ]

    def reference(x, y, trans_x=False, trans_y=False):
        return (x.swapaxes(-1, -2) if trans_x else x) @ (y.swapaxes(-1, -2) if trans_y else y)


class TestTriangularSolve(OpTest):
    op_type = "triangular_solve"

    def solve(self, upper, transpose, unitriangular=False, batch=(2,), dtype="float64"):
        a = dominant(normal(self.rng, (2, 8, 8), dtype)).astype(dtype)
        b = normal(self.rng, (*batch, 8, 3), dtype)
        triangle = np.triu(a) if upper else np.tril(a)
        if unitriangular:
            triangle[:, range(8), range(8)] = 1
        self.inputs = {"X": a, "Y": b}
        self.attrs = {"upper": upper, "transpose": transpose, "unitriangular": unitriangular}
        self.outputs = {
            "Out": np.linalg.solve(triangle.swapaxes(1, 2) if transpose else triangle, b)
        }
        self.check_output()
        self.check_grad(["X", "Y"], "Out")

    def test_upper(self):
        self.solve(upper=True, transpose=False)

    def test_lower_transposed(self):
        self.solve(upper=False, transpose=True)

    def test_unit_diagonal_and_broadcast(self):
        self.solve(upper=False, transpose=False, unitriangular=True, batch=(3, 1))

    def test_float32(self):
        self.solve(upper=True, transpose=True, dtype="float32")

    def test_complex(self):
        self.solve(upper=True, transpose=True, dtype="complex128")
