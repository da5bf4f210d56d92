"""What one step should return: that of Paddle's kernel called alone, or else the reference's."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from optest.dtypes import as_double, is_inexact
from optest.engine.machine import blame_a_system_call
from optest.program import Arrays, Step
from optest.runtime.binding import call_of
from optest.runtime.inventory import read_the_tables
from optest.runtime.messages import problem_of
from optest.runtime.recorded import as_plain
from optest.runtime.steps import call_alone, gradients_alone, parameters_of
from optest.spec.calls import Call, NotAccepted
from optest.spec.registry import Registry

PROBE = 1e-4  # how far a gradient's inputs are moved. A cast to float32 must not swallow it
SLOPE_RTOL, SLOPE_ATOL = 3e-3, 1e-7


class NoResult(Exception):
    """The kernel fails, and no reference accepts the call. So the call is likely invalid."""


@dataclass(frozen=True)
class RightResults:
    """An `Evaluate`. A kernel is far faster than a reference, and is judged against it apart."""

    registry: Registry
    distrusted: Collection[Step] = ()  # their kernels are wrong, or crash
    trusts_kernels: bool = True  # not where nobody judges the single calls

    def __call__(self, step: Step, arguments: dict[str, Any]) -> Arrays:
        failure = "crashes or is wrong" if self.trusts_kernels else "has no reference"
        if self.trusts_kernels and step not in self.distrusted:
            try:
                return call_alone(step, arguments)
            except Exception as error:
                blame_a_system_call(error)
                failure = problem_of(error).detail
        try:
            return by_reference(self.registry, step, arguments)
        except NotAccepted:
            raise NoResult(f"{step.op} at {step.where} {failure}") from None

    def load_the_references(self, steps: Iterable[Step]) -> None:
        """Now, or else each fork that needs them would have to."""
        read_the_tables()
        for op in {step.op for step in steps}:
            self.registry.entries(op)

    def gradients(
        self, step: Step, operands: Arrays, wrt: Collection[str], cotangents: Arrays
    ) -> Arrays:
        """A `Differentiate`: the backward kernel, called alone."""
        try:
            found = gradients_alone(step, operands, wrt, cotangents)
        except Exception as error:
            blame_a_system_call(error)
            raise NoResult(f"the gradient of {step.op} {problem_of(error).detail}") from None
        if any(each.shape != operands[name].shape for name, each in found.items()):
            raise NoResult(f"a gradient of {step.op} has another shape than its input")
        return found

    def verified_gradients(
        self, step: Step, operands: Arrays, wrt: Collection[str], cotangents: Arrays
    ) -> Arrays:
        """The same, if the reference has that slope on both sides, as it has not at a kink."""
        found, random = self.gradients(step, operands, wrt, cotangents), np.random.default_rng(0)
        direction = {name: random.uniform(-1, 1, operands[name].shape) for name in wrt}
        terms = np.concatenate([[], *(np.ravel(each * direction[n]) for n, each in found.items())])
        wide = {n: as_double(a) if is_inexact(a.dtype) else a for n, a in operands.items()}
        references = RightResults(self.registry, trusts_kernels=False)

        def loss(distance: float) -> float:
            moved = {name: np.asarray(wide[name] + distance * direction[name]) for name in wrt}
            results = references(step, step.filled_in(wide | moved))
            if any(results[name].shape != each.shape for name, each in cotangents.items()):
                return np.nan  # as where a size is a rounded product
            return sum(np.sum(as_double(results[n]) * each) for n, each in cotangents.items())

        middle, allowed = loss(0), SLOPE_RTOL * np.linalg.norm(terms) + SLOPE_ATOL
        for distance in (PROBE, -PROBE):
            if not abs((loss(distance) - middle) / distance - terms.sum()) <= allowed:
                raise NoResult(f"the reference of {step.op} does not confirm its gradient")
        return found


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
