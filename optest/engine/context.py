"""From the options, the lists and the test's switches to the context that the checks run in."""

from collections.abc import Callable, Sequence
from functools import partial

from optest.case import Case
from optest.checks import differences
from optest.checks.context import Context, Outcome
from optest.engine.plan import Plan
from optest.lists.known import KnownFailure
from optest.paths import path_names, translating_paths
from optest.records import Record
from optest.runtime.capabilities import VERSION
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
    is_listed = not settings.compat if lists.white is None else lists.white.has(*names)
    off = dict(plan.switches.paths_off())
    if settings.pir == "off" or (settings.pir == "listed" and not is_listed):
        why = "--optest-pir off" if settings.pir == "off" else "not on pir_op_test_white_list"
        off |= dict.fromkeys(translating_paths(), why)
    off |= {name: "not in --optest-paths" for name in path_names() if name not in settings.paths}
    known_crashes = [each for each in lists.entries_about(subject, VERSION) if each.is_crash]
    is_unchecked, is_imprecise = lists.no_check.has(*names), lists.precision.has(*names)
    meta = subject.replace(check="meta")
    return Context(
        subject,
        operator,
        partial(_before_running, plan, known_crashes, announce, avoided),
        off={name: Outcome.off(why) for name, why in off.items()},
        not_gating=frozenset(() if is_listed else translating_paths()),
        against_baseline="form" if is_unchecked else "close" if is_imprecise else "bits",
        shape_is_waived=any(each.covers("declared_shape", meta) for each in lists.waivers or ()),
        observe=plan.observe,
    )


def _before_running(
    plan: Plan,
    known_crashes: Sequence[KnownFailure],
    announce: Announce,
    avoided: Announce,
    crash: Record,
) -> Outcome | None:
    """Stay away from a crash that is foreseen, and announce any other run."""
    entries = (e for e in known_crashes if e.is_for(crash.check, crash.variant, crash.path))
    # An entry about a gradient's crash says nothing about the forward pass beneath it.
    if crash.variant == differences.VARIANT:
        entries = (entry for entry in entries if entry.variant is not None)
    if entry := next(entries, None):
        crash = crash.replace(status="known", reason=entry.reason.strip())
        if not plan.settings.run_crashes:
            advice = "not run, as it has crashed; --optest-run-crashes runs it"
            avoided(crash := crash.replace(reason=f"{crash.reason}\n{advice}"))
            return Outcome("known", note=crash.reason)
    for earlier in plan.crashes:
        if earlier.is_of_the_run(crash):
            return Outcome(earlier.status, note=earlier.reason)
    announce(crash)
    return None
