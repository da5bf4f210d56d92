"""Gradients for tests that compare them by themselves, as between two places."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from optest.case import Case, parse_slots
from optest.dtypes import Array, DType, to_bits
from optest.engine.checks.gradient import backward_for, draw_cotangents
from optest.engine.checks.plain import run
from optest.engine.checks.requests import GradientRequest
from optest.engine.compare import outside
from optest.engine.paths.static import LegacyRunner
from optest.engine.tolerance import GradientTolerance, magnitudes, rms
from optest.errors import NotSupported
from optest.runtime.state import preserved

# Paddle's harness takes a test to be about the first of these that it holds. uint16 is bfloat16.
_BY_PRECEDENCE = ["complex128", "complex64", "float64", "float32", "float16", "int64", "int32"]
_BY_PRECEDENCE += ["uint16", "int16", "int8", "uint8", "bool"]


def leading_dtype(written: Mapping[str, Any], what: str) -> DType | None:
    arrays = (value.array for value in parse_slots(written, what).values.values())
    present = {to_bits(array).dtype.name for array in arrays}
    return next((np.dtype(name) for name in _BY_PRECEDENCE if name in present), None)


def legacy_gradients(case: Case, request: GradientRequest) -> list[Array]:
    runner = LegacyRunner(translates=False)
    if reason := runner.missing(case):
        raise NotSupported(reason)
    case = replace(case, unchecked=frozenset(case.outputs.values.keys() - {*request.outputs}))
    with preserved():
        outputs, rng = runner.forward(case).outputs, np.random.default_rng(case.seed)
        backward = backward_for(case, request, draw_cotangents(case, request, outputs, rng))
        gradients = run(runner, replace(case, backward=backward)).gradients
    return [to_bits(gradients[name].array).copy() for name in request.wrt]


def error_scale(expected: Array, is_strict: bool) -> Array:
    """What Paddle's harness divides an error by: the value's size, or more where that is small."""
    size = np.abs(expected)
    if not is_strict:
        return np.where(size < 1e-3, 1.0, size)
    ranges = [size < 1e-10, size <= 1e-8, size <= 1e-6]
    return np.select(ranges, [np.full_like(size, 1e-3), size * 1e4, size * 1e2], size)


def allowed_by_size(expected: Array, rtol: float, dtype: DType) -> Array:
    """A share of each element or of the whole, however small they are.

    The floor is for a gradient that is only rounding. The cotangents of a mean are `1 / size`.
    """
    least = GradientTolerance().relative(dtype)
    floor = least / max(expected.size, 1)
    return np.asarray(max(rtol, least) * np.maximum(magnitudes(expected), rms(expected)) + floor)


def difference(got: Array, expected: Array, allowed: Array) -> str:
    """A sentence, or "" if they agree. NaN agrees with nothing."""
    if got.shape != expected.shape:
        return f"has the shape {list(got.shape)}, and {list(expected.shape)} is expected"
    wrong = np.flatnonzero(outside(got, expected, np.where(np.isfinite(expected), allowed, 0)))
    if not wrong.size:
        return ""
    first = f"element {wrong[0]} is {got.flat[wrong[0]]}, and {expected.flat[wrong[0]]} is expected"
    return f"differs in {wrong.size} of {got.size} elements: {first}"
