"""A candidate: one input that the fuzzer tries, with its dtype, its values and its checks."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from hypothesis import strategies as st

from optest.dtypes import Array, DType, as_double, is_inexact
from optest.fuzz.arguments import Drawing
from optest.fuzz.targets import Target
from optest.running_test import RunningTest
from optest.settings import Settings
from optest.sweep import value_edges
from optest.sweep.drawing import Blank, ordinary
from optest.sweep.items import COSTLY_CHECKS, Item, Sweep

SPREADS = (*["ordinary"] * 7, "tied", "halves", "narrow", "wide", "sparse")
# One further check at a time, or none. `check_views` is the one that changes the layout.
FURTHER_CHECKS = (*[""] * 8, "check_views", *COSTLY_CHECKS)
SEEDS = 1_000


@dataclass(frozen=True)
class Values:
    """It fills a tensor. A value that would leave the domain stays an ordinary one."""

    spread: str = "ordinary"
    planted: tuple[float, ...] = ()
    decimals: int | None = None  # to make a finding easy to read

    def __call__(self, blank: Blank) -> Array:
        values = value_edges.tied(blank) if self.spread == "tied" else ordinary(blank)
        if not is_inexact(blank.dtype):
            return values
        spread = {
            "halves": np.round(4 * values) / 2,
            "narrow": values / 1_000,
            "wide": values * 20,
            "sparse": values * (blank.rng.random(blank.shape) < 0.5),
        }.get(self.spread, values)
        spread = spread if self.decimals is None else np.round(spread, self.decimals)
        is_inside = (spread > blank.domain[0]) & (spread < blank.domain[1])
        values = value_edges.planted(self.planted, np.where(is_inside, spread, values), blank)
        return value_edges.with_whole_zeros(values, blank)


@dataclass(frozen=True)
class Candidate:
    item: Item
    seed: int  # of its values and its cotangents

    def running(self, target: Target, settings: Settings) -> RunningTest:
        return RunningTest(f"{target.id}::test[fuzz]", replace(settings, seed=self.seed))

    def inputs(self, target: Target, sweep: Sweep | None = None) -> Mapping[str, Any]:
        """The very ones that its run draws."""
        rng = np.random.default_rng(self.running(target, Settings()).seed_for("rng"))
        rules = (sweep or target.sweep).rules
        return rules.draw(self.item.sample, rng, self.item.dtype, self.item.fill)

    def filled_with(self, values: Values) -> "Candidate":
        return replace(self, item=replace(self.item, fill=values))


@st.composite
def candidates(draw: st.DrawFn, sweep: Sweep) -> Candidate:
    drawing = Drawing(draw, sweep)
    sample = drawing.sample()
    dtypes = [sweep.main_dtype.name] * len(sweep.dtypes) + [*sweep.dtypes]
    dtype = np.dtype(
        sample.dtype or drawing.choice(dtypes if sweep.follows_the_dtype else dtypes[:1])
    )
    further = drawing.choice(FURTHER_CHECKS)
    needless = tuple(each for each in COSTLY_CHECKS if each != further)
    plain = Item("sample", "", sample, dtype, needless, fill=Values())
    values = _values(drawing, dtype)
    is_smooth = np.all(np.abs(as_double(np.array(values.planted))) < 1e4)
    is_smooth &= not (
        dtype.kind == "c" and 0 in values.planted and value_edges.branches_at_zero(sweep)
    )
    item = replace(plain, fill=values, aim=plain.aim if is_smooth else "output")
    is_fair = values == Values() or not value_edges.is_unfair(sweep, item)
    return Candidate(item if is_fair else plain, drawing.choice(range(SEEDS)))


def _values(drawing: Drawing, dtype: DType) -> Values:
    if not is_inexact(dtype):
        return Values(drawing.choice(["ordinary", "ordinary", "tied"]))
    if not drawing.rarely(4):
        return Values(drawing.choice(SPREADS))
    specials = [0.0, 1.0, -1.0, 0.5, 100.0, -100.0, 1000.0, -1000.0, np.nan]
    if dtype.kind != "c":
        limits = value_edges.limits_of(dtype, is_elementwise=True)
        specials += [np.inf, -np.inf, *limits["large"][::2], *limits["small"][::2]]
    count = drawing.choice([1, 1, 2])
    return Values(planted=tuple(float(drawing.choice(specials)) for _ in range(count)))
