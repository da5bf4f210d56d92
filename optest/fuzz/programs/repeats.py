"""The pattern by which a campaign knows a reduced program's failure when it comes again."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from optest.defects.combinations import ANY, ANY_PROGRAM, MAX_CALLS, PROGRAM
from optest.defects.details import ANY_REST
from optest.defects.known import Rule
from optest.defects.symptom import Symptom
from optest.fuzz.repeats import FOUND_ALREADY
from optest.program import SETITEM, Program, Ref, Step
from optest.programs.running import Trial
from optest.records import Record

STAND_INS = ("sin", "tanh")  # oneDNN has only the second
_TENSOR = r"\b([xwt]|fetch_name_|middle_|output_)\d+\b|tensor<"  # its name, or its type


def rule_for(
    records: Sequence[Record], reduced: Trial, guilty: str, fails: Callable[[Trial], bool]
) -> Rule:
    """An error's text tells its cause well enough, and so does a pass that fuses."""
    symptom = symptom_of(records[0], reduced.program)
    is_told = symptom.detail or "fuse" in guilty
    return Rule(
        op=PROGRAM,
        calls=ANY_PROGRAM if is_told else _pattern(reduced, fails, bool(guilty)),
        cured_by=() if symptom.detail else guilty or (),
        check=tuple({records[0].check, "grad"}),
        paths=tuple(each.path for each in records),
        sometimes=True,
        symptom=symptom,
        defect=FOUND_ALREADY,
    )


def symptom_of(record: Record, program: Program) -> Symptom:
    """An error's text ends where it names a tensor or a twin, since others would get the same."""
    symptom, twins = Symptom.broad(record), (each.op for each in program.steps if each.writes)
    if name := re.search("|".join([_TENSOR, *twins]), str(symptom.detail)):
        return Symptom(kind=symptom.kind, detail=name.string[: name.start()] + ANY_REST)
    return symptom


def plain_pattern(program: Program) -> str:
    return "; ".join(_call(step.op, step, program) for step in program.steps[:MAX_CALLS])


def _pattern(reduced: Trial, fails: Callable[[Trial], bool], has_a_pass: bool) -> str:
    """A call is a wildcard if the program still fails with another in its place."""
    program = reduced.program
    steps, ops = program.steps[:MAX_CALLS], []
    for step in steps:
        others = map(reduced.bench.trial, _with_stand_ins(reduced, step))
        if program.writes and (step.is_a_view or step.writes):
            ops.append("view" if step.is_a_view else SETITEM if step.op == SETITEM else "twin")
        else:
            ops.append(ANY if any(each and fails(each) for each in others) else step.op)
    used = {name for step in steps for name in step.operands}
    shared = [f"return {min(s.results)}" for s in steps if used & {*s.results} & _returned(program)]
    has_control = any(step.only_if or step.times for step in steps)
    if {*ops} == {ANY} and not (has_a_pass or has_control or shared):
        ops = [step.op for step in steps]
    calls = (_call(op, step, program) for op, step in zip(ops, steps, strict=True))
    return "; ".join([*calls, *shared[: not program.writes]])


def _returned(program: Program) -> set[str]:
    return {*program.outputs.values()}


def _call(op: str, step: Step, program: Program) -> str:
    """It names only the tensors between two calls. Any one result stands for all of a step's."""
    first = {name: min(each.results) for each in program.steps for name in each.results}
    words = list(dict.fromkeys(first[name] for name in step.operands if name in first))
    words += (f"{key}=True" for key in ("only_if", "times") if getattr(step, key))
    return "".join(f"{n} = " for n in sorted(step.results)[:1]) + f"{op}({', '.join(words)})"


def _with_stand_ins(trial: Trial, step: Step) -> Iterator[Program]:
    """A first step's stand-in gets an input in the shape of its result."""
    program = trial.program
    computed = [name for name in step.operands if name not in program.tensors]
    if len(step.results) != 1 or len(computed) > 1:
        return
    result, x = min(step.results), computed[0] if computed else "stand_in"
    tensors = {**program.tensors, "stand_in": np.array(trial.right[result])}
    wrt = program.wrt | {"stand_in"} if program.wrt.intersection(step.operands) else program.wrt
    for op in (each for each in STAND_INS if each != step.op):
        other = replace(step, op=op, arguments={"x": Ref(x)}, results={result: (0,)})
        steps = [other if each is step else each for each in program.steps]
        yield replace(program, steps=steps, tensors=tensors, wrt=wrt).returning(program.outputs)
