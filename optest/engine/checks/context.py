"""What all the checks of one run share: which paths are on, and the one safe way to run them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, TypeVar

from optest.case import Case
from optest.devices import DeviceFault
from optest.engine.machine import blame_a_system_call, require_room
from optest.engine.paths import ExecutionPath
from optest.engine.paths.runner import Result, Runner
from optest.errors import CaseError, NotSupported
from optest.records import FAILURES, Problem, Record, Status

if TYPE_CHECKING:
    from optest.runtime.facts import OperatorFacts

Made = TypeVar("Made")


@dataclass(frozen=True)
class Outcome:
    """What a check finds on one path, before the lists have had their say."""

    status: Status
    problems: tuple[Problem, ...] = ()
    note: str = ""
    blocked: bool = False
    case: Case | None = None  # the very variant that was run
    result: Result | None = None
    cure: str = ""  # a sentence, which follows the problems

    @classmethod
    def of(cls, problems: Iterable[Problem], note: str = "", compared: bool = True) -> "Outcome":
        """`compared` is False if the values were not."""
        found = tuple(problems)
        return cls("failed" if found else "passed" if compared else "unchecked", found, note)

    @classmethod
    def off(cls, why: str) -> "Outcome":
        return cls("off", note=why)

    @classmethod
    def unsupported(cls, why: str) -> "Outcome":
        return cls("unsupported", note=why)

    @classmethod
    def blocked_by(cls, check: str) -> "Outcome":
        return cls("off", note=f"the plain {check} check fails here", blocked=True)

    @classmethod
    def wrong_on(cls, path: str) -> "Outcome":
        return cls("off", note=f"the operator is wrong on {path} too", blocked=True)

    def about(self, case: Case, result: Result | None = None) -> "Outcome":
        return replace(self, case=case, result=result)

    def in_doubt(self, why: str) -> "Outcome":
        """A failure stands, but a pass proves nothing."""
        return replace(self, status="unchecked", note=why) if self.status == "passed" else self

    def adding(self, problems: Iterable[Problem]) -> "Outcome":
        more = tuple(problems)
        return replace(self, status="failed", problems=self.problems + more) if more else self


@dataclass(frozen=True)
class Failure:
    """A record that says something is wrong, with all that it leaves out."""

    record: Record
    case: Case
    runner: Runner
    result: Result | None = None
    problems: tuple[Problem, ...] = ()  # with their evidence; none for a crash


# It hears of each failure before the lists have had their say, and of each crash that may come.
Observer = Callable[[Failure], None]


@dataclass(frozen=True)
class Context:
    subject: Record  # what all the records have in common, with the name of the present check
    operator: "OperatorFacts"
    # Called before a path runs, with the record to write if it crashes. It returns an outcome if
    # the crash is foreseen, and the path is then not run.
    before_running: Callable[[Record], Outcome | None]
    paths: Sequence[ExecutionPath]  # those that get a record, even if they are off
    off: Mapping[str, Outcome]  # by path
    not_gating: frozenset[str]
    # Whether the lists expect this case to fail in a check, its variant, and on a path.
    is_listed: Callable[[str, str, str], bool]
    against_baseline: Literal["bits", "close", "form"]
    shape_is_waived: bool
    observe: Observer | None
    device_faults: Sequence[DeviceFault]

    def for_check(self, name: str) -> "Context":
        return replace(self, subject=self.subject.replace(check=name))

    def turning_off(self, more: Mapping[str, Outcome]) -> "Context":
        return replace(self, off={**more, **self.off})

    def paths_on(self) -> list[ExecutionPath]:
        return [path for path in self.paths if path.name not in self.off]

    def listed_beneath(self, path: ExecutionPath, check: str, variant: str = "") -> Outcome | None:
        """A path that deploys is off where the lists expect the one it is built on to fail."""
        is_listed = path.deploys and self.is_listed(check, variant, path.built_on)
        return Outcome.wrong_on(path.built_on) if is_listed else None

    def record(self, path: ExecutionPath, variant: str, outcome: Outcome) -> Record:
        record = self.subject.replace(
            path=path.name,
            variant=variant,
            status=outcome.status,
            gating=path.name not in self.not_gating,
            reason=outcome.note,
            passes=outcome.result.passes if outcome.result else (),
            blocked=outcome.blocked,
        )
        if outcome.problems:
            record = record.replace(
                reason="\n".join(filter(None, [*map(str, outcome.problems), outcome.cure])),
                problems=tuple(problem.replace(evidence=None) for problem in outcome.problems),
            )
        if outcome.status in FAILURES and outcome.case:
            weights = (outcome.case.inputs.values[name] for name in outcome.case.constants)
            require_room(path.runner().folders(), sum(each.array.nbytes for each in weights))
        # A crash that has happened was observed before it did.
        if self.observe and outcome.case and (outcome.problems or outcome.status == "known"):
            runner = path.runner()
            self.observe(Failure(record, outcome.case, runner, outcome.result, outcome.problems))
        return record

    def crash_of(self, path: ExecutionPath, variant: str, place: str) -> Record:
        gating = path.name not in self.not_gating
        return self.subject.replace(
            path=path.name, variant=variant, place=place, status="crashed", gating=gating
        )

    def foreseen_crash(self, case: Case, path: ExecutionPath) -> Outcome | None:
        """Call it right before a run. If there is none, the run is announced."""
        record = self.crash_of(path, case.variant, case.place)
        if crash := self.before_running(record):
            return crash.about(case)
        if self.observe:
            self.observe(Failure(record, case, path.runner()))
        return None

    def attempt(
        self, case: Case, path: ExecutionPath, work: Callable[[Runner, Case], Made]
    ) -> Made | Outcome:
        """What `work` makes of the case, or else why there is nothing to compare."""
        if case.variant and (off := self.listed_beneath(path, self.subject.check, case.variant)):
            return off
        if crash := self.foreseen_crash(case, path):
            return crash
        runner = path.runner()
        try:
            missing = self.operator.absent or runner.missing_format(case) or runner.missing(case)
            if missing:
                return Outcome.unsupported(missing)
            return self._broken_helper(case, path, runner) or work(runner, case)
        except NotSupported as answer:
            return Outcome.unsupported(str(answer))
        except CaseError:
            raise
        except Exception as error:  # an operator that raises has failed
            blame_a_system_call(error)
            self.operator.leave_if_the_device_has_died(case.place, error)
            problem = self.operator.problem_of(error)
            detail = problem.detail + runner.explain(case, problem.detail)
            return Outcome.of([problem.replace(detail=detail)]).about(case)

    def _broken_helper(self, case: Case, path: ExecutionPath, runner: Runner) -> Outcome | None:
        """It must not count against the operator."""
        for fault in self.device_faults if case.place == self.subject.place else ():
            is_needed = fault.is_fatal or fault.helper in runner.helpers(case)
            if is_needed and path.name in fault.paths:
                return Outcome.off(fault.headline)
        return None
