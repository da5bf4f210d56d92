"""Judge a whole gradient: accept it along random directions, or find the wrong elements."""

from dataclasses import dataclass, field

import numpy as np

from optest.dtypes import Array, epsilon, precision
from optest.numeric.element import best_estimate, difference, ladder
from optest.numeric.loss import Loss, components, random_signed
from optest.tolerance import DIFFERENCES_RTOL, rms

DIRECTIONS = 3
FAN_OUT = 4
ENOUGH_WRONG = 10  # the fast search stops once it has confirmed this many
MAX_FAST_RUNS = 100_000
MAX_EXHAUSTIVE_ELEMENTS = 100_000


@dataclass
class Verdict:
    """Indices count real components: a complex element has two."""

    wrong: dict[int, float] = field(default_factory=dict)  # with the slope that was measured
    no_claim: list[int] = field(default_factory=list)  # kinks, ties, jumps, non-finite values
    complete: bool = True  # False if the search stopped before it had seen every component
    repeatable: bool = True  # False if the same input gave two different losses
    zero: bool = False  # the gradient is zero everywhere, up to rounding

    @property
    def right(self) -> bool:
        return self.complete and not self.wrong


def verify(
    loss: Loss,
    gradient: Array,
    allowed: Array,
    rng: np.random.Generator,
    exhaustive: bool = False,
    first_step: float | None = None,
) -> Verdict:
    """`allowed` is each element's allowed error; `first_step` is absolute."""
    search = _Search(loss, gradient, allowed, rng, first_step)
    with np.errstate(all="ignore"):
        return search.run(exhaustive)


def is_smooth(loss: Loss, gradient: Array, element: int) -> bool:
    """Whether the gradient is defined at that element, so that two paths must agree on it."""
    parts = [2 * element, 2 * element + 1] if gradient.dtype.kind == "c" else [element]
    with np.errstate(all="ignore"):
        return all(best_estimate(list(ladder(loss, part)), rms(gradient)) for part in parts)


class _Search:
    def __init__(
        self,
        loss: Loss,
        gradient: Array,
        allowed: Array,
        rng: np.random.Generator,
        first_step: float | None,
    ) -> None:
        self.loss = loss
        self.rng = rng
        self.gradient = components(gradient)
        self.allowed = np.repeat(allowed.ravel(), 2 if gradient.dtype.kind == "c" else 1)
        self.size = rms(gradient)
        self.verdict = Verdict()
        self.last_run = loss.runs + MAX_FAST_RUNS
        relative = [loss.steps.usual, loss.steps.coarse, *loss.steps.others]
        self.steps = [first_step] if first_step else []
        self.steps += [step * loss.scale for step in relative]
        self.coarse_step = loss.steps.coarse * loss.scale

    def run(self, exhaustive: bool) -> Verdict:
        finite = np.isfinite(self.loss.x)
        self.verdict.no_claim += np.flatnonzero(~finite).tolist()
        indices = np.flatnonzero(finite)
        if indices.size and self.is_zero(indices):
            self.verdict.zero = True
        elif not self.is_repeatable():
            self.verdict.repeatable = self.verdict.complete = False
        elif exhaustive:
            for index in indices.tolist():
                self.confirm(index)
        else:
            self.narrow(indices)
        self.verdict.zero |= self.verdict.right and not self.gradient.any()
        return self.verdict

    def narrow(self, indices: Array) -> None:
        """A group can only be accepted. Only a single component can be called wrong."""
        if not indices.size:
            return
        if len(self.verdict.wrong) >= ENOUGH_WRONG or self.loss.runs > self.last_run:
            self.verdict.complete = False
        elif indices.size == 1:
            self.confirm(int(indices[0]))
        elif not self.accepts(indices):
            for part in np.array_split(indices, FAN_OUT):
                self.narrow(part)

    def accepts(self, indices: Array) -> bool:
        gradient = self.gradient[indices]
        if not np.isfinite(gradient).all():
            return False
        for step in self.steps if gradient.any() else [self.coarse_step]:
            if all(self.agrees(indices, step) for _ in range(DIRECTIONS)):
                self.steps.sort(key=lambda other: other != step)  # likely to suit the next group
                return True
        return False

    def agrees(self, indices: Array, step: float) -> bool:
        move, change = self.probe(indices, step)
        residual = abs(change - np.sum(self.gradient[indices] * move))
        # The smallest allowance decides, so one wrong element shows at any size of tensor.
        return bool(move.all() and residual <= np.min(self.allowed[indices] * np.abs(move)))

    def probe(self, indices: Array, step: float) -> tuple[Array, float]:
        """A central difference along a random direction: the move, and the loss's change."""
        offsets = step * random_signed(self.rng, indices.size)
        up, above = self.loss.move(indices, offsets)
        down, below = self.loss.move(indices, -offsets)
        return up - down, self.loss.change(above, below)

    def is_repeatable(self) -> bool:
        loss = self.loss
        change = loss.change(loss.move(np.array([], int), 0.0)[1], loss.y)
        return change == 0 or not abs(change) > 1e3 * epsilon(loss.dtype) * rms(
            loss.y * loss.weights
        ) * np.sqrt(loss.y.size)

    def is_zero(self, indices: Array) -> bool:
        """Whether both the gradient and the loss's change are nothing but rounding."""
        loss = self.loss
        terms = rms(loss.weights * loss.y) + rms(loss.weights) * self.coarse_step
        rounding = 16 * epsilon(loss.dtype) * terms * np.sqrt(loss.y.size)
        resolved = DIFFERENCES_RTOL[precision(loss.dtype)] * rms(loss.weights) * loss.steps.coarse
        if not np.max(np.abs(self.gradient[indices])) * self.coarse_step <= rounding <= resolved:
            return False
        changes = (self.probe(indices, self.coarse_step)[1] for _ in range(DIRECTIONS))
        return all(abs(change) <= rounding for change in changes) and np.isfinite(loss.y).all()

    def confirm(self, index: int) -> None:
        claimed, allowed = self.gradient[index], self.allowed[index]
        step = self.steps[0] if claimed else self.coarse_step
        if abs(difference(self.loss, index, step).slope - claimed) <= allowed:
            return
        rungs = []
        for rung in ladder(self.loss, index):
            # Any small enough step agrees with zero, so zero must face the best estimate.
            if rung.slope and abs(rung.slope - claimed) <= allowed:
                return
            rungs.append(rung)
        estimate = best_estimate(rungs, self.size)
        if estimate is None or (estimate.slope == 0 and not np.isfinite(self.loss.y).all()):
            self.verdict.no_claim.append(index)  # it may feed only outputs that are not finite
        elif not abs(estimate.slope - claimed) <= allowed + 3 * estimate.error:
            self.verdict.wrong[index] = estimate.slope
