"""Judge one call of a user, and say what the lists mean for it."""

import re
import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from optest.defects.conditions import holds
from optest.defects.entries import as_tuple
from optest.defects.known import as_known, rules_for
from optest.dtypes import is_inexact
from optest.engine.context import Announce
from optest.engine.paths import path_names, paths_that_offer
from optest.engine.plan import Plan, Switches, further_switches
from optest.engine.sandboxed import SandboxedChecks
from optest.errors import BadInput, BadUsage, CaseError, MachineFault
from optest.observed import scripts
from optest.observed.smaller import AFFORDABLE, HUGE, affordable, elements_of
from optest.observed.stream import Observed
from optest.records import WRONG, Record
from optest.results.findings import PASSES_TODAY, UNSUPPORTED, is_compared
from optest.runtime.c_ops import prototype
from optest.runtime.inventory import this_platform
from optest.runtime.kernels import dtypes_on, registered_name, spellings_of
from optest.runtime.messages import problem_of
from optest.runtime.state import seeded
from optest.runtime.summarizing import summarize
from optest.settings import Settings
from optest.spec.calls import Call, NotAccepted, in_float32
from optest.spec.reference import arrays_in
from optest.spec.registry import Registry
from optest.spec.samples import Sample, show, tensors_of
from optest.spec.specified_call import SpecifiedCall

SINGLE_ATTRIBUTES = "Paddle holds a fractional attribute in float32, so it was checked with that"
_SIZE_OF_A_RESULT = re.compile(r"\bout(puts)?\.size\b")
# They run on another operator's kernel, so the registry does not have their names.
_BORROW_A_KERNEL = {"copy_to", "embedding_grad_dense", "embedding_with_scaled_gradient"}
_BORROW_A_KERNEL |= {"assign_out", "ones_like", "trans_layout", "zeros_like"}


@dataclass(frozen=True)
class Judged:
    """What has become of a call."""

    records: Sequence[Record] = ()
    refusal: str = ""  # why there are none
    smaller: str = ""  # see `Tested` for these two
    witness: str = ""
    values: Sample | None = None  # of a call that went wrong, if the user lets scripts have them


@dataclass(frozen=True)
class _Task:
    """A specification holds functions, so it is not sent. The sandbox finds it again."""

    op: str
    spec_id: str
    call: SpecifiedCall
    outputs: dict[str, Any]
    test: str
    checks: tuple[str, ...]


@dataclass
class Judge:
    """It lives in a worker, where the references run. Paddle runs in one sandbox beneath that."""

    registry: Registry
    settings: Settings
    can_fork: bool
    with_values: bool
    _sandbox: SandboxedChecks[_Task] | None = field(default=None, init=False)

    def judge(self, seen: Observed, test: str) -> Judged:
        try:
            call, is_smaller, records = self._at_some_size(seen, test)
        except (NotAccepted, CaseError) as why:
            return Judged(refusal=_lacked_kernel(seen.call, self.settings.place) or str(why))
        except MachineFault as fault:
            raise BadUsage(f"a fault of the machine, not of Paddle: {fault}") from None
        except BadInput:
            raise
        except Exception as error:  # a user's call can be anything, and must not end the run
            return Judged(refusal=problem_of(error, lead="optest has ").detail)
        records = [self._for_a_user(each) for each in records]
        smaller = _shapes_of(call) if is_smaller else seen.smaller
        judged = Judged(records, smaller=smaller * is_compared(records))
        if not any(each.status in WRONG for each in records):
            return judged
        values = call.sample if self.with_values else None
        return replace(judged, witness=scripts.witness_of(call), values=values)

    def close(self) -> None:
        if self._sandbox:
            self._sandbox.close()

    def _at_some_size(self, seen: Observed, test: str) -> tuple[SpecifiedCall, bool, list[Record]]:
        """The call that was checked, whether it is a smaller one, and its records.

        A failure that no list knows may be the fault of the smaller sizes. So the real ones decide.
        """
        asked: list[SpecifiedCall] = []

        def adapt(call: SpecifiedCall) -> SpecifiedCall:
            asked[:] = [call]
            return affordable(call, self._conditions_met)

        with _time_limit(self.settings.timeout):
            call = self.registry.match(seen.call, adapt)
        (real,), records = asked, self._fair_records(call, seen, test)
        if call is real or not any(each.is_failure for each in records):
            return call, call is not real, records
        if elements_of(real) > AFFORDABLE:
            return call, True, list(map(_unless_it_refuses, records))
        with _time_limit(self.settings.timeout):
            _ = real.outputs
        real_records = self._fair_records(real, seen, test)
        is_confirmed = any(each.is_failure for each in real_records)
        return (call, True, records) if is_confirmed else (real, False, real_records)

    def _records(self, call: SpecifiedCall, seen: Observed, test: str) -> list[Record]:
        bare = replace(call, spec=None)  # type: ignore[arg-type]
        task = _Task(seen.call.op, call.spec.id, bare, call.outputs, test, seen.checks)
        work = partial(_check, self.registry, self.settings)
        self._sandbox = self._sandbox or SandboxedChecks(work, is_fresh=not self.can_fork)
        return self._sandbox.run(task, self.settings.timeout).records

    def _fair_records(self, call: SpecifiedCall, seen: Observed, test: str) -> list[Record]:
        """Paddle scales by the float32 nearest to 0.1. Adam's `1 - 0.999` shows it in float32."""
        records = self._records(call, seen, test)
        if not any(each.status == "failed" for each in records):
            return records
        single = {name: in_float32(value) for name, value in call.attrs.items()}
        if all(show(single[name]) == show(value) for name, value in call.attrs.items()):
            return records
        again = {r.where: r for r in self._records(replace(call, attrs=single), seen, test)}
        return [
            other.replace(reason=other.reason or SINGLE_ATTRIBUTES)
            if (each.status == "failed" or each.blocked) and other.status != "failed"
            else each
            for each in records
            for other in [again.get(each.where, each)]
        ]

    def _for_a_user(self, record: Record) -> Record:
        """A convention is no finding. A defect that comes and goes is one, even in a good run."""
        lists, platform = self.settings.lists, this_platform()
        if record.status == "passed" and record.varies:
            rules = rules_for(record, lists.rules_about(record, platform))
            rules = [each for each in rules if not (each.sometimes or each.defect.ends_program)]
            if certain := [each for each in rules if each.varies]:
                record = as_known(record.replace(reason=PASSES_TODAY), certain[:1])
        elif record.status == "known":
            rules = lists.rules_explaining(record, platform)
            if rules and all(each.defect.ends_program for each in rules):
                why = f"as a program of its own, it meets {rules[0].defect.label}"
                record = record.replace(status="off", reason=why, problems=(), defects=())
            elif rules and all(each.defect.reach == "convention" for each in rules):
                record = record.replace(status="off", limitation=True)
        return lists.with_abilities(record.replace(gating=True), platform)

    def _conditions_met(self, call: SpecifiedCall) -> frozenset[str]:
        rules = self.settings.lists.about(call.spec.names).rules
        rules = [
            each for each in rules if call.dtype.name in as_tuple(each.dtype or call.dtype.name)
        ]
        conditions = {r.when for r in rules if r.when and r.is_for_platform(this_platform())}
        if not conditions:
            return frozenset()
        # Only then is the reference run on a large call. Smaller sizes keep a result's rank anyway.
        has_outputs = any(map(_SIZE_OF_A_RESULT.search, conditions))
        has_outputs &= elements_of(call) <= HUGE
        case = call.case if has_outputs else call.case_stating()
        text = summarize(case, call.frozen_in(case), has_outputs).as_text()
        return frozenset(each for each in conditions if holds(each, Record.of(call=text)))


def _check(
    registry: Registry,
    settings: Settings,
    task: _Task,
    crashes: Sequence[Record],
    announce: Announce,
) -> list[Record]:
    spec = next(each for each in registry.find(task.op) if each.id == task.spec_id)
    is_served = not {*settings.paths}.isdisjoint(paths_that_offer("saved model"))
    if is_served and task.outputs.keys() - spec.updates_inputs.keys():
        # A model that is served fetches no running statistics.
        updated = [target for name, target in spec.updates_inputs.items() if name in task.outputs]
        spec = replace(spec, no_check_set=[*spec.no_check_set, *updated])
    call = replace(task.call, spec=spec)
    vars(call)["outputs"] = task.outputs  # the reference has run already
    unwanted = {*further_switches()} - {*task.checks, "check_prim_pir"}  # that is a path's too
    switches = Switches(spec.switches, dict.fromkeys(unwanted, ()))
    left_out = {*path_names()} - {*settings.paths}
    plan = Plan(switches, settings, task.test, crashes, left_out=left_out)
    with seeded(plan.seed_for("test")):
        return call.check_fairly(plan, announce)


def _unless_it_refuses(record: Record) -> Record:
    """Paddle may have a rule for sizes that the specification does not state."""
    if not (
        record.is_failure
        and any(each.exception.endswith(":ValueError") for each in record.problems)
    ):
        return record
    why = f"its own sizes are too large, and at smaller ones it {record.problems[0]}"
    return record.replace(status="unchecked", reason=why, problems=())


def _lacked_kernel(call: Call, place: str) -> str:
    """Why the place could not run a call that no specification takes anyway, if it could not."""
    arrays = arrays_in({name: each for name, each in call.arguments.items() if _is_input(each)})
    # Integers and booleans are mostly indices and masks, which do not choose the kernel.
    dtypes = sorted((each.dtype for each in arrays), key=lambda each: not is_inexact(each))
    if not (dtypes and prototype(call.op)) or call.op in _BORROW_A_KERNEL:
        return ""
    names = {call.op, *map(registered_name, spellings_of({call.op}))}
    if any(dtypes[0].name in dtypes_on(place, name, views=True) for name in names):
        return ""
    return f"{UNSUPPORTED}: {call.op} has no {dtypes[0].name} kernel on {place}"


def _is_input(value: Any) -> bool:
    return isinstance(value[0] if isinstance(value, list) and value else value, np.ndarray)


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """It ends the worker, as a reference may hang in code that nothing can interrupt."""
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


@np.errstate(all="ignore")
def _shapes_of(call: SpecifiedCall) -> str:
    sizes = [*tensors_of(Sample(call.inputs)).items(), ("shape", call.attrs.get("shape"))]
    return " ".join(f"{name}={show(each)}" for name, each in sizes if each is not None)
