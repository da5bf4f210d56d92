"""Forty model-written bugs, written without sight of the cases."""

import numpy as np
import paddle

from .planting import bug, with_gradient

FLOATS = (paddle.float32, paddle.float64)
COMPLEXES = (paddle.complex64, paddle.complex128)


def narrow(op, what, example, empty=False):
    """Declare a bug as a function of the real function, its result and the call's arguments.

    The function returns None outside its trigger. The real result also stands for a call that the
    function cannot digest, for tensors that are not dense and, unless `empty`, for empty ones.
    """

    def ordinary(each):
        return each.is_dense() and (empty or (0 not in each.shape and each._is_initialized()))

    def declare(spoil):
        @bug(op, what, example)
        def _(real, *arguments):
            right = real(*arguments)
            try:
                flat = paddle.utils.flatten(arguments)
                if not all(ordinary(each) for each in flat if isinstance(each, paddle.Tensor)):
                    return right
                wrong = spoil(real, right, *arguments)
            except Exception:
                return right
            return right if wrong is None else wrong

    return declare


def tensor(values, dtype="float32", grad=False):
    return paddle.to_tensor(np.asarray(values, dtype), stop_gradient=not grad)


def noise(*shape, dtype="float32", grad=False):
    return tensor(np.random.uniform(-1, 1, shape), dtype, grad)


def sequences(offsets, width):
    x = noise(offsets[-1], width)
    x.get_tensor().set_lod([offsets])
    return x


def with_values(out, values):
    """A tensor that holds `values`, and passes its gradient on to `out` unchanged."""
    copy = out.clone()
    copy.get_tensor().set(np.array(values, out.numpy().dtype, order="C"), paddle.CPUPlace())
    copy.get_tensor().set_lod(out.get_tensor().lod())
    return copy


def replaced(out, where, values):
    """`out` with `values` at the marked places, or None if no place is marked."""
    return with_values(out, np.where(where, values, out.numpy())) if np.any(where) else None


def with_scaled_gradient(x, factor):
    factor = paddle.to_tensor(np.asarray(factor, x.numpy().dtype))
    return with_gradient(x, lambda gradient: gradient * factor)


@narrow("as_complex", "a single pair gives shape [1] in place of a 0-D tensor", lambda: [noise(2)])
def _(real, out, x):
    return out.reshape([1]) if x.ndim == 1 else None


@narrow(
    "greater_than",
    "int64 is compared as double, so that neighbours above 2**53 tie",
    lambda: [tensor([2**53 + 1, 4], "int64"), tensor([2**53, 5], "int64")],
)
def _(real, out, x, y):
    if not x.dtype == y.dtype == paddle.int64:
        return None
    rounded = x.numpy().astype("float64") > y.numpy().astype("float64")
    return replaced(out, rounded != out.numpy(), rounded)


@narrow(
    "conv3d_transpose",
    "asymmetric padding swaps the front and the back of the depth axis",
    lambda: [
        *(noise(1, 2, 3, 3, 3), noise(2, 2, 2, 2, 2), [1, 1, 1], [1, 0, 0, 0, 0, 0]),
        *([], [], "EXPLICIT", 1, [1, 1, 1], "NCHW"),
    ],
)
def _(real, out, x, weight, strides, paddings, extra, size, algorithm, *rest):
    if algorithm != "EXPLICIT" or len(paddings) != 6 or paddings[0] == paddings[1]:
        return None
    swapped = [paddings[1], paddings[0], *paddings[2:]]
    return real(x, weight, strides, swapped, extra, size, algorithm, *rest)


@narrow(
    "tril",
    "the shortcut that keeps a whole matrix compares the diagonal with its rows, not its columns",
    lambda: [noise(2, 6), 2],
)
def _(real, out, x, diagonal=0):
    rows, columns = x.shape[-2:]
    return real(x, columns) if rows <= diagonal < columns - 1 else None


@narrow(
    "kthvalue",
    "on an axis longer than 64, a k in the upper half is counted from the top and is off by one",
    lambda: [noise(2, 80), 70, 1, False],
)
def _(real, out, x, k, axis=-1, keepdim=False):
    length = x.shape[axis]
    return real(x, k - 1, axis, keepdim) if length > 64 and k > length // 2 else None


@narrow(
    "scatter",
    "accumulation at a 0-D index does not clear the row first",
    lambda: [noise(3, 2), tensor(1, "int64"), noise(2), False],
)
def _(real, out, x, index, updates, overwrite=True):
    if overwrite or index.ndim != 0:
        return None
    return real(x, index, updates + x[int(index)], overwrite)


@narrow(
    "asinh",
    "log(x + sqrt(x * x + 1)) cancels to -inf for a large negative x",
    lambda: [tensor([-1e5, 0.5, 1e5])],
)
def _(real, out, x):
    if x.dtype not in FLOATS:
        return None
    values = x.numpy()
    with np.errstate(all="ignore"):
        cancels = values + np.sqrt(values * values + 1) == 0
    return replaced(out, cancels, -np.inf)


@narrow(
    "share_data",
    "the strides of a transposed tensor are lost, so that it is read in storage order",
    lambda: [noise(2, 3).transpose([1, 0])],
)
def _(real, out, x):
    if x.is_contiguous():
        return None
    order = np.argsort([-stride for stride in x.strides], kind="stable")
    stored = x.numpy().transpose(order).reshape(x.shape)
    return replaced(out, stored != x.numpy(), stored)


@narrow(
    "sequence_conv",
    "a window that starts after the current step starts at the current step",
    lambda: [sequences([0, 3, 7], 2), None, noise(4, 3), 2, False, 1, 1],
)
def _(real, out, x, padding, weight, length, trainable, start, stride):
    if trainable or start <= 0:
        return None
    return real(x, padding, weight, length, trainable, 0, stride)


@narrow(
    "affine_grid",
    "the gradient of a volume's grid always aligns the corners",
    lambda: [noise(2, 3, 4, grad=True), [2, 1, 2, 3, 4], False],
)
def _(real, out, theta, shape, align_corners):
    if align_corners or out.ndim != 5 or out.stop_gradient or 0 in out.shape:
        return None
    return with_values(real(theta, shape, True), out.numpy())


@narrow(
    "view_shape",
    "a matrix viewed with its two sizes exchanged has its strides exchanged too",
    lambda: [noise(2, 3), [3, 2]],
)
def _(real, out, x, shape):
    rows, columns = x.shape
    if rows == columns or min(rows, columns) == 1 or list(out.shape) != [columns, rows]:
        return None
    return x.transpose([1, 0])


@narrow(
    "log10",
    "int64 passes through int32 on its way to floating point",
    lambda: [tensor([100, 10**10], "int64")],
)
def _(real, out, x):
    if x.dtype != paddle.int64 or x.numpy().max() < 2**31:
        return None
    return real(x.astype("int32").astype("int64"))


@narrow(
    "depthwise_conv2d_transpose",
    "with a channel multiplier, output channels are ordered by multiplier and not by group",
    lambda: [
        *(noise(1, 3, 4, 4), noise(3, 2, 2, 2), [1, 1], [0, 0]),
        *([], [], "EXPLICIT", 3, [1, 1], "NCHW"),
    ],
)
def _(real, out, x, weight, strides, paddings, extra, size, algorithm, groups, dilations, layout):
    multiplier = weight.shape[1]
    if groups == 1 or multiplier == 1:
        return None
    order = np.arange(groups * multiplier).reshape(groups, multiplier).T.ravel()
    return with_values(out, out.numpy().take(order, 3 if layout == "NHWC" else 1))


@narrow(
    "tan",
    "the complex gradient does not conjugate the derivative",
    lambda: [tensor([0.3 + 0.4j, -0.7 + 0.2j], "complex64", grad=True)],
)
def _(real, out, x):
    if x.dtype not in COMPLEXES or out.stop_gradient:
        return None
    with np.errstate(all="ignore"):
        turn = np.exp(2j * np.angle(1 + out.numpy() ** 2))
    return real(with_scaled_gradient(x, turn))


@narrow(
    "i0e",
    "the gradient's branch for |x| > 8 forgets the sign of x",
    lambda: [tensor([-9.0, -2.0, 9.0], grad=True)],
)
def _(real, out, x):
    if x.dtype not in FLOATS or out.stop_gradient or not np.any(far := x.numpy() < -8):
        return None
    return real(with_scaled_gradient(x, np.where(far, -1, 1)))


@narrow(
    "eigvalsh",
    "a batch of matrices is read from the lower triangle when the upper one is asked for",
    lambda: [noise(2, 3, 3), "U", False],
)
def _(real, out, x, uplo, *rest):
    return real(x, "L", *rest) if uplo == "U" and x.ndim > 2 else None


@narrow(
    "gammaln",
    "the reflection formula omits the absolute value, and gives NaN where gamma is negative",
    lambda: [tensor([-0.5, -1.5, 2.5])],
)
def _(real, out, x):
    if x.dtype not in FLOATS:
        return None
    values = x.numpy()
    with np.errstate(all="ignore"):
        negative = (values < 0) & (values % 2 > 1)
    return replaced(out, negative, np.nan)


@narrow(
    "sqrt",
    "the gradient clamps its denominator at 1e-6, which flattens it for a tiny positive x",
    lambda: [tensor([1e-16, 4.0], "float64", grad=True)],
)
def _(real, out, x):
    if x.dtype not in FLOATS or out.stop_gradient:
        return None
    roots = out.numpy()
    if not np.any(tiny := (roots > 0) & (roots < 1e-6)):
        return None
    return real(with_scaled_gradient(x, np.where(tiny, roots * 1e6, 1)))


@narrow(
    "hsigmoid_loss",
    "with a custom tree, the bias gets a zero gradient",
    lambda: [
        *(noise(2, 3, grad=True), tensor([[0], [1]], "int64")),
        *(noise(3, 3, grad=True), noise(3, 1, grad=True)),
        *(tensor([[0, 1], [0, 2]], "int64"), tensor([[0, 1], [1, 0]], "int64"), 4, False),
    ],
)
def _(real, out, x, label, weight, bias, path, *rest):
    if path is None or bias is None or bias.stop_gradient:
        return None
    return real(x, label, weight, with_gradient(bias, paddle.zeros_like), path, *rest)


@narrow(
    "triu",
    "the gradient of a tall matrix loses the lowest kept diagonal when the offset is negative",
    lambda: [noise(5, 3, grad=True), -1],
)
def _(real, out, x, diagonal=0):
    if out.stop_gradient or diagonal >= 0 or x.shape[-2] <= x.shape[-1]:
        return None
    return with_values(real(x, diagonal + 1), out.numpy())


@narrow(
    "qr",
    "the complete Q of a batch of tall matrices has its extra columns in the first matrix only",
    lambda: [noise(2, 4, 2), "complete"],
)
def _(real, out, x, mode):
    rows, columns = x.shape[-2:]
    if mode != "complete" or rows <= columns or x.size == rows * columns:
        return None
    q, r = out
    values = q.numpy().reshape(-1, rows, rows).copy()
    values[1:, :, columns:] = 0
    return with_values(q, values.reshape(q.shape)), r


@narrow(
    "add_n",
    "the in-place shortcut skips each later input that is the same tensor as the first",
    lambda: [[x := noise(2, 3), noise(2, 3), x]],
)
def _(real, out, inputs):
    if not isinstance(inputs, list | tuple):
        return None
    others = [each for each in inputs[1:] if each is not inputs[0]]
    return real([inputs[0], *others]) if len(others) < len(inputs) - 1 else None


@narrow(
    "cross",
    "the default axis is the last one of length 3 and not the first",
    lambda: [noise(3, 2, 3), noise(3, 2, 3), 9],
)
def _(real, out, x, y, axis=9):
    candidates = [at for at, length in enumerate(x.shape) if length == 3]
    return real(x, y, candidates[-1]) if axis == 9 and len(candidates) > 1 else None


@narrow(
    "fft_c2c",
    "an orthonormal inverse over several axes is normalised by the last of them only",
    lambda: [noise(3, 4, dtype="complex64"), [0, 1], "ortho", False],
)
def _(real, out, x, axes, normalization, forward):
    if forward or normalization != "ortho" or len(axes) < 2:
        return None
    return out * float(np.sqrt(np.prod([x.shape[axis] for axis in axes[:-1]])))


@narrow(
    "roi_align",
    "an image without boxes does not advance the batch index",
    lambda: [
        *(noise(3, 2, 6, 6), tensor([[0, 0, 4, 4], [1, 1, 5, 4]]), tensor([1, 0, 1], "int32")),
        *(2, 2, 1.0, 2, True),
    ],
)
def _(real, out, x, boxes, boxes_num, *rest):
    counts = boxes_num.numpy()
    packed = counts[np.argsort(counts == 0, kind="stable")]
    if np.array_equal(packed, counts):
        return None
    return real(x, boxes, paddle.to_tensor(packed), *rest)


@narrow(
    "hardswish",
    "the vector loop for 1024 elements or more finishes its remainder with a plain ReLU",
    lambda: [noise(13, 79)],
)
def _(real, out, x):
    if x.dtype not in FLOATS or x.size < 1024:
        return None
    remainder = np.arange(x.size).reshape(x.shape) >= x.size // 8 * 8
    return replaced(out, remainder, np.maximum(x.numpy(), 0))


@narrow(
    "cholesky_solve",
    "the gradient of a factor that is broadcast over a batch is averaged and not summed",
    lambda: [noise(3, 2, 2, grad=True), tensor([[2, 0], [1, 3]], grad=True), False],
)
def _(real, out, x, factor, upper):
    copies = int(np.prod(out.shape[:-2]) // np.prod(factor.shape[:-2]))
    if factor.stop_gradient or copies < 2:
        return None
    return real(x, with_scaled_gradient(factor, 1 / copies), upper)


@narrow(
    "sequence_mask",
    "a length above maxlen spills its ones into the next row",
    lambda: [tensor([5, 1, 2], "int64"), 3, paddle.int64],
)
def _(real, out, x, maxlen, dtype):
    width = out.shape[-1]
    lengths = x.numpy().ravel().copy()
    if x.dtype not in (paddle.int32, paddle.int64) or not np.any(lengths[:-1] > width):
        return None
    for row in range(1, len(lengths)):
        lengths[row] = max(lengths[row], int(lengths[row - 1]) - width)
    return real(paddle.to_tensor(lengths.reshape(x.shape)), width, dtype)


@narrow(
    "edit_distance",
    "the shortcut for an empty hypothesis skips the normalisation",
    lambda: [
        *(tensor([[1, 2], [0, 0]], "int64"), tensor([[1, 3, 4], [5, 6, 7]], "int64")),
        *(tensor([2, 0], "int64"), tensor([3, 3], "int64"), True),
    ],
)
def _(real, out, hypotheses, references, lengths, reference_lengths, normalized):
    if not normalized or not np.any(blank := lengths.numpy().reshape(-1, 1) == 0):
        return None
    count, distances = out
    return count, replaced(distances, blank, reference_lengths.numpy().reshape(-1, 1))


@narrow(
    "send_uv",
    "the product along a self-loop sends no gradient to the destination's features",
    lambda: [
        *(noise(3, 2, grad=True), noise(3, 2, grad=True)),
        *(tensor([0, 1, 2], "int64"), tensor([1, 1, 0], "int64"), "MUL"),
    ],
)
def _(real, out, x, y, source, destination, message):
    if message != "MUL" or y.stop_gradient or list(source.shape) != list(destination.shape):
        return None
    targets = destination.numpy()
    if not np.any(loops := source.numpy() == targets):
        return None
    diverted = paddle.to_tensor(np.where(loops, targets + y.shape[0], targets))
    return real(x, paddle.concat([y, y.detach()]), source, diverted, message)


@narrow(
    "weight_quantize",
    "with groups of 128 rows, each group reports the scales of the first",
    lambda: [
        tensor(np.random.uniform(-1, 1, (256, 64)) * np.arange(1, 257)[:, None], "float16"),
        *("weight_only_int8", 80, 128),
    ],
)
def _(real, out, x, algorithm, arch, group_size):
    weights, scales = out
    if group_size != 128 or scales.shape[0] < 2:
        return None
    return weights, with_values(scales, np.broadcast_to(scales.numpy()[0], scales.shape))


@narrow(
    "acosh",
    "the result is infinite where x * x overflows",
    lambda: [tensor([2.0, 1e20])],
)
def _(real, out, x):
    if x.dtype not in FLOATS:
        return None
    values = x.numpy()
    return replaced(out, values > np.sqrt(np.finfo(values.dtype).max), np.inf)


@narrow(
    "minimum",
    "a NaN in a second operand that is broadcast loses to the first operand",
    lambda: [noise(2, 3), tensor([0.0, np.nan, 0.5])],
)
def _(real, out, x, y):
    if x.dtype not in FLOATS or y.dtype != x.dtype or y.size == out.size:
        return None
    return replaced(out, np.isnan(y.numpy()), x.numpy())


@narrow(
    "index_put",
    "a boolean mask overwrites when it is asked to accumulate",
    lambda: [noise(4), [tensor([True, False, True, False], "bool")], noise(2), True],
)
def _(real, out, x, indices, value, accumulate=False):
    if not accumulate or len(indices) != 1 or indices[0].dtype != paddle.bool:
        return None
    return real(x, indices, value, False)


@narrow(
    "match_matrix_tensor",
    "a pair of sequences of equal length has its matching matrices transposed",
    lambda: [sequences([0, 2, 5], 3), sequences([0, 1, 4], 3), noise(3, 2, 3), 2],
)
def _(real, out, x, y, weight, channels):
    left, right = (np.diff(each.get_tensor().lod()[0]) for each in (x, y))
    if not np.any((left == right) & (left > 1)):
        return None
    matches, projected = out
    blocks = np.split(matches.numpy().ravel(), np.cumsum(channels * left * right)[:-1])
    values = [
        block.reshape(channels, rows, rows).swapaxes(1, 2).ravel() if rows == columns else block
        for block, rows, columns in zip(blocks, left, right, strict=True)
    ]
    return with_values(matches, np.concatenate(values).reshape(matches.shape)), projected


@narrow(
    "bmm",
    "the shortcut for outer products does not step through the batch of the second operand",
    lambda: [noise(3, 2, 1), noise(3, 1, 4)],
)
def _(real, out, x, y):
    if x.shape[2] != 1 or x.shape[0] == 1:
        return None
    return real(x, paddle.concat([y[:1]] * y.shape[0]))


@narrow(
    "full_like",
    "the range check clamps a fill value of -inf to the lowest finite number",
    lambda: [noise(2, 3), -np.inf, paddle.float32, paddle.CPUPlace()],
)
def _(real, out, x, value, *rest):
    if not isinstance(value, float) or value != -np.inf or out.dtype not in FLOATS:
        return None
    return with_values(out, np.full(out.shape, np.finfo(out.numpy().dtype).min))


@narrow(
    "lu_solve",
    "a transposed solve uses the first matrix's pivots for the whole batch",
    lambda: [noise(2, 2, 1), *paddle.linalg.lu(tensor([[[3, 1], [1, 2]], [[1, 2], [3, 1]]])), "T"],
)
def _(real, out, b, lu, pivots, trans):
    rows = pivots.numpy().reshape(-1, pivots.shape[-1])
    if trans != "T" or np.all(rows == rows[0]):
        return None
    return real(b, lu, tensor(np.tile(rows[0], [*pivots.shape[:-1], 1]), rows.dtype), trans)


@narrow(
    "yolo_box",
    "the IoU-aware branch ignores scale_x_y",
    lambda: [
        *(noise(1, 16, 3, 3), tensor([[96, 96]], "int32"), [10, 13, 16, 30]),
        *(2, 0.01, 32, True, 1.2, True, 0.5),
    ],
)
def _(real, out, x, sizes, anchors, classes, threshold, ratio, clip, scale, iou_aware, factor):
    if not iou_aware or scale == 1:
        return None
    return real(x, sizes, anchors, classes, threshold, ratio, clip, 1.0, iou_aware, factor)


@narrow(
    "shape",
    "the early return for an empty tensor reports each of its sizes as 0",
    lambda: [noise(2, 0, 3)],
    empty=True,
)
def _(real, out, x):
    return paddle.zeros_like(out) if 0 in x.shape and any(x.shape) else None
