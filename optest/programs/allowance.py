"""How far the outputs of a whole program may be from the right ones. It is measured.

The program runs again, and after each step its results are moved by as much as one right operator
may be off. What that does to an output is what depth, cancellation, ties and thresholds can do.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from optest.dtypes import Array, as_double, is_inexact, precision
from optest.engine.tolerance import GRADIENT_RTOL, OUTPUT_RTOL, OutputTolerance, typical
from optest.program import Arrays, Evaluate, Step
from optest.programs.chain import Differentiate

MARGIN = 4  # times the largest change that was seen
EXACT_STEP = 16  # a tensor that holds only sixteenths, such as a size or a mask, is not rounded


class Noise:
    """One disturbed run. Runs 0 and 1 move each element in opposite ways, and so do 2 and 3.

    So one of each pair crosses any threshold that is near.
    """

    def __init__(self, run: int) -> None:
        self._random, self._sign = np.random.default_rng(run // 2), (-1) ** run

    def after(self, evaluate: Evaluate) -> Evaluate:
        def disturbed(step: Step, arguments: dict[str, Any]) -> Arrays:
            return self.on(evaluate(step, arguments))

        return disturbed

    def after_gradients(self, differentiate: Differentiate) -> Differentiate:
        return lambda *arguments: self.on(differentiate(*arguments), GRADIENT_RTOL)

    def on(self, arrays: Arrays, rtol: Mapping[str, float] = OUTPUT_RTOL) -> dict[str, Array]:
        return {name: self._moved(array, rtol) for name, array in arrays.items()}

    @np.errstate(all="ignore")
    def _moved(self, array: Array, rtol: Mapping[str, float]) -> Array:
        if not is_inexact(array.dtype):
            return array
        # It is drawn in any case, so that both runs of a pair go on with the same numbers.
        own = self._random.random(array.shape, np.float32)
        shared = self._random.random(dtype=np.float32)  # a mean would hide noise without a bias
        if _is_exact(array.ravel()[:64]) and _is_exact(array):
            return array
        size = np.float32(self._sign * rtol[precision(array.dtype)])
        return np.asarray(array + array * ((own + shared - np.float32(1)) * size), array.dtype)


@dataclass(frozen=True)
class Spread:
    """The largest change of each element. It is infinite where an element may be anything."""

    expected: Array
    change: Array | float = 0.0

    @np.errstate(all="ignore")
    def widened(self, others: Iterable[Array | None]) -> "Spread":
        """None stands for a run that has raised."""
        change, expected = self.change, self.expected
        for other in others:
            if other is None or other.shape != expected.shape:
                change = np.inf
            elif is_inexact(expected.dtype):
                is_same = (other == expected) | ((other != other) & (expected != expected))
                distance = np.nan_to_num(np.abs(as_double(other) - as_double(expected)), nan=np.inf)
                change = np.maximum(change, np.where(is_same, 0, distance))
            else:
                change = np.maximum(change, np.where(other == expected, 0, np.inf))
        return Spread(expected, change)

    @property
    def has_any_shape(self) -> bool:
        return bool(np.all(np.isinf(self.change))) and self.expected.size > 0

    @property
    def is_free(self) -> Array:
        return np.broadcast_to(np.isinf(self.change), self.expected.shape)

    @np.errstate(over="ignore")
    def allowed(self) -> Array:
        if not is_inexact(self.expected.dtype):
            return np.zeros(())
        # A few runs may happen to leave one element nearly still. Kernels may flush a denormal.
        change = np.where(self.is_free, 0, self.change)
        floor = min(typical(change), typical(self.expected)) + np.finfo(np.float32).tiny
        return np.asarray(OutputTolerance().allowed(self.expected) + MARGIN * change + floor)

    @np.errstate(over="ignore")
    def says_little(self) -> bool:
        """Whether most elements could be far off and pass."""
        is_loose = self.is_free
        if is_inexact(self.expected.dtype):
            sizes = np.abs(as_double(self.expected))
            is_loose = is_loose | np.isnan(sizes) | (MARGIN * self.change > sizes / 2)
        return 2 * int(np.sum(is_loose)) > self.expected.size


Spreads = Mapping[str, Spread]


def _is_exact(array: Array) -> bool:
    scaled = as_double(array) * EXACT_STEP
    return bool(np.all(scaled == np.round(scaled)))
