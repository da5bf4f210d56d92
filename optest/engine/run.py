"""Run a case as a plan says. It needs no test framework, and keeps nothing between calls."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from optest.case import Case
from optest.defects.known import Rule, as_listed, rules_for
from optest.engine.checks import CHECKS
from optest.engine.checks.context import Context, Outcome
from optest.engine.checks.gradient import check_gradient
from optest.engine.checks.output import check_output
from optest.engine.checks.plain import PlainCheck
from optest.engine.checks.refusal import check_refusal
from optest.engine.checks.requests import OutputRequest, RefusalRequest, SurvivalRequest
from optest.engine.checks.survival import check_survival
from optest.engine.context import Announce, context_for
from optest.engine.paths import PATHS
from optest.engine.plan import NOT_ACTED_ON, Plan
from optest.records import FINITE_DIFFERENCES, WRONG, Record
from optest.runtime.memo import remembering
from optest.runtime.state import preserved


def run_checks(case: Case, plan: Plan, announce: Announce = lambda record: None) -> list[Record]:
    """A record for each check, variant and path.

    A process that dies says nothing. So before each run of the operator, `announce` gets the record
    to write if it does.
    """
    return with_lists(run_without_lists(case, plan, announce), plan)


def run_without_lists(case: Case, plan: Plan, announce: Announce) -> list[Record]:
    """The records as the checks make them: a known failure is still a failure."""
    with preserved(), remembering():
        avoided: list[Record] = []
        context = context_for(case, plan, announce, avoided.append)
        if isinstance(plan.request, Outcome):
            return [context.record(path, "", plan.request) for path in context.paths]
        if isinstance(plan.request, RefusalRequest):
            return list(check_refusal(case, plan.request, context.for_check("refusal")))
        if isinstance(plan.request, SurvivalRequest):
            if plan.request.wrt:
                off = _where_the_output_is_known_to_be_wrong(case, plan, context)
                context = context.turning_off(off).for_check("grad")
            return list(check_survival(case, plan.request, context))
        if isinstance(plan.request, OutputRequest):
            plain = check_output(case, plan.request, context.for_check("output"))
        else:
            context = context.turning_off(
                _where_the_output_is_known_to_be_wrong(case, plan, context)
            )
            plain = check_gradient(case, plan.request, context.for_check("grad"))
        plain = replace(plain, varying=_where_it_varies(plain.name, plan, context))
        made = [
            *plain.records(context.paths),
            *_further_checks(plain, plan),
            *_not_acted_on(plain, plan),
        ]
        # The runs for finite differences have no record of their own.
        return made + [r for r in dict.fromkeys(avoided) if r.variant == FINITE_DIFFERENCES]


def with_lists(records: list[Record], plan: Plan) -> list[Record]:
    rules = plan.rules_about(records[0])
    return [as_listed(record, rules) for record in records] if rules else records


def _further_checks(plain: PlainCheck, plan: Plan) -> Iterator[Record]:
    names = {path.name for path in plain.context.paths}
    for check in CHECKS:
        if check.follows != plain.name or check.run is None:
            continue
        is_left_out = plain.case.formats and not check.takes_sparse
        if is_left_out and not plan.switches.given.get(check.switch):
            continue
        paths = [path for path in plan.switches.paths_of(check) if path.name in names]
        if not paths and check.switch not in plan.switches.given:
            continue
        start = replace(plain, context=plain.context.for_check(check.name))
        if is_left_out:  # the case has asked for it, and must hear why it does not run
            why = Outcome.unsupported("optest does not make this check of a sparse tensor")
            yield from start.record_each(paths, check.switch, why)
        elif paths:
            yield from check.run(start, paths)
        else:
            present = [path for path in check.paths() if path.name in names]
            off = Outcome.off(f"{check.switch}=False")
            yield from start.record_each(present, check.switch, off)


def _not_acted_on(plain: PlainCheck, plan: Plan) -> Iterator[Record]:
    acted_on = {path.asked_by for path in PATHS if path.name in plan.settings.paths}
    for keyword, (nearest, what) in NOT_ACTED_ON.items():
        if plan.switches.given.get(keyword) and keyword not in acted_on:
            paths = [path for path in plain.context.paths if path.name == nearest]
            yield from plain.record_each(paths, keyword, Outcome.off(f"optest does not {what}"))


def _where_it_varies(check: str, plan: Plan, context: Context) -> list[str]:
    """The paths on which a known failure of that plain check appears only in some runs."""
    varying = [rule for rule in plan.rules_about(context.subject) if rule.varies]
    return _paths_with_a_rule(context.subject.replace(check=check), varying)


def _paths_with_a_rule(plain: Record, rules: Sequence[Rule]) -> list[str]:
    return [p.name for p in PATHS if rules and rules_for(plain.replace(path=p.name), rules)]


def _where_the_output_is_known_to_be_wrong(
    case: Case, plan: Plan, context: Context
) -> dict[str, Outcome]:
    """There the gradient would only say so again. It is rare, so the outputs are rarely run."""
    listed = _paths_with_a_rule(context.subject, plan.rules_about(context.subject))
    suspects = [
        path.name
        for path in context.paths_on()
        if path.name in listed
        or any((c.check, c.variant, c.path) == ("output", "", path.name) for c in plan.crashes)
    ]
    if not suspects:
        return {}
    others = (path.name for path in context.paths if path.deploys and path.name not in suspects)
    context = context.turning_off(dict.fromkeys(others, Outcome.off("it is no suspect")))
    outcomes = check_output(case, OutputRequest(equal_nan=True), context).outcomes
    wrong = {
        name: "the output " + ("crashed" if status == "crashed" else "is a known failure")
        for name in suspects
        if (status := outcomes[name].status) in WRONG
        or name in _where_it_varies("output", plan, context)
    }
    wrong |= {p.name: wrong[p.built_on] for p in PATHS if p.deploys and p.built_on in wrong}
    if not any(
        path.cost and path.name not in wrong and outcomes[path.name].status == "passed"
        for path in context.paths
    ):
        why = "no other output is right, to take differences of"
        wrong = {path.name: why for path in PATHS if path.built_on in wrong} | wrong
    return {name: Outcome("off", note=why, blocked=True) for name, why in wrong.items()}
