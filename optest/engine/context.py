"""From the options, the lists and the test's switches to the context that the checks run in."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

from optest.case import Case
from optest.defects.known import KnownFailure, entries_for
from optest.engine.checks.context import Context, Outcome
from optest.engine.checks.requests import GradientRequest
from optest.engine.device import device_at
from optest.engine.paths import PATHS, ExecutionPath, path_names, translating_paths
from optest.engine.plan import Plan
from optest.records import FINITE_DIFFERENCES, Record
from optest.runtime.facts import OperatorFacts

Announce = Callable[[Record], None]


def context_for(
    case: Case, plan: Plan, announce: Announce, avoided: Announce = lambda record: None
) -> Context:
    """`avoided` gets the record of each known crash that is not run."""
    settings, lists, operator = plan.settings, plan.settings.lists, OperatorFacts(case)
    subject = Record(
        test=plan.test,
        op=case.name,
        kernel=operator.kernel,
        check="output",
        path="",
        place=case.place,
        dtype=operator.dtype.name,
        variant="",
        status="off",
        gating=True,
        reason="",
        edge=plan.edge,
        depth=plan.depth,
    )
    names = plan.test, (subject.op, subject.kernel)
    is_white = not settings.compat if lists.white is None else lists.white.has(*names)
    off = dict(plan.switches.paths_off())
    if settings.pir == "off" or (settings.pir == "listed" and not is_white):
        why = "--optest-pir off" if settings.pir == "off" else "not on pir_op_test_white_list"
        off |= dict.fromkeys(translating_paths(), why)
    off |= {name: "not in --optest-paths" for name in path_names() if name not in settings.paths}
    is_unchecked, is_imprecise = lists.no_check.has(*names), lists.precision.has(*names)
    meta = subject.replace(check="meta")
    context = Context(
        subject,
        operator,
        _CrashGuard(subject, plan, announce, avoided).before_running,
        _paths_with_a_record(plan),
        off={name: Outcome.off(why) for name, why in off.items()},
        is_listed=partial(_is_listed, subject, plan),
        not_gating=frozenset(() if is_white else translating_paths()),
        against_baseline="form" if is_unchecked else "close" if is_imprecise else "bits",
        shape_is_waived=any(each.covers("declared_shape", meta) for each in lists.waivers or ()),
        observe=plan.observe,
        device_faults=device_at(case.place, settings).faults,
    )
    return context.turning_off(dict(_known_to_be_wrong_beneath(context, plan)))


def _paths_with_a_record(plan: Plan) -> list[ExecutionPath]:
    """One that is not a default leaves no trace in a run that has not asked for it."""
    needs = "backward" if getattr(plan.request, "wrt", ()) else "forward"
    asked = (path for path in PATHS if path.by_default or path.name in plan.settings.paths)
    return [path for path in asked if needs in path.offers and path.name not in plan.left_out]


def _is_listed(subject: Record, plan: Plan, check: str, variant: str, path: str) -> bool:
    """A sweep's item that is wrong in float64 is taken to be so in float32, as it is served."""
    in_float64 = plan.entries_about(subject.replace(dtype="float64")) if plan.edge else ()
    entries = plan.entries_about(subject) + [each for each in in_float64 if each.test or each.edge]
    return any(entry.is_for(check, variant, path) for entry in entries)


def _known_to_be_wrong_beneath(context: Context, plan: Plan) -> Iterator[tuple[str, Outcome]]:
    """For a path that deploys. Where the path beneath it runs too, that one's result decides."""
    running = {path.name for path in context.paths_on()}
    checks = ["output", *["grad"] * isinstance(plan.request, GradientRequest)]
    for path, check in product(context.paths, checks):
        if path.built_on not in running and (off := context.listed_beneath(path, check)):
            yield path.name, off


class _CrashGuard:
    """Stays away from a crash that is foreseen, and announces any other run."""

    def __init__(self, subject: Record, plan: Plan, announce: Announce, avoided: Announce) -> None:
        self.plan, self.place = plan, subject.place
        self.announce, self.avoided = announce, avoided
        subjects = [subject]
        if subject.place != "cpu":  # differences are taken on the CPU, and in float64 if possible
            on_the_cpu = subject.replace(place="cpu")
            subjects += [on_the_cpu, on_the_cpu.replace(dtype="float64")]
        self.known = [(s.place, e) for s in subjects for e in plan.entries_about(s) if e.is_crash]

    def before_running(self, crash: Record) -> Outcome | None:
        if entry := self._entry_for(crash):
            crash = crash.replace(status="known", reason=entry.reason.strip())
            if not self.plan.settings.run_crashes:
                return self._avoid(crash)
        for earlier in self.plan.crashes:
            if earlier.is_of_the_run(crash):
                return Outcome(earlier.status, note=earlier.reason)
        self.announce(crash)
        return None

    def _entry_for(self, crash: Record) -> KnownFailure | None:
        entries = entries_for(crash, [entry for place, entry in self.known if place == crash.place])
        # An entry about a gradient's crash says nothing about the forward pass beneath it.
        if crash.variant == FINITE_DIFFERENCES:
            entries = [entry for entry in entries if entry.variant is not None]
        return entries[0] if entries else None

    def _avoid(self, crash: Record) -> Outcome:
        advice = "not run, as it has crashed; --optest-run-crashes runs it"
        crash = crash.replace(reason=f"{crash.reason}\n{advice}")
        if crash.place == self.place:  # a crash of the CPU's kernel is no result of a device
            self.avoided(crash)
        return Outcome("known", note=crash.reason)
