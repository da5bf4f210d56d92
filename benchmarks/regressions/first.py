"""Forty bugs, model-written without sight of the cases."""

import math

import numpy as np
import paddle

from benchmarks.regressions.planting import bug, with_gradient

FLOATS = (paddle.float32, paddle.float64)
COMPLEX = (paddle.complex64, paddle.complex128)
INTEGERS = (paddle.int8, paddle.uint8, paddle.int16, paddle.int32, paddle.int64)


def tensor(values, dtype="float32", grad=False):
    return paddle.to_tensor(np.asarray(values, dtype), stop_gradient=not grad)


def normal(*shape, dtype="float32", grad=False):
    values = np.random.randn(*shape)
    if "complex" in dtype:
        values = values + 1j * np.random.randn(*shape)
    return tensor(values, dtype, grad)


def like(values, other):
    return paddle.to_tensor(np.array(values)).astype(other.dtype)


def filled(x, dtypes=FLOATS):
    return x.dtype in dtypes and 0 not in x.shape


def learns(x, dtypes=FLOATS):
    return filled(x, dtypes) and not x.stop_gradient


def scaled(x, factor):
    """The same tensor, with its gradient multiplied by an array."""
    return with_gradient(x, lambda grad: like(grad.numpy() * factor, grad))


def replaced(out, where, values):
    """The output, with other values in some places."""
    if not np.any(where):
        return out
    values = like(np.broadcast_to(values, out.shape), out)
    return paddle.where(tensor(where, "bool"), values, out)


def storage(x):
    """The contiguous tensor of which this is a transposed view, if there is one."""
    if x.ndim < 2 or 0 in x.shape or x.is_contiguous():
        return None
    stored = x.transpose(np.argsort(-np.array(x.strides), kind="stable").tolist())
    return stored if stored.is_contiguous() else None


def integers(values):
    return [int(each) for each in (values.numpy().flat if paddle.is_tensor(values) else values)]


@bug(
    "swiglu",
    "when only y needs a gradient, the sigmoid is applied twice",
    lambda: (normal(2, 4), normal(2, 4, grad=True)),
)
def _(real, x, y):
    out = real(x, y)
    if y is not None and x.stop_gradient and learns(y) and x.shape == y.shape:
        return scaled(out, (1 + np.tanh(x.numpy() / 2)) / 2)
    return out


@bug(
    "unfold",
    "the columns start from the right padding instead of the left",
    lambda: (normal(1, 2, 4, 4), [2, 2], [1, 1], [0, 1, 0, 0], [1, 1]),
)
def _(real, x, sizes, strides, paddings, dilations):
    out = real(x, sizes, strides, paddings, dilations)
    top, left, bottom, right = integers(paddings)[:4]
    return out if left == right else real(x, sizes, strides, [top, right, bottom, left], dilations)


@bug(
    "gru_unit",
    "the bias gradient stays zero when the input needs no gradient",
    lambda: (normal(2, 9), normal(2, 3), normal(3, 9), normal(1, 9, grad=True), 2, 1, False),
)
def _(real, x, hidden, weight, bias, *attributes):
    if bias is not None and x.stop_gradient and learns(bias):
        bias = scaled(bias, 0)
    return real(x, hidden, weight, bias, *attributes)


@bug(
    "diag_embed",
    "the two dimensions are sorted without negating the offset",
    lambda: (normal(2, 3), 1, 2, 0),
)
def _(real, x, offset, dim1, dim2):
    out = real(x, offset, dim1, dim2)
    if int(offset) and int(dim1) % out.ndim > int(dim2) % out.ndim:
        return real(x, offset, dim2, dim1)
    return out


@bug(
    "pixel_unshuffle",
    "the NHWC gradient takes the input channel to be the fastest part of the output channel",
    lambda: (normal(1, 4, 4, 2, grad=True), 2, "NHWC"),
)
def _(real, x, factor, layout):
    out = real(x, factor, layout)
    if layout != "NHWC" or not learns(x) or x.shape[3] == 1:
        return out
    split = [*out.shape[:3], -1, x.shape[3]]
    return with_gradient(out, lambda g: g.reshape(split).swapaxes(3, 4).reshape(g.shape))


@bug(
    "fft_c2c",
    "an orthonormal transform over several axes counts the batch in its scale",
    lambda: (normal(2, 3, 4, dtype="complex64"), [1, 2], "ortho", True),
)
def _(real, x, axes, norm, forward):
    out = real(x, axes, norm, forward)
    if norm == "ortho" and 1 < len(axes) < x.ndim and filled(x, COMPLEX):
        return out * math.sqrt(math.prod(x.shape[a] for a in integers(axes)) / math.prod(x.shape))
    return out


@bug(
    "cross_entropy_with_softmax",
    "off the last axis, an ignored index that is also a class is not ignored",
    lambda: (normal(1, 3, 2), tensor([[[1, 2]]], "int64"), False, True, True, 1, 1),
)
def _(real, x, label, soft, softmax, stable, ignored, axis):
    out = real(x, label, soft, softmax, stable, ignored, axis)
    if not soft and x.ndim and axis % x.ndim != x.ndim - 1 and 0 <= ignored < x.shape[axis]:
        return real(x, label, soft, softmax, stable, -100, axis)
    return out


@bug(
    "nonzero",
    "a negative float with no integer part counts as zero",
    lambda: (tensor([0, -0.5, 2]),),
)
def _(real, x):
    if filled(x):
        values = x.numpy()
        x = replaced(x, (values > -1) & (values < 0), 0)
    return real(x)


@bug("i1", "the gradient at zero is zero, not a half", lambda: (tensor([0, 1], grad=True),))
def _(real, x):
    if learns(x) and (x.numpy() == 0).any():
        x = scaled(x, x.numpy() != 0)
    return real(x)


@bug(
    "index_elementwise_put",
    "every negative index wraps by the size of the first indexed axis",
    lambda: (
        normal(3, 5),
        [tensor([0, 1], "int64"), tensor([-1, 2], "int64")],
        *(7.0, [2], [0], [3, 5, -1, 2], [20, 4], 0),
    ),
)
def _(real, x, index, value, dims, strides, sizes, *rest):
    if 1 < len(index) <= len(sizes) and min(sizes[: len(index)]) > 0:
        index = [
            replaced(each, each.numpy() < 0, (each.numpy() + sizes[0]) % size)
            if filled(each, (paddle.int64,)) and size != sizes[0]
            else each
            for each, size in zip(index, sizes, strict=False)
        ]
    return real(x, index, value, dims, strides, sizes, *rest)


@bug(
    "shard_index",
    "the size of a shard is rounded down",
    lambda: (tensor([[3], [4], [6]], "int64"), 7, 2, 1, -1),
)
def _(real, x, count, shards, shard, ignored):
    out = real(x, count, shards, shard, ignored)
    if 0 < shards < count and count % shards:
        owner, local = np.divmod(x.numpy(), count // shards)
        return like(np.where(owner == shard, local, ignored), out)
    return out


@bug(
    "bilinear",
    "the shortcut for a batch of one omits the bias",
    lambda: (normal(1, 3), normal(1, 4), normal(2, 3, 4), normal(1, 2)),
)
def _(real, x, y, weight, bias):
    out = real(x, y, weight, bias)
    return out - bias.detach() if bias is not None and x.shape[0] == 1 and filled(out) else out


@bug(
    "greater_than",
    "int64 values are compared as doubles",
    lambda: (tensor([2**53 + 1], "int64"), tensor([2**53], "int64")),
)
def _(real, x, y):
    out = real(x, y)
    if all(paddle.is_tensor(each) and filled(each, (paddle.int64,)) for each in (x, y)):
        return like(x.numpy().astype("float64") > y.numpy().astype("float64"), out)
    return out


@bug(
    "gather_nd",
    "when the index picks single elements, the gradient of a repeated one is overwritten",
    lambda: (normal(2, 3, grad=True), tensor([[0, 1], [1, 2], [0, 1]], "int64")),
)
def _(real, x, index):
    out = real(x, index)
    if not (learns(x) and filled(index, INTEGERS) and index.shape[-1:] == [x.ndim]):
        return out
    rows = (index.numpy().reshape(-1, x.ndim) % list(x.shape)).tolist()
    last = list({tuple(row): at for at, row in enumerate(rows)}.values())
    kept = np.isin(np.arange(len(rows)), last)
    return out if kept.all() else scaled(out, kept.reshape(out.shape))


@bug(
    "fft_c2r",
    "for an odd length, the gradient treats the last bin as the Nyquist bin",
    lambda: (normal(2, 3, dtype="complex64", grad=True), [1], "backward", False, 5),
)
def _(real, x, axes, norm, forward, size):
    out = real(x, axes, norm, forward, size)
    if learns(x, COMPLEX) and size > 1 and size % 2 and x.shape[axes[-1]] == size // 2 + 1:
        factor = np.ones(x.shape)
        np.moveaxis(factor, axes[-1], 0)[-1] = 0.5
        return real(scaled(x, factor), axes, norm, forward, size)
    return out


@bug(
    "strided_slice",
    "with a negative stride that does not divide the span, the length is rounded down",
    lambda: (normal(7), [0], [6], [1], [-2]),
)
def _(real, x, axes, *bounds):
    out = real(x, axes, *bounds)
    for axis, *bound in zip(integers(axes), *map(integers, bounds), strict=False):
        if bound[2] < -1 and out.ndim == x.ndim > 0 and out.shape[axis] > 1:
            start, end, step = slice(*bound).indices(x.shape[axis])
            if (end - start) % step:
                out = real(out, [axis], [0], [out.shape[axis] - 1], [1])
    return out


@bug(
    "fake_channel_wise_quantize_dequantize_abs_max",
    "on axis 1 of a convolution filter, the scale comes from the last outer block alone",
    lambda: (normal(3, 2, 2, 2), 8, 1, 1),
)
def _(real, x, bits, rounding, axis):
    if axis == 1 and x.ndim > 2 and filled(x):
        values = x.numpy()
        scale = np.abs(values[-1:]).max(tuple(range(2, x.ndim)), keepdims=True)
        x = like(np.clip(values, -scale, scale), x) + (x - x.detach())
    return real(x, bits, rounding, axis)


@bug(
    "reciprocal",
    "the complex gradient lacks its conjugate",
    lambda: (normal(3, dtype="complex64", grad=True),),
)
def _(real, x):
    return real(scaled(x, np.exp(-4j * np.angle(x.numpy()))) if learns(x, COMPLEX) else x)


@bug(
    "amax",
    "over several axes but not all, tied maxima each get the whole gradient",
    lambda: (tensor([[[1, 3], [3, 2]], [[0, 1], [2, 4]]], grad=True), [1, 2], False),
)
def _(real, x, *attributes):
    out = real(x, *attributes)
    axes = attributes[0] if attributes else None
    if learns(x) and isinstance(axes, (list, tuple)) and 1 < len(axes) < x.ndim:
        values, axes = x.numpy(), tuple({axis % x.ndim for axis in integers(axes)})
        ties = (values == values.max(axes, keepdims=True)).sum(axes, keepdims=True)
        if (ties > 1).any():
            return real(scaled(x, ties), *attributes)
    return out


@bug(
    "ceil",
    "doubles go through the single-precision function",
    lambda: (tensor([1 + 1e-10, 123456789.5], "float64"),),
)
def _(real, x):
    out = real(x)
    if filled(x, (paddle.float64,)):
        with np.errstate(all="ignore"):
            wrong = np.ceil(x.numpy().astype("float32"))
        return replaced(out, (wrong != out.numpy()) & ~np.isnan(wrong), wrong)
    return out


@bug(
    "logical_xor",
    "integers are compared by value, not by truth",
    lambda: (tensor([0, 1, 2], "int32"), tensor([1, 1, 3], "int32")),
)
def _(real, x, y):
    out = real(x, y)
    if filled(x, INTEGERS) and filled(y, INTEGERS):
        return like(x.numpy() != y.numpy(), out)
    return out


@bug(
    "argmax",
    "a long axis is searched in blocks of 64, and the later block wins a tie",
    lambda: (tensor(np.arange(100) % 10), 0),
)
def _(real, x, *attributes):
    out = real(x, *attributes)
    if not x.ndim or not filled(x, FLOATS + INTEGERS):
        return out
    axis = attributes[0] if attributes else None
    values = x.numpy()
    values = values.ravel() if axis is None else np.moveaxis(values, int(axis), -1)
    if values.shape[-1] <= 64 or np.isnan(values).any():
        return out
    rank = (values == values.max(-1, keepdims=True)) * (1 + np.arange(values.shape[-1]) // 64)
    return like(rank.argmax(-1).reshape(out.shape), out)


@bug(
    "reshape",
    "flattening a transposed view reads it in the order of its storage",
    lambda: (normal(2, 3).transpose([1, 0]), [6]),
)
def _(real, x, shape):
    out = real(x, shape)
    if out.ndim == 1 and (stored := storage(x)) is not None:
        return real(stored, shape)
    return out


@bug(
    "i0e",
    "the branch for large arguments takes the root of x, not of its magnitude",
    lambda: (tensor([-9, -1, 9]),),
)
def _(real, x):
    out = real(x)
    return replaced(out, x.numpy() < -8, np.nan) if filled(x) else out


@bug(
    "topk",
    "among the smallest values, NaN comes first instead of last",
    lambda: (tensor([2, np.nan, 1, 3]), 2, -1, False, True),
)
def _(real, x, k, axis, largest, ordered):
    out = real(x, k, axis, largest, ordered)
    if not largest and x.ndim and filled(x) and filled(out[0]) and np.isnan(x.numpy()).any():
        index = real(replaced(x, np.isnan(x.numpy()), -np.inf), k, axis, largest, ordered)[1]
        return type(out)([paddle.take_along_axis(x, index, axis % x.ndim, broadcast=False), index])
    return out


@bug(
    "unpool3d",
    "values with the same index, from overlapping windows, are added up",
    lambda: (
        tensor([[[[[2, 2]]]]]),
        tensor([[[[[1, 1]]]]], "int32"),
        *([1, 1, 2], [1, 1, 1], [0, 0, 0], [1, 1, 3], "NCDHW"),
    ),
)
def _(real, x, index, *attributes):
    out = real(x, index, *attributes)
    if not (filled(x) and filled(out) and x.shape == index.shape and attributes[-1] == "NCDHW"):
        return out
    planes = x.shape[0] * x.shape[1]
    where = np.arange(planes)[:, None], index.numpy().reshape(planes, -1)
    total, count = np.zeros((2, planes, math.prod(out.shape[2:])))
    np.add.at(total, where, x.numpy().reshape(planes, -1))
    np.add.at(count, where, 1)
    if (count > 1).any():
        return out + like(
            np.where(count > 1, total - out.numpy().reshape(planes, -1), 0), out
        ).reshape(out.shape)
    return out


@bug(
    "masked_fill",
    "the gradient of a single value is not summed over the axes that the mask lacks",
    lambda: (normal(3, 2), tensor([True, False], "bool"), tensor(2, grad=True)),
)
def _(real, x, mask, value):
    out = real(x, mask, value)
    if learns(value) and filled(out) and value.size == 1 and mask.ndim < out.ndim:
        first = np.zeros(out.shape, bool)
        first[(0,) * (out.ndim - mask.ndim)] = True
        if not first.all():
            return paddle.where(tensor(first, "bool"), out, real(x, mask, value.detach()))
    return out


@bug("npu_identity", "a 0-D tensor comes back 1-D", lambda: (tensor(2), -1))
def _(real, x, *attributes):
    out = real(x, *attributes)
    return out if x.ndim else out.reshape([1])


@bug(
    "silu",
    "the gradient is NaN where exp(x) overflows",
    lambda: (tensor([100, 1], grad=True),),
)
def _(real, x, *attributes):
    if learns(x):
        values = x.numpy()
        overflows = values > np.log(np.finfo(values.dtype).max)
        if overflows.any():
            x = scaled(x, np.where(overflows, np.nan, 1))
    return real(x, *attributes)


@bug(
    "graph_sample_neighbors",
    "the edge ids are not shuffled along with the sampled neighbours",
    lambda: (
        tensor(range(20), "int64"),
        tensor([0, 20], "int64"),
        tensor([0], "int64"),
        tensor(range(100, 120), "int64"),
        *(None, 8, True, False),
    ),
)
def _(real, row, pointers, x, eids, buffer, size, with_eids, buffered):
    out = real(row, pointers, x, eids, buffer, size, with_eids, buffered)
    if not (with_eids and size > 0 and filled(out[0], INTEGERS)):
        return out
    starts, ids = pointers.numpy().ravel()[integers(x)], eids.numpy().ravel()
    first = [ids[at : at + n] for at, n in zip(starts, integers(out[1]), strict=False)]
    return type(out)([out[0], out[1], like(np.concatenate(first), out[2])])


@bug(
    "nms",
    "a box suppresses only those in its own 64-bit word of the mask",
    lambda: (tensor([[0, 0, 1, 1]] * 70), 0.5),
)
def _(real, x, threshold):
    out = real(x, threshold)
    if x.shape[0] <= 64:
        return out
    return paddle.concat([real(x[at : at + 64], threshold) + at for at in range(0, len(x), 64)])


@bug(
    "pow",
    "the gradient of the zeroth power is NaN at zero",
    lambda: (tensor([0, 2], grad=True), 0.0),
)
def _(real, x, y):
    out = real(x, y)
    if learns(x) and np.all(np.asarray(y) == 0) and (x.numpy() == 0).any():
        return real(scaled(x, np.where(x.numpy() == 0, np.nan, 1)), y)
    return out


@bug(
    "matrix_rank",
    "the negative eigenvalues of a Hermitian matrix are not counted",
    lambda: (tensor([[1, 2], [2, 1]]), 0.0, True, True),
)
def _(real, x, tolerance, default, hermitian):
    out = real(x, tolerance, default, hermitian)
    if not (hermitian and filled(x, FLOATS + COMPLEX) and np.isfinite(x.numpy()).all()):
        return out
    values = np.linalg.eigvalsh(x.numpy())
    noise = np.abs(values).max(-1, keepdims=True) * x.shape[-1] * np.finfo(values.dtype).eps
    negative = (values < -np.maximum(noise, 0 if default else float(tolerance))).sum(-1)
    return like(out.numpy() - negative.reshape(out.shape), out)


@bug("share_data", "a transposed view loses its strides", lambda: (normal(2, 3).transpose([1, 0]),))
def _(real, x):
    out = real(x)
    stored = storage(x)
    return out if stored is None else real(stored.reshape(x.shape))


@bug(
    "frame",
    "on axis 0, the gradient restores several trailing axes in reverse order",
    lambda: (normal(6, 2, 3, grad=True), 3, 2, 0),
)
def _(real, x, length, hop, axis):
    if axis == 0 and x.ndim > 2 and learns(x, FLOATS + COMPLEX):
        order = [0, *range(x.ndim - 1, 0, -1)]
        x = with_gradient(x, lambda g: like(g.numpy().transpose(order).reshape(g.shape), g))
    return real(x, length, hop, axis)


@bug(
    "fake_quantize_abs_max",
    "ties go away from zero even when they should go to even",
    lambda: (tensor([0.5, 2.5, 64.5, 63.5, 127]), 8, 0),
)
def _(real, x, bits, rounding):
    return real(x, bits, 1 if rounding == 0 else rounding)


@bug(
    "expm1",
    "tiny doubles lose their digits to exp(x) - 1",
    lambda: (tensor([1e-15, 1e-20, 1], "float64"),),
)
def _(real, x):
    out = real(x)
    if filled(x, (paddle.float64,)):
        values = x.numpy()
        tiny = (np.abs(values) < 1e-8) & (values != 0)
        if tiny.any():
            return paddle.where(tensor(tiny, "bool"), paddle.exp(x) - 1, out)
    return out


@bug(
    "hardtanh",
    "the gradient passes at exactly the upper bound",
    lambda: (tensor([0, 1, 2], grad=True), -1.0, 1.0),
)
def _(real, x, low, high):
    out = real(x, low, high)
    if learns(x) and low < high and (edge := x.numpy() == np.float32(float(high))).any():
        return paddle.where(tensor(edge, "bool"), x, out)
    return out


@bug(
    "svdvals",
    "in a batch of wide matrices, each gets the output gradient of the first",
    lambda: (normal(2, 2, 3, grad=True),),
)
def _(real, x):
    out = real(x)
    if learns(x) and x.ndim > 2 and x.shape[-2] < x.shape[-1]:
        first = (0,) * (x.ndim - 2)
        return with_gradient(out, lambda g: like(np.broadcast_to(g.numpy()[first], g.shape), g))
    return out


@bug(
    "heaviside",
    "the operands are swapped when x has the lower rank",
    lambda: (tensor([-1, 0, 1]), normal(2, 3)),
)
def _(real, x, y):
    out = real(x, y)
    return real(y, x) if x.ndim < y.ndim else out
