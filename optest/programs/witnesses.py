"""`ProgramWitnesses`: a test for each witness of the lists that is a program."""

import unittest
from collections.abc import Callable, Sequence
from typing import ClassVar

from optest.defects import Lists
from optest.defects.combinations import PROGRAM
from optest.defects.known import Defect, Rule
from optest.engine.checks.context import Outcome
from optest.engine.paths import PATHS, ExecutionPath, path_named
from optest.engine.sandboxed import can_use_a_sandbox
from optest.errors import CaseError, NotSupported
from optest.generate.witness_items import paths_for
from optest.programs import blame, listing, scripts, text
from optest.programs.right_results import RightResults
from optest.programs.running import ROUNDS, Bench, Trial
from optest.records import Depth, Record
from optest.repro.header import heading_of
from optest.repro.trial import Draft
from optest.runtime.places import place_name
from optest.spec.registry import Registry
from optest.testing.op_test import OpTest

__unittest = True


class ProgramWitnesses(OpTest):
    """Derive one class from it among your cases, and set `op_type = "program"` there."""

    _expansion = None  # it is no sweep, though the plugin asks both for their tests
    _witnesses: ClassVar[dict[str, tuple[Defect, str, Sequence[Rule]]]]

    @classmethod
    def _add_tests(cls, depth: Depth, lists: Lists) -> None:
        cls._witnesses = {}
        for defect, (label, witness) in lists.witnesses.get(PROGRAM, ()):
            rules = [each for each in lists.rules_of(defect) if each.calls]
            if rules and cls is not ProgramWitnesses:
                cls._witnesses[name := f"test[witness-{label}]"] = defect, witness, rules
                setattr(cls, name, lambda self: self._check_the_witness())

    def _protected(self, method: Callable[[], None]) -> Callable[[], None]:
        return method  # the bench has its own sandbox

    def _check_the_witness(self) -> None:
        running, (*_, rules) = self._running, self._witnesses[self._testMethodName]
        if not running.wants({PROGRAM}):
            return
        trial, names = self._trial(), {name for rule in rules for name in paths_for(rule)}
        subject = listing.subject_of(trial, running.id).replace(edge="witness")
        paths = (each for each in PATHS if each.name in names.intersection(running.settings.paths))
        records = [self._record(trial, path, subject.replace(path=path.name)) for path in paths]
        if not records:
            raise unittest.SkipTest(f"--optest-paths has none of {', '.join(sorted(names))}")
        running.add(records)

    def _record(self, trial: Trial, path: ExecutionPath, subject: Record) -> Record:
        if not trial.can_run_on(path):
            return listing.record_of(
                subject, Outcome.unsupported("this path cannot run such a program")
            )
        record = listing.record_of(subject, trial.outcome_on(runner := path.runner()))
        return listing.with_lists(record, trial, runner, self._running.settings.lists)

    def _trial(self) -> Trial:
        (defect, witness, _), settings = (
            self._witnesses[self._testMethodName],
            self._running.settings,
        )
        try:
            program = text.read(witness)
        except NotSupported as why:
            raise unittest.SkipTest(str(why)) from None
        except ValueError as error:
            raise CaseError(f"{defect.origin}: {error}") from None
        right = RightResults(Registry(), trusts_kernels=False)
        right.load_the_references(program.steps)
        seconds, can_fork = settings.timeout / 2, can_use_a_sandbox(settings)
        bench = Bench(right, place_name(settings.place), seconds, can_fork)
        if trial := bench.trial(program, ROUNDS[:1]):
            return trial
        raise CaseError(f"{defect.origin}: the references give no result for this witness")

    def _drafts_of(self, record: Record) -> list[Draft] | str:
        """For `optest repro`: the script of one of its failures, or why there is none."""
        trial, path = self._trial(), path_named(record.path)
        guilty, heading = blame.guilty_pass(trial, path.runner()), " ".join(heading_of(record))
        draft = scripts.draft_of(trial, path, guilty, heading)
        return draft if isinstance(draft, str) else [draft]
