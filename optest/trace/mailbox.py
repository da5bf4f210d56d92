"""A private folder through which the script's processes talk to the command.

Each message is a file. Unlike a pipe, that stays whole if several processes write at once, or if
one is interrupted or dies in the middle of a message.
"""

import mmap
import os
import pickle
import time
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from optest.runtime.launches import Launched

FOLDER, STEPS = "OPTEST_TRACE_FOLDER", "OPTEST_TRACE_STEPS"  # variables of the environment
MAX_UNREAD = 8  # messages of a process. Then it waits, so that they cannot fill the disk
POSITION_SIZE = 4096
GAVE_UP = "!"  # as a position: a message could not be sent
PAUSE = 0.005  # seconds between two looks at the folder


@dataclass(frozen=True)
class Tally:
    """What has happened since the last one."""

    repeats: Mapping[int, int]  # by the key of a `Sighting`
    launched: Launched
    has_own_profiler: bool


class Mailbox:
    def __init__(self, folder: Path) -> None:
        self._folder, self._unread = folder, deque[Path]()
        self.stop_file = folder / "stop"  # it exists once the run is being cut short

    def send(self, message: Any) -> None:
        """Raises `OSError` if the command is gone."""
        while len(self._unread) >= MAX_UNREAD and self._unread[0].exists():
            os.kill(int(self._folder.suffix[1:]), 0)  # the command names the folder after itself
            time.sleep(PAUSE)
        if len(self._unread) >= MAX_UNREAD:
            self._unread.popleft()
        draft = self._folder / f"{time.monotonic_ns():020}-{os.getpid()}"
        with draft.open("wb") as file:
            pickle.dump(message, file, pickle.HIGHEST_PROTOCOL)
        self._unread.append(draft.rename(draft.with_suffix(".message")))

    def receive(self) -> Iterator[Any]:
        """Those that are there now, in the order in which they were sent."""
        for path in sorted(self._folder.glob("*.message")):
            with path.open("rb") as file:
                message = pickle.load(file)
            path.unlink()
            yield message

    def position_of(self, pid: int) -> mmap.mmap:
        """Where a process says what it is about to do. It is read after the process has ended."""
        with (self._folder / f"{pid}.position").open("a+b") as file:
            file.truncate(POSITION_SIZE)
            return mmap.mmap(file.fileno(), POSITION_SIZE)
