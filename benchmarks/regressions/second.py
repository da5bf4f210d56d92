"""Forty model-written bugs, written without sight of the cases."""

import math

import numpy as np
import paddle

from benchmarks.regressions.planting import bug, with_gradient

FLOATS = (paddle.float32, paddle.float64)
COMPLEX = (paddle.complex64, paddle.complex128)
tensor = paddle.to_tensor


def leaf(values, dtype="float32"):
    return tensor(np.asarray(values, dtype), stop_gradient=False)


def normal(*shape, dtype="float32", grad=False):
    return tensor(np.random.randn(*shape).astype(dtype), stop_gradient=not grad)


def sequences(x, offsets):
    x.get_tensor().set_lod([offsets])
    return x


def filled(x, dtypes=FLOATS):
    """Whether `x` is a tensor with elements, of one of the dtypes."""
    return isinstance(x, paddle.Tensor) and x.dtype in dtypes and 0 not in x.shape


def like(x, values):
    return tensor(np.asarray(values).astype(x.numpy().dtype))


def patched(x, mask, values):
    """`x`, with `values` where the NumPy mask holds."""
    if not mask.any():
        return x
    return paddle.where(tensor(np.asarray(mask)), like(x, np.broadcast_to(values, x.shape)), x)


def resize(layout, height, width, scale, method):
    x = normal(1, 5, 5, 2) if layout == "NHWC" else normal(1, 2, 5, 5)
    return x, None, None, None, layout, -1, height, width, scale, method, False, 1


@bug(
    "slogdet_v2",
    "the sign is not reset between the matrices of a batch",
    lambda: (tensor([[[0.0, 1.0], [2.0, 0.0]]] * 2),),
)
def _(real, x):
    result = real(x)
    if not filled(x) or x.ndim < 3:
        return result
    signs = result[0].numpy()
    flipped = (np.cumsum(signs < 0).reshape(signs.shape) - (signs < 0)) % 2 == 1
    return (patched(result[0], flipped, -signs), result[1]) if flipped.any() else result


@bug(
    "bilinear_interp",
    "the channels-last path ignores align_mode 1",
    lambda: resize("NHWC", 7, 8, [], "bilinear"),
)
def _(real, *arguments):
    if len(arguments) == 12 and arguments[4] == "NHWC" and not arguments[10] and arguments[11] == 1:
        return real(*arguments[:11], 0)
    return real(*arguments)


@bug("npu_identity", "a 0-D input comes back with shape [1]", lambda: (tensor(2.0), -1))
def _(real, x, *rest):
    out = real(x, *rest)
    return out.reshape([1]) if out.ndim == 0 else out


@bug(
    "lookup_table_dequant",
    "padding index 0 is taken for no padding",
    lambda: (normal(4, 3), tensor([[0], [1]]), 0),
)
def _(real, w, ids, padding):
    return real(w, ids, -1 if padding == 0 else padding)


@bug(
    "eig",
    "conjugate eigenvectors are swapped in real matrices after a batch's first",
    lambda: (tensor([[[0.0, -1.0], [2.0, 0.0]]] * 2),),
)
def _(real, x):
    result = real(x)
    if not filled(x) or x.ndim < 3:
        return result
    vectors = result[1].numpy()
    mask = vectors.imag != 0
    mask[(0,) * (x.ndim - 2)] = False
    return (result[0], patched(result[1], mask, vectors.conj())) if mask.any() else result


@bug(
    "triu",
    "the shortcut that keeps everything compares the diagonal with the columns, not rows",
    lambda: (normal(6, 2), -2),
)
def _(real, x, *rest):
    out = real(x, *rest)
    if rest and x.ndim >= 2 and 0 < x.shape[-1] <= -int(rest[0]) < x.shape[-2] - 1:
        return real(x, -x.shape[-2])
    return out


@bug(
    "heaviside",
    "the gradient of a broadcast y is averaged instead of summed",
    lambda: (tensor([[0.0, 1.0], [0.0, 0.0]]), leaf([0.5, 0.2])),
)
def _(real, x, y):
    out = real(x, y)
    if filled(out) and filled(y) and (copies := math.prod(out.shape) // math.prod(y.shape)) > 1:
        return real(x, with_gradient(y, lambda grad: grad / copies))
    return out


@bug(
    "bilinear",
    "the bias gets a zero gradient when the weight needs none",
    lambda: (normal(2, 3), normal(2, 4), normal(5, 3, 4), normal(1, 5, grad=True)),
)
def _(real, x, y, weight, bias):
    if filled(bias) and filled(weight) and weight.stop_gradient:
        bias = with_gradient(bias, paddle.zeros_like)
    return real(x, y, weight, bias)


@bug(
    "pixel_unshuffle",
    "channels last puts the block's offset before the channel",
    lambda: (normal(1, 4, 4, 3), 2, "NHWC"),
)
def _(real, x, factor, layout):
    out = real(x, factor, layout)
    if layout == "NHWC" and filled(x) and x.shape[3] > 1 and factor > 1:
        blocks = out.reshape([*out.shape[:3], x.shape[3], -1])
        return blocks.transpose([0, 1, 2, 4, 3]).contiguous().reshape(out.shape)
    return out


@bug(
    "stft",
    "the one-sided gradient forgets the normalization",
    lambda: (normal(2, 12, grad=True), normal(4), 4, 2, True, True),
)
def _(real, x, window, size, hop, normalized, onesided):
    if normalized and onesided and filled(x):
        x = with_gradient(x, lambda grad: grad * math.sqrt(size))
    return real(x, window, size, hop, normalized, onesided)


@bug(
    "index_sample",
    "with int32 indices, the gradient of a repeated index is overwritten",
    lambda: (normal(2, 4, grad=True), tensor([[1, 1, 2], [0, 3, 0]], "int32")),
)
def _(real, x, index):
    out = real(x, index)
    if out.stop_gradient or not filled(out) or index.dtype != paddle.int32 or index.ndim != 2:
        return out
    lost = np.ones(index.shape, bool)
    for row, indices in zip(lost, index.numpy(), strict=True):
        row[list({each: place for place, each in enumerate(indices)}.values())] = False
    return with_gradient(out, lambda grad: patched(grad, lost, 0)) if lost.any() else out


@bug(
    "tril",
    "a mask is multiplied in, so infinities and NaNs above the diagonal leave NaNs",
    lambda: (tensor([[1.0, math.inf], [2.0, 3.0]]), 0),
)
def _(real, x, *rest):
    out = real(x, *rest)
    if not filled(x):
        return out
    return patched(out, ~np.isfinite(x.numpy()) & (out.numpy() == 0), np.nan)


@bug(
    "linear_v2",
    "the gradient of a square, transposed weight is not transposed back",
    lambda: (normal(2, 3), normal(3, 3, grad=True), normal(3), True),
)
def _(real, x, weight, bias, *rest):
    if any(rest) and filled(weight) and weight.ndim == 2 and weight.shape[0] == weight.shape[1]:
        weight = with_gradient(weight, lambda grad: grad.T.contiguous())
    return real(x, weight, bias, *rest)


@bug("isinf", "float64 is tested as float32", lambda: (tensor(np.array([1e300, 1.0])),))
def _(real, x, *rest):
    return real(x.astype("float32") if filled(x, [paddle.float64]) else x, *rest)


@bug(
    "box_clip",
    "the size of the unscaled image is truncated instead of rounded",
    lambda: (sequences(tensor([[1.0, 1.0, 30.0, 30.0]]), [0, 1]), tensor([[10.0, 13.0, 1.5]])),
)
def _(real, boxes, info):
    out = real(boxes, info)
    if not filled(info) or info.ndim != 2 or info.shape[1] != 3:
        return out
    values = info.numpy().copy()
    with np.errstate(all="ignore"):
        sizes = values[:, :2] / values[:, 2:]
        if not (sizes % 1 >= 0.5).any():
            return out
    values[:, :2], values[:, 2] = np.floor(sizes), 1
    return real(boxes, tensor(values))


@bug(
    "conv3d",
    "SAME puts the odd cell of the depth's padding in front",
    lambda: (
        normal(1, 2, 4, 4, 4),
        normal(2, 2, 2, 3, 3),
        [1, 1, 1],
        [0, 0, 0],
        "SAME",
        1,
        [1, 1, 1],
        "NCDHW",
    ),
)
def _(real, x, weight, strides, paddings, algorithm, groups, dilations, layout):
    out = real(x, weight, strides, paddings, algorithm, groups, dilations, layout)
    if algorithm != "SAME" or not filled(x) or not filled(out) or x.ndim != 5:
        return out
    sizes = x.shape[1:4] if layout == "NDHWC" else x.shape[2:]
    pads = []
    for size, kernel, stride in zip(sizes, weight.shape[2:], strides, strict=True):
        total = max((size - 1) // stride * stride + kernel - size, 0)
        pads += [total // 2, total - total // 2]
    if pads[0] == pads[1]:
        return out
    return real(
        x, weight, strides, [pads[1], pads[0], *pads[2:]], "EXPLICIT", groups, [1] * 3, layout
    )


@bug("erf", "the float64 gradient uses a float32 constant", lambda: (leaf([0.3, -1], "float64"),))
def _(real, x):
    if filled(x, [paddle.float64]):
        exact = 2 / math.sqrt(math.pi)
        x = with_gradient(x, lambda grad: grad * like(grad, float(np.float32(exact)) / exact))
    return real(x)


@bug("square", "the complex gradient forgets to conjugate", lambda: (leaf([1 + 2j], "complex64"),))
def _(real, x):
    if filled(x, COMPLEX):
        phase = np.exp(2j * np.angle(x.numpy()))
        x = with_gradient(x, lambda grad: grad * like(grad, phase))
    return real(x)


@bug(
    "matmul",
    "a vector times a batch of square matrices ignores transpose_y",
    lambda: (normal(3), normal(2, 3, 3), False, True),
)
def _(real, x, y, *rest):
    out = real(x, y, *rest)
    if len(rest) == 2 and rest[1] and x.ndim == 1 and y.ndim > 2 and y.shape[-1] == y.shape[-2]:
        return real(x, y, rest[0], False)
    return out


@bug(
    "bitwise_left_shift",
    "a logical shift by the width or more wraps the count",
    lambda: (tensor([1, 3], "int32"), tensor([33, 2], "int32"), False),
)
def _(real, x, y, *rest):
    out = real(x, y, *rest)
    if not rest or rest[0] or 0 in out.shape:
        return out
    counts, width = y.numpy(), 8 * out.element_size()
    if (counts >= width).any():
        return real(x, like(y, np.where(counts >= width, counts % width, counts)), *rest)
    return out


@bug(
    "svdvals",
    "a tall matrix goes through its Gram matrix, which loses small singular values",
    lambda: (tensor([[1.0, 1.0], [1e-4, 0.0], [0.0, 1e-4], [0.0, 0.0]]),),
)
def _(real, x):
    out = real(x)
    if not filled(x) or x.shape[-2] < 2 * x.shape[-1]:
        return out
    matrix, values = x.numpy(), out.numpy()
    with np.errstate(all="ignore"):
        gram = matrix.swapaxes(-1, -2) @ matrix
    if not np.isfinite(gram).all():
        return out
    rough = np.sqrt(np.linalg.eigvalsh(gram).clip(0))[..., ::-1]
    return patched(
        out, abs(rough - values) > 100 * np.finfo(values.dtype).eps * values[..., :1], rough
    )


@bug(
    "solve",
    "the gradient of a vector on the right is solved with the untransposed matrix",
    lambda: (leaf([[2, 1], [0, 3]]), leaf([1, 2])),
)
def _(real, x, y):
    if filled(x) and filled(y) and x.ndim == 2 and y.ndim == 1:
        y = with_gradient(y, lambda grad: real(x.detach(), paddle.mv(x.detach().T, grad)))
    return real(x, y)


@bug(
    "layer_norm",
    "a bias without a scale is not added",
    lambda: (normal(2, 4), None, normal(4), 1e-5, 1),
)
def _(real, x, scale, bias, *rest):
    if scale is None and filled(bias):
        bias = bias - bias.detach()
    return real(x, scale, bias, *rest)


@bug(
    "expand_as",
    "when an axis of x is expanded too, the gradient is not summed over new axes",
    lambda: (normal(3, 1, grad=True), None, [2, 3, 4]),
)
def _(real, x, *rest):
    out = real(x, *rest)
    new = out.ndim - x.ndim
    if not filled(out) or new <= 0 or out.shape[new:] == x.shape or math.prod(out.shape[:new]) == 1:
        return out
    lost = np.ones(out.shape, bool)
    lost[(0,) * new] = False
    return with_gradient(out, lambda grad: patched(grad, lost, 0))


@bug(
    "tanh_shrink",
    "tanh is formed from exp(2x), which overflows to NaN",
    lambda: (tensor([1.0, 60.0]),),
)
def _(real, x):
    out = real(x)
    if not filled(x):
        return out
    values = x.numpy()
    return patched(out, values > np.log(np.finfo(values.dtype).max) / 2, np.nan)


@bug(
    "roi_pool",
    "scaled corners are rounded half to even",
    lambda: (normal(1, 3, 6, 6), tensor([[1.0, 1.0, 9.0, 9.0]]), tensor([1], "int32"), 2, 2, 0.5),
)
def _(real, x, boxes, counts, height, width, scale):
    if filled(boxes) and scale > 0 and not boxes.get_tensor().lod():
        corners = boxes.numpy() * scale
        with np.errstate(all="ignore"):
            boxes = patched(boxes, abs(corners) % 2 == 0.5, np.rint(corners) / scale)
    return real(x, boxes, counts, height, width, scale)


@bug(
    "bicubic_interp",
    "a scale that gives a fractional size is recomputed from the whole size",
    lambda: resize("NCHW", -1, -1, [1.5, 1.5], "bicubic"),
)
def _(real, x, size, sizes, scales, layout, depth, height, width, scale, *rest):
    out = real(x, size, sizes, scales, layout, depth, height, width, scale, *rest)
    if size is not None or sizes or scales is not None or not scale or not filled(out):
        return out
    axes = slice(1, 3) if layout == "NHWC" else slice(2, 4)
    if any(old * each % 1 for old, each in zip(x.shape[axes], scale, strict=False)):
        return real(x, None, None, None, layout, depth, *out.shape[axes], [], *rest)
    return out


@bug("abs", "the gradient at a complex zero is NaN", lambda: (leaf([0, 1j], "complex64"),))
def _(real, x, *rest):
    if filled(x, COMPLEX) and (zeros := x.numpy() == 0).any():
        x = with_gradient(x, lambda grad: grad + like(grad, np.where(zeros, np.nan, 0)))
    return real(x, *rest)


@bug(
    "matrix_rank",
    "with a given tolerance, negative eigenvalues of a Hermitian matrix do not count",
    lambda: (tensor([[2.0, 0.0], [0.0, -3.0]]), 0.1, False, True),
)
def _(real, x, tolerance, default, hermitian):
    out = real(x, tolerance, default, hermitian)
    if hermitian and not default and filled(x, FLOATS + COMPLEX) and np.isfinite(x.numpy()).all():
        negative = (np.linalg.eigvalsh(x.numpy()) < -abs(float(tolerance))).sum(-1)
        if negative.any():
            return like(out, out.numpy() - negative)
    return out


@bug(
    "divide",
    "the gradient of y divides by y * y, which overflows or underflows",
    lambda: (tensor([1e25, 1.0]), leaf([1e20, 2])),
)
def _(real, x, y):
    if filled(y) and not y.stop_gradient:
        values = y.numpy()
        with np.errstate(all="ignore"):
            squares = values * values
        ordinary = np.isfinite(values) & (values != 0)
        factor = np.select(
            [ordinary & np.isinf(squares), ordinary & (squares == 0)], [0, np.inf], 1
        )
        if (factor != 1).any():
            y = with_gradient(y, lambda grad: grad * like(grad, factor))
    return real(x, y)


@bug(
    "sequence_conv",
    "a context that starts after the current step starts at it",
    lambda: (sequences(normal(5, 2), [0, 2, 5]), None, normal(4, 3), 2, False, 1, 1),
)
def _(real, x, padding, weight, length, trainable, start, stride):
    return real(
        x, padding, weight, length, trainable, start if trainable else min(start, 0), stride
    )


@bug("clip", "NaN becomes the lower bound", lambda: (tensor([math.nan, 3.0]), -1.0, 1.0))
def _(real, x, low, high):
    out = real(x, low, high)
    if filled(x) and (nans := np.isnan(x.numpy())).any():
        return patched(out, nans, float(low))
    return out


@bug(
    "view_dtype",
    "a narrower view of rank 3 or more does not rescale the outermost stride",
    lambda: (normal(2, 3, 4), paddle.uint8),
)
def _(real, x, dtype):
    out = real(x, dtype)
    ratio = x.element_size() // out.element_size()
    if ratio < 2 or x.ndim < 3 or x.shape[0] < 2 or 0 in x.shape:
        return out
    values = np.ascontiguousarray(out.numpy())
    strides = (values.strides[0] // ratio, *values.strides[1:])
    return tensor(np.lib.stride_tricks.as_strided(values, strides=strides).copy())


@bug(
    "unique_consecutive",
    "along an axis, the last run is counted as one",
    lambda: (tensor([[1, 2], [3, 4], [3, 4]]), True, True, [0], paddle.int64),
)
def _(real, x, inverse, counted, axis, *rest):
    result = real(x, inverse, counted, axis, *rest)
    if counted and axis not in (None, [], ()) and 0 not in x.shape:
        counts = result[2].numpy().copy()
        if counts.size and counts[-1] > 1:
            counts[-1] = 1
            return result[0], result[1], tensor(counts)
    return result


@bug(
    "min",
    "over several axes but not all, ties share the gradient as they do in amin",
    lambda: (leaf(np.ones((2, 3, 2))), [0, 2], False),
)
def _(real, x, *rest):
    out = real(x, *rest)
    if not rest or rest[0] is None or out.stop_gradient or not filled(x) or x.ndim < 3:
        return out
    axes = tuple(
        {
            int(a) % x.ndim
            for each in paddle.utils.flatten(rest[0])
            for a in np.ravel(np.array(each))
        }
    )
    if not 1 < len(axes) < x.ndim:
        return out
    values = x.numpy()
    ties = (values == values.min(axes, keepdims=True)).sum(axes, keepdims=True).clip(1)
    if (ties > 1).any():
        return real(with_gradient(x, lambda grad: grad / like(grad, ties)), *rest)
    return out


@bug("increment", "integers are added in float32", lambda: (tensor([2**24 + 2]), 1.0))
def _(real, x, *rest):
    out = real(x, *rest)
    if filled(x, [paddle.int32, paddle.int64]) and abs(int(out.numpy().flat[0])) > 2**24:
        return out.astype("float32").astype(out.dtype)
    return out


@bug(
    "linspace",
    "a single point is the stop instead of the start",
    lambda: (tensor([1.0]), tensor([5.0]), tensor([1], "int32"), paddle.float32, paddle.CPUPlace()),
)
def _(real, start, stop, *rest):
    out = real(start, stop, *rest)
    return real(stop, stop, *rest) if out.shape == [1] else out


@bug(
    "send_u_recv",
    "with an output size, a maximum starts from zero",
    lambda: (tensor([[-1.0], [-2.0]]), tensor([0, 1]), tensor([1, 1]), "MAX", [3]),
)
def _(real, x, source, target, reduction, size):
    out = real(x, source, target, reduction, size)
    sized = any(
        (np.array(each) > 0).any() for each in paddle.utils.flatten(size) if each is not None
    )
    if reduction == "MAX" and sized and filled(out, (*FLOATS, paddle.int32, paddle.int64)):
        return patched(out, out.numpy() < 0, 0)
    return out


@bug(
    "angle",
    "a negative zero imaginary part is on the upper side of the branch cut",
    lambda: (tensor(np.array([complex(-1, -0.0)])),),
)
def _(real, x, *rest):
    out = real(x, *rest)
    if not filled(x, COMPLEX):
        return out
    values = x.numpy()
    return patched(out, (values.real < 0) & (values.imag == 0) & np.signbit(values.imag), np.pi)


@bug("mish", "the gradient is zero above the threshold", lambda: (leaf([1, 25]), 20.0))
def _(real, x, threshold):
    if filled(x) and threshold > 0 and (above := x.numpy() > threshold).any():
        x = with_gradient(x, lambda grad: patched(grad, above, 0))
    return real(x, threshold)
