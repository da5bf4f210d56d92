"""Further checks that only run the case in another way, and expect the same result."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from optest.engine.checks.context import Outcome
from optest.engine.checks.plain import PlainCheck
from optest.engine.paths import ExecutionPath
from optest.records import ONLY, Record


def views(plain: PlainCheck, paths: Sequence[ExecutionPath]) -> list[Record]:
    case = plain.case
    tensors = [*case.inputs.values.values()]
    tensors += case.backward.cotangents.values() if case.backward else ()
    if all(value.array.size < 2 or value.lod for value in tensors):
        why = "every tensor is contiguous in any layout"
        return plain.record_each(paths, "views", Outcome.unsupported(why))
    return plain.repeat(replace(case, variant="views", views=True), paths)


def second_call(plain: PlainCheck, paths: Sequence[ExecutionPath]) -> list[Record]:
    """A kernel that hands out a buffer of its own overwrites its earlier results."""
    case = replace(plain.case, variant="after a second call", second_call=True)
    if not case.inputs.inexact:
        why = "it has no floating input to give other values"
        return plain.record_each(paths, case.variant, Outcome.unsupported(why))

    def outcome_on(path: ExecutionPath) -> Outcome:
        outcome = plain.obstacle(path) or plain.outcome_of(case, path)
        refused = outcome.result and outcome.result.refused
        return outcome.in_doubt(f"it raises {refused} on other values") if refused else outcome

    return plain.record_each(paths, case.variant, map(outcome_on, paths))


def tensor_attrs(plain: PlainCheck, paths: Sequence[ExecutionPath]) -> Iterator[Record]:
    for attr in plain.context.operator.tensor_attrs:
        case = replace(plain.case, variant=f"{attr} as a tensor", tensor_attr=attr)
        yield from plain.repeat(case, paths)


def each_input_alone(plain: PlainCheck, paths: Sequence[ExecutionPath]) -> Iterator[Record]:
    """A kernel takes other branches when a gradient is not wanted."""
    backward = plain.case.backward
    assert backward is not None
    for name in backward.wrt if len(backward.differentiable) > 1 else ():
        alone = plain.gradients_only(wrt=[name], differentiable=[name])
        yield from plain.repeat(replace(plain.case, variant=ONLY + name, backward=alone), paths)


def decomposed_forward(plain: PlainCheck, paths: Sequence[ExecutionPath]) -> list[Record]:
    """It does not go through the rule that the plain check does, so that one cannot block it."""
    case = replace(plain.case, variant="decomposed forward", forward_rule=True)
    outcomes = (plain.context.off.get(p.name) or plain.outcome_of(case, p) for p in paths)
    return plain.record_each(paths, case.variant, outcomes)
