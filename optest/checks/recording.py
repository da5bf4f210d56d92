"""Turn a check's outcomes into records, and fail the test if one of them gates."""

from collections.abc import Sequence

from optest.case import Case
from optest.checks.outcome import CheckResult, Outcome
from optest.checks.routes import Routes
from optest.errors import CheckFailed
from optest.lists import Lists
from optest.lists.known import Limitation, explaining
from optest.records import LIMITATION, VARIES, Problem, Record
from optest.report.failure import describe_failure
from optest.runtime.kernels import paddle_version, principal_dtype, registered_name
from optest.trial import Trial


def subject_of(trial: Trial, case: Case) -> Record:
    """What all the records of one call have in common."""
    return Record(
        test=trial.test,
        op=case.name,
        kernel=registered_name(case.op_type) if case.op_type else "",
        check="output",
        path="legacy",
        place=case.place,
        dtype=principal_dtype(case).name,
        variant="",
        status="off",
        gating=True,
        reason="",
    )


def record(trial: Trial, template: Record, routes: Routes, results: Sequence[CheckResult]) -> None:
    """`results` are those of one call in the test. One error lists all that failed."""
    records: list[Record] = []
    failed: list[tuple[CheckResult, Outcome]] = []
    for result in results:
        shared = template.but(
            check=result.check,
            elements=result.elements,
            exemptions=tuple(result.exemptions),
        )
        for outcome in result.outcomes:
            records.append(_record(trial, shared, routes, outcome))
            if records[-1].status == "failed" and records[-1].gating:
                failed.append((result, outcome))
    trial.records += records
    trial.last_call = records
    if failed:
        result, outcome = failed[0]
        message = describe_failure(records, result.paths_agree)
        trial.failures.append(CheckFailed(message, outcome.judgement.raised))
        raise trial.failures[-1]


def _record(trial: Trial, template: Record, routes: Routes, outcome: Outcome) -> Record:
    made = template.but(
        path=outcome.path,
        variant=outcome.variant,
        status=outcome.status,
        gating=routes.gates(outcome.path) and (not outcome.finding or trial.settings.strict),
        reason=outcome.reason,
        finding=outcome.finding,
    )
    if outcome.status == "failed":
        return _as_listed(trial.settings.lists, made, outcome.judgement.problems)
    return _marked_if_it_varies(trial.settings.lists, made) if outcome.status == "passed" else made


def _marked_if_it_varies(lists: Lists, passed: Record) -> Record:
    """So that a later run in which it fails as listed is not taken for a loss."""
    entry = next((each for each in lists.varying if each.selects(passed, paddle_version())), None)
    return passed.but(reason=VARIES + entry.reason.strip()) if entry else passed


def _as_listed(lists: Lists, failed: Record, problems: Sequence[Problem]) -> Record:
    listed = (*lists.known_failures, *lists.limitations)
    entries = [entry for entry in listed if entry.selects(failed, paddle_version())]
    if known := explaining(entries, problems):
        reason = "\n".join([*(entry.reason.strip() for entry in known), failed.reason])
        if all(isinstance(entry, Limitation) for entry in known):
            return failed.but(status="off", reason=LIMITATION + reason)
        return failed.but(status="known", reason=reason)
    if entries:
        expected = " or ".join(repr(entry.error) for entry in entries)
        return failed.but(reason=f"{failed.reason}\n{entries[0].file} expects only {expected}")
    return failed
