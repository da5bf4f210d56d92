# A program declares a wrong shape for the result of slice, of reshape with a 0, and for the indices
# or the values of a sparse tensor.
# sparse_slice, meta check, pir path, float64, cpu: out: declared shape [2, 2], but it returns [1,
# 1].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/sparse/test_structure.py::TestSparseSlice::test[witness-sparse-declared-shape]

import numpy as np
import paddle

def append(block, op_type, inputs, dtype, **attrs):
    """Add an operator that makes or reads a COO tensor to a legacy program."""
    kind = {'type': paddle.base.core.VarDesc.VarType.SPARSE_COO} if attrs else {}
    out = block.create_var(dtype=dtype, **kind)
    block.append_op(type=op_type, inputs=inputs, outputs={'out': out}, attrs=attrs)
    return out

def coo_in_program(indices, values, shape):
    if not isinstance(values, paddle.base.framework.Variable):
        return paddle._C_ops.sparse_sparse_coo_tensor(values, indices, shape)
    inputs = {'values': values, 'indices': indices}
    return append(values.block, 'sparse_sparse_coo_tensor', inputs, values.dtype, shape=shape)

def parts_in_program(coo):
    """The indices, the values, and a dense tensor for the shape. Only those can be fetched."""
    names = ['sparse_indices', 'sparse_values', 'sparse_to_dense']
    if not isinstance(coo, paddle.base.framework.Variable):
        return [getattr(paddle._C_ops, name)(coo) for name in names]
    return [append(coo.block, name, {'x': coo}, coo.dtype) for name in names]

def require(condition, fault):
    if not condition:
        raise ValueError(f'the sparse result is not valid: {fault}')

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

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = coo_in_program(
        paddle.static.data("x.indices", [2, 3], "int64"),
        paddle.static.data("x", [3], "float64"), [2, 2],
    )
    out = paddle.sparse.slice(x, [0, 1], [1, 0], [3, -1])
    fetch = {"out": out}
    fetch["out.indices"], fetch["out.values"], fetch["out"] = parts_in_program(fetch["out"])
feed = {"x": np.array([1.0, 2.0, 4.0]), "x.indices": np.array([[0, 1, 1], [1, 0, 1]])}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = list(fetch["out"].shape), list(dense(*("coo", np.array(results["out.indices"]), np.array(results["out.values"]), results["out"].shape())).shape)
assert len(got) == len(expected) and all(a in (-1, b) for a, b in zip(got, expected)), f"got {got}, expected {expected}"
