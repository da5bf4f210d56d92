"""A program's steps as the cases that they would be alone, for the lists and for legacy paths."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from optest.case import Case, LegacyOperator
from optest.program import Arrays, Program, Step, names_in
from optest.programs.right_results import NoResult, RightResults, call_of_step
from optest.records import Record
from optest.runtime import c_ops, programs
from optest.runtime.binding import call_of, missing_function
from optest.runtime.binding.operator_call import correspondence
from optest.runtime.definitions import definition
from optest.runtime.facts import OperatorFacts
from optest.runtime.steps import parameters_of
from optest.runtime.summarizing import summarize
from optest.spec.calls import NotAccepted
from optest.spec.registry import Registry
from optest.spec.specified_call import SpecifiedCall


@dataclass(frozen=True)
class SingleCall:
    specified: SpecifiedCall
    case: Case
    inputs: Mapping[str, list[str]]  # the program's names of the tensors, by the case's slots
    outputs: Mapping[str, list[str]]

    @classmethod
    def of(cls, step: Step, values: Arrays, registry: Registry) -> "SingleCall":
        """`values` has the step's operands and results. The reference does not run."""
        try:
            specified = registry.match(call_of_step(step, step.filled_in(values)), answered=False)
        except NotAccepted as why:
            raise NoResult(str(why)) from None
        bare = specified.case_stating()
        if (names := correspondence(bare)) is None or missing_function(bare, pir=False):
            raise NoResult(f"{step.op} is no function of its specification")
        given = {p.name: list(names_in(step.arguments[p.name])) for p in parameters_of(step)}
        inputs = {names.own.get(name, name): each for name, each in given.items() if each}
        slots, outputs = call_of(bare, pir=False).returns, dict[str, list[str]]()
        is_one_list = c_ops.return_type(step.op).startswith("std::vector")
        for name, indices in step.results.items():
            outputs.setdefault(slots[0 if is_one_list else indices[0]], []).append(name)
        arrays = {
            slot: [values[name] for name in its] if is_one_list or its[1:] else values[its[0]]
            for slot, its in outputs.items()
        }
        return cls(specified, specified.case_stating(arrays), inputs, outputs)

    def record(self, place: str, varying: Collection[str]) -> Record:
        """What the lists would be asked about. Only the `varying` tensors have a gradient."""
        case, facts = self.case, OperatorFacts(self.case)
        still = (s for s, names in self.inputs.items() if not any(n in varying for n in names))
        frozen = case.inputs.only(slot for slot in still if slot in case.inputs.members).inexact
        dtype = facts.dtype.name
        call = summarize(case, frozen, has_outputs=True).as_text()
        return Record.of(op=case.name, kernel=facts.kernel, place=place, dtype=dtype, call=call)

    def as_legacy(self, step: Step, values: Arrays, labels: Mapping[str, str]) -> LegacyOperator:
        """An output of the program goes by its label."""
        case, known = self.case, definition(self.case.op_type)
        if known is None or self.inputs.keys() != case.inputs.members.keys():
            raise NoResult(f"{step.op} is no legacy operator with the same inputs")
        names: dict[str, str] = {}
        for slots, ours in ((case.inputs, self.inputs), (case.outputs, self.outputs)):
            for slot, its in ours.items():
                names |= dict(zip(slots.names_in(slot), its, strict=True))
        if any(
            each.array.shape != values[names[n]].shape for n, each in case.inputs.values.items()
        ):
            raise NoResult(f"the legacy {case.op_type} takes other shapes")
        [alone], unique = programs.legacy_operators(case), min(step.results)

        def renamed(slots: Mapping[str, Any]) -> dict[str, list[str]]:
            ours = {s: [names.get(n, f"{unique}.{n}") for n in its] for s, its in slots.items()}
            return {slot: [labels.get(name, name) for name in its] for slot, its in ours.items()}

        dtypes = {labels.get(name, name): values[name].dtype for name in step.results}
        inputs, outputs = renamed(alone.inputs), renamed(alone.outputs)
        return replace(alone, inputs=inputs, outputs=outputs, dtypes=dtypes)


def legacy_operators(program: Program, evaluate: RightResults) -> dict[int, LegacyOperator]:
    """In their order. Raises `NoResult` if a step is no legacy operator."""
    labels = {name: label for label, name in program.outputs.items()}
    if not program.is_straight or len(labels.keys() - program.tensors) < len(program.outputs):
        raise NoResult("a legacy program cannot say it")
    operators: dict[int, LegacyOperator] = {}
    alive = dict(program.tensors)

    def converting(step: Step, arguments: dict[str, Any]) -> Arrays:
        values = {**alive, **(results := evaluate(step, arguments))}
        call = SingleCall.of(step, values, evaluate.registry)
        operators[len(operators)] = call.as_legacy(step, values, labels)
        return results

    for step in program.walk(converting, alive):
        if step.opaque:
            raise NoResult(step.opaque)
    return operators
