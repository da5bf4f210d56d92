"""The `output` check: every path's outputs against the stated ones, or a checker of the test's."""

from collections.abc import Callable
from functools import partial

import numpy as np

from optest.case import Case, Values
from optest.checks.context import Context, Outcome
from optest.checks.plain import PlainCheck, judge_every_path, run_on_every_path
from optest.checks.requests import OutputRequest
from optest.compare import compare
from optest.errors import CaseError
from optest.paths.runner import Result
from optest.records import Problem


def check_output(case: Case, request: OutputRequest, context: Context) -> PlainCheck:
    if not case.checked_outputs:
        why = "no_check_set covers every output" if case.unchecked else "self.outputs is empty"
        raise CaseError(f"there is nothing to compare: {why}")
    if request.checker:
        judge = partial(_ask_checker, context, request.checker)
    else:
        judge = partial(_compare_with_stated, case, request)
    results = run_on_every_path(case, context)
    outcomes = judge_every_path(case, context, results, judge)
    stated = [case.outputs.values[name].array for name in case.checked_outputs]
    exemptions = {
        "tolerance": any(map(request.tolerance.is_looser_than_default, stated)),
        "no_check_set": bool(case.unchecked),
    }
    return PlainCheck("output", context, case, request, judge, results, outcomes, exemptions)


def _compare_with_stated(case: Case, request: OutputRequest, result: Result) -> Outcome:
    inputs = [value.array for value in case.inputs.values.values()]
    allowed = partial(request.tolerance.allowed, inputs=inputs)
    problems = [
        problem
        for name, got in result.outputs.items()
        for problem in compare(name, got, case.outputs.values[name], allowed, request.equal_nan)
    ]
    left_out = ", ".join(name for name in case.checked_outputs if name not in result.outputs)
    return Outcome.of(problems, left_out and f"the function does not return {left_out}")


def _ask_checker(context: Context, checker: Callable[[Values], object], result: Result) -> Outcome:
    try:
        verdict = checker(result.outputs)
    except Exception as error:  # that is how a checker objects
        return Outcome.of([context.operator.problem_of(error, "checker", "the checker ")])
    if isinstance(verdict, bool | np.bool_ | np.ndarray) and not np.all(verdict):
        return Outcome.of([Problem("checker", detail="the checker returned False")])
    return Outcome("passed")
