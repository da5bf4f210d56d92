"""Operators that make a sparse tensor, convert it, take it apart or move its elements."""

import numpy as np

from optest import OpSweep, Sample, coo, csr

from .twins import BATCH, SHAPE, Sparse, both, indices_of, moving, values_of

INDICES = np.array([[0, 1, 1, 3], [2, 0, 4, 4]])


def from_indices(values, indices, shape):
    array, stored = np.zeros(shape, values.dtype), np.zeros(shape, bool)
    np.add.at(array, tuple(indices), values)
    stored[tuple(indices)] = True
    return coo(array, stored=stored, dense_axes=values.ndim - 1)


class TestSparseCooTensor(OpSweep):
    op_type = "sparse_sparse_coo_tensor"
    samples = [
        {"values": (4,), "indices": INDICES, "shape": [4, 5]},
        {"values": (4, 25), "indices": INDICES[:, ::-1], "shape": [4, 5, 25]},
    ]
    edges = False  # the indices are fixed
    reference = from_indices


class TestSparseCooTensorFunction(OpSweep):
    python_api = "paddle.sparse.sparse_coo_tensor"
    samples = [
        {"values": (4,), "indices": INDICES, "shape": [4, 5]},
        Sample({"values": (0,), "indices": INDICES[:, :0], "shape": [4, 5]}, "nothing"),
    ]
    no_gradient, edges = ["values"], False
    reference = from_indices


class TestSparseCooTensorInAnotherDtype(OpSweep):
    python_api = "paddle.sparse.sparse_coo_tensor"
    samples = [{"values": (4,), "indices": INDICES, "shape": [6, 7], "dtype": "float32"}]
    returns, no_gradient, dtypes, edges = {"Out": "float32"}, ["values"], ["float64"], False

    def reference(values, indices, shape, dtype):
        return from_indices(values, indices, shape)


class TestSparseValues(Sparse):
    op_type = "sparse_values"
    edges = "full"
    reference = values_of


class TestSparseIndices(Sparse):
    op_type = "sparse_indices"
    samples, edges = [{"x": coo(SHAPE)}], "full"
    reference = indices_of


class TestSparseCoalesce(Sparse):
    op_type = "sparse_coalesce"
    samples = [{"x": coo(SHAPE, order="unsorted")}]
    no_gradient = ["x"]

    def reference(x):
        return x.like(x, x.stored, order="sorted")


class TestSparseToDense(Sparse):
    op_type = "sparse_to_dense"
    reference = np.asarray


class TestDenseToCoo(OpSweep):
    op_type = "sparse_to_sparse_coo"
    takes = {"x": "*sparse:sparse_dim *dense", "sparse_dim": range(1, 7)}
    samples = [{"x": BATCH, "sparse_dim": 3}, {"x": SHAPE, "sparse_dim": 1}]
    prepare = {"x": lambda x: np.where(np.resize([0, 1, 1, 0, 1, 0, 1], x.shape), x, 0)}

    def reference(x, sparse_dim):
        if not 0 < sparse_dim <= x.ndim:
            raise ValueError("the sparse axes are some of the axes")
        return coo(x, stored=x != 0, dense_axes=x.ndim - sparse_dim, order="sorted")


class TestCsrToCoo(Sparse):
    op_type = "sparse_to_sparse_coo"
    takes = {"x": "*shape:sparse_dim"}
    samples = [{"x": csr(BATCH), "sparse_dim": 3}, {"x": csr(SHAPE), "sparse_dim": 2}]

    def reference(x, sparse_dim):
        return coo(x, stored=x.stored, order="sorted")


def as_csr(x, stored):
    if x.ndim not in (2, 3):
        raise ValueError("CSR has matrices, and batches of them")
    return csr(x, stored=stored, order="sorted")


class TestDenseToCsr(OpSweep):
    op_type = "sparse_to_sparse_csr"
    takes, prepare = Sparse.takes, TestDenseToCoo.prepare
    samples, no_gradient = [{"x": BATCH}, {"x": SHAPE}], ["x"]

    def reference(x):
        return as_csr(x, x != 0)


class TestCooToCsr(Sparse):
    op_type = "sparse_to_sparse_csr"
    samples, no_gradient = [{"x": coo(BATCH)}, {"x": coo(SHAPE)}], ["x"]

    def reference(x):
        if x.storage.dense_axes:
            raise NotImplementedError("CSR has no dense axis")
        return as_csr(x, x.stored)


class TestSparseMaskAs(OpSweep):
    op_type = "sparse_mask_as"
    takes = {"x": "*shape", "mask": "*shape"}
    samples = [{"x": SHAPE, "mask": coo(SHAPE)}, {"x": BATCH, "mask": csr(BATCH)}]
    no_gradient, since = ["mask"], "3.0"

    def reference(x, mask):
        return mask.like(x, mask.stored)


def require_sparse_axes(x):
    if x.storage.dense_axes:
        raise NotImplementedError("only the sparse axes can change")


class TestSparseTranspose(Sparse):
    op_type = "sparse_transpose"
    samples = [
        {"x": coo((6, 5, 8)), "perm": [2, 0, 1]},
        {"x": csr(SHAPE), "perm": [1, 0]},
        *({"x": csr(BATCH), "perm": each} for each in ([0, 2, 1], [1, 0, 2], [2, 0, 1], [2, 1, 0])),
    ]

    def reference(x, perm):
        if perm[x.ndim - x.storage.dense_axes :] != [*range(x.ndim - x.storage.dense_axes, x.ndim)]:
            require_sparse_axes(x)
        return moving(np.transpose)(x, axes=perm)


class TestSparseReshape(Sparse):
    op_type = "sparse_reshape"
    samples = [*both(shape=[-1, 2]), *both(shape=[0, -1, 1])]

    def reference(x, shape):
        require_sparse_axes(x)
        sizes = [size or x.shape[at] for at, size in enumerate(shape)]
        return moving(lambda each: each.reshape(sizes))(x)


class TestSparseSlice(Sparse):
    op_type = "sparse_slice"
    samples = [
        *both(axes=[0, 1], starts=[1, 0], ends=[3, -1]),
        {"x": csr(SHAPE), "axes": [1], "starts": [-4], "ends": [100]},
    ]

    def reference(x, axes, starts, ends):
        require_sparse_axes(x)
        index = [slice(None)] * x.ndim
        for axis, start, end in zip(axes, starts, ends, strict=True):
            index[axis] = slice(start, end)
        if len({axis % x.ndim for axis in axes}) < len(axes) or x[tuple(index)].size == 0:
            raise NotImplementedError("no document gives the result")
        return moving(lambda each: each[tuple(index)])(x)
