# The sum of bool or int32 values keeps that dtype, and the documents promise int64. A program
# raises for int32.
# sparse_sum, output check, eager path, int32, cpu: out: dtype is int32, expected int64.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/sparse/test_layers.py::TestSparseSum::test[witness-sparse-sum-keeps-narrow-dtype]

import numpy as np
import paddle
from paddle.base import core

def require(condition, fault):
    if not condition:
        raise ValueError(f'the sparse result is not valid: {fault}')

def parts_of_rows(selected):
    indices, values = (np.array([selected.rows()], 'int64'), np.array(selected.get_tensor()))
    return ('selected_rows', indices, values, [selected.height(), *values.shape[1:]])

def parts(tensor):
    """The format, the indices as in COO, the stored values and the dense shape."""
    if tensor.is_selected_rows():
        return parts_of_rows(tensor.get_selected_rows())
    if not tensor.is_sparse():
        return ('dense', None, tensor.numpy(), tensor.shape)
    shape, values = (list(tensor.shape), tensor.values().numpy())
    if tensor.is_sparse_coo():
        indices = tensor.indices().numpy()
        places = list(map(tuple, indices.T.tolist()))
        is_marked = hasattr(tensor, 'is_coalesced') and tensor.is_coalesced()
        is_in_order = places == sorted(set(places))
        require(is_in_order or not is_marked, 'it is marked as coalesced, and is not')
        return ('coo', indices, values, shape)
    crows, cols = (tensor.crows().numpy(), tensor.cols().numpy())
    require(len(shape) in (2, 3), 'it has neither two nor three axes')
    require(crows.size == np.prod(shape[:-2]) * (shape[-2] + 1), 'crows has a wrong length')
    crows = crows.reshape(-1, shape[-2] + 1)
    counts = np.diff(crows).ravel().astype('int64')
    require(not crows[:, 0].any() and (counts >= 0).all(), 'crows does not rise from zero')
    require(counts.sum() == cols.size, 'crows does not count the cols')
    rows = np.unravel_index(np.repeat(np.arange(counts.size), counts), shape[:-1])
    return ('csr', np.array([*rows, cols], cols.dtype if cols.size else 'int64'), values, shape)

def dense(form, indices, values, shape):
    """The array that these parts stand for. The values of a repeated index add up."""
    if form == 'dense':
        return values
    require(indices.ndim == 2, 'indices is no matrix')
    rank, count = indices.shape
    wanted = [count, *shape[rank:]]
    require(list(values.shape) == wanted, f'values has the shape {values.shape}, not {wanted}')
    is_inside = rank <= len(shape) and ((indices.T >= 0) & (shape[:rank] > indices.T)).all()
    require(is_inside, 'an index is outside the shape')
    array = np.zeros(shape, values.dtype)
    array[tuple(indices)] = 0 if values.dtype.kind in 'biu' else -np.zeros((), values.dtype)
    np.add.at(array, tuple(indices), values)
    return array

x = core.eager.sparse_coo_tensor(
    paddle.to_tensor(np.array([[0]])), paddle.to_tensor(np.array([1], "int32")), [1], True,
)
out = paddle.utils.flatten(paddle.sparse.sum(x, axis=[-1], keepdim=True))[0]
got, expected = dense(*parts(out)).dtype, "int64"
assert got == expected, f"got {got}, expected {expected}"
