"""`OpSweep`: the compact way to write a case."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any, ClassVar

import numpy as np

from optest import arguments
from optest.case import parse_slots
from optest.checks.context import Outcome
from optest.dtypes import Array, DType, is_inexact
from optest.errors import CaseError, CheckFailed, hint
from optest.op_test import OpTest
from optest.records import DTYPES, Record
from optest.runtime import capabilities
from optest.runtime.definitions import definition
from optest.runtime.kernels import dtypes_on, registered_dtypes, registered_name
from optest.sweep.items import Expansion, Item
from optest.sweep.reference import evaluate
from optest.sweep.samples import EVERYWHERE, Sample

__unittest = True

API_DTYPES = ("float32", "float64")


class OpSweep(OpTest):
    """Give an operator, a NumPy `reference` and a few `samples`. See docs/sweeps.md."""

    reference: Callable[..., Any]
    samples: Sequence[Mapping[str, Any]]
    domain: tuple[float, float] | Mapping[str, tuple[float, float]] = EVERYWHERE
    prepare: Mapping[str, Callable[[Array], Array]] = {}
    no_gradient: Collection[str] = ()
    dtypes: Sequence[str] = ()
    edges: bool = True
    output_names: Sequence[str] = ()
    undefined: Mapping[str, str] = {}
    switches: Mapping[str, bool] = {}

    _first_item: ClassVar[Item]  # it also records the dropped edges
    _dropped_edges: ClassVar[dict[str, str]]  # how the reference refused each
    _is_nan_throughout: ClassVar[bool]

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        for inherited in [name for name in dir(cls) if name.startswith("test[")]:
            setattr(cls, inherited, None)
        has_operator = hasattr(cls, "op_type") or hasattr(cls, "python_api")
        missing = [name for name in ("reference", "samples") if not getattr(cls, name, None)]
        if has_operator and missing:
            raise CaseError(f"{cls.__name__} names an operator, but sets no {missing[0]}")
        if has_operator:
            cls._add_tests()
        elif not missing:
            raise CaseError(f"{cls.__name__} sets neither op_type nor python_api")

    @classmethod
    def _add_tests(cls) -> None:
        registered = registered_dtypes(getattr(cls, "op_type", ""))
        dtypes = cls.dtypes or [name for name in DTYPES if name in registered] or API_DTYPES
        for name in sorted(set(dtypes) - set(DTYPES)):
            raise CaseError(f"{cls.__name__}.dtypes has {name!r}. {hint(name, DTYPES)}")
        reference = arguments.plain_function(cls(), "reference")
        assert reference is not None
        samples = [Sample(arguments, cls.prepare) for arguments in cls.samples]
        expansion = Expansion(reference, samples, dtypes, cls.domain)
        items, cls._dropped_edges = [*expansion.items()], {}
        for edge in expansion.possible_edges() if cls.edges else ():
            if isinstance(refusal := expansion.try_reference(edge.sample), str):
                cls._dropped_edges[edge.name] = refusal
            else:
                items.append(edge)
        cls._first_item, cls._is_nan_throughout = items[0], expansion.is_nan_throughout()
        for item in items:
            name = f"test[{item.name}]"
            while getattr(cls, name, None):  # two samples that differ only in an array's values
                name = f"{name[:-1]}+]"
            setattr(cls, name, _test_of(item))

    def _sweep(self, item: Item) -> None:
        reference = arguments.plain_function(self, "reference")
        assert reference is not None
        if self._is_nan_throughout:
            raise CaseError("the reference gives only NaN for the samples. Is `domain` right?")
        dtype = self._dtype_here(item)
        self.inputs = item.sample.draw(self.rng, dtype, self.domain)
        self.attrs = item.sample.attrs
        if obstacle := self._obstacle(item):
            self.outputs = {self._output_names(len(self.output_names) or 1)[0]: np.zeros((), dtype)}
            self._check(self._read_case(self._running.settings.place), obstacle, {})
            return
        try:
            results = evaluate(reference, self.inputs, self.attrs, dtype)
        except NotImplementedError as error:
            raise CaseError(f"the reference is not written yet: {error}") from None
        self.outputs = dict(zip(self._output_names(len(results)), results, strict=True))
        self._switch_defaults = dict.fromkeys(item.needless_checks, ())
        with suppress(CheckFailed):  # the gradient runs too, and then the test fails for both
            self.check_output(equal_nan=True, **self.switches)
        if item is self._first_item and self._running.records:
            self._record_dropped_edges(self._running.records[0])
        wrt, outputs = self._differentiable(self.inputs), self._differentiable(self.outputs)
        if wrt and outputs and item.sample.has_gradient:
            with suppress(CheckFailed):
                self.check_grad(wrt, outputs, **self.switches)
        if self._running.failed:
            self._running.conclude()

    def _record_dropped_edges(self, like: Record) -> None:
        subject = like.test, like.op, like.kernel, like.check, like.path, like.place, like.dtype
        for edge, refusal in self._dropped_edges.items():
            reason = f"the reference refuses this edge: {refusal}"
            self._running.add([Record(*subject, edge, "off", True, reason, dropped_edge=True)])

    def _dtype_here(self, item: Item) -> DType:
        """Few devices have float64. A Python API is tried in a dtype that the device can add."""
        place = self._running.settings.place
        if place == "cpu":
            return item.dtype
        here = dtypes_on(place, registered_name(getattr(self, "op_type", "")) or "add", views=True)
        return np.dtype(next((name for name in item.stand_ins if name in here), item.dtype))

    def _obstacle(self, item: Item) -> Outcome | None:
        for start, reason in self.undefined.items():
            if item.name == start or item.name.startswith(f"{start}-"):
                return Outcome.off(f"not defined: {reason}")
        if any(0 in shape for shape in item.sample.shapes) and not capabilities.EMPTY_TENSORS:
            return Outcome.unsupported("this Paddle takes an empty tensor for an uninitialised one")
        return None

    def _differentiable(self, written: Mapping[str, Any]) -> list[str]:
        slots = parse_slots(written, "samples")
        wanted = slots.only(slot for slot in slots.members if slot not in self.no_gradient)
        return [name for name, value in wanted.values.items() if is_inexact(value.array.dtype)]

    def _output_names(self, count: int) -> Sequence[str]:
        known = definition(getattr(self, "op_type", ""))
        default = list(known.outputs) if known else ["Out", *(f"Out{i}" for i in range(1, count))]
        names = self.output_names or default[:count]
        if len(names) != count:
            raise CaseError(f"the reference returns {count} outputs, for the names {list(names)}")
        return names


def _test_of(item: Item) -> Callable[[OpSweep], None]:
    def test(self: OpSweep) -> None:
        self._sweep(item)

    return test
