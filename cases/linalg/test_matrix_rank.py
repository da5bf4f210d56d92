import numpy as np

from cases.linalg.matrices import hermitian, with_singular_values
from optest import OpTest


class Rank(OpTest):
    def batch(self, dtype="float64"):
        values = np.array([[[8, 4, 2, 1]], [[2, 1, 0.25, 0.125]]])
        return with_singular_values(self.rng, (2, 4, 6), values, dtype)

    def check(self, inputs, ranks, output="Out", **attrs):
        """The documentation names no dtype: it is int32 on Paddle 2, and int64 on Paddle 3."""
        self.inputs, self.attrs, self.outputs = inputs, attrs, {output: np.array(ranks)}
        self.check_output_customized(
            lambda got: got[output].dtype.kind == "i" and np.array_equal(got[output], ranks)
        )


class TestMatrixRank(Rank):
    op_type = "matrix_rank"

    def test_default_tolerance(self):
        x = np.float32([np.zeros((3, 4)), np.outer([1, 2, 4], [1, 0, 2, 1]), np.eye(3, 4) / 2**30])
        self.check({"X": x}, [0, 1, 3])

    def test_given_tolerance(self):
        self.check({"X": self.batch()}, [4, 2], tol=0.5, use_default_tol=False)

    def test_negative_eigenvalues_count(self):
        x = hermitian(self.rng, (4, 4), [-3, -0.25, 0, 2])
        self.check({"X": x}, 2, tol=0.5, use_default_tol=False, hermitian=True)

    def test_tolerance_as_an_input(self):
        inputs = {"X": self.batch(), "TolTensor": np.array([3, 0.2])}
        self.check(inputs, [2, 3], use_default_tol=False)


class TestMatrixRankTol(Rank):
    op_type = "matrix_rank_tol"

    def test_tolerance_for_each_matrix(self):
        inputs = {"x": self.batch(), "atol_tensor": np.array([3, 0.2])}
        self.check(inputs, [2, 3], use_default_tol=False)


class TestMatrixRankAtolRtol(Rank):
    op_type = "matrix_rank_atol_rtol"

    def test_the_larger_tolerance_holds(self):
        inputs = {"x": self.batch(), "atol": np.array(0.75), "rtol": np.array([0.375, 0.01])}
        self.check(inputs, [2, 2], "out")

    def test_absolute_tolerance_alone(self):
        self.check({"x": self.batch("complex128"), "atol": np.array(1.5)}, [3, 1], "out")
