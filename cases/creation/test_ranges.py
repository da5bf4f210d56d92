"""Evenly spaced values: arange, range, linspace and logspace."""

import numpy as np
import paddle

from optest import Input, OpSweep, Sample


def steps(start, end, step, names=("Start", "End", "Step"), dtype=np.float64):
    return {n: np.array(each, dtype) for n, each in zip(names, (start, end, step), strict=True)}


def by_modern_names(*values, dtype=np.float64):
    return steps(*values, ("start", "end", "step"), dtype)


class Spaced(OpSweep):
    no_gradient = ["Out"]


class TestArange(Spaced):
    op_type = "range"
    takes = {"Start": "", "End": "", "Step": ""}
    samples = [
        Sample(steps(3, 20, 4), "step-that-does-not-divide"),
        Sample(steps(-1, 2, 0.25), "end-is-left-out"),
        Sample(steps(2.5, -3, -0.75), "downwards", "float32"),
        Sample(steps(2**53 + 1, 2**53 + 8, 2, dtype=np.int64), "large-integers", "int64"),
        Sample(steps(3, 3, 1), "no-elements", "int64"),
        Sample(steps(0, 999.95, 0.1), "rounding-does-not-build-up", "float32"),
    ]
    refuses = [Sample(steps(0, 3, 0), "step-of-zero")]

    def python_api(self, start, end, step):
        return paddle.arange(start, end, step, start.dtype)  # the legacy operator has no dtype

    def reference(start, end, step):
        return np.arange(start.item(), end.item(), step.item(), start.dtype)


class TestArangeTensor(Spaced):
    """The kernel that `paddle.arange` runs if the ends are tensors."""

    op_type = "arange_tensor"
    python_api = "paddle.arange"
    takes = {"start": "", "end": "", "step": "", "dtype": np.dtype}
    samples = [
        Sample(by_modern_names(3, 20, 4), "upwards"),
        Sample(by_modern_names(2.5, -3, -0.75), "downwards"),
    ]

    def reference(start, end, step, dtype):
        return np.arange(start.item(), end.item(), step.item(), start.dtype)


def with_the_end(start, end, step, dtype):
    if step == 0:  # NumPy's integer division would give 0
        raise ValueError("a step of 0 never reaches the end")
    count = int((end - start) // step) + 1
    return (start + step * np.arange(count)).astype(dtype)


class TestRange(Spaced):
    python_api = "paddle.range"
    takes = {"start": range(-9, 4), "end": range(3, 30), "step": range(1, 9), "dtype": np.dtype}
    samples = [{"start": 3, "end": 19, "step": 4}, {"start": 2.5, "end": -3.0, "step": -0.75}]
    reference = with_the_end


class TestRangeTensor(Spaced):
    """The kernel that `paddle.range` runs if the ends are tensors."""

    op_type = "range_tensor"
    python_api = "paddle.range"
    takes = TestArangeTensor.takes
    samples = [
        Sample(by_modern_names(3, 19, 4), "end-is-included"),
        Sample(by_modern_names(2.5, -3, -0.75), "downwards"),
        Sample(by_modern_names(3, 3, 1), "one-element"),
    ]
    refuses = [
        Sample(by_modern_names(0, 3, 0), "step-of-zero"),
        Sample(by_modern_names(2.5, -3, -0.75), "fraction-of-an-integer", dtype="int32"),
    ]
    reference = with_the_end


def spaces(**more):
    def space(start, stop, count, name, dtype="", given_as=np.float64):
        ends = {"Start": np.array(start, given_as), "Stop": np.array(stop, given_as)}
        others = {slot: np.array(value, given_as) for slot, value in more.items()}
        return Sample({**ends, "Num": np.array(count, np.int32), **others}, name, dtype)

    return [
        space(1, 9, 5, "whole-numbers"),
        space(-1.5, 2.25, 12, "upwards"),
        space(3, -2, 7, "downwards", "float32"),
        space(2, 5, 1, "one-value-is-the-start"),
        space(0, 3, 5, "ends-of-another-dtype", given_as=np.int32),
    ]


class TestLinspace(Spaced):
    op_type = "linspace"
    takes = {"Start": "", "Stop": "", "Num": Input("", "int32"), "dtype": np.dtype}
    domain, valid = {"Num": (0, 10)}, {"Num": (1, np.inf)}
    samples = spaces()

    def reference(start, stop, count, dtype):
        return np.linspace(start, stop, count).astype(dtype)


class TestLogspace(Spaced):
    op_type = "logspace"
    takes = TestLinspace.takes | {"Base": ""}
    domain = {"Num": (0, 10), "Base": (0, 5)}
    valid = {"Num": (1, np.inf)}
    samples = spaces(Base=3)

    def reference(start, stop, count, base, dtype):
        return (base ** np.linspace(start, stop, count)).astype(dtype)
