# In a static graph, sparse_coo_tensor ignores its dtype. Eager casts the values.
# api.sparse_coo_tensor, output check, pir path, float64, cpu: Out: dtype is float64, expected
# float32.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/sparse/test_structure.py::TestSparseCooTensorInAnotherDtype::test[witness-static-sparse-coo-tensor-ignores-dtype]

import numpy as np
import paddle

def append(block, op_type, inputs, dtype, **attrs):
    """Add an operator that makes or reads a COO tensor to a legacy program."""
    kind = {'type': paddle.base.core.VarDesc.VarType.SPARSE_COO} if attrs else {}
    out = block.create_var(dtype=dtype, **kind)
    block.append_op(type=op_type, inputs=inputs, outputs={'out': out}, attrs=attrs)
    return out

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
    require(indices.dtype.kind == 'i' or not count, f'the indices are {indices.dtype}')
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
    values = paddle.static.data("values", [4], "float64")
    indices = paddle.static.data("indices", [2, 4], "int64")
    out = paddle.sparse.sparse_coo_tensor(values=values, indices=indices, shape=[6, 7], dtype="float32")
    fetch = {"Out": out}
    fetch["Out.indices"], fetch["Out.values"], fetch["Out"] = parts_in_program(fetch["Out"])
feed = {
    "values": np.array([1.0, 2.0, 4.0, 3.0]),
    "indices": np.array([[0, 1, 1, 3], [2, 0, 4, 4]]),
}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = dense(*("coo", np.array(results["Out.indices"]), np.array(results["Out.values"]), results["Out"].shape())).dtype, "float32"
assert got == expected, f"got {got}, expected {expected}"
