"""Take Paddle's sparse tensors apart, and check their structure.

A script for a failure copies these functions, so they use only NumPy, Paddle and each other.
"""

from typing import Any

import numpy as np
import paddle


def parts(tensor: Any) -> Any:
    """The format, the indices as in COO, the stored values and the dense shape."""
    if tensor.is_selected_rows():
        return parts_of_rows(tensor.get_selected_rows())
    if not tensor.is_sparse():
        return "dense", None, tensor.numpy(), tensor.shape
    shape, values = list(tensor.shape), tensor.values().numpy()
    if tensor.is_sparse_coo():
        indices = tensor.indices().numpy()
        require(indices.ndim == 2, "indices is no matrix")
        places = list(map(tuple, indices.T.tolist()))
        is_marked = hasattr(tensor, "is_coalesced") and tensor.is_coalesced()
        is_in_order = places == sorted(set(places))
        require(is_in_order or not is_marked, "it is marked as coalesced, and is not")
        return "coo", indices, values, shape
    crows, cols = tensor.crows().numpy(), tensor.cols().numpy()
    require(len(shape) in (2, 3), "it has neither two nor three axes")
    require(crows.dtype == cols.dtype or not cols.size, "crows and cols differ in their dtype")
    require(crows.size == np.prod(shape[:-2]) * (shape[-2] + 1), "crows has a wrong length")
    crows = crows.reshape(-1, shape[-2] + 1)
    counts = np.diff(crows).ravel().astype("int64")
    require(not crows[:, 0].any() and (counts >= 0).all(), "crows does not rise from zero")
    require(counts.sum() == cols.size, "crows does not count the cols")
    rows = np.repeat(np.arange(counts.size), counts)
    require((np.diff(cols)[np.diff(rows) == 0] >= 0).all(), "the cols of a row are not sorted")
    indices = np.array([*np.unravel_index(rows, tuple(shape[:-1])), cols])
    return "csr", indices.astype(cols.dtype if cols.size else "int64"), values, shape


def parts_of_rows(selected: Any) -> Any:
    indices, values = np.array([selected.rows()], "int64"), np.array(selected.get_tensor())
    return "selected_rows", indices, values, [selected.height(), *values.shape[1:]]


def dense(form: str, indices: Any, values: Any, shape: Any) -> Any:
    """The array that these parts stand for. The values of a repeated index add up."""
    if form == "dense":
        return values
    require(indices.ndim == 2, "indices is no matrix")
    rank, count = indices.shape
    require(indices.dtype.kind == "i" or not count, f"the indices are {indices.dtype}")
    wanted = [count, *shape[rank:]]
    require(list(values.shape) == wanted, f"values has the shape {values.shape}, not {wanted}")
    is_inside = rank <= len(shape) and ((indices.T >= 0) & (shape[:rank] > indices.T)).all()
    require(is_inside, "an index is outside the shape")
    array = np.zeros(shape, values.dtype)
    array[tuple(indices)] = 0 if values.dtype.kind in "biu" else -np.zeros((), values.dtype)
    np.add.at(array, tuple(indices), values)
    return array


def require(condition: Any, fault: str) -> None:
    if not condition:
        raise ValueError(f"the sparse result is not valid: {fault}")


def fill_rows(selected: Any, rows: Any, values: Any, height: int, place: Any) -> None:
    selected.set_rows(rows)
    selected.set_height(height)
    selected.get_tensor().set(values, place)


def rows_tensor(rows: Any, values: Any, height: int, place: Any, stop_gradient: bool) -> Any:
    kinds, name = paddle.base.core.VarDesc.VarType, paddle.utils.unique_name.generate("rows")
    tensor = paddle.base.core.eager.Tensor(kinds.FP32, [], name, kinds.SELECTED_ROWS, True)
    fill_rows(tensor.get_selected_rows(), rows, values, height, place)
    tensor.stop_gradient = stop_gradient
    return tensor


def append(block: Any, op_type: str, inputs: Any, dtype: Any, **attrs: Any) -> Any:
    """Add an operator that makes or reads a COO tensor to a legacy program."""
    kind = {"type": paddle.base.core.VarDesc.VarType.SPARSE_COO} if attrs else {}
    out = block.create_var(dtype=dtype, **kind)
    block.append_op(type=op_type, inputs=inputs, outputs={"out": out}, attrs=attrs)
    return out


def coo_in_program(indices: Any, values: Any, shape: Any) -> Any:
    if not isinstance(values, paddle.base.framework.Variable):
        return paddle._C_ops.sparse_sparse_coo_tensor(values, indices, shape)
    inputs = {"values": values, "indices": indices}
    return append(values.block, "sparse_sparse_coo_tensor", inputs, values.dtype, shape=shape)


def parts_in_program(coo: Any) -> Any:
    """The indices, the values, and a dense tensor for the shape. Only those can be fetched."""
    names = ["sparse_indices", "sparse_values", "sparse_to_dense"]
    if not isinstance(coo, paddle.base.framework.Variable):
        return [getattr(paddle._C_ops, name)(coo) for name in names]
    return [append(coo.block, name, {"x": coo}, coo.dtype) for name in names]
