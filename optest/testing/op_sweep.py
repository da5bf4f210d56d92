"""`OpSweep`: write a specification as a class, and get a test for each of its items."""

import copy
import sys
from abc import ABCMeta
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Literal

from optest.case import Api
from optest.defects import Lists
from optest.engine import arguments
from optest.engine.plan import Plan
from optest.engine.sandboxed import HangsBeforeTheOperator
from optest.errors import CaseError, CheckFailed
from optest.generate.expansion import Expansion
from optest.generate.running import check_item
from optest.generate.witness_items import witness_items
from optest.grouping import grouped
from optest.records import DTYPES, Depth, Record
from optest.runtime.kernels import for_formats, registered_dtypes
from optest.sandbox import NeedsItsParent
from optest.spec.declarations import Takes
from optest.spec.drawing import EVERYWHERE, Domain, Prepare, Rules
from optest.spec.patterns import Misfit
from optest.spec.samples import Sample, formats_of
from optest.spec.specification import Specification
from optest.testing import item_sandbox
from optest.testing.op_test import OpTest

__unittest = True

API_DTYPES = ("float32", "float64")
PLAIN_FIELDS = ["edges", "undefined", "since", "no_gradient", "output_names", "returns", "switches"]
PLAIN_FIELDS += ["updates_inputs", "not_compared", "no_check_set", "any_shape", "check_tolerances"]
SET_UPS = ("setUp", "setUpClass", "setup_method", "setup_class", "run", "__call__")
FUNCTIONS = ("reference", "judge_outputs", "reference_gradient")


class _WithTestsOnDemand(ABCMeta):
    """To find the edges takes time, so it waits until a test runner looks at the class."""

    def __dir__(cls) -> Iterable[str]:
        cls._add_tests("standard")
        return super().__dir__()

    def __getattr__(cls, name: str) -> Any:
        if name.startswith("test["):
            cls._add_tests("standard")
        return super().__getattribute__(name)


class OpSweep(OpTest, metaclass=_WithTestsOnDemand):
    """Give an operator, a NumPy `reference` and a few `samples`. See docs/cases.md."""

    reference: Callable[..., Any]
    samples: Sequence[Mapping[str, Any] | Sample]
    takes: Mapping[str, Any] = {}
    refuses: Sequence[Mapping[str, Any] | Sample] = ()
    returns: Mapping[str, Any] = {}
    updates_inputs: Mapping[str, str] = {}
    domain: Domain | Mapping[str, Domain] = EVERYWHERE
    valid: Domain | Mapping[str, Domain] | None = None
    prepare: Prepare = {}  # noqa: RUF012
    no_gradient: Collection[str] = ()
    dtypes: Sequence[str] = ()
    edges: bool | Literal["full"] = True
    output_names: Sequence[str] = ()
    undefined: Mapping[str, str] = {}
    switches: Mapping[str, bool] = {}
    check_tolerances: Mapping[str, float] = {}
    judge_outputs: Callable[..., object] | None = None
    no_check_set: Sequence[str] = ()
    any_shape: Collection[str] = ()
    reference_gradient: Callable[..., Any] | None = None

    _expansion: ClassVar[Expansion | None] = None  # a base class has none
    _hangs_in_a_fork: ClassVar[bool] = False

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        has_operator = hasattr(cls, "op_type") or hasattr(cls, "python_api")
        missing = [name for name in ("reference", "samples") if not getattr(cls, name, None)]
        if has_operator and missing:
            raise CaseError(f"{cls.__name__} names an operator, but sets no {missing[0]}")
        if not has_operator and not missing:
            raise CaseError(f"{cls.__name__} sets neither op_type nor python_api")
        for name in (n for n in vars(cls) if n.startswith("check_") and n in vars(OpTest)):
            advice = "Use the attributes no_check_set, switches and check_tolerances"
            raise CaseError(f"{cls.__name__} overrides {name}, which no item calls. {advice}")
        if has_operator:
            cls._expansion = Expansion(_read_specification(cls))
            item_sandbox.register(cls._expansion, sys.modules.get(cls.__module__))

    def __init__(self, methodName: str = "runTest") -> None:
        if methodName.startswith("test[") and methodName not in vars(type(self)):
            self._add_tests("standard")
        super().__init__(methodName)

    @classmethod
    def specification(cls) -> Specification | None:
        """What the class declares, once its own set-up has run. A base class has none."""
        if cls._expansion is None or not cls._has_set_up():
            return cls._expansion.spec if cls._expansion else None
        cls.setUpClass()
        (instance := cls()).setUp()
        return replace(cls._expansion.spec, **_how_to_check(instance))

    @classmethod
    def _has_set_up(cls) -> bool:
        own = (base for base in cls.__mro__ if base not in OpTest.__mro__)
        return any(name in vars(base) for base in own for name in SET_UPS)

    @classmethod
    def _add_tests(cls, depth: Depth, lists: Lists | None = None) -> None:
        """The plugin calls this with its depth and lists. The tests of a base class are hidden."""
        names = []
        if expansion := cls._expansion:
            expansion.to(depth)
            witnesses = witness_items(expansion.spec, cls.__module__, lists) if lists else ()
            expansion.items |= {each.name: each for each in witnesses}
            names = expansion.names(depth)
        inherited = (n for base in cls.__mro__[1:] for n in vars(base) if n.startswith("test["))
        tests = dict.fromkeys(inherited) | {f"test[{name}]": _test_of(name) for name in names}
        for name in tests.keys() - {name for name, test in vars(cls).items() if test is not None}:
            setattr(cls, name, tests[name])

    @property
    def _is_set_up_alone(self) -> bool:
        """Whether this test has state of its own, which a shared sandbox would not have."""
        is_wrapped = hasattr(getattr(self, self._testMethodName, None), "__wrapped__")  # by a mock
        has_fixtures = self._running.has_fixtures or bool(self._running.observe)
        return is_wrapped or has_fixtures or self._has_set_up()

    def _around_class_setup(self) -> AbstractContextManager[None]:  # type: ignore[override]
        return super()._around_class_setup() if self._is_set_up_alone else nullcontext()

    def _around_test(self) -> AbstractContextManager[None]:  # type: ignore[override]
        return super()._around_test() if self._is_set_up_alone else nullcontext()

    def _protected(self, method: Callable[[], None]) -> Callable[[], None]:
        return method if self._testMethodName.startswith("test[") else super()._protected(method)

    def _check_item(self, name: str) -> None:
        running, expansion = self._running, self._expansion
        assert expansion is not None
        if not running.wants(expansion.spec.names):
            return
        records = self._records_of(expansion, name)
        if records and name == next(iter(expansion.items)):
            records += expansion.records_of_dropped_edges(records[0])
        for of_a_dtype in grouped(records, lambda record: record.dtype).values():
            with suppress(CheckFailed):  # the test fails at its end, for all of them
                running.add(of_a_dtype)

    def _records_of(self, expansion: Expansion, name: str) -> list[Record]:
        running, item = self._running, expansion.item(name)
        plan = Plan(settings=running.settings, test=running.id, observe=running.observe)
        spec, settings = (
            replace(expansion.spec, **_how_to_check(self))
            if self._is_set_up_alone
            else expansion.spec,
            running.settings,
        )
        try:
            if self._can_use_a_sandbox and not self._hangs_in_a_fork:
                if not self._is_set_up_alone:
                    return item_sandbox.check_in_the_shared_one(expansion, name, item, running)
                if item_sandbox.is_risky(spec, item, settings):
                    return item_sandbox.check_in_a_new_one(spec, item, plan, running)
        except NeedsItsParent as error:
            type(self)._hangs_in_a_fork = isinstance(error, HangsBeforeTheOperator)
            running.restart_the_clock()
        return list(
            check_item(spec, item, replace(plan, crashes=running.crashes), running.announce)
        )


def _test_of(name: str) -> Callable[[OpSweep], None]:
    return lambda self: self._check_item(name)


def _read_specification(cls: type[OpSweep]) -> Specification:
    instance, op_type = cls(), getattr(cls, "op_type", "")
    formats = formats_of(_as_sample(cls.samples[0]))
    registered = registered_dtypes(for_formats(op_type, formats) if formats else op_type)
    dtypes = cls.dtypes or [name for name in DTYPES if name in registered]
    prepare = arguments.plain_function(instance, "prepare") if callable(cls.prepare) else None
    try:
        spec = Specification(
            id=cls.__name__,
            samples=list(map(_as_sample, cls.samples)),
            refuses=list(map(_as_sample, cls.refuses)),
            dtypes=dtypes or API_DTYPES,
            rules=Rules(Takes.read(cls.takes), cls.domain, prepare or cls.prepare, cls.valid),
            **_how_to_check(instance),
        )
        spec.require_well_formed()
    except CaseError as error:
        raise CaseError(f"{cls.__name__}: {error}") from None
    except Misfit as why:
        raise CaseError(f"{cls.__name__}: the first sample does not fit `takes`: {why}") from None
    return spec


def _how_to_check(test: OpSweep) -> dict[str, Any]:
    """The fields that do not decide which items there are, so that a `setUp` may change them."""
    fields = {name: getattr(test, name) for name in PLAIN_FIELDS}
    fields |= {name: arguments.plain_function(test, name) for name in FUNCTIONS}
    if (api := arguments.read_api(test)) and getattr(api.function, "__self__", None) is test:
        fields["api_of_a_call"] = partial(_api_that_sees_the_call, test)
    return fields | {"op_type": getattr(test, "op_type", ""), "api": api}


def _api_that_sees_the_call(test: OpSweep, inputs: Any, attrs: Any) -> Api | None:
    """A `python_api` that is a method may read `self.inputs` and `self.attrs`."""
    test = copy.copy(test)
    test.inputs, test.attrs = dict(inputs), dict(attrs)
    return arguments.read_api(test)


def _as_sample(written: Mapping[str, Any] | Sample) -> Sample:
    return written if isinstance(written, Sample) else Sample(written)
