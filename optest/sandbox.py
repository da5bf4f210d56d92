"""Run what may crash or hang in a subprocess, so that it cannot harm the caller.

A process that dies says nothing. So it says beforehand what it is about to do: it keeps its
*position* in a file, which is read only after its death.
"""

import ctypes
import faulthandler
import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import IO, Any, Generic, NoReturn, TypeVar

import cloudpickle

CAN_FORK = hasattr(os, "fork")
MAX_MEMORY = 8 << 30  # of a process. A kernel that trusts a wrong size may ask for all there is
MAX_POSITION = 1 << 20  # bytes
PR_SET_PDEATHSIG = 1
TIMED_OUT = "timed out after"
DEVICE_DIED = 86  # the status with which a process leaves if its device no longer answers

Task = TypeVar("Task")
Answer = TypeVar("Answer")
Move = Callable[[bytes], None]  # it notes a new position, and starts the time limit again


class Died(Exception):
    """The subprocess has ended before it gave its answer. The message says how."""

    def __init__(self, status: int, seconds: float, position: bytes) -> None:
        self.status, self.position, self.was_late = status, position, status == -signal.SIGALRM
        super().__init__(f"{TIMED_OUT} {seconds:g} s" if self.was_late else cause_of_death(status))


class NeedsItsParent(Exception):
    """The work has done something that only the caller's own process can carry out."""


class Sandbox(Generic[Task, Answer]):
    """A subprocess that starts with its first task, and serves tasks until it dies or is closed.

    It is a fork, which inherits `work` and all that it refers to. With `is_fresh` it is a new
    Python, which is slower, and has none of this process's state.
    """

    def __init__(
        self,
        work: Callable[[Task, Move], Answer],
        is_fresh: bool = False,
        tidy_up: Callable[[int], None] = lambda pid: None,
    ) -> None:
        self._work, self._is_fresh, self._tidy_up = work, is_fresh, tidy_up
        self._pid = 0

    def run(self, task: Task, seconds: float = 0) -> Answer:
        """Raises what `work` raises, or `Died`. `seconds` is the most between two positions."""
        self.submit(task, seconds)
        return self.answer()

    def submit(self, task: Task, seconds: float = 0) -> None:
        """Start a task. Its `answer` must be taken before the next one starts."""
        if not self._pid:
            self._start()
        self._seconds = seconds
        with suppress(ConnectionError), self._closed_if_interrupted():  # `answer` tells of a death
            write_position(self._positions.fileno(), b"")
            self._pipe.send_bytes(cloudpickle.dumps((task, seconds)))  # it may hold a lambda

    def fileno(self) -> int:
        """For `select`: it can be read once `answer` does not have to wait."""
        return self._pipe.fileno()

    def answer(self) -> Answer:
        try:
            with self._closed_if_interrupted():
                answer, error, trace, warned = self._pipe.recv()
        except (EOFError, ConnectionError):
            position = read_position(self._positions.fileno())
            raise Died(self._wait(), self._seconds, position) from None
        for warning in warned:
            warnings.warn_explicit(*warning)
        if error:
            raise error from ChildProcessError(trace)
        return answer  # type: ignore[no-any-return]

    def close(self) -> None:
        if self._pid:
            os.kill(self._pid, signal.SIGKILL)
            self._wait()

    @contextmanager
    def _closed_if_interrupted(self) -> Iterator[None]:
        try:
            yield
        except (EOFError, ConnectionError):
            raise
        except BaseException:  # such as Ctrl-C. The answer would be taken for the next task's
            self.close()
            raise

    def _start(self) -> None:
        self._pipe, theirs = multiprocessing.Pipe()
        self._positions: IO[bytes] = tempfile.TemporaryFile()  # noqa: SIM115
        descriptors = theirs.fileno(), self._positions.fileno()
        with theirs, warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # the fork needs no other thread
            if self._is_fresh:
                code = f"import {__name__} as sandbox; sandbox.serve{descriptors}"
                self._process = subprocess.Popen([sys.executable, "-c", code], pass_fds=descriptors)
                self._pid = self._process.pid
                self._pipe.send_bytes(cloudpickle.dumps(self._work))
            elif pid := os.fork():
                self._pid = pid
            else:
                self._pipe.close()  # or it would not notice that the parent is gone
                serve(*descriptors, self._work)

    def _wait(self) -> int:
        pid, self._pid = self._pid, 0
        self._pipe.close()
        self._positions.close()
        if self._is_fresh:
            return self._process.wait()
        status = os.waitpid(pid, 0)[1]
        self._tidy_up(pid)  # in the place of the fork's exit handlers
        return os.waitstatus_to_exitcode(status)


def serve(pipe: int, positions: int, work: Callable[[Any, Move], Any] | None = None) -> NoReturn:
    """The subprocess's whole life. It runs no exit handlers, since those are the parent's."""
    status = 1
    try:
        parent = Connection(pipe)
        work = work or parent.recv()
        _be_expendable()
        while True:
            parent.send_bytes(_answer(work, positions, *parent.recv()))
    except SystemExit as leaving:
        status = leaving.code if isinstance(leaving.code, int) else int(bool(leaving.code))
    finally:
        os._exit(status)


def _answer(work: Callable[[Any, Move], Any], positions: int, task: Any, seconds: float) -> bytes:
    def move(position: bytes) -> None:
        write_position(positions, position)
        signal.setitimer(signal.ITIMER_REAL, seconds)  # it ends even code that holds the GIL

    answer: tuple[Any, Exception | None, str]
    with warnings.catch_warnings(record=True) as warned:
        try:
            move(b"")
            answer = work(task, move), None, ""
        except (SystemExit, KeyboardInterrupt):
            raise
        except BaseException as error:  # such as that of `pytest.skip`, which cannot be pickled
            sent = error if isinstance(error, Exception) else NeedsItsParent(repr(error))
            answer = None, sent, traceback.format_exc()
    signal.setitimer(signal.ITIMER_REAL, 0)
    plain = [(str(each.message), each.category, each.filename, each.lineno) for each in warned]
    return bytes(cloudpickle.dumps((*answer, plain)))


def write_position(descriptor: int, position: bytes) -> None:
    os.pwrite(descriptor, position + b"\n", 0)  # it wakes nobody, as a pipe would


def read_position(descriptor: int) -> bytes:
    return os.pread(descriptor, MAX_POSITION, 0).partition(b"\n")[0]


def cause_of_death(status: int | None) -> str:
    if status is None:
        return "the process died"
    if status == DEVICE_DIED:
        return "the device no longer answers"
    if status < 0:
        return f"the process died of signal {-status} ({signal.strsignal(-status)})"
    return f"the process exited with status {status}"


def be_silent() -> None:
    """For a task whose answer says it all. Paddle logs and warns as it runs."""
    warnings.simplefilter("ignore")
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)


def limit_memory() -> None:
    _lower_limit("RLIMIT_DATA", MAX_MEMORY)


def _be_expendable() -> None:
    """Handlers of a crash allocate memory, and so hang if a kernel has corrupted the heap."""
    faulthandler.disable()
    for name in ("SIGALRM", "SIGTERM", "SIGSEGV", "SIGABRT", "SIGFPE", "SIGBUS", "SIGILL"):
        signal.signal(getattr(signal, name), signal.SIG_DFL)
    if sys.platform == "linux":  # a kernel that hangs would outlive a parent that is killed
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    _lower_limit("RLIMIT_CORE", 0)
    limit_memory()


def _lower_limit(name: str, most: int) -> None:
    """The limits only protect the machine. Recent macOS refuses them, and we go on without."""
    import resource  # Windows has none

    soft, hard = resource.getrlimit(kind := getattr(resource, name))
    if soft == resource.RLIM_INFINITY or soft > most:
        with suppress(OSError, ValueError):
            resource.setrlimit(kind, (most, hard))
