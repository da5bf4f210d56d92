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
from optest.runtime.kernels import missing_kernel
from optest.spec.registry import Registry

FORWARD = ("output", "meta", "inplace")


@dataclass(frozen=True)
class Calls:
    """A program's steps, as the lists would see each alone."""

    records: Sequence[Record]
    lists: Lists
    has_unknown_sizes: bool
    is_only_eager: bool  # a static program has no kernel for one of them, as for `as_strided`

    @classmethod
    def of(cls, trial: Trial, lists: Lists) -> "Calls":
        bench, program = trial.bench, trial.program
        arguments = program, trial.right, bench.evaluate.registry, bench.place
        found = bench.on_the_cpu(lambda: _records_of(*arguments)).values()
        is_only_eager = any(missing for _, missing in found)
        return cls([record for record, _ in found], lists, bool(program.declared), is_only_eager)

    def rule_out(self, path: ExecutionPath, backward: bool) -> bool:
        """Whether one of them meets a defect on the path, or has no kernel there."""
        white = self.lists.white
        if self.is_only_eager and path.name != "eager":
            return True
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
) -> dict[int, tuple[Record, str]]:
    """Each with the kernel that a static program lacks for it, if any."""
    varying, steps = program.depending_on(program.wrt), program.steps
    calls = (SingleCall.of(s.as_a_call(), values, registry) for s in steps if s.op != SETITEM)
    return {
        at: (call.record(place, varying), missing_kernel(call.case, eager=False))
        for at, call in enumerate(calls)
    }
