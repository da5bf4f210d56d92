import numpy as np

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

    def solve(self, upper, transpose):
        a = self.rng.normal(size=(2, 8, 8)) + 8 * np.eye(8)
        b = self.rng.normal(size=(2, 8, 3))
        triangle = np.triu(a) if upper else np.tril(a)
        self.inputs = {"X": a, "Y": b}
        self.attrs = {"upper": upper, "transpose": transpose}
        self.outputs = {
            "Out": np.linalg.solve(triangle.swapaxes(1, 2) if transpose else triangle, b)
        }
        self.check_output()
        self.check_grad(["X", "Y"], "Out")

    def test_upper(self):
        self.solve(upper=True, transpose=False)

    def test_lower_transposed(self):
        self.solve(upper=False, transpose=True)
