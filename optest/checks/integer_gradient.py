"""Ask for the gradient of integers. There is no right one, so only a crash fails."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from optest.case import Backward, Case, Value
from optest.checks.context import Context, Outcome
from optest.checks.plain import run
from optest.checks.requests import IntegerGradientRequest
from optest.paths import Path
from optest.records import INTEGERS, Record

NOT_COMPARED = "the gradient of an integer has only to leave the process alive"


def check_integer_gradient(
    case: Case, request: IntegerGradientRequest, context: Context
) -> Iterator[Record]:
    name, output = next(iter(case.outputs.values.items()))
    cotangents = {name: Value(np.ones_like(output.array), output.lod)}
    case = replace(case, backward=Backward(request.wrt, request.wrt, cotangents), variant=INTEGERS)
    for path in context.paths:
        outcome = context.off.get(path.name) or _survival(case, path, context)
        yield context.record(path, case.variant, outcome)


def _survival(case: Case, path: Path, context: Context) -> Outcome:
    found = context.attempt(case, path, run)
    if isinstance(found, Outcome) and not found.problems:  # it was not run, or has crashed
        return found
    return Outcome("unchecked", note=NOT_COMPARED)
