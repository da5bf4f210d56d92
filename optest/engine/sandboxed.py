"""Make checks in a sandbox, so that a crash costs one run of the operator and nothing else."""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import count
from typing import Generic, TypeVar

import msgspec

from optest.defects.symptom import Symptom
from optest.engine.checks.refusal import is_clean
from optest.engine.context import Announce
from optest.engine.device import device_at
from optest.engine.paths import PATHS
from optest.errors import CaseError
from optest.records import WRONG, Record
from optest.results.crash import with_cause
from optest.runtime.inventory import read_the_tables
from optest.runtime.jit import load_the_translator, remove_the_files_of
from optest.runtime.places import place_name
from optest.sandbox import CAN_FORK, Died, Move, NeedsItsParent, Sandbox
from optest.settings import Settings

MAX_SERVED = 500  # tasks of one process, so that what Paddle leaks is given back
MAX_REPLAYED = 50
FEW_PROCESSES = 2  # after so many, it pays to load here what only some of them need
ONLY_LATER = (
    "It passes alone, and fails after earlier items. So the operator keeps something between "
    "calls, reads stray memory, or one of those items has corrupted the memory."
)

Task = TypeVar("Task")
# It gets a task, the runs that have crashed and are to be left out, and where to announce a run.
Work = Callable[[Task, Sequence[Record], Announce], list[Record]]
Attempt = tuple[Task, Sequence[Record]]
_encode = msgspec.json.Encoder().encode
_processes = count()


class HangsBeforeTheOperator(CaseError, NeedsItsParent):
    """The case's own code has timed out. A fork has none of its parent's threads."""


@dataclass(frozen=True)
class Checked:
    records: list[Record]  # a failure among them is that of a process which ran nothing else
    only_later: Sequence[Record] = ()  # these failed after earlier tasks, and pass alone
    was_late: bool = False  # a run has timed out

    @property
    def with_later_failures(self) -> list[Record]:
        later = {r.where: r.replace(reason=f"{r.reason}\n{ONLY_LATER}") for r in self.only_later}
        return [later.pop(each.where, each) for each in self.records] + list(later.values())


def gating_failures(records: list[Record]) -> list[Record]:
    return [each for each in records if each.is_gating_failure]


def can_use_a_sandbox(settings: Settings) -> bool:
    return CAN_FORK and device_at(place_name(settings.place), settings).survives_a_fork


class SandboxedChecks(Generic[Task]):
    """A failed task may corrupt memory. So if a later task fails in the same process, we run it
    again in a new one. After a crash, the task starts again without the run that crashed.
    """

    def __init__(self, work: Work[Task], is_fresh: bool = False) -> None:
        _warm_up()
        self._sandbox = Sandbox(partial(_announcing, work), is_fresh, remove_the_files_of)
        self._served = 0  # tasks, since the process started
        self._is_suspect = False  # one of them has gone wrong
        self._harmless: deque[Attempt[Task]] = deque(maxlen=MAX_REPLAYED)  # the last that have not

    def run(
        self,
        task: Task,
        seconds: float,
        failures: Callable[[list[Record]], list[Record]] = gating_failures,
        before_an_attempt: Callable[[], None] = lambda: None,
    ) -> Checked:
        """A run of the operator that takes longer than `seconds` is a crash. 0 is no limit."""
        crashes: list[Record] = []
        earlier: list[Record] = []  # the failures in a process that had served other tasks
        checked = Checked([])
        while True:
            is_alone, is_suspect, harmless = not self._served, self._is_suspect, [*self._harmless]
            if is_alone and next(_processes) == FEW_PROCESSES:
                load_the_translator()
            self._served += 1
            before_an_attempt()
            try:
                records, crash = self._sandbox.run((task, crashes), seconds), None
            except Died as death:
                self.close()
                records, crash = [], _crash_of(death)
                checked = replace(checked, was_late=checked.was_late or death.was_late)
            is_foreseen = crash and crash.status == "known"
            if not (is_alone or is_foreseen) and (wrong := [crash] if crash else failures(records)):
                self.close()
                # Stray memory seldom gives a wrong value to a later task, but often kills it.
                again = [*harmless, (task, crashes)]
                is_excused = (
                    crash and is_suspect and self._survives(again, seconds, before_an_attempt)
                )
                checked, earlier = replace(checked, only_later=[] if is_excused else wrong), wrong
            elif crash and not any(map(crash.is_of_the_run, crashes)):
                crashes.append(crash)
            else:  # it may have taken another course than the attempts before
                lost = [each for each in crashes if not any(map(each.is_of_the_run, records))]
                records = [_marked_if_it_varies(each, earlier) for each in records + lost]
                return self._concluded(replace(checked, records=records), (task, crashes))

    def close(self) -> None:
        self._sandbox.close()
        self._served, self._is_suspect = 0, False
        self._harmless.clear()

    def _survives(
        self, attempts: Sequence[Attempt[Task]], seconds: float, before_each: Callable[[], None]
    ) -> bool:
        """Whether a new process gets through them."""
        with closing(self), suppress(Died):
            for attempt in attempts:
                before_each()
                self._sandbox.run(attempt, seconds)
            return True
        return False

    def _concluded(self, checked: Checked, attempt: Attempt[Task]) -> Checked:
        wrong = [each for each in checked.records if each.status in WRONG]
        if all(each.problems and all(map(is_clean, each.problems)) for each in wrong):
            self._harmless.append(attempt)
        else:
            self._is_suspect = True
        if self._served >= MAX_SERVED or any(map(_may_have_written_astray, checked.records)):
            self.close()
        fails_alone = any(each.is_gating_failure or each.status == "crashed" for each in wrong)
        return replace(checked, only_later=()) if fails_alone else checked


def _announcing(work: Work[Task], message: Attempt[Task], move: Move) -> list[Record]:
    return work(*message, lambda record: move(_encode(record)))


def _crash_of(death: Died) -> Record:
    """A death between two runs is put down to the earlier one."""
    if not death.position:
        kind = HangsBeforeTheOperator if death.was_late else CaseError
        raise kind(f"{death}, before the operator was run")
    return with_cause(msgspec.json.decode(death.position, type=Record), str(death))


def _marked_if_it_varies(record: Record, earlier: Sequence[Record]) -> Record:
    """One call that fails in two ways depends on stray memory."""
    before = (each for each in earlier if each.where == record.where)
    is_other = record.is_failure and any(not _fail_alike(record, each) for each in before)
    return record.replace(varies=True) if is_other else record


def _fail_alike(one: Record, other: Record) -> bool:
    """A message may hold an address, or the number of a variable."""
    mine, theirs = ([each.mismatch for each in r.problems] for r in (one, other))
    return mine == theirs and Symptom.broad(one) == Symptom.broad(other)


def _may_have_written_astray(record: Record) -> bool:
    """It has worked on an invalid input, or its results depend on stray memory."""
    is_a_listed_crash = record.status == "known" and not record.problems  # never in this process
    is_stray = record.varies and not is_a_listed_crash
    return is_stray or any(problem.kind == "accepted" for problem in record.problems)


@cache
def _warm_up() -> None:
    """Load what every fork would otherwise load again. No kernel runs here, since it may crash."""
    for path in PATHS:
        path.runner()
    read_the_tables()
