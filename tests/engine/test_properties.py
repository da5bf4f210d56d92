"""Seeded property tests of the comparison and the gradient check. Plain NumPy."""

import ml_dtypes
import numpy as np
from hypothesis import assume, given
from hypothesis import strategies as st

from optest.case import Value
from optest.dtypes import FLOAT64
from optest.engine.compare import compare, compare_bits
from optest.engine.numeric.loss import Loss, random_cotangent
from optest.engine.numeric.probes import Claim
from optest.engine.numeric.search import Method
from optest.engine.numeric.verify import verify
from optest.engine.tolerance import (
    UNMEASURED,
    GradientScales,
    GradientTolerance,
    OutputTolerance,
    largest,
    rms,
)

rngs = st.integers(0, 2**32).map(np.random.default_rng)
sizes = st.integers(1, 400)
floats = st.sampled_from([np.float64, np.float32, np.float16, ml_dtypes.bfloat16, np.complex64])
# Each is a function and its vector-Jacobian product.
functions = st.sampled_from(
    [
        (np.sin, lambda x, c: c * np.cos(x)),
        (np.cumsum, lambda x, c: np.cumsum(c[::-1])[::-1]),
        (lambda x: x * x.sum(), lambda x, c: c * x.sum() + c @ x),
        (np.abs, lambda x, c: c * np.sign(x)),
        (np.sort, lambda x, c: c[np.argsort(np.argsort(x))]),
    ]
)


def problems(got, expected, equal_nan=False):
    return compare("x", Value(got), Value(expected), OutputTolerance().allowed, equal_nan)


@given(rngs, sizes, floats, st.integers(-3, 3))
def test_rounding_passes_and_one_wrong_element_is_named(rng, size, dtype, exponent):
    expected = (rng.uniform(0.5, 2, size) * rng.choice([-1, 1], size) * 10.0**exponent).astype(
        dtype
    )
    got = (expected * (1 + float(ml_dtypes.finfo(dtype).eps) / 2)).astype(dtype)
    assert not problems(got, expected)
    index = rng.integers(size)
    got[index] *= 1.25
    assert f"1 of {size} elements differ; worst at [{index}]" in str(problems(got, expected)[0])


@given(st.integers(-(2**63), 2**63 - 2))
def test_integers_are_exact(value):
    assert not problems(np.array([value]), np.array([value]))
    assert problems(np.array([value + 1]), np.array([value]))


@given(st.floats(), st.sampled_from([np.inf, -np.inf, np.nan]))
def test_special_values_match_only_themselves(value, special):
    differs = str(value) != str(special)
    assert bool(problems(np.array(value), np.array(special), equal_nan=True)) == differs
    assert bool(problems(np.array(special), np.array(value), equal_nan=True)) == differs


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_bit_for_bit(value):
    assert not compare_bits("x", Value(np.array([value])), Value(np.array([value])))
    for other in (-value, np.nextafter(value, -1 if value > 0 else 1)):
        assert compare_bits("x", Value(np.array([other])), Value(np.array([value])))


def verdict(function, x, cotangent, gradient, rng, exhaustive):
    loss = Loss(lambda moved: [function(*moved)], [x], [function(x)], [cotangent])
    scales = GradientScales(FLOAT64, rms(cotangent), largest(loss.y))
    allowed = GradientTolerance().allowed(gradient, 1e-6, scales, UNMEASURED)
    claim = Claim(loss, gradient, lambda: allowed, 1e-6, FLOAT64)
    return verify(loss, claim, Method(rng, exhaustive=exhaustive))


@given(rngs, sizes, functions, st.integers(-8, 8), st.booleans())
def test_right_gradient_passes_and_one_wrong_element_is_found(rng, size, pair, power, exhaustive):
    scale, x = 10.0**power, rng.normal(size=size)
    cotangent = random_cotangent(rng, x, FLOAT64)
    gradient = scale * pair[1](x, cotangent)

    def function(moved):
        return scale * pair[0](moved)

    assert verdict(function, x, cotangent, gradient, rng, exhaustive).right
    for factor in (0, -1):
        assert verdict(function, x, cotangent, factor * gradient, rng, exhaustive).wrong
    index = int(rng.integers(size))
    gradient[index] += 1e-3 * rms(gradient)
    assert list(verdict(function, x, cotangent, gradient, rng, exhaustive).wrong) == [index]


@given(rngs, sizes, st.floats(-2, 3))
def test_a_kink_takes_any_slope_between_its_two_sides_and_no_other(rng, size, slope):
    assume(min(abs(slope), abs(slope - 1)) > 1e-3)
    x = np.concatenate([[0.0], rng.normal(size=size)])
    cotangent = random_cotangent(rng, x, FLOAT64)
    gradient = cotangent * np.where(x == 0, slope, x > 0)
    found = verdict(lambda v: np.maximum(v, 0), x, cotangent, gradient, rng, False)
    assert list(found.wrong) == ([] if 0 < slope < 1 else [0])
    assert not found.unjudged.any()
