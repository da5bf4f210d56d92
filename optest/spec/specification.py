"""A specification: an operator's valid calls, and the reference that gives their results."""

import inspect
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from optest.case import NOT_AN_ARRAY, Api, operator_name
from optest.dtypes import Array, DType, is_inexact
from optest.errors import CaseError, hint
from optest.records import DOUBLE, DTYPES, Depth, Edge
from optest.runtime.definitions import updated_inputs
from optest.runtime.kernels import modern_names_of, operator_names
from optest.runtime.messages import problem_of
from optest.sparse import is_sparse
from optest.spec.drawing import CannotDraw, Fill, Rules, ordinary
from optest.spec.layout import Layout
from optest.spec.patterns import Misfit, parse
from optest.spec.reference import REFUSALS, Outputs, arrays_in, evaluate, rounded
from optest.spec.samples import Sample, Slot, drawn_shapes, label, show, storages_of, tensors_of

BEST_FIRST = ("float64", "float32", "complex128", "int64", "int32")
# These leave an edge out, but do not say that an operator must refuse it.
NO_ANSWERS = (CannotDraw, Misfit, NotImplementedError, ArithmeticError, MemoryError)
OUTPUT_TOLERANCES, GRADIENT_TOLERANCES = ("atol", "rtol"), ("max_relative_error",)
Aim = Literal[
    "output and gradient", "output", "sign of zero", "refusal", "probe", "integer gradient"
]


@dataclass(frozen=True)
class Item:
    """A call that is yet to be drawn. In the suite, each is one test."""

    edge: Edge
    label: str  # what tells it from the other items of that edge
    sample: Sample
    dtype: DType
    further_checks: tuple[str, ...] = ()  # the switches of those that can find something new in it
    aim: Aim = "output and gradient"
    fill: Fill = ordinary
    twice: tuple[Slot, Slot] | None = None  # these two are one tensor
    control: Sample | None = None  # the valid call that a probe was made of
    frozen: tuple[str, ...] = ()  # see `SpecifiedCall`
    is_drawn: bool = False  # it is random or a witness, so its name does not say what it is like
    is_random: bool = False  # it runs on the very values of `seed`, which the reference has tried
    paths: tuple[str, ...] = ()  # it runs only on these
    on_one_path: bool = False  # it runs only on the cheapest path that can run it
    depth: Depth = "standard"  # the least that has it
    seed: int = 0  # of the data on which the reference tries it, before any run

    @property
    def ignores_the_seed(self) -> bool:
        """Whether it is the very same call in every run."""
        return self.edge in ("witness", "crossed")

    @property
    def name(self) -> str:
        words = [self.label] if self.edge in ("sample", "dtype") else [self.edge, self.label]
        return "-".join(filter(None, words))


@dataclass(frozen=True)
class Refused:
    """How the reference refuses an item."""

    reason: str
    is_invalid: bool = True  # otherwise there is no such input, or no reference yet


class BrokenReference(CaseError):
    """The case's own code has a bug, which an item has brought out."""

    def __init__(self, message: str, item: Item | None = None) -> None:
        super().__init__(message)
        self.item = item


@dataclass(frozen=True, eq=False)
class Specification:
    """What an `OpSweep` class declares, as a value. docs/cases.md explains the fields."""

    op_type: str  # empty where it is about a Python function alone
    api: Api | None
    reference: Callable[..., Any]
    samples: Sequence[Sample]
    dtypes: Sequence[str]
    rules: Rules
    id: str = ""  # the file and the class, as in pytest's node id
    refuses: Sequence[Sample] = ()
    edges: bool | Literal["full"] = True
    undefined: Mapping[str, str] = field(default_factory=dict)
    since: str = ""
    no_gradient: Collection[str] = ()
    output_names: Sequence[str] = ()
    returns: Mapping[str, Any] = field(default_factory=dict)
    updates_inputs: Mapping[str, str] = field(default_factory=dict)
    not_compared: Mapping[str, str] = field(default_factory=dict)
    no_check_set: Sequence[str] = ()
    any_shape: Collection[str] = ()
    switches: Mapping[str, bool] = field(default_factory=dict)
    check_tolerances: Mapping[str, float] = field(default_factory=dict)
    judge_outputs: Callable[..., object] | None = None
    reference_gradient: Callable[..., Any] | None = None
    api_of_a_call: Callable[..., Api | None] | None = None  # if it needs the inputs and attrs

    def __repr__(self) -> str:
        return f"<Specification {self.id}>"

    @property
    def operator(self) -> str:
        """As the records name it."""
        return operator_name(self.op_type, self.api)

    @property
    def names(self) -> set[str]:
        """Every name by which the operator is found."""
        return operator_names(self.op_type, self.api and self.api.function)

    def has_edges_at(self, depth: Depth) -> bool:
        return depth == "full" if self.edges == "full" else bool(self.edges)

    def is_about(self, modern_name: str) -> bool:
        """`sum` is also the legacy name of `add_n`, and a function may share a kernel's name."""
        if storages_of(self.first):  # other people's calls are dense
            return False
        if "." in modern_name:
            return not self.op_type
        return bool(self.op_type) and modern_name in modern_names_of(self.op_type)

    @property
    def overwritten(self) -> set[str]:
        """The inputs that the operator writes to."""
        return {*self.updates_inputs.values(), *updated_inputs(self.op_type)}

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
        """Whether the first sample can be made in another dtype."""
        takes, tensors = self.rules.takes, tensors_of(self.first)
        if not takes.inputs:
            return bool(drawn_shapes(self.first) or takes.dtypes)
        is_double = any(getattr(each, "dtype", None) == np.float64 for each in tensors.values())
        return bool(self.rules.data_slots(self.first) or takes.dtypes or is_double)

    @cached_property
    def is_nan_throughout(self) -> bool:
        """Then any function with the same domain would pass."""
        results = map(self.results_of, self.samples)
        arrays = ([] if isinstance(each, Refused) else list(arrays_in(each)) for each in results)
        return all(each and all(a.size and np.all(a != a) for a in each) for each in arrays)

    def require_well_formed(self) -> None:
        """A name that is misspelt in `takes` would declare nothing."""
        takes = self.rules.takes
        given = {name for sample in self.samples for name in sample.arguments}
        for name, value in (each for sample in self.samples for each in sample.arguments.items()):
            if is_sparse(value):
                raise CaseError(f"{name} {NOT_AN_ARRAY}")
        for slot, storage in (each for s in self.samples for each in storages_of(s).items()):
            if not isinstance(storage.stored, str):
                raise CaseError(f"{slot} has a mask, which fits only one shape. Name a pattern")
        for name in [*takes.inputs, *takes.axes, *takes.numbers]:
            if name not in given:
                raise CaseError(f"takes has {name!r}, and no sample has. {hint(name, given)}")
        for declared in filter(lambda each: each.below, takes.inputs.values()):
            for name in (n for term in parse(declared.below) for n in term.names):
                if not any(name in each.known() for each in [self.layout, *self.layouts]):
                    raise CaseError(f"`below` has {name!r}, which is no size and no attribute")
        self._require_known_values(given)
        for name in sorted({*self.dtypes, *(each.dtype for each in self.samples)} - {*DTYPES, ""}):
            raise CaseError(f"dtypes has {name!r}. {hint(name, DTYPES)}")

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

    def frozen_with(self, attrs: Mapping[str, Any]) -> set[str]:
        """An attribute's value has no gradient if it has none in any sample that gives it."""
        frozen: set[str] = set()
        for name, value in attrs.items():
            givers = (each for each in self.samples if name in each.arguments)
            limits = [{*s.no_gradient} for s in givers if show(s.arguments[name]) == show(value)]
            frozen |= set.intersection(*limits) if limits else set()
        return frozen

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
            problem = problem_of(error, lead="the reference " if is_drawn else "`prepare` ")
            raise BrokenReference(problem.detail, item) from error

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
