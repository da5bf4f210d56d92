"""`OpSweep`: the compact way to write a case."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from optest import arguments
from optest.case import parse_slots
from optest.checks.outcome import CheckResult, not_run
from optest.dtypes import is_inexact
from optest.errors import CaseError, hint
from optest.op_test import OpTest
from optest.records import DTYPES, PATHS
from optest.runtime.definitions import definition
from optest.runtime.kernels import registered_dtypes
from optest.runtime.tensors import has_empty_tensors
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
    dtypes: Sequence[str] = ()
    output_names: Sequence[str] = ()
    undefined: Mapping[str, str] = {}
    switches: Mapping[str, bool] = {}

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
        for item in Expansion(
            reference, list(map(Sample, cls.samples)), dtypes, cls.domain
        ).items():
            name = f"test[{item.name}]"
            while getattr(cls, name, None):  # two samples that differ only in an array's values
                name = f"{name[:-1]}+]"
            setattr(cls, name, _test_of(item))

    def _sweep(self, item: Item) -> None:
        for start, reason in self.undefined.items():
            if item.name == start or item.name.startswith(f"{start}-"):
                self.skipTest(f"not defined: {reason}")
        reference = arguments.plain_function(self, "reference")
        assert reference is not None
        self.inputs = item.sample.draw(self.rng, item.dtype, self.domain)
        self.attrs = item.sample.attrs
        results = evaluate(reference, self.inputs, self.attrs, item.dtype)
        self.outputs = dict(zip(self._output_names(len(results)), results, strict=True))
        if any(0 in shape for shape in item.sample.shapes) and not has_empty_tensors():
            self._unsupported("this Paddle takes an empty tensor for an uninitialised one")
            return
        self.check_output(equal_nan=True, **self.switches)
        wrt, outputs = _inexact_names(self.inputs), _inexact_names(self.outputs)
        if wrt and outputs and item.sample.has_gradient:
            self.check_grad(wrt, outputs, **self.switches)

    def _unsupported(self, reason: str) -> None:
        outcomes = [not_run(path, "unsupported", reason) for path in PATHS]
        self._check(self._trial.settings.place, {}, lambda *_: [CheckResult("output", outcomes)])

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


def _inexact_names(written: Mapping[str, Any]) -> list[str]:
    values = parse_slots(written, "samples").values
    return [name for name, value in values.items() if is_inexact(value.array.dtype)]
