"""The `output` check: every path's outputs against the stated ones, or a checker of the test's."""

from collections.abc import Callable
from functools import partial

import numpy as np

from optest.case import Case, Values
from optest.checks.across_paths import Run, Runs, judge_paths, lazy_runs
from optest.checks.again import Checked
from optest.checks.outcome import Judgement
from optest.checks.routes import Routes
from optest.compare import compare, compare_bits
from optest.errors import CaseError
from optest.paths import Path
from optest.paths.base import Result
from optest.records import Problem
from optest.runtime.definitions import updated_inputs
from optest.runtime.kernels import is_always_in_place
from optest.runtime.messages import describe_error
from optest.tolerance import OutputTolerance


def forward_runs(case: Case, routes: Routes) -> Runs:
    if not case.checked_outputs:
        why = "no_check_set covers every output" if case.unchecked else "self.outputs is empty"
        raise CaseError(f"there is nothing to compare: {why}")
    return lazy_runs(case, routes, "output", partial(run_forward, case), backward=False)


def check_output(
    case: Case, routes: Routes, runs: Runs, tolerance: OutputTolerance, equal_nan: bool
) -> Checked:
    inputs = [value.array for value in case.inputs.values.values()]
    allowed = partial(tolerance.allowed, inputs=inputs)
    expected = {name: case.outputs.values[name] for name in case.checked_outputs}

    def judge(run: Run) -> Judgement:
        outputs = run.values
        problems = [
            problem
            for name, got in outputs.items()
            for problem in compare(name, got, expected[name], allowed, equal_nan)
        ]
        left_out = ", ".join(name for name in expected if name not in outputs)
        return Judgement(tuple(problems), left_out and f"the function does not return {left_out}")

    result = judge_paths("output", routes, runs, judge)
    if any(tolerance.is_looser_than_default(value.array) for value in expected.values()):
        result.exemptions.append("tolerance")
    if case.unchecked:
        result.exemptions.append("no_check_set")
    return Checked(case, routes, result, runs, run_forward, judge)


def check_output_customized(
    case: Case, routes: Routes, checker: Callable[[Values], object]
) -> Checked:
    def judge(run: Run) -> Judgement:
        try:
            verdict = checker(run.values)
        except Exception as error:
            problem = Problem("checker", f"the checker raised {describe_error(error)}")
            return Judgement((problem,), raised=error)
        if isinstance(verdict, bool | np.bool_ | np.ndarray) and not np.all(verdict):
            return Judgement((Problem("checker's result", "the checker returned False"),))
        return Judgement()

    runs = forward_runs(case, routes)
    result = judge_paths("output", routes, runs, judge)
    return Checked(case, routes, result, runs, run_forward, judge, repeatable=False)


def run_forward(case: Case, path: Path, result: Result | None = None) -> Run:
    result = result or path.forward(case)
    problems = []
    if not result.outputs:
        names = ", ".join(case.checked_outputs)
        problems.append(Problem("no outputs", f"the function returns none of {names}"))
    for name in [] if path.may_write_to_inputs(case) else _read_only_inputs(case):
        changes = compare_bits(name, result.input_after(name), case.inputs.values[name])
        problems += [
            Problem("mutated input", f"the operator changed its input {change.text}")
            for change in changes
        ]
    return Run(result.outputs, tuple(problems), declared=result.declared)


def _read_only_inputs(case: Case) -> list[str]:
    if is_always_in_place(case.op_type):
        return []
    return [
        name
        for slot in case.inputs.members
        if slot not in updated_inputs(case.op_type)
        for name in case.inputs.names_in(slot)
        if name not in case.outputs.values
    ]
