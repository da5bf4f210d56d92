"""The trace in the script's own process: it sends new calls, counts, and notes where it is."""

import atexit
import mmap
import os
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Any

import paddle

from optest.runtime.launches import Launches
from optest.runtime.recorder import BACKWARD, STATIC, Recorder
from optest.runtime.state import die_plainly
from optest.trace.mailbox import FOLDER, GAVE_UP, POSITION_SIZE, STEPS, Mailbox, Tally

CALLS_IN_A_TALLY = 2000  # the profiler keeps some kilobytes for each until then
SECONDS_FOR_A_TALLY = 0.5


def start() -> None:
    if (folder := Path(os.environ[FOLDER])).is_dir():  # a subprocess may outlive the command
        _Trace(Mailbox(folder), int(os.environ[STEPS])).start()


class _Trace:
    def __init__(self, mailbox: Mailbox, most_steps: int) -> None:
        self._recorder = Recorder(self._send, self._around)
        self._mailbox, self._steps_left = mailbox, most_steps or -1
        self._position = mailbox.position_of(os.getpid())
        self._launches, self._has_own_profiler = Launches(), False
        self._running = self._calls = 0  # calls: in all threads now, and since the last tally
        self._passes: list[str] = []  # the lines of the backward passes that are running
        self._next_tally = time.monotonic() + SECONDS_FOR_A_TALLY

    def start(self) -> None:
        recorder, profiler = self._recorder.__enter__(), paddle.profiler.Profiler
        recorder.replace(profiler, "__init__", self._giving_way(profiler.__init__))
        recorder.replace(sys, "excepthook", self._quiet_if_cut_short(sys.excepthook))
        die_plainly()
        atexit.register(self._end)
        os.register_at_fork(after_in_child=self._start_in_a_fork)

    @contextmanager
    def _around(self, name: str, where: str) -> Iterator[None]:
        with self._recorder.lock:
            if name == BACKWARD and not self._passes:  # recomputation nests one in another
                self._count_a_step()
            self._calls += 1
            is_due = self._calls > CALLS_IN_A_TALLY or time.monotonic() > self._next_tally
            if is_due and not self._running:
                self._tally()
            self._running += 1
            self._passes += [where] * (name == BACKWARD)
        self._note(name, where)
        mark = None if name == BACKWARD or name in STATIC else Launches.mark()
        try:
            yield
        finally:
            if mark:
                mark.end()
            with self._recorder.lock:
                self._running -= 1
                if name == BACKWARD:
                    self._passes.pop()
                self._note(*((BACKWARD, self._passes[0]) if self._passes else ("", where)))

    def _note(self, name: str, where: str) -> None:
        line = f"{name}\t{where}\n".encode(errors="replace")[:POSITION_SIZE]
        self._position[: len(line)] = line

    def _count_a_step(self) -> None:
        if self._steps_left == 0:
            self._mailbox.stop_file.touch()
            raise KeyboardInterrupt
        self._steps_left -= 1

    def _tally(self, goes_on: bool = True) -> None:
        with self._recorder.lock:
            # The profiler cannot be read while another thread writes to it.
            launched = Counter() if self._running else self._launches.take(goes_on)
            repeats, self._recorder.repeats = self._recorder.repeats, Counter()
            self._send(Tally(repeats, launched, self._has_own_profiler))
            self._calls, self._next_tally = 0, time.monotonic() + SECONDS_FOR_A_TALLY

    def _send(self, message: Any) -> None:
        try:
            if self._recorder.is_on:
                self._mailbox.send(message)
        except OSError as error:  # the script must go on, even if the disk is full
            self._note(GAVE_UP, str(error))
            self._recorder.is_on, self._position = False, mmap.mmap(-1, POSITION_SIZE)
            self._launches.take(goes_on=False)

    def _end(self) -> None:
        self._tally(goes_on=False)
        if self._running:  # in a daemon thread, which is not to blame for the end
            self._note("", "")
        self._position = mmap.mmap(-1, POSITION_SIZE)

    def _start_in_a_fork(self) -> None:
        """A fork, such as a DataLoader's worker, has its parent's counts but not its threads."""
        self._recorder.lock, self._running = threading.RLock(), 0
        self._recorder.repeats.clear()
        self._launches.take()
        self._position = mmap.mmap(-1, POSITION_SIZE)

    def _giving_way(self, create: Callable[..., None]) -> Callable[..., None]:
        @wraps(create)
        def create_alone(*arguments: Any, **keywords: Any) -> None:
            self._has_own_profiler = True
            self._tally(goes_on=False)
            create(*arguments, **keywords)

        return create_alone

    def _quiet_if_cut_short(self, show: Callable[..., Any]) -> Callable[..., None]:
        def show_others(kind: type[BaseException], *rest: Any) -> None:
            if not (kind is KeyboardInterrupt and self._mailbox.stop_file.exists()):
                show(kind, *rest)

        return show_others
