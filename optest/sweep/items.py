"""An item: one pytest test of a sweep."""

import inspect
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from optest.case import is_sparse
from optest.dtypes import Array, DType, is_inexact
from optest.engine.plan import further_switches
from optest.errors import CaseError, hint
from optest.records import DOUBLE, Edge
from optest.sweep.drawing import CannotDraw, Fill, Rules, ordinary
from optest.sweep.layout import Layout
from optest.sweep.patterns import Misfit, parse
from optest.sweep.reference import REFUSALS, Outputs, arrays_in, evaluate, rounded
from optest.sweep.samples import Sample, Slot, drawn_shapes, label, tensors_of

BEST_FIRST = ("float64", "float32", "complex128", "int64", "int32")
# How a graph is built does not depend on the dtype or the values, nor layout on the values.
IN_PLACE_PASS = ("check_inplace_pass",)
GRAPH_CHECKS = ("check_unknown_sizes", "check_tensor_attrs")
LAYOUT_CHECKS = ("check_views", "check_each_input", "check_second_call")
# `check_meta` needs no run of its own, and `check_prim_pir` is a path's switch too.
COSTLY_CHECKS = tuple(sorted({*further_switches()} - {"check_meta", "check_prim_pir"}))
# These leave an edge out, but do not say that an operator must refuse it.
NO_ANSWERS = (CannotDraw, Misfit, NotImplementedError, ArithmeticError, MemoryError)

Aim = Literal[
    "output and gradient", "output", "sign of zero", "view", "refusal", "integer gradient"
]


@dataclass(frozen=True)
class Item:
    edge: Edge
    label: str  # what tells it from the other items of that edge
    sample: Sample
    dtype: DType
    needless_checks: tuple[str, ...] = COSTLY_CHECKS  # the samples have already made them
    aim: Aim = "output and gradient"
    fill: Fill = ordinary
    twice: tuple[Slot, Slot] | None = None  # these two are one tensor
    is_drawn: bool = False  # by the fuzzer
    seed: int = 0  # of the data on which the reference tries it, before any run

    @property
    def name(self) -> str:
        words = [self.label] if self.edge in ("sample", "dtype") else [self.edge, self.label]
        return "-".join(filter(None, words))


@dataclass(frozen=True)
class Refused:
    """How the reference refuses an item."""

    reason: str
    is_invalid: bool = True  # otherwise there is no such input, or no reference yet


@dataclass(frozen=True)
class Sweep:
    """All that items are made from."""

    reference: Callable[..., Any]
    samples: Sequence[Sample]
    dtypes: Sequence[str]
    rules: Rules
    no_gradient: Collection[str] = ()
    overwritten: Collection[str] = ()  # the inputs that the operator writes to
    # The items on which the case's own code has a bug. They become tests, which say so.
    broken: dict[str, Item] = field(default_factory=dict)

    @property
    def first(self) -> Sample:
        return self.samples[0]

    @cached_property
    def layout(self) -> Layout:
        return Layout.of(self.first, self.rules.takes)

    @cached_property
    def layouts(self) -> list[Layout]:
        """Of the samples that have the declared form. Only the first one must."""
        found = []
        for sample in self.samples:
            with suppress(Misfit):
                found.append(Layout.of(sample, self.rules.takes))
        return found

    @cached_property
    def main_dtype(self) -> DType:
        return np.dtype(next((name for name in BEST_FIRST if name in self.dtypes), self.dtypes[0]))

    @cached_property
    def follows_the_dtype(self) -> bool:
        """Where inputs are declared, an array of float64 counts as a drawn tensor does."""
        takes, tensors = self.rules.takes, tensors_of(self.first)
        if not takes.inputs:
            return bool(drawn_shapes(self.first) or takes.dtypes)
        is_double = any(getattr(each, "dtype", None) == np.float64 for each in tensors.values())
        return bool(self.rules.data_slots(self.first) or takes.dtypes or is_double)

    def require_well_formed(self) -> None:
        """A name that is misspelt in `takes` would declare nothing."""
        takes = self.rules.takes
        given = {name for sample in self.samples for name in sample.arguments}
        for name, value in (each for sample in self.samples for each in sample.arguments.items()):
            if is_sparse(value):
                raise CaseError(f"{name} is a sparse tensor, and optest checks only dense ones")
        for name in [*takes.inputs, *takes.axes, *takes.numbers]:
            if name not in given:
                raise CaseError(f"takes has {name!r}, and no sample has. {hint(name, given)}")
        for declared in filter(lambda each: each.below, takes.inputs.values()):
            for name in (n for term in parse(declared.below) for n in term.names):
                if not any(name in each.known() for each in [self.layout, *self.layouts]):
                    raise CaseError(f"`below` has {name!r}, which is no size and no attribute")
        self._require_known_values(given)

    def _require_known_values(self, given: set[str]) -> None:
        """An attribute that no sample sets must at least be one that the reference takes."""
        values = self.rules.takes.values
        known = given.union(*(each.known() for each in [self.layout, *self.layouts]))
        for name in values.keys() - known:
            try:
                inspect.signature(self.reference).bind_partial(**{name: None})
            except (TypeError, ValueError):
                advice = hint(name, known)
                raise CaseError(
                    f"takes has {name!r}, and the reference has not. {advice}"
                ) from None
        for name, function in ((n, each) for n, each in values.items() if callable(each)):
            for needed in inspect.signature(function).parameters.keys() - known:
                raise CaseError(f"takes[{name!r}] needs {needed!r}. {hint(needed, known)}")

    def stand_ins(self, item: Item) -> list[str]:
        """The dtypes, best first, for a place that lacks the item's."""
        if item.dtype != self.main_dtype or item.edge == "dtype" or item.sample.dtype:
            return []
        others = (each for each in (*BEST_FIRST, "float16", "bfloat16") if each in self.dtypes)
        return [each for each in others if is_inexact(np.dtype(each)) == is_inexact(item.dtype)]

    def dtypes_among(self, *names: str) -> list[DType]:
        return [np.dtype(name) for name in names if name in self.dtypes]

    def item(self, edge: Edge, sample: Sample, name: str | None = None, **more: Any) -> Item:
        """By default it is in the main dtype, and is named after its arguments."""
        more.setdefault("dtype", np.dtype(sample.dtype or self.main_dtype))
        return Item(edge, label(sample) if name is None else name, sample, **more)

    def inputs_of(self, item: Item) -> Mapping[str, Any]:
        rng = np.random.default_rng(item.seed)
        return self.rules.draw(item.sample, rng, item.dtype, item.fill)

    def try_reference(self, item: Item, **options: Any) -> Outputs | Refused:
        is_drawn = False
        try:
            inputs, is_drawn = self.inputs_of(item), True
            attrs = self.rules.attrs(item.sample, item.dtype)
            return evaluate(self.reference, inputs, attrs, **options)
        except (*REFUSALS, *NO_ANSWERS) as error:
            is_invalid = is_drawn and isinstance(error, REFUSALS)
            return Refused(f"{type(error).__name__}: {error}", is_invalid)
        except Exception as error:
            self.broken.setdefault(item.name, item)
            return Refused(f"{type(error).__name__}: {error}", is_invalid=False)

    def in_both_precisions(self, item: Item) -> Iterator[tuple[Array, Array]]:
        """Each inexact output, worked out in float32 and in float64, and rounded to the item's."""
        if not is_inexact(item.dtype) or item.dtype.name in DOUBLE:
            return
        single, double = self.try_reference(item, in_float32=True), self.try_reference(item)
        if isinstance(single, Refused) or isinstance(double, Refused):
            return
        for ours, exact in zip(arrays_in(single), arrays_in(double), strict=True):
            if is_inexact(exact.dtype) and ours.shape == exact.shape:
                yield rounded(ours, item.dtype), rounded(exact, item.dtype)

    def results_of(self, sample: Sample) -> Outputs | Refused:
        return self.try_reference(self.item("sample", sample))
