"""quantize_linear and dequantize_linear, which are given their scales."""

import numpy as np

from optest import Input, OpSweep, Sample

from .levels import (
    along,
    clear_of_halves,
    largest,
    levels_of,
    moving_average,
)

# Only training reads these.
AVERAGES = {"InAccum": np.array([2.5]), "InState": np.array([1.5])}
FOUR_BITS = {"bit_length": 4, "qmin": -8, "qmax": 7}
NO_GRADIENT = ["Y", "OutScale", "OutState", "OutAccum"]


def scaled(x, quant_axis=-1, scale=None, **rest):
    count = (1 if quant_axis < 0 else x[quant_axis],)
    scales = {"Scale": count if scale is None else np.array([scale]), "ZeroPoint": count}
    return {"X": x, **scales, **AVERAGES, "quant_axis": quant_axis, **rest}


def axis_of(quant_axis):
    return None if quant_axis < 0 else quant_axis


def scales_for(x, scale, zero_point, total, count, quant_axis, is_test):
    """The scale in a shape that broadcasts, and what training finds."""
    found = {}
    if not is_test and quant_axis < 0:
        averages = moving_average(x, total, count, np.float32(0.9))
        found = dict(zip(["OutScale", "OutState", "OutAccum"], averages, strict=True))
    elif not is_test:
        found = {"OutScale": largest(x, quant_axis)}
    return along(found.get("OutScale", scale), x, axis_of(quant_axis)), found


class Linear(OpSweep):
    takes = {
        "X": "channels *after",
        "Scale": "channels",
        "ZeroPoint": "channels",
        "InAccum": Input("1", optional=True),
        "InState": Input("1", optional=True),
    }
    domain = {"Scale": (0.5, 4)}
    valid = {"Scale": (0, np.inf)}
    no_gradient = NO_GRADIENT


class TestQuantizeLinear(Linear):
    op_type = "quantize_linear"
    halves = np.array([-2, -0.5, 0.5, 2])
    samples = [
        scaled((4, 5, 6), 0),
        scaled((2, 3, 4), 1),
        scaled((2, 3, 4)),
        Sample(scaled(halves, scale=1.0), name="half-to-even-and-saturation"),
        Sample(scaled(halves, scale=127.0, round_type=1), name="half-away-from-zero"),
        Sample(scaled((3, 4), **FOUR_BITS), name="4-bits", since="3.0"),
        Sample(scaled((3, 4), only_observer=True), name="only-observing"),
        Sample(scaled((3, 4), is_test=False), name="training"),
        Sample(scaled((3, 4), 1, is_test=False), name="training-by-channel"),
    ]

    def prepare(inputs, quant_axis, is_test=True, qmax=127, **attrs):
        scale, _ = scales_for(*inputs.values(), quant_axis, is_test)
        x = clear_of_halves(inputs["X"], scale, qmax)
        return {"X": x, "ZeroPoint": np.zeros_like(inputs["ZeroPoint"])}

    def reference(x, *state, quant_axis, is_test=True, qmax=127, round_type=0, **attrs):
        if is_test and attrs.get("only_observer"):  # it reads no scale
            return {"Y": x}
        scale, found = scales_for(x, *state, quant_axis, is_test)
        y = x if attrs.get("only_observer") else levels_of(x, scale, qmax, round_type)
        return {"Y": y, **found}


class TestDequantizeLinear(Linear):
    op_type = "dequantize_linear"
    dtypes = ["float32", "float64"]  # int8 follows, since its scales have another dtype
    samples = [
        scaled((4, 5, 6), 0),
        scaled((2, 3, 4), 1),
        scaled((2, 3, 4)),
        Sample(scaled((3, 4), **FOUR_BITS), name="4-bits", since="3.0"),
        Sample(scaled((3, 4), only_observer=True), name="only-observing"),
        Sample(scaled((3, 4), is_test=False, round_type=1), name="settings-of-quantizing"),
    ]
    prepare = {"X": lambda x: np.round(3 * x), "ZeroPoint": np.zeros_like}

    def reference(x, scale, *unused, quant_axis, qmax=127, only_observer=False, **attrs):
        if len({each is None for each in unused[1:]}) > 1:
            raise NotImplementedError("an average needs both its sum and its count")
        if qmax != 2 ** (attrs.get("bit_length", 8) - 1) - 1 and not only_observer:
            raise NotImplementedError("Paddle 2 goes by bit_length, and Paddle 3 by qmax")
        return {"Y": x if only_observer else x * along(scale, x, axis_of(quant_axis)) / qmax}


class TestDequantizeLinearFromBytes(TestDequantizeLinear):
    dtypes = ["int8"]
    takes = {
        "X": "channels *after",
        **dict.fromkeys(["Scale", "ZeroPoint"], Input("channels", dtype="float32")),
        **dict.fromkeys(AVERAGES, Input("1", dtype="float32")),
    }
    samples = [scaled((4, 5, 6), 0), scaled((2, 3, 4))]
