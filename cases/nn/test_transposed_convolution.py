"""conv2d_transpose, conv3d_transpose and depthwise_conv2d_transpose, and their functions."""

from optest import Input, OpSweep, Sample

from .convolving import FUNCTION_GEOMETRY, as_function, convolve_transposed, geometry


class TestConv2dTranspose(OpSweep):
    op_type = "conv2d_transpose"
    reference = convolve_transposed
    takes = {"Input": "n groups*c h w", "Filter": "groups*c o kh kw", **geometry(2)}
    oblong = {"Input": (2, 4, 5, 3), "Filter": (4, 3, 3, 2)}
    last = {**oblong, "Input": (2, 5, 3, 4), "data_format": "NHWC"}
    samples = [
        {"Input": (2, 4, 5, 5), "Filter": (4, 3, 3, 3), "groups": 1},
        {**oblong, "strides": [2, 3], "paddings": [1, 0], "output_padding": [1, 2]},
        {**oblong, "strides": [2, 2], "output_size": [12, 6]},
        {**oblong, "groups": 2, "dilations": [2, 3], "paddings": [0, 2, 1, 0]},
        {**oblong, "padding_algorithm": "SAME"},
        {**last, "strides": [2, 1]},
        {**last, "groups": 2},
        {**last, "paddings": [1, 1]},
        Sample(
            {
                "Input": (1, 1, 1, 1),
                "Filter": (1, 1, 1, 2),
                "groups": 1,
                "strides": [2, 2],
                "padding_algorithm": "SAME",
            },
            "same-with-a-stride",
        ),
    ]
    refuses = [Sample({**oblong, "output_size": [12, 6]}, name="output-size-out-of-reach")]


class TestConv3dTranspose(OpSweep):
    op_type = "conv3d_transpose"
    reference = convolve_transposed
    takes = {"Input": "n groups*c d h w", "Filter": "groups*c o kd kh kw", **geometry(3)}
    plain = {"Input": (2, 4, 3, 2, 3), "Filter": (4, 2, 2, 3, 2), "groups": 1}
    samples = [
        plain,
        {**plain, "strides": [2, 1, 3], "paddings": [1, 0, 1], "output_padding": [1, 0, 2]},
        {**plain, "dilations": [2, 1, 2], "groups": 2},
        {**plain, "Input": (2, 3, 2, 3, 4), "groups": 2, "data_format": "NHWC"},
        {**plain, "strides": [2, 1, 1], "output_size": [7, 4, 4], "padding_algorithm": "VALID"},
        Sample(
            {
                "Input": (1, 1, 1, 1, 1),
                "Filter": (1, 1, 1, 1, 2),
                "groups": 1,
                "strides": [3, 1, 2],
                "padding_algorithm": "SAME",
            },
            "same-with-a-stride",
        ),
    ]


class TestDepthwiseConv2dTranspose(OpSweep):
    op_type = "depthwise_conv2d_transpose"
    reference = convolve_transposed
    takes = {"Input": "n groups h w", "Filter": "groups 1 kh kw", **geometry(2)}
    plain = {"Input": (2, 3, 4, 5), "Filter": (3, 1, 3, 2), "groups": 3}
    samples = [
        plain,
        {**plain, "strides": [2, 3], "paddings": [1, 0], "output_padding": [1, 0]},
        {**plain, "Input": (2, 4, 5, 3), "data_format": "NHWC"},
        {**plain, "dilations": [2, 1], "padding_algorithm": "VALID"},
        Sample(
            {
                "Input": (1, 1, 1, 1),
                "Filter": (1, 1, 1, 2),
                "groups": 1,
                "strides": [2, 2],
                "padding_algorithm": "SAME",
            },
            "same-with-a-stride",
        ),
    ]


class TestDepthwiseConv2dTransposeToASize(OpSweep):
    op_type = "depthwise_conv2d_transpose"
    samples = [{**TestDepthwiseConv2dTranspose.plain, "strides": [2, 2], "output_size": [10, 10]}]
    dtypes, edges = ["float64"], False
    reference = convolve_transposed


class Function(OpSweep):
    reference = as_function(convolve_transposed)
    shared = {"bias": Input("groups*o", optional=True), **FUNCTION_GEOMETRY}


class TestFunctionalConv1dTranspose(Function):
    python_api = "paddle.nn.functional.conv1d_transpose"
    takes = {"x": "n groups*c w", "weight": "groups*c o kw", **Function.shared}
    plain = {"x": (3, 4, 9), "weight": (4, 2, 3), "bias": (2,), "groups": 1}
    samples = [
        plain,
        {**plain, "stride": 2, "padding": [2, 1], "output_padding": 1},
        {**plain, "stride": 3, "output_size": [28]},
        {"x": (3, 5, 4), "weight": (4, 3, 2), "dilation": 2, "groups": 2, "data_format": "NLC"},
    ]


class TestFunctionalConv2dTranspose(Function):
    python_api = "paddle.nn.functional.conv2d_transpose"
    takes = {"x": "n groups*c h w", "weight": "groups*c o kh kw", **Function.shared}
    plain = {"x": (2, 3, 5, 4), "weight": (3, 2, 3, 2), "bias": (2,), "groups": 1}
    samples = [
        plain,
        {**plain, "stride": [2, 3], "padding": [1, 0], "output_padding": [1, 2]},
        {**plain, "x": (2, 5, 4, 3), "stride": 2, "output_size": [12, 8], "data_format": "NHWC"},
        {**plain, "bias": (6,), "groups": 3, "dilation": [2, 1]},
        Sample(
            {
                "x": (1, 1, 1, 1),
                "weight": (1, 1, 1, 2),
                "bias": (1,),
                "groups": 1,
                "stride": 2,
                "padding": "SAME",
            },
            "same-with-a-stride",
        ),
    ]
