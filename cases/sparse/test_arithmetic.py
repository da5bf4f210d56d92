"""Arithmetic and products of sparse tensors."""

import numpy as np
import paddle

from optest import OpSweep, coo, csr

from .twins import BATCH, SHAPE


class Binary(OpSweep):
    takes = {"x": "*shape", "y": "*shape"}
    samples = [{"x": each, "y": each} for each in (coo(SHAPE), csr(SHAPE), csr(BATCH))]


def on_either(function):
    return lambda x, y: x.like(function(x, y))


class TestSparseAdd(Binary):
    op_type = "sparse_add"
    reference = on_either(np.add)


class TestSparseSubtract(Binary):
    op_type = "sparse_subtract"
    edges = "full"  # it shares the code of the others
    reference = on_either(np.subtract)


class TestSparseMultiply(Binary):
    op_type = "sparse_multiply"
    reference = on_either(np.multiply)


class TestSparseDivide(Binary):
    """It divides by the absent elements too, as a dense division would."""

    op_type = "sparse_divide"
    samples = [
        {"x": make(shape), "y": make(shape, stored="all")}
        for make, shape in [(coo, SHAPE), (csr, SHAPE), (csr, BATCH)]
    ]
    domain = {"y": (0, np.inf)}

    def reference(x, y):
        if x.dtype.kind != "f" and not y.all():
            raise NotImplementedError("only a real number can be divided by zero")
        return x.like(x / y)


class TestSparseAddBias(OpSweep):
    """A dense operand is added to each stored row of values."""

    op_type = "sparse_add"
    takes = {"x": "n *sites c", "y": "c"}
    samples = [{"x": coo(BATCH, dense_axes=1), "y": BATCH[-1:]}]
    edges = "full"

    def reference(x, y):
        return x.like(x + y, x.stored)


def sin_plus(x, y):
    return paddle.sparse.add(paddle.sparse.sin(x), y)


class TestSparseChain(Binary):
    """A backward kernel expects the cotangent in the pattern of its own output."""

    python_api = sin_plus
    samples = [{"x": coo(SHAPE), "y": coo(SHAPE, stored="others")}]
    edges = False
    reference = on_either(lambda x, y: np.sin(x) + y)


class Product(OpSweep):
    """The CPU has only kernels that raise, or none. These cases are for other devices."""

    edges = False


class TestSparseMatmul(Product):
    op_type = "sparse_matmul"
    samples = [{"x": each((4, 6)), "y": (6, 3)} for each in (csr, coo)]
    reference = np.matmul


class TestSparseMv(Product):
    op_type = "sparse_mv"
    samples = [{"x": each((4, 6)), "vec": (6,)} for each in (csr, coo)]
    reference = np.matmul


class TestSparseAddmm(Product):
    op_type = "sparse_addmm"
    samples = [
        {"input": (4, 3), "x": each((4, 6)), "y": (6, 3), "beta": 0.5, "alpha": 2.0}
        for each in (csr, coo)
    ]

    def reference(start, x, y, beta, alpha):
        return beta * start + alpha * (x @ y)


class TestSparseMaskedMatmul(Product):
    op_type = "sparse_masked_matmul"
    samples = [{"x": (4, 3), "y": (3, 6), "mask": csr((4, 6))}]
    no_gradient = ["mask"]

    def reference(x, y, mask):
        return mask.like(x @ y, mask.stored)
