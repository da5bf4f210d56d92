"""Functions of each stored value of a COO or CSR tensor."""

import numpy as np

from optest import coo, csr

from .twins import Sparse, both, on_stored


class Twin(Sparse):
    """One macro makes all these kernels from dense ones, so a few of them stand for the edges."""

    edges = "full"


class TestSparseSin(Sparse):
    op_type = "sparse_sin"
    reference = on_stored(np.sin)


class TestSparseTan(Twin):
    op_type = "sparse_tan"
    reference = on_stored(np.tan)
    domain = (-1.5, 1.5)


class TestSparseAsin(Twin):
    op_type = "sparse_asin"
    reference = on_stored(np.arcsin)
    domain = (-1, 1)


class TestSparseAtan(Twin):
    op_type = "sparse_atan"
    reference = on_stored(np.arctan)


class TestSparseSinh(Twin):
    op_type = "sparse_sinh"
    reference = on_stored(np.sinh)


class TestSparseTanh(Twin):
    op_type = "sparse_tanh"
    reference = on_stored(np.tanh)


class TestSparseAsinh(Twin):
    op_type = "sparse_asinh"
    reference = on_stored(np.arcsinh)


class TestSparseAtanh(Twin):
    op_type = "sparse_atanh"
    reference = on_stored(np.arctanh)
    domain = (-1, 1)


class TestSparseExpm1(Twin):
    op_type = "sparse_expm1"
    reference = on_stored(np.expm1)


class TestSparseLog1p(Twin):
    op_type = "sparse_log1p"
    reference = on_stored(np.log1p)
    domain = (-1, np.inf)


class TestSparseSqrt(Twin):
    op_type = "sparse_sqrt"
    reference = on_stored(np.sqrt)
    domain = (0, np.inf)


class TestSparseSquare(Twin):
    op_type = "sparse_square"
    reference = on_stored(np.square)


class TestSparseAbs(Twin):
    op_type = "sparse_abs"
    reference = on_stored(np.abs)


class TestSparseRelu(Twin):
    op_type = "sparse_relu"
    reference = on_stored(lambda x: np.maximum(x, 0))


class TestSparseRelu6(Twin):
    op_type = "sparse_relu6"
    reference = on_stored(lambda x: np.clip(x, 0, 6))
    domain = (-6, 12)


class TestSparseLeakyRelu(Twin):
    op_type = "sparse_leaky_relu"
    samples = both(alpha=0.25) + both(alpha=2.0)[:1]
    reference = on_stored(lambda x, alpha: np.where(x > 0, x, alpha * x))


class TestSparsePow(Twin):
    op_type = "sparse_pow"
    samples = both(factor=3.0) + both(factor=2.0)[:1]
    reference = on_stored(lambda x, factor: x**factor)


class TestSparseScale(Twin):
    op_type = "sparse_scale"
    samples = [
        *both(scale=2.5, bias=0.5, bias_after_scale=True),
        *both(scale=2.5, bias=0.5, bias_after_scale=False),
    ]

    @on_stored
    def reference(x, scale, bias, bias_after_scale):
        return scale * x + bias if bias_after_scale else scale * (x + bias)


class TestSparseDivideScalar(Twin):
    op_type = "sparse_divide_scalar"
    samples = both(scalar=2.5) + both(scalar=-0.25)[:1]
    reference = on_stored(lambda x, scalar: x / scalar)


class TestSparseIsnan(Twin):
    op_type = "sparse_isnan"
    samples = [*both(), *({"x": each(np.array([[np.nan, 0], [np.inf, 1]]))} for each in (coo, csr))]
    reference = on_stored(np.isnan)


class TestSparseCast(Twin):
    op_type = "sparse_cast"
    samples = both(index_dtype=np.dtype("int32"), value_dtype=np.dtype("float64"))
    returns = {"out": "float64"}
    reference = on_stored(lambda x, index_dtype, value_dtype: x)


class TestSparseCastToFloat32(TestSparseCast):
    samples = both(index_dtype=np.dtype("int32"), value_dtype=np.dtype("float32"))[:1]
    returns, no_gradient, dtypes, edges = {"out": "float32"}, ["x"], ["float64"], False


class TestSparseFullLike(Twin):
    op_type = "sparse_full_like"
    takes = Sparse.takes | {"dtype": np.dtype}
    samples = both(value=3.0) + both(value=-1.0)[:1]
    no_gradient = ["x"]
    reference = on_stored(lambda x, value, dtype: np.full_like(x, value))
