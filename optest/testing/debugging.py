"""`--pdb`: the frame that the debugger stops in."""

from dataclasses import dataclass
from typing import Any, NoReturn

from optest.case import Values
from optest.dtypes import Array
from optest.engine.checks.context import Failure
from optest.engine.checks.plain import compared_values

AT_HAND = "record, inputs, attrs, cotangents, got, expected, allowed, program, and all `scenes`"


@dataclass(frozen=True, repr=False)
class Scene:
    """A failure, with its program. That must be built while the engine still runs."""

    failure: Failure
    program: Any

    @classmethod
    def of(cls, failure: Failure) -> "Scene":
        return cls(failure, failure.runner.program(failure.case))

    def __repr__(self) -> str:
        record = self.failure.record
        return f"<{record.check} {record.variant!r} on {record.path}>"


def raise_amid(scenes: list[Scene], error: Exception) -> NoReturn:
    """The local names are for the person at the debugger. They are of the first scene."""
    failure, program = scenes[0].failure, scenes[0].program
    record, case, attrs = failure.record, failure.case, failure.case.attrs
    inputs = _arrays(case.inputs.values)
    cotangents = _arrays(case.backward.cotangents if case.backward else {})
    got = _arrays(compared_values(failure.result) if failure.result else {})
    evidence = {p.tensor: p.evidence for p in failure.problems if hasattr(p.evidence, "allowed")}
    expected = {} if case.backward else _arrays(case.outputs.values)
    expected |= {name: each.value.array for name, each in evidence.items()}
    allowed = {name: each.allowed for name, each in evidence.items()}
    raise error


def _arrays(values: Values) -> dict[str, Array]:
    return {name: value.array for name, value in values.items()}
