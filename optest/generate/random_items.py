"""Draw an item: a random sample, with a dtype, a kind of values, and the inputs that are frozen."""

from dataclasses import dataclass, replace
from typing import cast

import ml_dtypes
import numpy as np

from optest.dtypes import Array, DType, as_double, is_inexact
from optest.generate import value_edges
from optest.generate.random_samples import Drawing
from optest.records import DOUBLE
from optest.spec.drawing import Fill, Placeholder, ordinary
from optest.spec.reference import arrays_in
from optest.spec.samples import Sample, attrs_of, dtypes_in, tensors_of, with_arguments
from optest.spec.specification import Item, Refused, Specification
from optest.spec.traits import EXTREME

SPREADS = ("tied", "halves", "narrow", "wide", "sparse", "negative")
KINDS = (*["ordinary"] * 6, *SPREADS, "round", "far", "attributes", "limits", "not finite")
INTEGER_KINDS = ("ordinary", "ordinary", "tied", "limits")
FAR = (100.0, -100.0, 1000.0, -1000.0)
SEEDS = 1_000
UNROUND = 0.9183  # no float holds it. A probability or a decay that it scales stays one


@dataclass(frozen=True)
class ValueRecipe:
    """It fills a tensor. A value that would leave the domain stays an ordinary one."""

    spread: str = "ordinary"
    planted: tuple[float, ...] = ()
    is_for_the_first: bool = False  # the other inputs get none of the planted values
    decimals: int | None = None  # to make a finding easy to read

    def __call__(self, tensor: Placeholder) -> Array:
        values = value_edges.tied(tensor) if self.spread == "tied" else ordinary(tensor)
        planted = self.planted * (tensor.is_first or not self.is_for_the_first)
        if not is_inexact(tensor.dtype):
            return value_edges.planted(planted, values, tensor)
        spread = {
            "halves": np.round(4 * values) / 2,
            "narrow": values / 1_000,
            "wide": values * 20,
            "sparse": values * (tensor.rng.random(tensor.shape) < 0.5),
            "negative": -np.abs(values),
        }.get(self.spread, values)
        spread = spread if self.decimals is None else np.round(spread, self.decimals)
        is_inside = (spread > tensor.domain[0]) & (spread < tensor.domain[1])
        values = value_edges.planted(planted, np.where(is_inside, spread, values), tensor)
        return value_edges.with_whole_zeros(values, tensor)


def without_outliers(fill: Fill) -> Fill:
    """Their rounding may reach the small results beside them, whatever the other values are."""
    is_far = isinstance(fill, ValueRecipe) and fill.planted and {*fill.planted} <= {*FAR}
    return ValueRecipe() if is_far else fill


def draw_item(drawing: Drawing) -> Item:
    """The reference has tried it on the very values that its run will draw."""
    spec, sample = drawing.spec, drawing.sample()
    dtype = np.dtype(sample.dtype or _dtype(drawing, sample))
    seed, frozen = drawing.choice(range(SEEDS)), _frozen(drawing, sample)
    item = Item("sample", "", sample, dtype, frozen=frozen, seed=seed)
    item = replace(item, fill=ValueRecipe(), is_drawn=True, is_random=True)
    if not (sample.dtype or _is_fair(spec, item)):
        item = replace(item, dtype=spec.main_dtype)
    if unround := drawing.rarely(2, "unround attributes") and _unround_attributes(spec, item):
        other = replace(item, sample=with_arguments(sample, unround))
        item = other if drawing.accepts(other.sample) and _is_fair(spec, other) else item
    other = replace(item, fill=_values(drawing, item))
    return (other.fill != item.fill and with_fair_checks(spec, other)) or item


def with_fair_checks(spec: Specification, item: Item) -> Item | None:
    """With only the checks that a right kernel passes at its special values, if there are any."""
    if value_edges.is_unfair(spec, item):
        return None
    return item if _has_a_slope(spec, item) else replace(item, aim="output")


def _is_fair(spec: Specification, item: Item) -> bool:
    if isinstance(spec.try_reference(item), Refused) or value_edges.cancels(spec, item):
        return False
    return item.dtype.kind != "c" or not _nearly_overflows(spec, item)  # to no agreed infinity


def _frozen(drawing: Drawing, sample: Sample) -> tuple[str, ...]:
    """Some of the inputs that have a gradient, but never all."""
    spec = drawing.spec
    names = dict.fromkeys(slot.name for slot in spec.rules.data_slots(sample))
    free = [name for name in names if name not in {*spec.no_gradient, *sample.no_gradient}]
    frozen = tuple(name for name in free if len(free) > 1 and drawing.rarely(4, f"frozen {name}"))
    return frozen if len(frozen) < len(free) else ()


def _unround_attributes(spec: Specification, item: Item) -> dict[str, float]:
    """Other numbers for the attributes whose values are not declared."""
    takes = spec.rules.takes
    changes: dict[str, float] = {}
    for name, value in attrs_of(item.sample).items():
        if name in takes.numbers and item.dtype.kind in "iu":
            changes[name] = np.iinfo(item.dtype).max // 16
        elif type(value) is float and name not in takes.values and np.isfinite(value) and value:
            changes[name] = float(np.float32(value * UNROUND))  # as Paddle stores most of them
    return {} if "attribute" in spec.undefined or item.dtype.kind == "b" else changes


def _has_a_slope(spec: Specification, item: Item) -> bool:
    """Whether a right gradient can be told from a wrong one at these values."""
    values = cast(ValueRecipe, item.fill)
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
    if not spec.follows_the_dtype or dtypes_in(sample) != dtypes_in(spec.first):
        return main
    fixed = (each for each in tensors_of(sample).values() if isinstance(each, np.ndarray))
    if not all(np.isfinite(each).all() for each in fixed):
        return main  # what becomes of a NaN or an infinity depends on the dtype
    name = drawing.choice([main] * len(spec.dtypes) + [*spec.dtypes], "dtype")

    def result_dtypes(each: Sample) -> set[DType]:
        results = spec.try_reference(spec.item("sample", each, dtype=np.dtype(name)))
        return set() if isinstance(results, Refused) else {a.dtype for a in arrays_in(results)}

    is_vetted = is_inexact(np.dtype(name)) or result_dtypes(sample) <= result_dtypes(spec.first)
    return str(name if is_vetted else main)


def _values(drawing: Drawing, item: Item) -> ValueRecipe:
    spec, dtype = drawing.spec, item.dtype
    if dtype.kind == "b" or not spec.rules.data_slots(item.sample):
        return ValueRecipe()
    if not is_inexact(dtype):
        if (kind := drawing.choice(INTEGER_KINDS, "values")) != "limits":
            return ValueRecipe(kind)
        is_elementwise = value_edges.is_elementwise(spec)
        limits = value_edges.limits_of(dtype, is_elementwise)[""]
        return ValueRecipe(planted=tuple(limits), is_for_the_first=not is_elementwise)
    specials = _specials(spec, item)
    kind = drawing.choice([each for each in KINDS if specials.get(each, True)], "values")
    if kind not in specials:
        return ValueRecipe(kind)
    return ValueRecipe(planted=tuple(float(drawing.choice(specials[kind])) for _ in range(3)))


def _specials(spec: Specification, item: Item) -> dict[str, list[float]]:
    """By their kind, the values to plant. A threshold is met only by an element equal to it."""
    numbers = [each for each in attrs_of(item.sample).values() if type(each) is float]
    with np.errstate(over="ignore"):
        held = [n for n in numbers if 0 < abs(n) < EXTREME and float(item.dtype.type(n).real) == n]
    # What a sum or a product makes of extreme values depends on the order of its terms.
    has_few_terms = len(spec.rules.data_slots(spec.first)) <= 2
    takes_any = item.dtype.kind != "c" and has_few_terms and value_edges.is_elementwise(spec)
    limits = value_edges.limits_of(item.dtype, is_elementwise=True)
    return {
        "round": [0.0, 0.0, 1.0, -1.0, 0.5],
        "far": [*FAR],
        "attributes": [*held, *np.negative(held)],
        "limits": [*limits["large"][::2], *limits["small"][::2]] * takes_any,
        "not finite": [np.nan, np.inf, -np.inf] * takes_any,
    }
