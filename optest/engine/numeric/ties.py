"""Find components of equal size. If they move together, `max` and `sort` stay smooth."""

from collections.abc import Sequence

import numpy as np

from optest.dtypes import Array
from optest.engine.numeric.loss import Loss, norm, random_signed
from optest.engine.numeric.probes import Prober

STEP = 10  # times the usual one, so that the usual one fits inside it
NOT_LINEAR = 1e-3


class Ties:
    """Each component is in one tie, perhaps alone. The sign does not count, as in `max(abs(x))`."""

    def __init__(self, loss: Loss) -> None:
        self._loss = loss
        found = np.unique(np.abs(loss.x), return_inverse=True, return_counts=True)
        self._sizes, self.tie_of, counts = found
        self._is_exact = (counts > 1) | (self._sizes == 0)
        gaps = np.diff(self._sizes, prepend=0, append=np.inf)
        gaps[gaps == 0] = np.inf
        self._room = np.fmin(gaps[:-1], gaps[1:]) / 4  # a move that crosses no other value

    def is_exact(self, indices: Array) -> Array:
        """Which of them are equal to another, or to zero."""
        return np.asarray(self._is_exact[self.tie_of[indices]])

    def tied_with(self, some: Array, among: Array) -> Array:
        """Which of `among` are in a tie with one of `some`."""
        chosen = np.zeros(self._sizes.size, bool)
        chosen[self.tie_of[some]] = True
        return np.asarray(chosen[self.tie_of[among]])

    def equals(self, index: int) -> Array:
        members = np.flatnonzero(self.tie_of == self.tie_of[index])
        return np.asarray(members[members != index])

    def step(self, indices: Array) -> Array:
        step = STEP * self._loss.steps.usual * self._loss.scale[indices].min()
        return np.asarray(np.fmin(step, self._room[self.tie_of[indices]]))

    def between_the_values(self, indices: Array) -> Array:
        """A plan of steps that cross no other value. It leaves out the exact ties."""
        usual = self._loss.steps.usual * self._loss.scale[indices]
        room = self._room[self.tie_of[indices]]
        return np.where(self.is_exact(indices), 0.0, np.fmin(usual, room))

    def move(self, indices: Array, rng: np.random.Generator, axes: Sequence[int] = ()) -> Array:
        """A random move that keeps the ties, but for those between places along `axes`."""
        factors = random_signed(rng, self._sizes.size)[self.tie_of[indices]]
        for axis in axes:
            places = self._places_along(axis)[indices]
            factors *= random_signed(rng, places.max() + 1)[places] / 1.25
        return np.asarray(np.copysign(self.step(indices), self._loss.x[indices] + 0.0) * factors)

    def free_axes(self, indices: Array, prober: Prober, tries: int = 1) -> list[int] | None:
        """The axes along which ties do not matter, as between the rows of `max(x, axis=1)`.

        None if the loss is not smooth even when all of a tie move together.
        """
        if not self._is_linear(indices, prober, []):
            return None
        axes: list[int] = []
        rank = max(each.ndim for each in self._loss.inputs)
        for axis in range(-rank, 0) if rank > 1 or len(self._loss.inputs) > 1 else ():
            is_free = all(self._is_linear(indices, prober, [*axes, axis]) for _ in range(tries))
            doubts = (not self._are_independent(indices, prober, axis) for _ in range(tries - 1))
            axes += [axis] * (is_free and not any(doubts))
        return axes

    def _are_independent(self, indices: Array, prober: Prober, axis: int) -> bool:
        """Whether the places along an axis add their own changes, even if a move breaks the ties.

        Those of a median do not, though one of them may hold it wherever the others move as one.
        """
        places = self._places_along(axis)[indices]
        is_first = prober.rng.permutation(places.max() + 1)[places] % 2 == 0
        move = self.step(indices) * random_signed(prober.rng, indices.size) / 2
        whole, *parts = self._changes(indices, move, move * is_first, move * ~is_first)
        return self._is_nothing(whole - sum(parts), whole)

    def _is_linear(self, indices: Array, prober: Prober, axes: Sequence[int]) -> bool:
        """Whether moves add up. A test for a bend would miss a median of equal values."""
        first, second = (self.move(indices, prober.rng, axes) / 2 for _ in range(2))
        one, other, back = self._changes(indices, first, second, -first - second)
        return self._is_nothing(one + other + back, one)

    def _changes(self, indices: Array, *moves: Array) -> list[Array]:
        return [self._loss.changes_at(self._loss.moved(indices, move)) for move in moves]

    def _is_nothing(self, rest: Array, change: Array) -> bool:
        share = max(NOT_LINEAR, 4 * STEP * self._loss.steps.usual / 8)
        return norm(rest) <= share * norm(change) + 8 * self._loss.rounding(change)

    def _places_along(self, axis: int) -> Array:
        places = []
        for each in self._loss.inputs:
            count = each.shape[axis] if each.ndim >= -axis else 1
            column = np.arange(count).reshape(-1, *[1] * (-axis - 1)) if count > 1 else 0
            flat = np.broadcast_to(column, each.shape).ravel()
            places.append(np.repeat(flat, 2) if each.dtype.kind == "c" else flat)
        return np.concatenate(places)
