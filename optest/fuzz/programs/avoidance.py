"""Avoid the known defects of single operators, so that a finding is about a combination."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from optest.defects import Lists
from optest.defects.entries import as_tuple
from optest.defects.known import Rule
from optest.engine.paths import ExecutionPath
from optest.program import SETITEM, Arrays, Program
from optest.programs.running import Trial
from optest.programs.single_calls import SingleCall
from optest.records import UNKNOWN_BATCH, UNKNOWN_SIZES, Record
from optest.runtime.capabilities import SAVES_PIR
from optest.runtime.inventory import this_platform
from optest.spec.registry import Registry

FORWARD = ("output", "meta", "inplace")


@dataclass(frozen=True)
class Calls:
    """A program's steps, as the lists would see each alone."""

    records: Sequence[Record]
    lists: Lists
    has_unknown_sizes: bool

    @classmethod
    def of(cls, trial: Trial, lists: Lists) -> "Calls":
        bench, program = trial.bench, trial.program
        arguments = program, trial.right, bench.evaluate.registry, bench.place
        records = bench.on_the_cpu(lambda: _records_of(*arguments))
        return cls(list(records.values()), lists, bool(program.declared))

    def rule_out(self, path: ExecutionPath, backward: bool) -> bool:
        """Whether one of them meets a defect on the path."""
        white = self.lists.white
        if path.baseline and white and not all(white.has("", r.op_names) for r in self.records):
            return True
        return any(
            rule.symptom.may_crash or not (rule.defect.ends_program or _is_vague(rule))
            for rule in self.rules(path, backward)
            if rule.variant is None or self._is_made(as_tuple(rule.variant))
        )

    def explain(self, failure: Record, path: ExecutionPath, is_reduced: bool) -> bool:
        """Whether it is the failure of one of them. An error tells that, even in a long program.

        A call that is wrong in some variant, as on a view, needs other calls to meet that.
        """
        kinds = {each.kind for each in failure.problems}
        for rule in self.rules(path, failure.check == "grad"):
            symptom, checks = rule.symptom, as_tuple(rule.check)
            if (symptom.error or symptom.detail) and symptom.shows_in(failure):
                return True
            is_of_a_variant = any(as_tuple(rule.variant or ())) or "inplace" in checks
            is_alike = is_of_a_variant and not kinds.isdisjoint(as_tuple(symptom.kind))
            if is_reduced and (len(self.records) == 1 or is_alike or "meta" in checks):
                return True
        return False

    def rules(self, path: ExecutionPath, backward: bool) -> Iterator[Rule]:
        """Those whose condition one of the calls meets, in any variant."""
        checks = {*FORWARD, *["grad"] * backward}
        beneath = "legacy" if "saved model" in path.offers and not SAVES_PIR else path.built_on
        for record in self.records:
            for rule in self.lists.rules_about(record, this_platform()):
                is_here = not rule.paths or not {path.name, beneath}.isdisjoint(
                    as_tuple(rule.paths)
                )
                if is_here and checks & {*as_tuple(rule.check)} and rule.is_met_by(record):
                    yield rule

    def _is_made(self, variants: Sequence[str]) -> bool:
        made = {"", "constant weights"}
        made |= (
            {UNKNOWN_SIZES, UNKNOWN_BATCH, "changing batch"} if self.has_unknown_sizes else set()
        )
        return not made.isdisjoint(variants)


def _is_vague(rule: Rule) -> bool:
    """To heed it would keep the operator out of all programs."""
    return rule.sometimes and not rule.when


def _records_of(
    program: Program, values: Arrays, registry: Registry, place: str
) -> dict[int, Record]:
    varying = program.depending_on(program.wrt)
    return {
        at: SingleCall.of(step.as_a_call(), values, registry).record(place, varying)
        for at, step in enumerate(program.steps)
        if step.op != SETITEM
    }
