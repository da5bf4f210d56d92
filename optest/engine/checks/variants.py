"""Further checks that only run the case in another way, and expect the same result."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import msgspec
import numpy as np

from optest.case import Case
from optest.engine.checks.context import Outcome
from optest.engine.checks.plain import PlainCheck
from optest.engine.paths import ExecutionPath
from optest.records import ONLY, Record
from optest.summaries import summary_in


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
        cases = [case]
        if np.ndim(case.attrs[attr]) and not case.backward:
            cases.append(replace(case, variant=f"{attr} as a list of tensors", as_a_list=True))
        for each in cases:
            for path, record in zip(paths, plain.repeat(each, paths), strict=True):
                as_run = path.runner().as_run(each) if record.status == "passed" else each
                yield _giving(record, as_run.inputs.members.keys() - each.inputs.members.keys())


def into_out(plain: PlainCheck, paths: Sequence[ExecutionPath]) -> Iterator[Record]:
    """The call of an operator's public function is a guess, so it must first be right as it is."""
    own = replace(plain.case, variant="into out")
    cases = [own, replace(own, is_public=True)] if own.op_type else [own]
    for case in islice(filter(plain.context.operator.takes_out, cases), 1):
        for path in paths:
            outcome = plain.obstacle(path) or _why_not_into_out(plain, case, path)
            outcome = outcome or plain.outcome_of(replace(case, into_out=True), path)
            yield _giving(plain.context.record(path, case.variant, outcome), ["out"])


def _why_not_into_out(plain: PlainCheck, case: Case, path: ExecutionPath) -> Outcome | None:
    tried = plain.outcome_of(case, path) if case.is_public else plain.outcomes[path.name]
    if tried.status != "passed" or tried.result is None:
        return Outcome.unsupported("optest finds no call of the public function that fits")
    if list(tried.result.outputs) != case.checked_outputs[:1]:
        return Outcome.unsupported("optest gives `out` only to a function with one result")
    return None


def _giving(record: Record, arguments: Collection[str]) -> Record:
    """For the count of the arguments that are never varied."""
    if not (arguments and record.call):
        return record
    call = msgspec.structs.replace(summary_in(record.call), also_given=sorted(arguments))
    return record.replace(call=call.as_text())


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
