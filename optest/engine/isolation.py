"""Run cases in a forked copy of this process, so that a crash or corrupted memory ends there."""

import faulthandler
import mmap
import multiprocessing
import signal
import traceback
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from multiprocessing.connection import Connection
from typing import Generic, TypeVar

import cloudpickle
import msgspec
import numpy as np

from optest import engine
from optest.case import Case, parse_slots
from optest.checks.refusal import is_clean
from optest.checks.requests import GradientRequest, OutputRequest
from optest.engine.plan import Plan
from optest.errors import CaseError
from optest.records import WRONG, Record
from optest.report.crash import cause_of_death, with_cause
from optest.runtime.state import die_plainly

MAX_MEMORY = 8 << 30  # of a process. A kernel that trusts a wrong size may ask for all there is
MAX_SERVED = 200  # tasks of one copy, so that what Paddle leaks is given back
POSITION_BYTES = 1 << 16
CAN_FORK = "fork" in multiprocessing.get_all_start_methods()

Task = TypeVar("Task")
# It gets a task, the runs that have crashed and are to be left out, and where to announce a run.
Work = Callable[[Task, Sequence[Record], Callable[[Record | None], None]], list[Record]]


class Copy(Generic[Task]):
    """It is forked when it is needed, and serves tasks until it dies or is closed.

    A run of the operator that takes longer than `seconds` counts as a crash. 0 is no limit.

    A failed task may corrupt memory. So if a later task fails in the same process, we run it again
    in a new one.
    """

    def __init__(self, work: Work[Task], seconds: float) -> None:
        self.work, self.seconds = work, seconds
        # What the last task got wrong only in a copy whose earlier tasks had all seemed right.
        self.unconfirmed: list[Record] = []
        self.was_late = False  # a run of the last task
        self._served = 0  # tasks, since it was forked
        self._is_suspect = False  # one of them has gone wrong, and may have corrupted the memory
        self._process: multiprocessing.process.BaseProcess | None = None

    def run(self, task: Task, failures: Callable[[list[Record]], list[Record]]) -> list[Record]:
        """A crash or a failure among the records is always that of a copy which ran nothing else.

        After a crash, a new copy starts again without the run that crashed.
        """
        crashes: list[Record] = []
        self.unconfirmed, self.was_late = [], False
        while True:
            is_fresh, is_suspect = not self._served, self._is_suspect
            found = self._attempt(task, crashes)
            if not is_fresh and (wrong := failures(found) if isinstance(found, list) else [found]):
                self.unconfirmed = [each for each in wrong if each.problems or not is_suspect]
                self.close()
            elif isinstance(found, list):
                # It may have taken another course than the attempts before.
                lost = [each for each in crashes if not any(map(each.is_of_the_run, found))]
                return self._concluded(found + lost)
            elif any(map(found.is_of_the_run, crashes)):
                return self._concluded(crashes)  # no run is left to blame
            else:
                crashes.append(found)

    def _concluded(self, records: list[Record]) -> list[Record]:
        if wrong := [each for each in records if each.status in WRONG]:
            self.unconfirmed = [] if any(r.is_gating_failure for r in wrong) else self.unconfirmed
            self._is_suspect |= not all(
                r.problems and all(map(is_clean, r.problems)) for r in wrong
            )
        if self._served >= MAX_SERVED or any(map(_may_have_written_astray, records)):
            self.close()
        return records

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.join()
            self._pipe.close()
            self._position.close()
        self._process, self._served, self._is_suspect = None, 0, False

    def _attempt(self, task: Task, crashes: Sequence[Record]) -> list[Record] | Record:
        """The records, or else the one that says which run has crashed."""
        self._process = process = self._process or self._fork()
        self._served += 1
        try:
            self._pipe.send_bytes(cloudpickle.dumps((task, crashes)))  # it may hold a lambda
            answer: list[Record] | tuple[Exception, str] = self._pipe.recv()
        except (EOFError, ConnectionError):
            process.join()
            position = self._position.readline()
            self.close()
            return self._crash(position, process.exitcode)
        if isinstance(answer, tuple):
            raise answer[0] from ChildProcessError(answer[1])
        return answer

    def _crash(self, position: bytes, status: int | None) -> Record:
        is_late = status == -signal.SIGALRM
        self.was_late |= is_late
        cause = f"timed out after {self.seconds:g} s" if is_late else cause_of_death(status)
        if position.startswith(b"\0"):
            raise CaseError(f"{cause}, before the operator was run")
        return with_cause(msgspec.json.decode(position, type=Record), cause)

    def _fork(self) -> multiprocessing.process.BaseProcess:
        _warm_up()
        forking = multiprocessing.get_context("fork")
        self._pipe, theirs = forking.Pipe()
        self._position = mmap.mmap(-1, POSITION_BYTES)
        process = forking.Process(target=self._serve, args=(theirs,), daemon=True)
        with theirs, warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # the copy needs no other thread
            process.start()
        return process

    def _serve(self, parent: Connection) -> None:
        self._pipe.close()  # or it would not notice that the parent is gone
        _be_expendable()
        try:
            while True:
                task, crashes = parent.recv()
                try:
                    answer: object = self.work(task, crashes, self._announce)
                except Exception as error:
                    answer = error, traceback.format_exc()
                signal.setitimer(signal.ITIMER_REAL, 0)
                parent.send_bytes(cloudpickle.dumps(answer))
        except (EOFError, ConnectionError):
            signal.raise_signal(signal.SIGKILL)  # the exit handlers are the parent's

    def _announce(self, record: Record | None) -> None:
        """A death between two runs is put down to the earlier one."""
        if record is not None:
            self._position.seek(0)
            self._position.write(msgspec.json.encode(record) + b"\n")
        signal.setitimer(signal.ITIMER_REAL, self.seconds)


def _may_have_written_astray(record: Record) -> bool:
    """It has worked on an invalid input, or its results depend on stray memory."""
    return record.varies or any(problem.kind == "accepted" for problem in record.problems)


@cache
def _warm_up() -> None:
    """Paddle loads much on first use, and every copy would load it again."""
    x = np.array([[1.0, 2.0], [3.0, 5.0]])
    inputs, outputs = parse_slots({"X": x, "Y": x}, ""), parse_slots({"Out": x @ x}, "")
    for request in (OutputRequest(), GradientRequest(["X"], ["Out"])):
        engine.run(Case("matmul_v2", inputs, outputs), Plan(request=request))


def _be_expendable() -> None:
    import resource  # Windows has none

    die_plainly()
    faulthandler.disable()
    for number in (signal.SIGALRM, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    _lower_limit(resource.RLIMIT_CORE, 0)
    limit_memory()


def limit_memory() -> None:
    import resource

    _lower_limit(resource.RLIMIT_DATA, MAX_MEMORY)


def _lower_limit(kind: int, most: int) -> None:
    """The limits only protect the machine. Recent macOS refuses them, and we go on without."""
    import resource

    soft, hard = resource.getrlimit(kind)
    if soft == resource.RLIM_INFINITY or soft > most:
        with suppress(OSError, ValueError):
            resource.setrlimit(kind, (most, hard))
