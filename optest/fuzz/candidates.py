"""A candidate: one input that the fuzzer tries, with its dtype, its values and its checks."""

from dataclasses import dataclass, replace
from typing import Any, cast

import ml_dtypes
import numpy as np
from hypothesis import strategies as st

from optest.dtypes import Array, DType, as_double, is_inexact
from optest.generate import deployment, further_checks, value_edges
from optest.generate.random_samples import Drawing
from optest.records import DOUBLE
from optest.settings import seed_of
from optest.spec.drawing import Placeholder, ordinary
from optest.spec.reference import arrays_in
from optest.spec.registry import Entry
from optest.spec.samples import Sample, dtypes_in, tensors_of
from optest.spec.specification import Item, Refused, Specification
from optest.spec.traits import EXTREME

SPREADS = (*["ordinary"] * 7, "tied", "halves", "narrow", "wide", "sparse")
# One further check at a time, or none. `check_views` is the one that changes the layout.
# Those of the paths that deploy are always on, since a run has asked for such a path.
IN_TURN = tuple(each for each in further_checks.ALL if each not in deployment.SWITCHES)
FURTHER_CHECKS = (*[""] * 8, "check_views", *IN_TURN)
SEEDS = 1_000


@dataclass(frozen=True)
class ValueRecipe:
    """It fills a tensor. A value that would leave the domain stays an ordinary one."""

    spread: str = "ordinary"
    planted: tuple[float, ...] = ()
    decimals: int | None = None  # to make a finding easy to read

    def __call__(self, tensor: Placeholder) -> Array:
        values = value_edges.tied(tensor) if self.spread == "tied" else ordinary(tensor)
        if not is_inexact(tensor.dtype):
            return values
        spread = {
            "halves": np.round(4 * values) / 2,
            "narrow": values / 1_000,
            "wide": values * 20,
            "sparse": values * (tensor.rng.random(tensor.shape) < 0.5),
        }.get(self.spread, values)
        spread = spread if self.decimals is None else np.round(spread, self.decimals)
        is_inside = (spread > tensor.domain[0]) & (spread < tensor.domain[1])
        values = value_edges.planted(self.planted, np.where(is_inside, spread, values), tensor)
        return value_edges.with_whole_zeros(values, tensor)


@dataclass(frozen=True)
class Candidate:
    item: Item  # the reference tries it on the very values that its run draws
    seed: int  # of its values and its cotangents

    @classmethod
    def of(cls, target: Entry, item: Item, seed: int) -> "Candidate":
        return cls(replace(item, seed=seed_of(seed, test_id(target), "rng")), seed)

    def changed(self, **fields: Any) -> "Candidate":
        return replace(self, item=replace(self.item, **fields))


def test_id(target: Entry) -> str:
    return f"{target.spec.id}::test[fuzz]"


@st.composite
def candidates(draw: st.DrawFn, target: Entry) -> Candidate:
    spec = target.spec
    drawing = Drawing(draw, spec, keeps_attributes="attribute" in spec.undefined)
    sample = drawing.sample()
    dtype = np.dtype(sample.dtype or _dtype(drawing, sample))
    further = (drawing.choice(FURTHER_CHECKS), *deployment.SWITCHES)
    values = _values(drawing, dtype)
    item = Item("sample", "", sample, dtype, further, fill=values, is_drawn=True)
    candidate = Candidate.of(target, item, drawing.choice(range(SEEDS)))
    if values != ValueRecipe() and value_edges.is_unfair(spec, candidate.item):
        candidate = candidate.changed(fill=ValueRecipe())
    if not sample.dtype and value_edges.cancels(spec, candidate.item):
        candidate = candidate.changed(dtype=spec.main_dtype)
    return candidate if _has_a_slope(spec, candidate.item) else candidate.changed(aim="output")


def _has_a_slope(spec: Specification, item: Item) -> bool:
    """Whether a right gradient can be told from a wrong one at these values."""
    values = cast(ValueRecipe, item.fill)
    if values == ValueRecipe():
        return True
    branches = item.dtype.kind == "c" and 0 in values.planted
    return not (
        values.spread == "halves"  # several kinks at once, where no gradient is agreed
        or (values.spread == "narrow" and item.dtype.name not in DOUBLE)  # large terms cancel
        or any(each and not EXTREME**-2 < abs(each) < EXTREME for each in values.planted)
        or (branches and value_edges.branches_at_zero(spec))
        or _nearly_overflows(spec, item)
    )


def _nearly_overflows(spec: Specification, item: Item) -> bool:
    """Its gradient may then be too large for the dtype. A result that is NaN has none."""
    if not is_inexact(item.dtype) or isinstance(results := spec.try_reference(item), Refused):
        return False
    limit = np.sqrt(float(ml_dtypes.finfo(item.dtype).max))  # type: ignore[no-untyped-call]
    return not all((abs(as_double(each)) <= limit).all() for each in arrays_in(results))


def _dtype(drawing: Drawing, sample: Sample) -> str:
    """An integer is left out where an attribute changes the result's dtype: no rule says how."""
    spec, main = drawing.spec, drawing.spec.main_dtype.name
    name = drawing.choice([main] * len(spec.dtypes) + [*spec.dtypes])
    if not spec.follows_the_dtype or dtypes_in(sample) != dtypes_in(spec.first):
        return main
    fixed = (each for each in tensors_of(sample).values() if isinstance(each, np.ndarray))
    if not all(np.isfinite(each).all() for each in fixed):
        return main  # what becomes of a NaN or an infinity depends on the dtype

    def result_dtypes(each: Sample) -> set[DType]:
        results = spec.try_reference(spec.item("sample", each, dtype=np.dtype(name)))
        return set() if isinstance(results, Refused) else {a.dtype for a in arrays_in(results)}

    is_vetted = is_inexact(np.dtype(name)) or result_dtypes(sample) <= result_dtypes(spec.first)
    return str(name if is_vetted else main)


def _values(drawing: Drawing, dtype: DType) -> ValueRecipe:
    if not is_inexact(dtype):
        return ValueRecipe(drawing.choice(["ordinary", "ordinary", "tied"]))
    if not drawing.rarely(4):
        return ValueRecipe(drawing.choice(SPREADS))
    spec, specials = drawing.spec, [0.0, 1.0, -1.0, 0.5, 100.0, -100.0, 1000.0, -1000.0]
    # What a sum or a product makes of the others depends on the order of its terms.
    has_few_terms = len(spec.rules.data_slots(spec.first)) <= 2
    if dtype.kind != "c" and has_few_terms and value_edges.is_elementwise(spec):
        limits = value_edges.limits_of(dtype, is_elementwise=True)
        specials += [np.nan, np.inf, -np.inf, *limits["large"][::2], *limits["small"][::2]]
    count = drawing.choice([1, 1, 2])
    return ValueRecipe(planted=tuple(float(drawing.choice(specials)) for _ in range(count)))
