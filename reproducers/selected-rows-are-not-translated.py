# The translator picks the PIR operator for dense tensors, which refuses selected rows.
# assign, output check, translated path, float64, cpu: raised ValueError: (InvalidArgument) Type
# validation failed for the 0th input, got pd_op.selectedrows<3x2xf64>. ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/sparse/test_selected_rows.py::TestAssignRows::test[witness-selected-rows-are-not-translated]

import contextlib
import numpy as np
import paddle
from paddle.base import core

def fill_rows(selected, rows, values, height, place):
    selected.set_rows(rows)
    selected.set_height(height)
    selected.get_tensor().set(values, place)

def parts_of_rows(selected):
    indices, values = (np.array([selected.rows()], 'int64'), np.array(selected.get_tensor()))
    return ('selected_rows', indices, values, [selected.height(), *values.shape[1:]])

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
with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = program.global_block().create_var(name="X", shape=[3, 2], type=core.VarDesc.VarType.SELECTED_ROWS, persistable=True, dtype="float64")
        block = program.global_block()
        out = block.create_var(name="Out", dtype="float64", type=core.VarDesc.VarType.SELECTED_ROWS, persistable=True)
        block.append_op(type="assign", inputs={"X": [x]}, outputs={"Out": [out]}, attrs={})
        fetch = {"Out": out}
        del fetch["Out"]  # it stays in the scope
    paddle.set_flags({"FLAGS_enable_pir_in_executor": True, "FLAGS_pir_apply_inplace_pass": False})
    fill_rows(paddle.static.global_scope().var("X").get_selected_rows(), np.array([1, 2]).tolist(), np.array([[1.0, 2.0], [4.0, 3.0]]), 3, paddle.CPUPlace())
    feed = {}
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(dense(*parts_of_rows(paddle.static.global_scope().var("Out").get_selected_rows())))
