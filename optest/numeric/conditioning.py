"""Measure how each element of a result answers to small changes of the inputs."""

from collections.abc import Callable, Collection, Mapping

import numpy as np

from optest.dtypes import Array, as_double, coarsest, epsilon, is_inexact
from optest.tolerance import UNMEASURABLE, Conditioning, largest, magnitudes, working_epsilon

DRAWS = 5
SHRINKING = 1 / 16


@np.errstate(all="ignore")
def conditioning(
    function: Callable[[Mapping[str, Array]], Array | None],
    inputs: Mapping[str, Array],
    linear_in: Collection[str] = (),
) -> Conditioning:
    """`function` returns None for inputs that it refuses. `linear_in` names the cotangents."""
    rng, start = np.random.default_rng(0), function(inputs)
    dtype = coarsest(array.dtype for array in inputs.values())
    step = max(4 * np.sqrt(working_epsilon(dtype)), 16 * epsilon(dtype))  # far above rounding
    if start is None:
        return UNMEASURABLE

    def scaled(factors: Mapping[str, Array | float]) -> Array:
        """NaN throughout, if the function refuses the inputs."""
        moved = {
            name: np.asarray(as_double(each) * factors[name]).astype(each.dtype)
            for name, each in inputs.items()
            if is_inexact(each.dtype)
        }
        result = function({**inputs, **moved})
        fits = result is not None and result.shape == start.shape
        return as_double(result) if fits and result is not None else np.full(start.shape, np.nan)

    def change(shares: Mapping[str, Array | float]) -> Array:
        result = scaled({name: 1 - step * share for name, share in shares.items()})
        is_refused = np.isnan(result).all()
        return result.real if is_refused else magnitudes(result - as_double(start)) / step

    # Towards zero, which stays inside most domains.
    together = change({name: 0.0 if name in linear_in else 1.0 for name in inputs})
    spread, steady = together, np.zeros(start.shape)
    for _ in range(DRAWS):
        shares = {name: rng.uniform(0, 3, each.shape) for name, each in inputs.items()}
        whole, half = change(shares), change({name: each / 2 for name, each in shares.items()})
        spread = np.maximum(spread, whole)
        # Noise does not halve with the step. It must not buy a kernel an allowance.
        steady = np.maximum(steady, np.where(np.abs(whole - 2 * half) <= whole / 4, whole, 0))
    if np.isnan(spread).all():
        return UNMEASURABLE
    smaller = scaled({name: 1.0 if name in linear_in else SHRINKING for name in inputs})
    # If one input feeds an element, moving all together changes it as much as moving each apart.
    cancellation = np.fmax(steady - 4 * (together + magnitudes(start)), 0)
    return Conditioning(spread, cancellation, largest(smaller))
