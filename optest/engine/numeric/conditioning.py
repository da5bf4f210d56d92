"""Measure how each element of a result answers to small changes of the inputs."""

from collections.abc import Callable, Collection, Mapping

import numpy as np

from optest.dtypes import Array, as_double, coarsest, epsilon, is_inexact
from optest.engine.tolerance import (
    UNMEASURABLE,
    Conditioning,
    largest,
    magnitudes,
    typical,
    working_epsilon,
)

DRAWS = 5
SHRINKING = (1 / 4, 1 / 16)  # two, since a second derivative may vanish at zero


@np.errstate(all="ignore")
def conditioning(
    function: Callable[[Mapping[str, Array]], Array | None],
    inputs: Mapping[str, Array],
    linear_in: Collection[str] = (),
) -> Conditioning:
    """Measure it of `function`, which returns None if it refuses. `linear_in` are cotangents."""
    rng, start = np.random.default_rng(0), function(inputs)
    dtype = coarsest(array.dtype for array in inputs.values())
    step = max(4 * np.sqrt(working_epsilon(dtype)), 16 * epsilon(dtype))  # far above rounding
    if start is None:
        return UNMEASURABLE

    def scaled(factors: Mapping[str, Array | float]) -> Array:
        """The result for scaled inputs. It is NaN throughout if the function refuses them."""
        moved = {
            name: np.asarray(as_double(each) * factors[name]).astype(each.dtype)
            for name, each in inputs.items()
            if is_inexact(each.dtype)
        }
        result = function({**inputs, **moved})
        if result is None or result.shape != start.shape:
            return np.full(start.shape, np.nan)
        return as_double(result)

    def change(shares: Mapping[str, Array | float]) -> Array:
        return scaled({name: 1 - step * share for name, share in shares.items()}) - as_double(start)

    # Towards zero, which stays inside most domains.
    together = change({name: 0.0 if name in linear_in else 1.0 for name in inputs})
    spread, steady, noise = magnitudes(together), np.zeros(start.shape), np.zeros(start.shape)
    for _ in range(DRAWS):
        shares = {name: rng.uniform(0, 3, each.shape) for name, each in inputs.items()}
        whole, half = change(shares), change({name: each / 2 for name, each in shares.items()})
        if np.isnan(whole + half + together).all():
            return UNMEASURABLE
        size, unsteady = magnitudes(whole), magnitudes(whole - 2 * half)
        spread, noise = np.maximum(spread, size), np.maximum(noise, unsteady)
        # Noise does not halve with the step, and it is no sign of terms that cancel.
        steady = np.maximum(steady, np.where(unsteady <= size / 4, size, 0))
    smaller = ({n: 1.0 if n in linear_in else each for n in inputs} for each in SHRINKING)
    unsaturated = max(largest(scaled(factors)) for factors in smaller)
    # If one input feeds an element, moving all together changes it as much as moving each apart.
    cancellation = np.fmax((steady - 4 * magnitudes(together)) / step - 4 * magnitudes(start), 0)

    def noise_from(side: bool) -> Array:
        """Half of the elements move, too little for a curve to bend. Equal shapes move alike."""
        most = np.zeros(start.shape)
        for _ in range(DRAWS):
            moves = {
                name: rng.uniform(0, 0.25, each.shape) * (_random_half(each) == side)
                for name, each in inputs.items()
            }
            whole, half = change(moves), change({name: each / 2 for name, each in moves.items()})
            most = np.maximum(most, magnitudes(whole - 2 * half))
        return most

    # An element that one input element feeds stays exactly as it is for one of the halves.
    shared = np.zeros(()) if linear_in else np.minimum(noise_from(True), noise_from(False))
    shared = np.maximum(shared, typical(shared) * (shared > 0))  # one may be quiet by chance
    return Conditioning(spread / step, cancellation, noise, unsaturated, shared)


def _random_half(array: Array) -> Array:
    return np.asarray(np.random.default_rng(0).random(array.shape) < 0.5)
