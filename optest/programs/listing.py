"""What the lists say of a program: its record, and the defects of a combination that it meets."""

from collections.abc import Iterator, Sequence

import msgspec

from optest.case import Case, parse_slots
from optest.defects import Lists
from optest.defects.combinations import INPUT, PROGRAM, WEIGHT
from optest.defects.entries import as_tuple
from optest.defects.known import Rule, as_known, as_listed
from optest.dtypes import FLOAT32, is_inexact
from optest.engine.checks.context import Outcome
from optest.engine.paths.runner import Runner
from optest.program import SETITEM, Program, Step, names_in
from optest.programs.running import Trial
from optest.records import Record
from optest.runtime.inventory import this_platform
from optest.runtime.summarizing import summarize
from optest.summaries import StepSummary, summary_in


def subject_of(trial: Trial, test: str) -> Record:
    """What its records have in common. The trial is one of `Bench.trial`."""
    program = trial.program
    tensors = {n: trial.right[n] for s in program.steps for n in (*s.operands, *s.results)}
    attrs = {f"{at} {n}": v for at, s in enumerate(program.steps) for n, v in _attrs(s).items()}
    case = Case(PROGRAM, parse_slots(tensors, "inputs"), parse_slots({}, "outputs"), attrs)
    frozen = [name for name in program.tensors if name not in program.wrt]
    whole = summarize(case, frozen, has_outputs=False)
    steps = [*_tensors(program)]
    for at, step in enumerate(program.steps):
        kind = "view" if step.is_a_view else "twin" * (step.writes and step.op != SETITEM)
        its = {name: whole.attrs[f"{at} {name}"] for name in _attrs(step)}
        steps.append(StepSummary(step.op, step.operands, list(step.results), its, kind))
    outputs = {name: whole.inputs[name] for name in program.outputs.values()}
    call = msgspec.structs.replace(whole, attrs={}, steps=steps, outputs=outputs).as_text()
    dtype = next((each.dtype for each in tensors.values() if is_inexact(each.dtype)), FLOAT32)
    check, place = "grad" if program.wrt else "output", trial.bench.place
    return Record.of(test=test, op=PROGRAM, check=check, place=place, dtype=dtype.name, call=call)


def _attrs(step: Step) -> dict[str, object]:
    plain = {name: each for name, each in step.arguments.items() if not any(names_in(each))}
    return plain | {"only_if": bool(step.only_if), "times": bool(step.times)}


def _tensors(program: Program) -> Iterator[StepSummary]:
    for name, array in program.tensors.items():
        declared = list(program.declared.get(name, array.shape))
        attrs = {"declared": declared, "grad": name in program.wrt}
        yield StepSummary(WEIGHT if name in program.weights else INPUT, [], [name], attrs)


def record_of(subject: Record, outcome: Outcome) -> Record:
    record = subject.replace(passes=outcome.result.passes if outcome.result else ())
    if outcome.problems:
        return record.with_problems(outcome.problems)
    return record.replace(status=outcome.status, reason=outcome.note)


def rules_met(subject: Record, lists: Lists) -> list[Rule]:
    """Those whose pattern the program holds, on the subject's path, whatever would cure it."""
    return lists.rules_selecting(subject.replace(status="passed"), this_platform())


def part_that_meets(rule: Rule, trial: Trial) -> Program:
    """The fewest of its steps that still hold the rule's pattern. Nothing runs."""
    program = trial.program
    for step in reversed(program.steps):
        part = program.cut([each for each in program.steps if each is not step], trial.right)
        if part.outputs and not part.writes_to_an_input:
            is_met = rule.is_met_by(subject_of(Trial(trial.bench, part, trial.right), ""))
            program = part if is_met else program
    return program


def with_lists(
    record: Record, trial: Trial, runner: Runner, lists: Lists, without: Sequence[str] = ()
) -> Record:
    """The record once the lists have had their say. A pass that a rule blames is tried here."""
    if not record.is_failure:
        return record
    rules = [each for each in rules_met(record, lists) if each.symptom.shows_in(record)]
    if all(each.cured_by for each in rules):
        passes = dict.fromkeys(name for each in rules for name in as_tuple(each.cured_by))
        cures = (p for p in passes if trial.outcome_on(runner, [*without, p]).status == "passed")
        record = cured_by(record, [cure] if (cure := next(cures, "")) else [])
    rules = [each for each in rules if each.is_met_by(record)]
    if record.status == "crashed":
        return as_known(record, rules[:1]) if rules else record
    return as_listed(record, rules)


def cured_by(record: Record, passes: Sequence[str]) -> Record:
    if not (passes and record.call):
        return record
    program = msgspec.structs.replace(summary_in(record.call), cured_by=list(passes))
    return record.replace(call=program.as_text())
