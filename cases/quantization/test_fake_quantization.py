"""The fake_quantize family and moving_average_abs_max_scale. The levels stay floats."""

import numpy as np

from optest import Input, OpSweep, Sample

from .levels import (
    BITS,
    NO_SCALE,
    along,
    clear_of_halves,
    largest,
    levels_of,
    moving_average,
    top_level,
)

# The in-place twins write the scale to InScale, and the check expects the result in X.
ONLY_THE_SCALE_IN_PLACE = {"check_inplace": False}
NOT_IN_INFERENCE = dict.fromkeys(
    ["OutScale", "OutScales", "OutState", "OutAccum"], "inference learns no scale"
)
AVERAGES = {"InAccum": np.array([2.5]), "InState": np.array([1.5]), "moving_rate": 0.75}


def straight_through(cotangents, outputs, *inputs, **attrs):
    return {"X": cotangents["Out"]}


def roundings(**attrs):
    halves = {"X": np.array([[-0.5, 0.5, 0.25, 0.75, 1]]), "bit_length": 2, **attrs}
    return [
        Sample({"X": np.zeros((1, 3, 4)), **attrs}, name="all-zeros"),
        Sample(halves, name="half-away-from-zero"),
        Sample({**halves, "round_type": 0}, name="half-to-even", since="3.0"),
    ]


def by_largest(x, bit_length=8, round_type=1, quant_axis=None):
    scales = largest(x, quant_axis)
    return levels_of(x, along(scales, x, quant_axis), top_level(bit_length), round_type), scales


def by_largest_and_back(x, bit_length=8, round_type=1, quant_axis=None):
    levels, scales = by_largest(x, bit_length, round_type, quant_axis)
    return levels * along(scales, x, quant_axis) / top_level(bit_length), scales


class AbsMax(OpSweep):
    takes = {"X": "*shape", **BITS}
    samples = [{"X": (4, 5, 6), "bit_length": 8}, {"X": (3, 4), "bit_length": 4}, *roundings()]
    no_gradient = ["OutScale"]
    undefined = NO_SCALE

    def prepare(inputs, bit_length=8, quant_axis=None, **attrs):
        x = inputs["X"]
        scale = along(largest(x, quant_axis), x, quant_axis)
        return {"X": clear_of_halves(x, scale, top_level(bit_length))}


class ChannelAbsMax(AbsMax):
    takes = {"X": "*before:quant_axis channels *after", "quant_axis": range(2), **BITS}
    samples = [
        {"X": (4, 5, 6), "bit_length": 8, "quant_axis": 0},
        {"X": (2, 3, 4), "bit_length": 8, "quant_axis": 1},
        {"X": (3, 4), "bit_length": 4, "quant_axis": 0},
        *roundings(quant_axis=0),
    ]
    refuses = [{"X": (2, 3, 4), "quant_axis": 2}]


class TestFakeQuantizeAbsMax(AbsMax):
    op_type = "fake_quantize_abs_max"
    no_gradient = ["X"]
    reference = by_largest


class TestFakeChannelWiseQuantizeAbsMax(ChannelAbsMax):
    op_type = "fake_channel_wise_quantize_abs_max"
    no_gradient = ["X"]
    reference = by_largest


class TestFakeQuantizeDequantizeAbsMax(AbsMax):
    op_type = "fake_quantize_dequantize_abs_max"
    reference, reference_gradient = by_largest_and_back, straight_through


class TestFakeChannelWiseQuantizeDequantizeAbsMax(ChannelAbsMax):
    op_type = "fake_channel_wise_quantize_dequantize_abs_max"
    reference, reference_gradient = by_largest_and_back, straight_through


def by_average(x, scale, total, count, moving_rate, bit_length=8, round_type=1, is_test=False):
    state = {}
    if not is_test:
        scale, count, total = moving_average(x, total, count, moving_rate)
        state = {"OutScale": scale, "OutState": count, "OutAccum": total}
    return {"Out": levels_of(x, scale.item(), top_level(bit_length), round_type), **state}


class MovingAverage(OpSweep):
    takes = {"X": "*shape", "moving_rate": [0.0, 0.75, 1.0], **BITS}
    state = {"InScale": np.array([1.25]), **AVERAGES}
    samples = [
        {"X": (4, 5, 6), **state},
        {"X": (3, 4), **state, "bit_length": 4, "is_test": True},
        Sample({"X": (3, 4), **state, "bit_length": 3, "round_type": 0}, since="3.0"),
    ]
    no_gradient = ["InScale", "InAccum", "InState", "OutScale", "OutState", "OutAccum"]
    switches, not_compared = ONLY_THE_SCALE_IN_PLACE, NOT_IN_INFERENCE
    undefined = NO_SCALE

    def prepare(inputs, bit_length=8, **attrs):
        scale = by_average(*inputs.values(), **attrs).get("OutScale", inputs["InScale"])
        return {"X": clear_of_halves(inputs["X"], scale.item(), top_level(bit_length))}


class TestFakeQuantizeMovingAverageAbsMax(MovingAverage):
    op_type = "fake_quantize_moving_average_abs_max"
    no_gradient = ["Out", *MovingAverage.no_gradient]
    reference = by_average


class TestFakeQuantizeDequantizeMovingAverageAbsMax(MovingAverage):
    op_type = "fake_quantize_dequantize_moving_average_abs_max"
    reference_gradient = straight_through

    def reference(x, scale, total, count, bit_length=8, **attrs):
        outputs = by_average(x, scale, total, count, bit_length=bit_length, **attrs)
        step = outputs.get("OutScale", scale).item() / top_level(bit_length)
        return {**outputs, "Out": outputs["Out"] * step}


class TestMovingAverageAbsMaxScale(OpSweep):
    op_type = "moving_average_abs_max_scale"
    takes = {"X": "*shape", "moving_rate": [0.0, 0.75, 1.0]}
    samples = [{"X": (4, 5, 6), **AVERAGES}, {"X": (3, 4), **AVERAGES, "is_test": True}]
    no_gradient, not_compared = MovingAverage.no_gradient, NOT_IN_INFERENCE
    undefined = NO_SCALE

    def reference(x, total, count, moving_rate, is_test=False):
        return {"Out": x} if is_test else (x, *moving_average(x, total, count, moving_rate))


def widest(x, scale, is_test):
    return scale if is_test else np.maximum(scale, largest(x))


class TestFakeQuantizeRangeAbsMax(OpSweep):
    """The window of earlier maxima is no input, so only one of a single step can be stated."""

    op_type = "fake_quantize_range_abs_max"
    takes = {"X": "*shape", "Iter": Input("1", dtype="int64"), **BITS}
    first = {"InScale": np.zeros(1), "Iter": np.int64([0]), "window_size": 1}
    later = {"InScale": np.array([0.75]), "Iter": np.int64([5]), "window_size": 8}
    samples = [
        {"X": (4, 5, 6), **first},
        {"X": (3, 4), **first, "bit_length": 4},
        {"X": (3, 4), **later, "is_test": True},
        Sample({**roundings()[2].arguments, **first}, name="half-to-even", since="3.0"),
    ]
    no_gradient = ["X", "InScale"]
    switches, not_compared = ONLY_THE_SCALE_IN_PLACE, NOT_IN_INFERENCE
    undefined = NO_SCALE

    def prepare(inputs, bit_length=8, is_test=False, **attrs):
        scale = widest(inputs["X"], inputs["InScale"], is_test).item()
        return {"X": clear_of_halves(inputs["X"], scale, top_level(bit_length))}

    def reference(x, scale, step, window_size, bit_length=8, round_type=1, is_test=False):
        if is_test and not scale.any():
            raise NotImplementedError("no scale has been learnt yet")
        scale = widest(x, scale, is_test)
        levels = levels_of(x, scale.item(), top_level(bit_length), round_type)
        if is_test:
            return levels, None, None
        return levels, scale, largest(x) if window_size == 1 else None
