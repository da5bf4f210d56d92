"""Run a call that has no right answer. Nothing is compared, so only a crash fails."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from optest.case import Backward, Case
from optest.engine.checks.context import Context, Outcome
from optest.engine.checks.plain import run
from optest.engine.checks.requests import SurvivalRequest
from optest.engine.paths import ExecutionPath
from optest.records import WRONG, Record


def check_survival(case: Case, request: SurvivalRequest, context: Context) -> Iterator[Record]:
    case = replace(case, variant=request.variant)
    if request.wrt:
        names = request.outputs or [next(iter(case.outputs.inexact or case.outputs.values))]
        outputs = {name: case.outputs.values[name] for name in names}
        cotangents = {n: each.with_array(np.ones_like(each.array)) for n, each in outputs.items()}
        case = replace(case, backward=Backward(request.wrt, request.wrt, cotangents))
    outcomes: dict[str, Outcome] = {}
    for path in context.paths:
        if path.deploys and outcomes.get(path.built_on, Outcome("off")).status in WRONG:
            outcomes[path.name] = Outcome.wrong_on(path.built_on)
        else:
            outcomes[path.name] = context.off.get(path.name) or _run(case, path, request, context)
        yield context.record(path, case.variant, outcomes[path.name])


def _run(case: Case, path: ExecutionPath, request: SurvivalRequest, context: Context) -> Outcome:
    found = context.attempt(case, path, run)
    if isinstance(found, Outcome) and not found.problems:  # it was not run, or has crashed
        return found
    return Outcome("unchecked", note=request.why)
