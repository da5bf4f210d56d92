"""From the options, the lists and the test's switches to the context that the checks run in."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

from optest.case import Case
from optest.defects.known import Rule, as_known, rules_for
from optest.engine.checks.context import Context, Outcome
from optest.engine.checks.requests import GradientRequest, OutputRequest
from optest.engine.device import device_at
from optest.engine.paths import PATHS, ExecutionPath, path_names, translating_paths
from optest.engine.plan import Plan
from optest.records import FINITE_DIFFERENCES, Record
from optest.runtime.facts import OperatorFacts
from optest.runtime.summarizing import summarize

Announce = Callable[[Record], None]


def context_for(
    case: Case, plan: Plan, announce: Announce, avoided: Announce = lambda record: None
) -> Context:
    """`avoided` gets the record of each known crash that is not run."""
    settings, lists, operator = plan.settings, plan.settings.lists, OperatorFacts(case)
    subject = Record.of(
        test=plan.test,
        op=case.name,
        kernel=operator.kernel,
        check="output",
        place=case.place,
        dtype=operator.dtype.name,
        status="off",
        edge=plan.edge,
        depth=plan.depth,
        call=summarize(
            case,
            frozen=getattr(plan.request, "frozen", ()),
            has_outputs=isinstance(plan.request, OutputRequest | GradientRequest),
        ).as_text(),
    )
    names = plan.test, (subject.op, subject.kernel)
    is_white = not settings.compat if lists.white is None else lists.white.has(*names)
    off = dict(plan.switches.paths_off())
    for path in (each for each in PATHS if each.name in settings.paths):
        if plan.switches.forbids_pir_on(path) and path.runner().saves_pir(case):
            off.setdefault(path.name, f"{path.pir_switch}=False")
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
    in_float64 = plan.rules_about(subject.replace(dtype="float64")) if plan.edge else ()
    rules = plan.rules_about(subject) + [each for each in in_float64 if each.test or each.edge]
    return bool(rules_for(subject.replace(check=check, variant=variant, path=path), rules))


def _known_to_be_wrong_beneath(context: Context, plan: Plan) -> Iterator[tuple[str, Outcome]]:
    """For a path that deploys. Where the path beneath it runs too, that one's result decides."""
    running = {path.name for path in context.paths_on()}
    checks = ["output", *["grad"] * isinstance(plan.request, GradientRequest)]
    for path, check in product(context.paths, checks):
        if path.built_on not in running and (off := context.listed_beneath(path, check)):
            yield path.name, off


class _CrashGuard:
    """Stays away from a call that may crash or use stray memory, and announces any other run.

    A witness makes its first such run, so that a fix is noticed.
    """

    def __init__(self, subject: Record, plan: Plan, announce: Announce, avoided: Announce) -> None:
        self.plan, self.place = plan, subject.place
        self.announce, self.avoided = announce, avoided
        subjects = [subject]
        if subject.place != "cpu":  # differences are taken on the CPU, and in float64 if possible
            on_the_cpu = subject.replace(place="cpu")
            subjects += [on_the_cpu, on_the_cpu.replace(dtype="float64")]
        about = ((each.place, rule) for each in subjects for rule in plan.rules_about(each))
        self.known = [(place, rule) for place, rule in about if rule.symptom.may_crash]

    def before_running(self, crash: Record) -> Outcome | None:
        if rules := self.known and self._rules_for(crash):
            crash = as_known(crash, rules[:1])
        for earlier in self.plan.crashes:
            if earlier.is_of_the_run(crash):
                return Outcome(earlier.status, note=earlier.reason)
        dares = self.plan.edge == "witness" and not self.plan.crashes
        if rules and not (dares or self.plan.settings.run_crashes):
            return self._avoid(crash)
        self.announce(crash)
        return None

    def _rules_for(self, crash: Record) -> list[Rule]:
        here = [rule for place, rule in self.known if place == crash.place]
        rules = rules_for(crash, here)
        if crash.place != self.place:  # whatever the CPU does for a device, it runs forward first
            rules += rules_for(crash.replace(check="output", variant=""), here)
        # A rule about a gradient's crash says nothing about the forward pass beneath it.
        if crash.variant == FINITE_DIFFERENCES:
            return [rule for rule in rules if rule.variant is not None]
        return rules

    def _avoid(self, crash: Record) -> Outcome:
        advice = "not run, as it may crash; --optest-run-crashes runs it"
        crash = crash.replace(reason=f"{crash.reason}\n{advice}")
        if crash.place == self.place:  # a crash of the CPU's kernel is no result of a device
            self.avoided(crash)
        return Outcome("known", note=crash.reason)
