"""conv2d, conv3d and depthwise_conv2d, and the functions conv1d, conv2d and conv3d."""

from optest import Input, OpSweep, Sample

from .convolving import FUNCTION_GEOMETRY, as_function, convolve, geometry


class TestConv2d(OpSweep):
    op_type = "conv2d"
    reference = convolve
    takes = {"Input": "n groups*c h w", "Filter": "groups*o c kh kw", **geometry(2)}
    plain = {"Input": (2, 4, 6, 6), "Filter": (5, 4, 3, 3)}
    oblong = {"Input": (2, 4, 7, 6), "Filter": (6, 4, 3, 2)}
    grouped = {"Input": (2, 4, 7, 6), "Filter": (6, 2, 3, 2), "groups": 2}
    samples = [
        {**plain, "groups": 1},
        {**oblong, "strides": [2, 3], "paddings": [1, 2]},
        {**oblong, "paddings": [0, 2, 1, 0]},
        {**oblong, "strides": [2, 1], "padding_algorithm": "SAME"},
        {**oblong, "dilations": [2, 2], "padding_algorithm": "SAME"},
        {**oblong, "paddings": [1, 1], "padding_algorithm": "VALID"},
        {**grouped, "dilations": [2, 3]},
        {**grouped, "Input": (2, 7, 6, 4), "paddings": [1, 0], "data_format": "NHWC"},
        {**plain, "Filter": (5, 4, 1, 1)},
        {**plain, "paddings": [1, 1]},
        {"Input": (2, 4, 2, 1), "Filter": (5, 4, 3, 3), "paddings": [1, 1]},
    ]
    refuses = [Sample({**grouped, "Filter": (5, 2, 3, 2)}, name="filters-do-not-divide")]


class TestConv3d(OpSweep):
    op_type = "conv3d"
    reference = convolve
    takes = {"Input": "n groups*c d h w", "Filter": "groups*o c kd kh kw", **geometry(3)}
    plain = {"Input": (2, 2, 3, 4, 5), "Filter": (3, 2, 2, 3, 2), "groups": 1}
    last = {"Input": (1, 4, 3, 5, 4), "Filter": (6, 2, 2, 3, 2), "data_format": "NDHWC"}
    samples = [
        plain,
        {**plain, "strides": [1, 2, 3], "paddings": [1, 0, 0, 2, 1, 1]},
        {**last, "dilations": [2, 1, 2], "groups": 2},
        {**plain, "strides": [2, 1, 2], "padding_algorithm": "SAME"},
        Sample(
            {
                "Input": (1, 1, 1, 1, 1),
                "Filter": (1, 1, 1, 1, 2),
                "groups": 1,
                "padding_algorithm": "SAME",
                "dilations": [3, 1, 2],
            },
            "same-with-a-dilation",
        ),
    ]


class TestDepthwiseConv2d(OpSweep):
    op_type = "depthwise_conv2d"
    reference = convolve
    takes = {"Input": "n groups h w", "Filter": "groups*o 1 kh kw", **geometry(2)}
    plain = {"Input": (2, 3, 6, 5), "Filter": (3, 1, 3, 2), "groups": 3}
    last = {"Input": (2, 6, 5, 3), "Filter": (6, 1, 3, 2), "groups": 3, "data_format": "NHWC"}
    samples = [
        plain,
        {**plain, "strides": [2, 1], "paddings": [1, 2]},
        {**last, "dilations": [2, 1]},
        {**plain, "padding_algorithm": "SAME"},
        Sample(
            {
                "Input": (1, 1, 1, 1),
                "Filter": (1, 1, 2, 1),
                "groups": 1,
                "dilations": [2, 2],
                "padding_algorithm": "SAME",
            },
            "same-with-a-dilation",
        ),
    ]


class Function(OpSweep):
    reference = as_function(convolve)
    shared = {"bias": Input("groups*o", optional=True), **FUNCTION_GEOMETRY}


class TestFunctionalConv1d(Function):
    python_api = "paddle.nn.functional.conv1d"
    takes = {"x": "n groups*c w", "weight": "groups*o c kw", **Function.shared}
    plain = {"x": (3, 4, 9), "weight": (5, 4, 3), "bias": (5,), "groups": 1}
    samples = [
        plain,
        {**plain, "stride": 2, "padding": [2, 1]},
        {"x": (3, 9, 4), "weight": (6, 2, 3), "dilation": 2, "groups": 2, "data_format": "NLC"},
        {"x": (3, 4, 9), "weight": (4, 1, 3), "padding": 1, "groups": 4},
        Sample(
            {
                "x": (1, 1, 1),
                "weight": (1, 1, 2),
                "bias": (1,),
                "groups": 1,
                "padding": "SAME",
                "dilation": 2,
            },
            "same-with-a-dilation",
        ),
    ]


class TestFunctionalConv2d(Function):
    python_api = "paddle.nn.functional.conv2d"
    takes = {"x": "n groups*c h w", "weight": "groups*o c kh kw", **Function.shared}
    plain = {"x": (2, 3, 5, 4), "weight": (4, 3, 3, 2), "bias": (4,), "groups": 1}
    samples = [
        plain,
        {**plain, "stride": [2, 1], "padding": [0, 2, 1, 0], "dilation": [1, 2]},
        {**plain, "x": (2, 5, 4, 3), "padding": "SAME", "data_format": "NHWC"},
        {"x": (2, 2, 5, 4), "weight": (4, 1, 3, 2), "bias": (4,), "groups": 2},
    ]


class TestFunctionalConv3d(Function):
    python_api = "paddle.nn.functional.conv3d"
    takes = {"x": "n groups*c d h w", "weight": "groups*o c kd kh kw", **Function.shared}
    plain = {"x": (2, 2, 3, 4, 3), "weight": (4, 2, 2, 3, 2), "bias": (4,), "groups": 1}
    samples = [
        plain,
        {**plain, "stride": [2, 1, 2], "padding": [1, 0, 1], "dilation": [1, 1, 2]},
        {**plain, "x": (1, 3, 4, 3, 4), "groups": 2, "data_format": "NDHWC"},
    ]
