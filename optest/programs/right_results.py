"""What one step should return: that of Paddle's kernel called alone, or else the reference's."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from optest.engine.machine import blame_a_system_call
from optest.program import Arrays, Step
from optest.runtime.binding import call_of
from optest.runtime.messages import problem_of
from optest.runtime.recorded import as_plain
from optest.runtime.steps import call_alone, parameters_of
from optest.spec.calls import Call, NotAccepted
from optest.spec.registry import Registry


class NoResult(Exception):
    """The kernel fails, and no reference accepts the call. So the call is likely invalid."""


@dataclass(frozen=True)
class RightResults:
    """An `Evaluate`. A kernel is far faster than a reference, and is judged against it apart."""

    registry: Registry
    distrusted: Collection[Step] = ()  # their kernels are wrong, or crash

    def __call__(self, step: Step, arguments: dict[str, Any]) -> Arrays:
        failure = "crashes or is wrong"
        if step not in self.distrusted:
            try:
                return call_alone(step, arguments)
            except Exception as error:
                blame_a_system_call(error)
                failure = problem_of(error).detail
        try:
            return by_reference(self.registry, step, arguments)
        except NotAccepted:
            raise NoResult(f"{step.op} at {step.where} {failure}") from None


def by_reference(registry: Registry, step: Step, arguments: Mapping[str, Any]) -> Arrays:
    case = registry.match(call_of_step(step, arguments)).case
    members, values = case.outputs.members, case.outputs.values
    returned: list[Any] = []
    for slot in call_of(case, pir=False).returns:
        arrays = (
            [values[name].array for name in case.outputs.names_in(slot)] if slot in members else []
        )
        returned.append(arrays[0] if isinstance(members.get(slot), str) else arrays)
    is_one_list = isinstance(returned[0], list) and all(len(i) == 1 for i in step.results.values())
    results = step.named(returned[0] if is_one_list else returned)
    if not all(isinstance(each, np.ndarray) for each in results.values()):
        raise NotAccepted("the reference leaves out a result that the program uses")
    return results


def call_of_step(step: Step, arguments: Mapping[str, Any]) -> Call:
    """Every input is frozen, since a saved model has no backward pass."""
    inputs = [each.name for each in parameters_of(step) if each.is_input]
    plain = {name: each if name in inputs else as_plain(each) for name, each in arguments.items()}
    return Call(step.op, plain, inputs)
