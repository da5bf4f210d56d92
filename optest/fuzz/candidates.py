"""A candidate: one input that the fuzzer tries, with its dtype, its values and its checks."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from hypothesis import strategies as st

from optest.dtypes import Array, DType, is_inexact
from optest.fuzz.arguments import Drawing, dtypes_in
from optest.fuzz.targets import Target
from optest.fuzz.traits import EXTREME
from optest.running_test import RunningTest
from optest.settings import Settings
from optest.sweep import value_edges
from optest.sweep.drawing import Blank, ordinary
from optest.sweep.items import COSTLY_CHECKS, Item, Refused, Sweep
from optest.sweep.reference import arrays_in
from optest.sweep.samples import Sample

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
        return (sweep or target.sweep).inputs_of(self.item, self._seed_of_values(target))

    def has_a_reference(self, target: Target) -> bool:
        results = target.sweep.try_reference(self.item, self._seed_of_values(target))
        return not isinstance(results, Refused)

    def filled_with(self, values: Values) -> "Candidate":
        return replace(self, item=replace(self.item, fill=values))

    def _seed_of_values(self, target: Target) -> int:
        return self.running(target, Settings()).seed_for("rng")


@st.composite
def candidates(draw: st.DrawFn, target: Target) -> Candidate:
    sweep = target.sweep
    drawing = Drawing(draw, sweep, keeps_attributes="attribute" in target.cls.undefined)
    sample = drawing.sample()
    dtype = np.dtype(sample.dtype or _dtype(drawing, sample))
    further = drawing.choice(FURTHER_CHECKS)
    needless = tuple(each for each in COSTLY_CHECKS if each != further)
    plain = Item("sample", "", sample, dtype, needless, fill=Values())
    values = _values(drawing, dtype)
    aim = plain.aim if _has_a_slope(sweep, values, dtype) else "output"
    item = replace(plain, fill=values, aim=aim)
    is_fair = values == Values() or not value_edges.is_unfair(sweep, item)
    return Candidate(item if is_fair else plain, drawing.choice(range(SEEDS)))


def _has_a_slope(sweep: Sweep, values: Values, dtype: DType) -> bool:
    """Halves put a composed function on several kinks at once, where no gradient is agreed."""
    is_moderate = all(abs(each) < EXTREME for each in values.planted)
    branches = dtype.kind == "c" and 0 in values.planted and value_edges.branches_at_zero(sweep)
    return is_moderate and not branches and values.spread != "halves"


def _dtype(drawing: Drawing, sample: Sample) -> str:
    """An integer is left out where an attribute changes the result's dtype: no rule says how."""
    sweep, main = drawing.sweep, drawing.sweep.main_dtype.name
    name = drawing.choice([main] * len(sweep.dtypes) + [*sweep.dtypes])
    if not sweep.follows_the_dtype or dtypes_in(sample) != dtypes_in(sweep.first):
        return main

    def result_dtypes(each: Sample) -> set[DType]:
        results = sweep.try_reference(sweep.item("sample", each, dtype=np.dtype(name)))
        return set() if isinstance(results, Refused) else {a.dtype for a in arrays_in(results)}

    is_vetted = is_inexact(np.dtype(name)) or result_dtypes(sample) <= result_dtypes(sweep.first)
    return str(name if is_vetted else main)


def _values(drawing: Drawing, dtype: DType) -> Values:
    if not is_inexact(dtype):
        return Values(drawing.choice(["ordinary", "ordinary", "tied"]))
    if not drawing.rarely(4):
        return Values(drawing.choice(SPREADS))
    sweep, specials = drawing.sweep, [0.0, 1.0, -1.0, 0.5, 100.0, -100.0, 1000.0, -1000.0]
    # What a sum or a product makes of the others depends on the order of its terms.
    has_few_terms = len(sweep.rules.data_slots(sweep.first)) <= 2
    if dtype.kind != "c" and has_few_terms and value_edges.is_elementwise(sweep):
        limits = value_edges.limits_of(dtype, is_elementwise=True)
        specials += [np.nan, np.inf, -np.inf, *limits["large"][::2], *limits["small"][::2]]
    count = drawing.choice([1, 1, 2])
    return Values(planted=tuple(float(drawing.choice(specials)) for _ in range(count)))
