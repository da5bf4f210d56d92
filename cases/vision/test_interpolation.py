"""The *_interp operators, interp_antialias, interpolate and upsample."""

import numpy as np

from optest import OpSweep, Sample

from ..nn.windows import adaptive_spans, either_layout, reduce_spans, require_a_layout_of

CENTRES = {"align_corners": False, "align_mode": 0}
ORIGINS = {"align_corners": False, "align_mode": 1}
CORNERS = {"align_corners": True}
RANKS = {"linear": [3], "bilinear": [4], "bicubic": [4], "trilinear": [5], "nearest": [3, 4, 5]}


def cubic(distance, a=-0.75):
    """Keys's kernel."""
    near = (a + 2) * distance**3 - (a + 3) * distance**2 + 1
    return np.where(distance <= 1, near, a * (distance**3 - 5 * distance**2 + 8 * distance - 4))


def ratio_of(size, count, align_corners, scale=None):
    """With aligned corners, a single element lies on the first corner."""
    if not align_corners:
        return 1 / scale if scale else size / count
    return (size - 1) / (count - 1) if count > 1 else 0.0


def neighbours(method, size, count, align_corners, align_mode, scale=None):
    """For one axis: pairs of the source index and the weight of each output element."""
    ratio = ratio_of(size, count, align_corners, scale)
    source = ratio * np.arange(count)
    if method == "nearest":  # a whole number must not be rounded down to the one below it
        return [(np.floor(source + 0.5 * align_corners + 1e-9), np.ones(count, int))]
    if not align_corners and (align_mode == 0 or method == "bicubic"):
        source += (ratio - 1) / 2
    if method == "bicubic":
        return [(i, cubic(abs(source - i))) for i in np.floor(source) + np.c_[-1:3]]
    source = np.maximum(source, 0)
    return [(i, 1 - abs(source - i)) for i in np.floor(source) + np.c_[0:2]]


def smoothed(method, size, count, align_corners, align_mode, scale=None):
    """The same, with a filter that is as much wider as the axis shrinks."""
    ratio = ratio_of(size, count, align_corners, scale)
    source, width = ratio * (np.arange(count) + 0.5), max(ratio, 1)
    reach = width * (1 if method == "bilinear" else 2)
    first, end = np.floor(source + np.c_[[-reach, reach]] + 0.5).clip(0, size)
    indices = np.minimum(first + np.c_[: int((end - first).max())], end - 1)
    distance = abs(indices + 0.5 - source) / width
    weights = 1 - distance if method == "bilinear" else cubic(distance, a=-0.5)
    weights /= (indices == indices[:, None]).sum(0)  # a short window repeats its last element
    return list(zip(indices, weights / weights.sum(0), strict=True))


def scaled(x, scale):
    """Paddle multiplies in float32, where 10 * 0.7 is 7."""
    return (np.float32(x.shape[2:]) * np.float32(scale)).astype(int)


def sizes_and_scales(x, given, align_corners, scale=None, **sizes):
    """Sizes in tensors come first, then a scale in a tensor or an attribute, then `out_h` etc."""
    rank, given = x.ndim - 2, np.hstack(given) if isinstance(given, list) else given
    if given is not None and given.dtype.kind != "f":
        if (
            scale
            and not align_corners
            and (np.multiply(x.shape[2:], np.ravel(scale)[:rank]) != given).any()
        ):
            raise NotImplementedError("the ratio may be that of the scale, or that of the sizes")
        return given, [None] * rank
    if scale := scale if given is None else given.ravel().tolist():
        return scaled(x, scale), np.broadcast_to(scale, rank)
    return [sizes.get(name, 0) for name in ("out_d", "out_h", "out_w")[-rank:]], [None] * rank


@either_layout
def resize(x, given=None, *, interp_method, align_corners, align_mode=1, taps=neighbours, **attrs):
    if x.ndim not in RANKS[interp_method]:
        raise ValueError("the method is for another number of axes")
    out_size, scales = sizes_and_scales(x, given, align_corners, **attrs)
    if min(*x.shape[2:], *out_size) < 1:
        raise ValueError("an image needs a pixel")
    y = x
    for axis, (size, count) in enumerate(zip(x.shape[2:], out_size, strict=True), start=2):
        pairs = taps(interp_method, size, count, align_corners, align_mode, scales[axis - 2])
        last = np.moveaxis(y, axis, -1)
        terms = [last.take(i.astype(int), -1, mode="clip") * weight for i, weight in pairs]
        y = np.moveaxis(sum(terms), -1, axis)
    if x.dtype.kind in "iu":  # a whole number must not be truncated to the one below it
        y = np.where(abs(y - y.round()) < 1e-9, y.round(), y)
    return y.astype(x.dtype)


def short(pattern):
    """float32 has too few digits for a place far from the corner."""
    return dict.fromkeys(pattern.split()[1:], range(34))


def resizing(pattern, *sizes, name="X"):
    counts = dict.fromkeys(sizes, range(1, 17))
    return {name: pattern, **short(pattern), **counts, "align_corners": [False, True]}


# Most sizes have ratios that float32 holds exactly.
def samples_of(method, alignment):
    image = {"X": (2, 2, 6, 5), "interp_method": method}
    last = {"X": (2, 6, 5, 3), "data_layout": "NHWC"}
    return [
        {**image, "out_h": 8, "out_w": 4, **alignment},
        {**image, "out_h": 9, "out_w": 3, **CORNERS},
        {**image, "scale": [0.5, 2.0], **ORIGINS},
        {**image, **last, "out_h": 4, "out_w": 8, **alignment},
        Sample({**image, "OutSize": np.int32([8, 4]), **alignment}, name="size-in-a-tensor"),
        Sample({**image, "out_h": 7, "out_w": 11, **alignment}, name="inexact-ratios"),
    ]


def as_programs_call_it(sample, *sizes):
    """`interpolate` sets each size that it does not use to -1, and passes tensors as they come."""
    unused = {**sample, "out_d": -1, "out_h": -1, "out_w": -1}
    listed = [np.int32([size]) for size in sizes]
    return [
        Sample({**unused, "scale": [1.5] * len(sizes)}, "scale-that-gives-a-fraction"),
        Sample({**unused, "OutSize": np.int32(sizes)}, "sizes-in-one-tensor"),
        Sample({**unused, "SizeTensor": listed}, "sizes-in-a-list-of-tensors"),
        Sample({**unused, "Scale": np.float32([2])}, "scale-in-a-tensor", no_gradient=["Scale"]),
    ]


class Images(OpSweep):
    takes = resizing("n c h w", "out_h", "out_w")
    reference = resize


class TestNearest(Images):
    op_type = "nearest_interp_v2"
    image = {"X": (1, 2, 6, 5), "interp_method": "nearest", **ORIGINS}
    samples = [
        *samples_of("nearest", ORIGINS),
        *as_programs_call_it(image, 8, 4),
        {**image, "X": (1, 2, 3, 2, 3), "out_d": 6, "out_h": 4, "out_w": 2},
    ]


class TestBilinear(Images):
    op_type = "bilinear_interp_v2"
    samples = [
        *samples_of("bilinear", CENTRES),
        Sample(
            {
                "X": (1, 1, 2, 1),
                "interp_method": "bilinear",
                "scale": [0.5, 2.0],
                "align_corners": False,
                "align_mode": 0,
            },
            "scaled-to-one-row",
        ),
        *as_programs_call_it({"X": (1, 2, 6, 5), "interp_method": "bilinear", **CENTRES}, 8, 4),
    ]
    refuses = [{"X": (2, 3, 4), "interp_method": "bilinear", "out_h": 2, "out_w": 2, **CENTRES}]


class TestBicubic(Images):
    op_type = "bicubic_interp_v2"
    undefined = {"crossed-9": "beside values of 1,000, a place's last digit in float32 decides"}
    image = {"X": (2, 2, 6, 5), "interp_method": "bicubic"}
    samples = [
        {**image, "out_h": 8, "out_w": 4, **CENTRES},
        {**image, "X": (2, 6, 5, 3), "out_h": 9, "out_w": 3, **CORNERS, "data_layout": "NHWC"},
        {**image, "scale": [0.5, 2.0], **CENTRES},
        Sample({**image, "scale": [1.5, 2.0], **CENTRES}, dtype="float32"),
        Sample(
            {
                "X": (1, 1, 2, 1),
                "interp_method": "bicubic",
                "scale": [0.5, 2.0],
                "align_corners": False,
                "align_mode": 0,
            },
            "scaled-to-one-row",
        ),
        *as_programs_call_it({**image, **CENTRES}, 8, 4),
    ]


class TestLinear(OpSweep):
    op_type = "linear_interp_v2"
    takes = resizing("n c w", "out_w")
    line = {"X": (3, 4, 10), "interp_method": "linear"}
    samples = [
        {**line, "out_w": 16, **CENTRES},
        {**line, "X": (3, 10, 4), "out_w": 5, **CORNERS, "data_layout": "NHWC"},
        Sample({**line, "scale": [1.5], **ORIGINS}, dtype="float32"),
        *as_programs_call_it({**line, "X": (2, 2, 5), **CENTRES}, 8),
    ]
    reference = resize


class TestTrilinear(OpSweep):
    op_type = "trilinear_interp_v2"
    takes = resizing("n c d h w", "out_d", "out_h", "out_w")
    volume = {"X": (1, 2, 3, 6, 3), "interp_method": "trilinear"}
    last = {"X": (1, 3, 6, 5, 2), "data_layout": "NHWC"}
    samples = [
        {**volume, "out_d": 4, "out_h": 8, "out_w": 2, **CENTRES},
        {**volume, **last, "out_d": 5, "out_h": 9, "out_w": 3, **CORNERS},
        Sample({**volume, "scale": [2.0, 0.5, 2.0], **ORIGINS}, dtype="float32"),
        Sample(
            {
                **volume,
                "X": 4 * (-1.0) ** np.arange(16).reshape(1, 1, 1, 1, 16),
                "out_d": 1,
                "out_h": 1,
                "out_w": 3,
                **CENTRES,
            },
            "thirds-of-a-long-row",
            no_gradient=["X"],
        ),
        *as_programs_call_it({**volume, **CENTRES}, 4, 8, 2),
    ]
    reference = resize


def first_version(method):
    """The operators of Paddle 1, which saved models still hold. They have one scale."""
    image = {"X": (2, 2, 6, 5), "interp_method": method}
    return [{**image, "out_h": 9, "out_w": 3, **CORNERS}, {**image, "scale": 2.0, **CENTRES}]


class TestFirstNearest(Images):
    op_type = "nearest_interp"
    samples = first_version("nearest")


class TestFirstBilinear(Images):
    op_type = "bilinear_interp"
    samples = [
        *first_version("bilinear"),
        Sample(
            {
                "X": np.uint8([[[[9]]]]),
                "interp_method": "bilinear",
                "out_h": 9,
                "out_w": 3,
                "align_corners": False,
            },
            "uniform-uint8",
            dtype="uint8",
        ),
    ]


def first_version_with_tensors(method):
    image = {"X": (1, 2, 6, 5), "interp_method": method, **ORIGINS}
    last = {**image, "X": (1, 6, 5, 2), "data_layout": "NHWC", "out_h": 4, "out_w": 8}
    return [Sample(last, "channels-last"), *as_programs_call_it(image, 8, 4)[1:]]


class TestFirstNearestWithTensors(Images):
    op_type, dtypes, edges = "nearest_interp", ["float64"], False
    samples = first_version_with_tensors("nearest")


class TestFirstBilinearWithTensors(Images):
    op_type, dtypes, edges = "bilinear_interp", ["float64"], False
    samples = first_version_with_tensors("bilinear")


def as_bytes(y):
    is_near_a_half = abs(y % 1 - 0.5) < 1e-4 * y
    if is_near_a_half.any() and (y * 4096 % 1).any():
        raise NotImplementedError("the rounding of the weights decides a pixel")
    return np.floor(y + 0.5).clip(0, 255)


class TestAntialias(OpSweep):
    op_type = "interp_antialias"
    since = "3.3"
    takes = resizing("n c h w", "out_h", "out_w", name="x")
    image = {"x": (2, 1, 9, 6), "interp_method": "bilinear", "align_corners": False}
    samples = [
        {**image, "out_h": 4, "out_w": 8},
        {**image, "interp_method": "bicubic", "out_h": 4, "out_w": 8},
        {**image, "x": (1, 8, 6, 2), "scale": [0.25, 0.5], "data_format": "NHWC"},
        {**image, "out_h": 5, "out_w": 3, **CORNERS},
        Sample(
            {
                "x": (1, 1, 3, 1),
                "interp_method": "bilinear",
                "align_corners": True,
                "out_h": 1,
                "out_w": 8,
            },
            "to-one-row",
        ),
    ]

    def reference(x, **attrs):
        if x.dtype.kind == "f":
            return resize(x, taps=smoothed, **attrs)
        # Bytes are rounded after each pass, and the width comes first.
        passes = [{"out_h": x.shape[1 if attrs.get("data_format") == "NHWC" else 2]}, {}]
        if scale := attrs.get("scale"):
            passes = [{"scale": [1.0, scale[-1]]}, {"scale": [scale[0], 1.0]}]
        y = x
        for sizes in passes:
            y = as_bytes(resize(y.astype(float), taps=smoothed, **attrs | sizes))
        return y.astype(x.dtype)


class TestAntialiasWithTensors(OpSweep):
    op_type, since, dtypes, edges = "interp_antialias", "3.3", ["float64"], False
    image = {**TestAntialias.image, "x": (1, 1, 8, 6), "out_d": -1, "out_h": -1, "out_w": -1}
    samples = [
        Sample({**image, "out_size": np.int32([4, 3]), **CENTRES}, "sizes-in-one-tensor"),
        Sample(
            {**image, "size_tensor": [np.int32([4]), np.int32([3])]}, "sizes-in-a-list-of-tensors"
        ),
        Sample(
            {**image, "scale_tensor": np.float32([0.5])},
            "scale-in-a-tensor",
            no_gradient=["scale_tensor"],
        ),
    ]

    def reference(x, given, **attrs):
        return resize(x, given, taps=smoothed, **attrs)


def interpolated(x, size=None, scale_factor=None, mode="nearest", align_corners=False, **attrs):
    require_a_layout_of(x, attrs.get("data_format"))
    if size is not None and (scale_factor is not None or attrs.get("recompute_scale_factor")):
        raise (NotImplementedError if mode == "area" else ValueError)("the size is given twice")
    if mode == "nearest" and x.ndim == 3:
        raise NotImplementedError("this mode is documented for images and volumes")
    if align_corners and mode in ("nearest", "area"):
        raise ValueError("this mode has no corners to align")
    if attrs.get("antialias") and mode not in ("bilinear", "bicubic"):
        raise ValueError("this mode has no filter to widen")
    return resized_by_mode(x, size, scale_factor, mode, align_corners, **attrs)


@either_layout
def resized_by_mode(x, size, scale_factor, mode, align_corners, **attrs):
    if size is None and (mode == "area" or attrs.get("recompute_scale_factor")):
        size, scale_factor = scaled(x, scale_factor), None
        if x.size and 0 in size:
            raise NotImplementedError("it is not said whether a result may be empty")
    if mode == "area":
        if 0 in x.shape[2:]:
            raise ValueError("an image needs a pixel")
        return reduce_spans(np.mean, x, adaptive_spans(x.shape[2:], size))
    taps, align_mode = (
        smoothed if attrs.get("antialias") else neighbours,
        attrs.get("align_mode", 0),
    )
    alignment = {"align_corners": align_corners, "align_mode": align_mode}
    return resize(x, size, interp_method=mode, taps=taps, scale=scale_factor, **alignment)


class Function(OpSweep):
    takes = {
        "x": "n c h w",
        **short("n c h w"),
        "size": [[1, 1], [1, 4], [8, 1], [8, 4], [16, 16]],
        "mode": ["nearest", "bilinear", "bicubic", "area"],
    }
    image = {"x": (2, 2, 6, 5)}
    samples = [
        {**image, "size": [8, 4], "mode": "bilinear"},
        {**image, "scale_factor": 2},
        {**image, "scale_factor": [0.5, 2.0], "mode": "bilinear", "align_mode": 1},
        {**image, "size": [9, 3], "mode": "bicubic", "align_corners": True},
        {"x": (1, 6, 5, 3), "size": [4, 8], "mode": "bilinear", "data_format": "NHWC"},
        {"x": (2, 2, 5), "size": [8], "mode": "linear", "data_format": "NCW"},
        {"x": (1, 2, 3, 2, 3), "size": [2, 4, 4], "mode": "trilinear", "data_format": "NCDHW"},
        {**image, "size": [4, 3], "mode": "area"},
    ]
    refuses = [{**image, "size": [8, 4], "scale_factor": 2}, {**image, "size": [8, 4, 2]}]


class TestUpsample(Function):
    python_api = "paddle.nn.functional.upsample"
    reference = interpolated
    samples = [
        *Function.samples,
        Sample(
            {"x": (1, 1, 1, 1), "size": [4, 8], "mode": "area", "data_format": "NHWC"},
            "area-with-channels-last",
        ),
    ]


class TestInterpolate(Function):
    python_api = "paddle.nn.functional.interpolate"
    last = {"x": (2, 6, 5, 3), "data_format": "NHWC"}
    recomputed = {"scale_factor": 0.875, "mode": "bilinear", "recompute_scale_factor": True}
    samples = [
        *Function.samples,
        Sample({**last, "size": [4, 2], "mode": "area"}, name="area-channels-last"),
        {"x": (1, 2, 3, 6, 5), "size": [2, 4, 7], "mode": "area", "data_format": "NCDHW"},
        {"x": (1, 2, 2, 3, 2), "size": [4, 2, 4], "data_format": "NCDHW"},
        Sample({"x": (1, 2, 5, 5), **recomputed}, name="recomputed", since="3.3"),
        Sample({**last, "x": (1, 5, 5, 3), **recomputed}, "recomputed-channels-last", since="3.3"),
        Sample(
            {**Function.image, "size": [2, 4], "mode": "bilinear", "antialias": True},
            name="antialias",
            since="3.3",
        ),
    ]
    reference = interpolated
