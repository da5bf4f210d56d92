"""Worker processes. There is one at first, and more only once the wait for it adds up."""

import select
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Generic, TypeVar

from optest.sandbox import Died, Move, Sandbox

SECONDS_FOR_A_WORKER = 2.0  # about what a new one spends on loading cases

Task = TypeVar("Task")
Answer = TypeVar("Answer")


class Workers(Generic[Task, Answer]):
    """Each holds one task at a time. So a source that is faster waits, and nothing piles up."""

    def __init__(self, work: Callable[[Task, Move], Answer], most: int) -> None:
        self._new = partial(Sandbox[Task, Answer], work)
        self._most, self._waited = most, 0.0
        self._idle = [self._new()]
        self._used: set[Sandbox[Task, Answer]] = set()
        self._busy: dict[Sandbox[Task, Answer], Callable[[Answer | Died], None]] = {}

    def submit(self, task: Task, then: Callable[[Answer | Died], None]) -> None:
        """`then` gets the answer, during a later call of `submit` or `wait`."""
        self._collect(0)
        while not self._idle:
            if len(self._busy) < self._most and self._waited >= SECONDS_FOR_A_WORKER:
                self._idle, self._waited = [self._new()], 0.0
            else:
                start = time.monotonic()
                self._collect(SECONDS_FOR_A_WORKER)
                self._waited += time.monotonic() - start
        worker = self._idle.pop()
        self._busy[worker] = then
        self._used.add(worker)
        worker.submit(task)

    def wait(self) -> None:
        while self._busy:
            self._collect(None)

    def run_on_each(self, task: Task) -> None:
        self.wait()
        for worker in self._used:
            with suppress(Died):
                worker.run(task)

    def close(self) -> None:
        for worker in (*self._idle, *self._busy):
            worker.close()
        self._busy.clear()

    def _collect(self, seconds: float | None) -> None:
        for worker in select.select([*self._busy], [], [], seconds)[0]:
            then = self._busy.pop(worker)
            self._idle.append(worker)
            try:
                answer: Answer | Died = worker.answer()
            except Died as death:
                answer = death
            then(answer)
