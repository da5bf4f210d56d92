# PIR cannot differentiate a sparse operator. It takes a sparse tensor for a dense one while it
# builds the gradient, and crashes or raises. The gradient of a conversion to COO is left out.
# sparse_transpose, grad check, pir path, float64, cpu: the process dies or hangs. It shows only in
# some runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/sparse/test_structure.py::TestSparseTranspose::test[witness-sparse-gradient-in-pir-23]

import faulthandler
import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB
from paddle.autograd import ir_backward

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

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    x = coo_in_program(
        paddle.static.data("x.indices", [2, 1], "int64"),
        paddle.static.data("x", [1], "float64"), [1, 1],
    )
    x.stop_gradient = False
    out = paddle.sparse.transpose(x, [1, 0])
    out_cotangent = coo_in_program(
        paddle.static.data("out.cotangent.indices", [2, 1], "int64"),
        paddle.static.data("out.cotangent", [1], "float64"), [1, 1],
    )
    gradients = ir_backward.grad([out], [x], [out_cotangent], allow_unused=True)
    fetch = {"out": out, "gradient of x": gradients[0]}
    fetch["out.indices"], fetch["out.values"], fetch["out"] = parts_in_program(fetch["out"])
    fetch["gradient of x.indices"], fetch["gradient of x.values"], fetch["gradient of x"] = parts_in_program(fetch["gradient of x"])
feed = {
    "x": np.array([1.0]), "out.cotangent": np.array([1.0]),
    "x.indices": np.array([[0], [0]]), "out.cotangent.indices": np.array([[0], [0]]),
}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(dense(*("coo", np.array(results["out.indices"]), np.array(results["out.values"]), results["out"].shape())), dense(*("coo", np.array(results["gradient of x.indices"]), np.array(results["gradient of x.values"]), results["gradient of x"].shape())))
