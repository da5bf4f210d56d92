"""Values in and out of Paddle's tensors, and dtypes between its three spellings."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import paddle
from paddle.base import core, framework

from optest.case import Value
from optest.dtypes import Array, DType, as_dtype, from_bits, paddle_name, to_bits
from optest.errors import NotSupported
from optest.records import DTYPES
from optest.runtime import capabilities, sparse_parts
from optest.runtime.places import to_place
from optest.sparse import Sparsity

MAX_SLICED_RANK = 6
_TENSOR_TYPES = (core.eager.Tensor, core.pir.Value, capabilities.OpResult)
_DTYPES = {name: np.dtype(name) for name in DTYPES}


def to_dense(value: Value, place: str) -> Any:
    """A copy for a static program to be fed."""
    tensor = capabilities.DenseTensor()
    tensor.set(to_bits(value.array), to_place(place))
    return _with_lod(tensor, value)


def to_eager(value: Value, place: str, *, differentiable: bool = False, copy: bool = True) -> Any:
    if value.sparsity:
        return _to_sparse(value, place, not differentiable)
    # Keywords are slow. The last four are `persistable`, `zero_copy`, `name` and `stop_gradient`.
    array, tensor = to_bits(value.array), core.eager.Tensor.__new__(core.eager.Tensor)
    capabilities.init_tensor(
        tensor, array, to_place(place), False, not copy, None, not differentiable
    )
    if value.lod:
        _with_lod(tensor.get_tensor(), value)
    return tensor


def _to_sparse(value: Value, place: str, stop_gradient: bool) -> Any:
    """No kernel runs, so none can be blamed on the operator."""
    arrays, shape = stored_arrays(value), list(value.array.shape)
    if value.format == "selected_rows":
        rows, values = arrays[0].tolist(), to_bits(arrays[1])
        return sparse_parts.rows_tensor(rows, values, shape[0], to_place(place), stop_gradient)
    tensors = [to_eager(Value(each), place) for each in arrays]
    return getattr(core.eager, f"sparse_{value.format}_tensor")(*tensors, shape, stop_gradient)


def stored_arrays(value: Value) -> list[Array]:
    """The indices in the form that Paddle takes, and then the values."""
    assert value.sparsity is not None
    indices, values = value.sparsity.indices, value.sparsity.values_of(value.array)
    if value.format != "csr":
        return [indices if value.format == "coo" else indices[0], values]
    counts = value.sparsity.mask(value.array.shape).sum(-1)
    crows = np.insert(counts.cumsum(-1), 0, 0, axis=-1)
    return [crows.ravel().astype(indices.dtype), indices[-1], values]


def to_eager_view(value: Value, place: str, *, differentiable: bool = False) -> Any:
    """The same values, as a view with an offset, gaps, and its axes in reverse order."""
    array = value.array
    if array.size < 2 or value.lod:
        return to_eager(value, place, differentiable=differentiable)
    if array.ndim >= MAX_SLICED_RANK:
        raise NotSupported(f"Paddle slices out no view of {array.ndim} axes")
    buffer = np.stack([np.full_like(array.T, 77), array.T], axis=-1)
    odd = paddle._C_ops.slice(
        to_eager(Value(buffer), place), [array.ndim], [1], [2], [1], [array.ndim]
    )
    view = paddle._C_ops.transpose(odd, list(reversed(range(array.ndim))))
    view.stop_gradient = not differentiable
    return view


def another_view(tensor: Any) -> Any:
    return paddle._C_ops.transpose(tensor, list(range(tensor.ndim)))


def attribute_tensor(attribute: Any, place: str) -> Any:
    """A number or a list of integers as a tensor. In PIR, shape inference cannot read it."""
    array = np.asarray(attribute)
    if paddle.in_dynamic_mode():
        if array.shape == (1,):  # Paddle would take a tensor of one element for a number
            return [to_eager(Value(array.reshape(())), place)]
        return to_eager(Value(array), place)
    dtype, cpu = api_dtype(array.dtype), to_place("cpu")
    if array.ndim:
        return paddle._C_ops.assign(paddle._C_ops.full_int_array(array.tolist(), dtype, cpu))
    return paddle._C_ops.assign(paddle._C_ops.full([1], attribute, dtype, cpu))


def empty_eager() -> Any:
    """For a legacy operator to write to. A bare `Tensor()` would be freed twice."""
    return framework._create_tensor()


def from_dense(tensor: Any) -> Value:
    return Value(from_bits(np.asarray(tensor)), lengths_of(tensor))


def from_parts(form: Any, indices: Array, values: Array, shape: Sequence[int]) -> Value:
    array = sparse_parts.dense(form, indices, from_bits(values), list(shape))
    return Value(array, sparsity=Sparsity(form, indices))


def from_eager(tensor: Any) -> Value:
    if _is_sparse(tensor):
        return from_parts(*sparse_parts.parts(tensor))
    return Value(from_bits(tensor.numpy(False)), lengths_of(tensor.get_tensor()))


def _is_sparse(tensor: Any) -> bool:
    return isinstance(tensor, core.eager.Tensor) and bool(
        tensor.is_sparse() or tensor.is_selected_rows()
    )


def is_tensor(candidate: object) -> bool:
    """An eager tensor or a PIR value."""
    return isinstance(candidate, _TENSOR_TYPES)


def is_absent(tensor: Any) -> bool:
    """Whether an API returned a stand-in for an optional output that it did not compute."""
    if tensor is None:
        return True
    if isinstance(tensor, core.eager.Tensor):
        return not (tensor._is_initialized() or 0 in tensor.shape or tensor.is_sparse())
    return bool(capabilities.is_fake_value(tensor)) or not tensor.initialized()


def cotangent_for(output: Any, value: Value) -> Value:
    """The cotangent in the dtype, and at the stored elements, that this path gives the output."""
    like = from_eager(output) if _is_sparse(output) else value
    return like.with_array(as_dtype(value.array, read_dtype(output.dtype) or value.array.dtype))


def fed_parts(name: str, value: Value) -> dict[str, Value]:
    """The dense tensors that a program is fed for one input. Selected rows go in its scope."""
    if value.format != "coo":
        return {} if value.sparsity else {name: value}
    return dict(zip([f"{name}.indices", name], map(Value, stored_arrays(value)), strict=True))


def pir_input(name: str, value: Value, shape: Sequence[int], place: str = "") -> Any:
    """What `paddle.static.data` does, without its search of the program. That names no place."""
    if value.sparsity:
        parts = (pir_input(n, v, v.array.shape) for n, v in fed_parts(name, value).items())
        return sparse_parts.coo_in_program(next(parts), next(parts), list(value.array.shape))
    where = to_place(place) if place else core.Place()
    return paddle._pir_ops.data(name, list(shape), _pir_dtype(value.array.dtype), where)


def pir_weight(name: str, value: Value, shape: Sequence[int]) -> Any:
    """A parameter. Saving takes its values from the scope, so the initializer never runs."""
    dtype, zeros = _pir_dtype(value.array.dtype), paddle.nn.initializer.Constant()
    return paddle.pir.core.create_parameter(dtype, list(shape), name, initializer=zeros)


@cache
def _pir_dtype(dtype: DType) -> Any:
    return paddle.pir.core.convert_np_dtype_to_dtype_(paddle_name(dtype))


@cache
def legacy_dtype(dtype: DType) -> Any:
    return capabilities.to_legacy_dtype(paddle_name(dtype))


def api_dtype(dtype: DType) -> Any:
    """The object that Paddle's functions take for `dtype` in the present mode."""
    return _pir_dtype(dtype) if framework.global_var._use_pir_api_ else legacy_dtype(dtype)


def is_paddle_dtype(candidate: object) -> bool:
    return isinstance(candidate, core.VarDesc.VarType | core.DataType)


def read_dtype(written: Any) -> DType | None:
    """A dtype attribute as NumPy's dtype: a legacy number, Paddle's object, or NumPy's own."""
    if isinstance(written, core.DataType):
        written = _name_of(written)
    elif isinstance(written, int | np.integer | core.VarDesc.VarType):
        return _by_legacy_number().get(int(written))
    name = written if isinstance(written, str) else str(np.dtype(written))
    return _DTYPES.get("bfloat16" if name == "uint16" else name)


@cache
def _name_of(pir_dtype: Any) -> str:
    return str(pir_dtype.name).lower()  # pybind searches all the members for it


@cache
def _by_legacy_number() -> dict[int, DType]:
    return {int(legacy_dtype(dtype)): dtype for dtype in _DTYPES.values()}


def _with_lod(tensor: Any, value: Value) -> Any:
    if value.lod:
        tensor.set_recursive_sequence_lengths([list(level) for level in value.lod])
    return tensor


def lengths_of(tensor: Any) -> tuple[tuple[int, ...], ...]:
    return tuple(tuple(np.diff(offsets).tolist()) for offsets in tensor.lod())
