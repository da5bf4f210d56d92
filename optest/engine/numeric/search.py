"""What the stages of `verify` share: the claim, the verdict so far, and the runs that are left."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property

import numpy as np

from optest.dtypes import Array, precision
from optest.engine.numeric.element import Slopes
from optest.engine.numeric.loss import Loss, is_huge
from optest.engine.numeric.probes import Claim, Prober, Screening, Sizes
from optest.engine.numeric.ties import Ties

ENOUGH_WRONG = 10
MAX_RUNS = 5_000
LARGE = 5_000  # components. From here on, a run costs more than the work around it


@dataclass
class Verification:
    """What the search has found. Indices count components: a complex element has two."""

    at_kinks: Array  # a mask. There, another gradient may be right too
    unjudged: Array  # a mask: jumps, values that are not finite, and what noise hides
    wrong: dict[int, Slopes] = field(default_factory=dict)  # with the slopes that are valid
    wrong_ties: list[Array] = field(default_factory=list)  # their gradients do not add up
    complete: bool = True  # False if the search stopped at enough wrong components
    repeatable: bool = True  # False if the same input gave two different losses

    @property
    def right(self) -> bool:
        return self.repeatable and not self.wrong and not self.wrong_ties


@dataclass(frozen=True)
class Method:
    """What the search may use besides the loss, and what the caller asks of it."""

    rng: np.random.Generator
    # The kernel's own gradient at another point. It shows where to look, and is never trusted.
    gradient_at: Callable[[Array], Array | None] = lambda x: None
    relaxed: Callable[[], Array] | None = None  # the allowances, with conditioning measured
    first_step: float | None = None  # absolute
    exhaustive: bool = False
    judges_kinks: bool = True


class Search:
    """The state of one verification."""

    def __init__(
        self,
        loss: Loss,
        claim: Claim,
        method: Method,
        judge_all: Callable[["Search", Array], None],
        far: Loss | None = None,
    ) -> None:
        self.judge_all = judge_all  # a kink starts the whole search again, at a point beside it
        self.loss, self.claim, self.method = loss, claim, method
        self.far = far  # the loss with larger numbers in the place of infinite inputs, if any
        self.prober = Prober(loss, claim, method.rng)
        self.verdict = Verification(np.zeros(loss.x.size, bool), np.zeros(loss.x.size, bool))
        self.last_run = loss.runs + MAX_RUNS
        self.is_relaxed = method.relaxed is None
        self.is_beside_a_kink = False
        # How many components to examine: where nothing else vouches for them, and in ties.
        self.most_examined, self.most_in_ties = (200, 8) if loss.x.size < LARGE else (24, 1)

    @cached_property
    def ties(self) -> Ties:
        return Ties(self.loss)

    @cached_property
    def plans(self) -> list[Sizes]:
        """The step sizes to probe with, the most promising first."""
        steps, prober, given = self.loss.steps, self.prober, self.method.first_step
        first: list[Sizes] = [lambda indices: np.full(indices.size, given)] if given else []
        coarse, *others = steps.others
        plans = [
            prober.absolute(steps.usual),
            prober.absolute(coarse),
            prober.relative(steps.usual),
        ]
        return [*first, *plans, *map(prober.absolute, others), prober.relative(coarse)]

    @property
    def first_plans(self) -> list[Sizes]:
        """Those that nearly always do. A huge input needs a longer step, as rounding adds up."""
        usual = self.plans[: 1 + bool(self.method.first_step)]
        if is_huge(self.loss.x) and precision(self.loss.dtype) == "float64":
            return [self.prober.absolute(8 * self.loss.steps.usual), *usual]
        return usual

    def screen(self, indices: Array, plans: list[Sizes], share: float = 0.0) -> Screening:
        screening = self.prober.screen(indices, plans, share)
        if screening.disagreement and self.relax():
            return self.prober.screen(screening.left, [screening.disagreement, *plans], share)
        return screening

    def relax(self) -> bool:
        """Widen the allowances by the conditioning, which takes runs. False if that was done."""
        was_strict, self.is_relaxed = not self.is_relaxed, True
        if was_strict and self.method.relaxed:
            self.claim.allowed = cache(self.method.relaxed)
        return was_strict

    def must_stop(self, indices: Array) -> bool:
        """Whether enough is wrong, or the runs are used up. The components are then unjudged."""
        if len(self.verdict.wrong) >= ENOUGH_WRONG:
            self.verdict.complete = False
        elif self.loss.runs <= self.last_run:
            return False
        self.verdict.unjudged[indices] = True
        return True

    def has_stand_ins(self, indices: Array) -> bool:
        return self.far is not None and bool(np.any(self.far.x[indices] != self.loss.x[indices]))
