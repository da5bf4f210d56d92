"""The less used products of two or more tensors."""

from functools import partial, reduce

import numpy as np
import paddle

from cases.linalg.matrices import normal
from optest import OpTest


class Product(OpTest):
    def check(self, product, shapes, dtype="float64", **attrs):
        """`product` gets the inputs in order."""
        self.inputs = {name: normal(self.rng, shape, dtype) for name, shape in shapes.items()}
        self.attrs = attrs
        self.outputs = {"Out": np.asarray(product(*self.inputs.values()), dtype)}
        self.check_output()
        self.check_grad(list(shapes), "Out")


class TestMv(Product):
    op_type = "mv"

    def test_wide(self):
        self.check(np.matmul, {"X": (9, 12), "Vec": (12,)})

    def test_one_column_in_float32(self):
        self.check(np.matmul, {"X": (5, 1), "Vec": (1,)}, "float32")


class TestBaddbmm(Product):
    op_type = "baddbmm"

    def add(self, shape):
        shapes = {"Input": shape, "X": (4, 5, 6), "Y": (4, 6, 3)}
        self.check(lambda addend, x, y: x @ y / 2 - 2 * addend, shapes, Alpha=0.5, Beta=-2.0)

    def test_whole_addend(self):
        self.add((4, 5, 3))

    def test_broadcast_addend(self):
        self.add((1, 5, 1))

    def test_one_matrix_for_the_whole_batch(self):
        self.add((5, 3))


class TestLegacyMatmul(Product):
    op_type = "matmul"

    def test_scaled_and_transposed(self):
        shapes = {"X": (4, 5, 6), "Y": (3, 6)}
        self.check(lambda x, y: x @ y.T / 2, shapes, alpha=0.5, transpose_Y=True)


class TestMatmulWithFlatten(Product):
    op_type = "mul"

    def test_matrices(self):
        self.check(np.matmul, {"X": (10, 12), "Y": (12, 3)})

    def test_flattened(self):
        shapes = {"X": (2, 3, 4, 5), "Y": (4, 5, 3, 2)}
        self.check(np.tensordot, shapes, x_num_col_dims=2, y_num_col_dims=2)


class TestBilinear(Product):
    op_type = "bilinear_tensor_product"
    shapes = {"X": (3, 5), "Y": (3, 6), "Weight": (4, 5, 6)}

    @staticmethod
    def form(x, y, weight, bias=0):
        return np.einsum("bi,kij,bj->bk", x, weight, y) + bias

    def test_with_bias(self):
        self.check(self.form, {**self.shapes, "Bias": (1, 4)})

    def test_without_bias_in_float32(self):
        self.check(self.form, self.shapes, "float32")


class TestKron(Product):
    op_type = "kron"

    def test_matrices(self):
        self.check(np.kron, {"X": (10, 11), "Y": (2, 3)})

    def test_unequal_ranks_in_float32(self):
        self.check(np.kron, {"X": (3,), "Y": (2, 3, 2)}, "float32")

    def test_complex(self):
        self.check(np.kron, {"X": (2, 3), "Y": (4, 2)}, "complex128")


class TestCross(Product):
    op_type = "cross"

    def cross(self, shape, axis, dtype="float64", **attrs):
        self.check(lambda x, y: np.cross(x, y, axis=axis), {"X": shape, "Y": shape}, dtype, **attrs)

    def test_first_axis_of_size_three(self):
        self.cross((4, 3, 3, 3), axis=1)

    def test_negative_axis_in_float32(self):
        self.cross((3, 2, 3), axis=-1, dtype="float32", dim=-1)

    def test_complex(self):
        self.cross((3, 4), axis=0, dtype="complex128", dim=0)


class TestOuter(Product):
    python_api = paddle.outer

    def test_vectors(self):
        self.check(np.outer, {"x": (100,), "y": (3,)})

    def test_matrices_are_flattened(self):
        self.check(np.outer, {"x": (2, 3), "y": (4, 2)}, "float32")


class TestTensordot(Product):
    python_api = paddle.tensordot

    def contract(self, x, y, axes):
        self.check(lambda x, y: np.tensordot(x, y, axes), {"x": x, "y": y}, axes=axes)

    def test_count_of_axes(self):
        self.contract((4, 5, 6), (5, 6, 3), 2)

    def test_pairs_of_axes(self):
        self.contract((2, 3, 4), (4, 5, 2), [[2, 0], [0, 2]])

    def test_all_axes(self):
        self.contract((2, 3), (2, 3), 2)


def einsum(x, y, z):
    return paddle.einsum("...ij,...jk,k", x, y, z)


class TestEinsumApi(Product):
    """The function resolves ellipses and implicit outputs, and chains more than two operands."""

    python_api = einsum

    def test_three_operands_with_a_broadcast_ellipsis(self):
        shapes = {"x": (5, 4, 6), "y": (1, 6, 3), "z": (3,)}
        self.check(partial(np.einsum, "...ij,...jk,k"), shapes)


class TestMultiDot(OpTest):
    op_type = "multi_dot"

    def chain(self, *shapes):
        factors = [self.rng.normal(size=shape) for shape in shapes]
        self.inputs = {"X": factors}
        self.outputs = {"Out": reduce(np.matmul, factors)}
        self.check_output()
        self.check_grad([f"X{i}" for i in range(len(factors))], "Out")

    def test_three_that_are_cheaper_from_the_left(self):
        self.chain((2, 10), (10, 11), (11, 6))

    def test_three_that_are_cheaper_from_the_right(self):
        self.chain((6, 5), (5, 4), (4,))

    def test_four_between_vectors(self):
        self.chain((3,), (3, 5), (5, 2), (2,))
