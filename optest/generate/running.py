"""Run one item: draw its inputs, ask the reference, and make the checks."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from optest.case import Case, Values, parse_slots
from optest.engine.checks.context import Outcome
from optest.engine.checks.refusal import is_clean
from optest.engine.checks.requests import RefusalRequest, SurvivalRequest
from optest.engine.context import Announce
from optest.engine.paths import default_paths, path_names, paths_that_offer
from optest.engine.plan import Plan, Switches
from optest.errors import CaseError
from optest.generate import deployment, further_checks, near_misses
from optest.generate.random_items import without_outliers
from optest.records import INTEGERS, Edge, Record
from optest.runtime import capabilities
from optest.runtime.kernels import dtypes_on, registered_name
from optest.runtime.places import place_name
from optest.runtime.state import seeded
from optest.runtime.summarizing import summarize
from optest.spec.drawing import CannotDraw, ordinary
from optest.spec.patterns import Misfit
from optest.spec.samples import (
    Sample,
    attrs_of,
    drawn_shapes,
    shape_of,
    storages_of,
    tensors_of,
    with_tensors,
)
from optest.spec.specification import BrokenReference, Item, Refused, Specification
from optest.spec.specified_call import NoAnswer, SpecifiedCall
from optest.spec.traits import why_not_defined

CHEAPEST_FIRST = ("eager", "pir", "legacy")
ON_INTEGERS: tuple[Edge, ...] = ("border-index", "border-dtype")  # probes that may change indices
NOT_FINITE = ("nan", "inf")
AT_NAN_OR_INFINITY = "not finite"  # the variant
IF_IT_IS_VALID = (
    "The reference refuses this call: {}\n"
    "If the call is valid, make the reference take it, or raise NotImplementedError there."
)


def check_item(spec: Specification, item: Item, plan: Plan, announce: Announce) -> Iterator[Record]:
    """The plan gives the run's settings and the test's id. The item decides the rest."""
    if spec.is_nan_throughout:
        raise CaseError("the reference gives only NaN for the samples. Is `domain` right?")
    plan = replace(plan, edge=item.edge, depth=item.depth)
    paths = tuple(name for name in plan.settings.paths if name in (item.paths or [name]))
    seed = 0 if item.ignores_the_seed else plan.settings.seed
    plan = replace(plan, settings=replace(plan.settings, seed=seed, paths=paths))

    def redrawn(number: int) -> Iterator[Record]:
        other = replace(item, seed=item.seed + number, fill=without_outliers(item.fill))
        settings = replace(plan.settings, seed=seed + number)
        return _on_its_paths(spec, other, replace(plan, settings=settings, observe=None), announce)

    return near_misses.judged_again(_on_its_paths(spec, item, plan, announce), redrawn, plan)


def _on_its_paths(
    spec: Specification, item: Item, plan: Plan, announce: Announce
) -> Iterator[Record]:
    unchanged, served = deployment.paths_of(item, plan.settings)
    with seeded(plan.seed_for("test")):
        item = _in_a_dtype_of(plan.settings.place, spec, item)
        if item.on_one_path or (item.depth, plan.settings.depth) == ("full", "standard"):
            yield from _on_the_cheapest_path(spec, item, plan, announce)
            return
        records = _ItemRun(spec, item, plan, announce, {*default_paths(), *unchanged}).records()
        wanted = item.paths and plan.settings.paths  # if there is none, the records say why
        yield from (each for each in records if not wanted or each.path in wanted)
        if served:
            item = deployment.as_served(spec, item)
            yield from _ItemRun(spec, item, plan, announce, served).records()


def _on_the_cheapest_path(
    spec: Specification, item: Item, plan: Plan, announce: Announce
) -> list[Record]:
    """If none can run it, the records of each say why."""
    idle: list[Record] = []
    for path in CHEAPEST_FIRST:
        records = list(_ItemRun(spec, item, plan, announce, [path]).records())
        if any(each.status not in ("off", "unsupported") or each.limitation for each in records):
            return records
        idle += records
    return idle


def why_undefined(spec: Specification, item: Item) -> str:
    has_no_telling_name = item.is_drawn or item.aim == "sign of zero"  # the latter has tied zeros
    if has_no_telling_name and spec.undefined:
        inputs = spec.inputs_of(item)
        if why := why_not_defined(spec, inputs, attrs_of(item.sample), item.dtype):
            return why
    is_other_dtype = item.dtype != spec.main_dtype
    for start, reason in spec.undefined.items():
        if f"{item.name}-".startswith(f"{start}-") or (is_other_dtype and item.dtype.name == start):
            return reason
    return ""


def made_finite(item: Item) -> Item | None:
    """If a witness states NaN or infinities, the item with 1 in their place."""
    arrays = {
        slot: np.where(np.isfinite(each), each, 1).astype(each.dtype)
        for slot, each in tensors_of(item.sample).items()
        if item.is_drawn and isinstance(each, np.ndarray) and not np.isfinite(each).all()
    }
    return replace(item, sample=with_tensors(item.sample, arrays)) if arrays else None


def _in_a_dtype_of(place: str, spec: Specification, item: Item) -> Item:
    """Few devices have float64. A Python API is tried in a dtype that the device can add."""
    if place == "cpu" or why_undefined(spec, item):
        return item
    here = dtypes_on(place, registered_name(spec.op_type) or "add", views=True)
    found = (name for name in spec.stand_ins(item) if name in here)
    return replace(item, dtype=np.dtype(next(found, item.dtype)))


def _stores_nothing(call: SpecifiedCall) -> bool:
    arrays, storages = tensors_of(Sample(call.inputs)), storages_of(Sample(call.inputs))
    return any(not each.of(arrays[slot]).indices.size for slot, each in storages.items())


def _changes_only_integers(probe: Item) -> bool:
    """A backward kernel has code of its own for an index, so that must be right too."""
    ours, valid = tensors_of(probe.sample), tensors_of(probe.control or probe.sample)
    changed = (each for slot, each in ours.items() if each is not valid[slot])
    return probe.edge in ON_INTEGERS and all(each.dtype.kind == "i" for each in changed)


def _unless_it_need_not_take_it(record: Record, probe: Item) -> Record:
    """The reference may take more than the operator does, and does not know how dtypes mix."""
    if record.status != "failed":
        return record
    if all(map(is_clean, record.problems)):
        why = f"it refuses this call, as it may: {record.problems[0]}"
    elif probe.edge == "border-dtype" and any("dtype" in each.kind for each in record.problems):
        why = "not defined: the dtype of a result, where those of the inputs differ"
    else:
        return record
    return record.replace(status="unchecked", reason=why, problems=(), paths_agree=False)


class _ItemRun:
    """An item on some of the paths."""

    def __init__(
        self,
        spec: Specification,
        item: Item,
        plan: Plan,
        announce: Announce,
        paths: Collection[str],
    ) -> None:
        self.spec, self.item, self.announce = spec, item, announce
        self.is_served = not {*paths}.isdisjoint(paths_that_offer("saved model"))
        self.rng = np.random.default_rng(item.seed if item.is_random else plan.seed_for("rng"))
        costly = deployment.checks_left_out(spec, item, plan.settings.depth)
        defaults: dict[str, Collection[str]] = dict.fromkeys(costly, default_paths())
        defaults |= {name: () for name in further_checks.ALL if name not in item.further_checks}
        if not (spec.op_type or item.edge == "sample" or item.is_drawn):
            defaults["check_grad2"] = ()  # the operators of a function have their own edges
        switches = Switches(spec.switches, defaults)
        self.plan = replace(plan, switches=switches, left_out={*path_names()} - {*paths})

    def records(self) -> Iterable[Record]:
        item, call = self.item, self.drawn(self.item)
        tensors = (tensors_of if item.edge == "witness" else drawn_shapes)(item.sample).values()
        is_empty = any(0 in shape_of(each) for each in tensors) or _stores_nothing(call)
        if is_empty and not capabilities.EMPTY_TENSORS:
            why = "this Paddle takes an empty tensor for an uninitialised one"
            return self.not_run(call, Outcome.unsupported(why))
        if why := why_undefined(self.spec, item):
            return self.survival(call, f"not defined: {why}")
        if item.aim == "refusal":
            return self.refusal(call)
        if item.aim == "probe":
            return self.probe(call)
        try:
            case = call.case
        except NoAnswer as refusal:  # it has taken the edge with other values
            if item.edge in ("sample", "dtype"):
                raise
            return self.not_run(call, Outcome.off(str(refusal)))
        if item.aim == "integer gradient":
            data = {slot.name for slot in self.spec.rules.data_slots(self.spec.first)}
            wrt = [str(slot) for slot in tensors_of(item.sample) if slot.name in data]
            why = "the gradient of an integer has only to leave the process alive"
            return call.check(case, SurvivalRequest(why, wrt, INTEGERS), self.plan, self.announce)
        return self.output_and_gradient(call)

    def output_and_gradient(self, call: SpecifiedCall) -> Iterator[Record]:
        yield from call.check_output(self.plan, self.announce, self.other_batch())
        if self.item.aim == "output and gradient":
            # A witness that states all its values leaves nothing to the seed.
            is_stated = self.item.is_drawn and not drawn_shapes(self.item.sample)
            yield from call.check_gradient(self.plan, self.announce, is_round=is_stated)
        elif self.item.depth == "standard" and (
            self.item.edge in NOT_FINITE or made_finite(self.item)
        ):
            why = "no gradient is agreed there, so it has only to leave the process alive"
            yield from self.backward_survival(call, call.case, why, AT_NAN_OR_INFINITY)

    def drawn(self, item: Item) -> SpecifiedCall:
        rules, sample, dtype = self.spec.rules, item.sample, self.item.dtype
        try:
            inputs: Mapping[str, Any] = rules.draw(sample, self.rng, dtype, item.fill)
        except (CannotDraw, Misfit) as why:
            raise CaseError(f"the sample does not fit `takes`: {why}") from None
        same = {}
        if item.twice:
            (one, other), arrays = item.twice, Sample(inputs)
            inputs = with_tensors(arrays, {other: tensors_of(arrays)[one]}).arguments
            same = {str(other): str(one)}
        attrs, limits = rules.attrs(sample, dtype), (sample.no_gradient, self.item.sample.since)
        keeps_signs = item.aim == "sign of zero"
        return SpecifiedCall(
            self.spec, inputs, attrs, dtype, *limits, keeps_signs, same, item.frozen
        )

    def not_run(self, call: SpecifiedCall, outcome: Outcome) -> list[Record]:
        return call.check(call.case_stating(), outcome, self.plan, self.announce)

    def other_batch(self) -> Values:
        """It is drawn only if a check will use it."""
        is_needed = self.is_served and self.item.edge in ("sample", "witness")
        other = deployment.with_another_batch(self.spec, self.item) if is_needed else None
        return parse_slots(self.spec.inputs_of(other), "inputs").values if other else {}

    def control(self) -> SpecifiedCall:
        """A valid call that is like an invalid one. Where it fails too, an error shows nothing."""
        if self.item.control is None:
            return self.drawn(self.spec.item("sample", self.spec.first))
        return self.drawn(replace(self.item, sample=self.item.control))

    def refusal(self, call: SpecifiedCall, advice: str = "") -> list[Record]:
        valid = self.control()
        place, seed = place_name(self.plan.settings.place), self.plan.seed_for("check 1")
        control = replace(valid.case, place=place, seed=seed)
        summary = summarize(control, frozen=(), has_outputs=True).as_text()
        request = RefusalRequest(control=control, control_summary=summary, advice=advice)
        return call.check(call.case_stating(valid.outputs), request, self.plan, self.announce)

    def probe(self, call: SpecifiedCall) -> list[Record]:
        """A call that the sweep says nothing of, so the reference decides what is right."""
        try:
            results = self.spec.try_reference(self.item)
        except BrokenReference:  # nobody has written it for such a call
            results = Refused("the reference cannot take this call", is_invalid=False)
        if not isinstance(results, Refused):
            records = call.check_output(self.plan, self.announce, {})
            records = [_unless_it_need_not_take_it(each, self.item) for each in records]
            is_right = any(r.check == "output" and r.status == "passed" for r in records)
            if is_right and _changes_only_integers(self.item):
                records += call.check_gradient(self.plan, self.announce)
            return records
        if results.is_invalid:
            return self.refusal(call, IF_IT_IS_VALID.format(results.reason))
        case = call.case_stating(self.control().outputs)
        request = SurvivalRequest(f"not defined: {results.reason}")
        return call.check(case, request, self.plan, self.announce)

    def survival(self, call: SpecifiedCall, why: str) -> list[Record]:
        """No answer is right, but the operator must not end the process."""
        item, outputs = self.item, None
        if item.edge in NOT_FINITE:  # the reference gets none, since LAPACK may never return
            call = self.drawn(replace(item, fill=ordinary))
        finite = made_finite(item)
        with suppress(NoAnswer):
            outputs = (self.drawn(finite) if finite else call).outputs
        if item.edge in NOT_FINITE:
            inputs = self.spec.rules.spoilt(call.inputs, item.sample, self.rng, item.fill)
            call = replace(call, inputs=inputs)
        case = call.case_stating(outputs)
        records = call.check(case, SurvivalRequest(why), self.plan, self.announce)
        if item.aim == "output and gradient" and outputs:
            records += self.backward_survival(call, case, why)
        return records

    def backward_survival(
        self, call: SpecifiedCall, case: Case, why: str, variant: str = ""
    ) -> list[Record]:
        wrt, outputs = call.differentiable(case.inputs), call.differentiable(case.outputs)
        request = SurvivalRequest(why, wrt, variant, outputs)
        return call.check(case, request, self.plan, self.announce) if wrt and outputs else []
