"""`OpSweep`: the compact way to write a case."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, ClassVar

import numpy as np

from optest import arguments
from optest.dtypes import is_inexact
from optest.errors import CaseError, CheckFailed, hint
from optest.op_test import OpTest
from optest.records import DTYPES, Depth
from optest.runtime.binding import has_in_place_twin
from optest.runtime.definitions import updated_inputs
from optest.runtime.kernels import registered_dtypes
from optest.sweep import apart, expansion
from optest.sweep.declarations import Axis, Input, Takes
from optest.sweep.drawing import EVERYWHERE, Domain, Prepare, Rules
from optest.sweep.items import Item, Sweep
from optest.sweep.patterns import Misfit
from optest.sweep.running import ItemRun
from optest.sweep.samples import Sample

__all__ = ["Axis", "Input", "OpSweep", "OpTest", "Sample"]
__unittest = True

API_DTYPES = ("float32", "float64")


class OpSweep(OpTest):
    """Give an operator, a NumPy `reference` and a few `samples`. See docs/cases.md."""

    reference: Callable[..., Any]
    samples: Sequence[Mapping[str, Any] | Sample]
    takes: Mapping[str, Any] = {}
    refuses: Sequence[Mapping[str, Any] | Sample] = ()
    returns: Mapping[str, Any] = {}
    updates_inputs: Mapping[str, str] = {}
    domain: Domain | Mapping[str, Domain] = EVERYWHERE
    prepare: Prepare = {}  # noqa: RUF012
    no_gradient: Collection[str] = ()
    dtypes: Sequence[str] = ()
    edges: bool = True
    output_names: Sequence[str] = ()
    undefined: Mapping[str, str] = {}
    switches: Mapping[str, bool] = {}
    check_tolerances: Mapping[str, float] = {}
    judge_outputs: Callable[..., object] | None = None
    any_shape: Collection[str] = ()
    reference_gradient: Callable[..., Any] | None = None

    _sweep: ClassVar[Sweep | None] = None
    _items: ClassVar[dict[str, Item]]  # by the name in their ids
    _first_item: ClassVar[Item]  # it also records the dropped edges
    _dropped_edges: ClassVar[dict[str, str]]  # how the reference refused each
    _is_nan_throughout: ClassVar[bool]

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        cls._hide_inherited_items()
        has_operator = hasattr(cls, "op_type") or hasattr(cls, "python_api")
        missing = [name for name in ("reference", "samples") if not getattr(cls, name, None)]
        if has_operator and missing:
            raise CaseError(f"{cls.__name__} names an operator, but sets no {missing[0]}")
        if not has_operator and not missing:
            raise CaseError(f"{cls.__name__} sets neither op_type nor python_api")
        if has_operator:
            cls._sweep = sweep = cls._read_sweep()
            stated = list(expansion.stated_items(sweep, list(map(_as_sample, cls.refuses))))
            edges, cls._dropped_edges = expansion.standard_edges(sweep) if cls.edges else ([], {})
            cls._first_item, cls._is_nan_throughout = stated[0], expansion.is_nan_throughout(sweep)
            cls._items = {}
            cls._add_items([*stated, *edges], "standard")
            cls._add_new_items(sweep.broken.values(), "standard")

    @classmethod
    def _deepen(cls) -> None:
        """The plugin calls this under `--optest-depth full`, right before it collects the class."""
        cls._hide_inherited_items()
        if cls._sweep and cls.edges and "_is_deep" not in vars(cls):
            edges, dropped = expansion.full_edges(sweep := cls._sweep)
            cls._is_deep = True  # type: ignore[attr-defined]
            cls._dropped_edges = {**dropped, **cls._dropped_edges}
            items = [*edges, *cls._items_for_this_paddle(sweep), *sweep.broken.values()]
            cls._add_new_items(items, "full")

    @classmethod
    def _add_new_items(cls, items: Iterable[Item], depth: Depth) -> None:
        cls._add_items((each for each in items if not cls._has_item(each.name)), depth)

    @classmethod
    def _read_sweep(cls) -> Sweep:
        registered = registered_dtypes(op_type := getattr(cls, "op_type", ""))
        dtypes = cls.dtypes or [name for name in DTYPES if name in registered] or API_DTYPES
        samples = list(map(_as_sample, cls.samples))
        for name in sorted({*dtypes, *(each.dtype for each in samples)} - {*DTYPES, ""}):
            raise CaseError(f"{cls.__name__}.dtypes has {name!r}. {hint(name, DTYPES)}")
        reference = arguments.plain_function(cls(), "reference")
        assert reference is not None
        prepare = arguments.plain_function(cls(), "prepare") if callable(cls.prepare) else None
        try:
            rules = Rules(Takes.read(cls.takes), cls.domain, prepare or cls.prepare)
            overwritten = {*cls.updates_inputs.values(), *updated_inputs(op_type)}
            sweep = Sweep(reference, samples, dtypes, rules, cls.no_gradient, overwritten)
            sweep.require_well_formed()
        except CaseError as error:
            raise CaseError(f"{cls.__name__}: {error}") from None
        except Misfit as why:
            raise CaseError(
                f"{cls.__name__}: the first sample does not fit `takes`: {why}"
            ) from None
        return sweep

    @classmethod
    def _items_for_this_paddle(cls, sweep: Sweep) -> Iterator[Item]:
        op_type = getattr(cls, "op_type", "")
        has_twin = has_in_place_twin(op_type, arguments.read_api(cls()))
        if has_twin and cls.switches.get("check_inplace", True):
            yield sweep.item("in-place-view", sweep.first, "", aim="view")
        with_gradient = registered_dtypes(f"{op_type}_grad") if op_type else ()
        for dtype in map(np.dtype, sweep.dtypes if sweep.rules.data_slots(sweep.first) else ()):
            if dtype.name in with_gradient and not is_inexact(dtype):
                yield Item(
                    "integer-gradient", dtype.name, sweep.first, dtype, aim="integer gradient"
                )

    @classmethod
    def _hide_inherited_items(cls) -> None:
        for name in [name for name in dir(cls) if name.startswith("test[")]:
            if name not in vars(cls):
                setattr(cls, name, None)

    @classmethod
    def _has_item(cls, name: str) -> bool:
        return getattr(cls, f"test[{name}]", None) is not None

    @classmethod
    def _add_items(cls, items: Iterable[Item], depth: Depth) -> None:
        for item in items:
            name = item.name
            while cls._has_item(name):  # two samples that differ only in an array's values
                name += "+"
            cls._items[name] = item
            setattr(cls, f"test[{name}]", _test_of(name, item, depth))


def _as_sample(written: Mapping[str, Any] | Sample) -> Sample:
    return written if isinstance(written, Sample) else Sample(written)


def _test_of(name: str, item: Item, depth: Depth) -> Callable[[OpSweep], None]:
    def test(self: OpSweep) -> None:
        self._running.edge, self._running.depth = item.edge, depth
        is_risky = depth == "full" or self._running.settings.place != "cpu"
        is_risky |= bool(ItemRun(self, item).why_undefined())
        if is_risky and apart.can_run_apart(self._running):
            return apart.run_apart(self, name, ItemRun.run)
        run = ItemRun(self, item)
        with suppress(CheckFailed):  # it is served too, and then the test fails for both
            run.run()
        with suppress(CheckFailed):
            if run.deployed.served and apart.can_run_apart(self._running):
                apart.run_apart(self, name, ItemRun.serve)
            elif run.deployed.served:
                run.serve()
        if self._running.failed:
            self._running.conclude()
        return None

    return test
