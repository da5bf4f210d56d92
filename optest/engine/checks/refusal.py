"""The `refusal` check: an invalid input must get a clean error, and not a result or a crash."""

import re
from collections.abc import Iterator
from dataclasses import replace

from optest.case import Case
from optest.engine.checks.context import Context, Outcome
from optest.engine.checks.plain import run
from optest.engine.checks.requests import RefusalRequest
from optest.engine.paths import ExecutionPath
from optest.engine.paths.runner import Result
from optest.errors import BadResult, class_name
from optest.records import Problem, Record

# The kernel has gone on with sizes that make no sense, or has returned something. The last five
# are mistakes in Python code, such as a misspelt name.
_NOT_CLEAN = {
    class_name(error)
    for error in (
        MemoryError,
        BadResult,
        NameError,
        UnboundLocalError,
        AttributeError,
        ImportError,
        ModuleNotFoundError,
    )
}


def check_refusal(case: Case, request: RefusalRequest, context: Context) -> Iterator[Record]:
    # Every control comes first, since the invalid call may corrupt the memory.
    if request.control:
        failed = _failed_controls(case, request.control, request.control_summary, context)
        context = context.turning_off(dict(failed))
    for path in context.paths:
        outcome = context.off.get(path.name) or _refusal(case, path, request, context)
        yield context.record(path, case.variant, outcome)


def _failed_controls(
    case: Case, control: Case, summary: str, context: Context
) -> Iterator[tuple[str, Outcome]]:
    of_control = replace(context, subject=context.subject.replace(check="output", call=summary))
    for path in context.paths_on():
        if context.before_running(context.crash_of(path, case.variant, case.place)):
            continue  # the invalid call is known to crash, and will not run
        found = of_control.attempt(control, path, run)
        if isinstance(found, Outcome):
            is_absent = found.status == "unsupported"
            yield path.name, found if is_absent else Outcome.blocked_by("output")


def _refusal(case: Case, path: ExecutionPath, request: RefusalRequest, context: Context) -> Outcome:
    found = context.attempt(case, path, run)
    if isinstance(found, Result):
        shapes = ", ".join(str(list(each.array.shape)) for each in found.outputs.values())
        detail = f"it returns a result of shape {shapes or 'none'}, and should raise an error"
        outcome = Outcome.of([Problem("accepted", detail=detail)]).about(case, found)
        return replace(outcome, cure=request.advice)
    if not found.problems:
        return found
    said = found.problems[0].detail
    if found.problems[0].stage == "feed":
        return Outcome("unchecked", note=f"the operator never got the input: {said}")
    if found.problems[0].stage == "call":
        return replace(found, cure="That is a mistake in the call, and no refusal of the input.")
    if not is_clean(found.problems[0]):
        return found
    if not re.search(request.match, said):
        detail = f"{said}, which does not match {request.match!r}"
        return replace(found, problems=(found.problems[0].replace(detail=detail),))
    return Outcome("passed", note=said)


def is_clean(problem: Problem) -> bool:
    """Whether it is an error with which an operator may refuse an input."""
    is_of_the_operator = problem.kind == "raised" and problem.stage not in ("fetch", "call")
    return is_of_the_operator and problem.exception not in _NOT_CLEAN
