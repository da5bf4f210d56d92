"""How the process that runs tests reaches the one that records them, apart from its reports."""

import os
import pickle
import subprocess
import sys
import tempfile
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
import pytest

import optest
from optest.plugin.controller import Controller
from optest.records import Record
from optest.results import crash
from optest.results.lines import Collected, Run
from optest.settings import Settings

WORKER_INPUT = "optest"
# Its input ends when pytest is gone. Most runs end well, and it has then loaded nothing.
_LISTEN = f"import sys; sys.stdin.buffer.read(); import {crash.__name__} as crash; crash.main()"


class Messenger(ABC):
    def __init__(self) -> None:
        self.is_open = False  # the run has an OpTest
        self.crashes: dict[str, list[Record]] = defaultdict(list)  # of earlier attempts, by test
        self.dead_tests: set[str] = set()  # they crashed, and get no other attempt
        self.tell: Callable[[bytes], None]  # takes a `Position`, once this is open

    @abstractmethod
    def open(self, run: Run, collected: Collected) -> None: ...


def new_position_file(config: pytest.Config) -> crash.PositionFile:
    descriptor, name = tempfile.mkstemp(prefix="optest-")
    os.close(descriptor)
    file = crash.PositionFile(Path(name))
    config.add_cleanup(file.path.unlink)
    config.add_cleanup(file.close)
    return file


class LocalMessenger(Messenger):
    """No workers: the controller is in this process, and a listener outlives it."""

    def __init__(self, config: pytest.Config, controller: Controller) -> None:
        super().__init__()
        self.config, self.controller = config, controller

    def open(self, run: Run, collected: Collected) -> None:
        self.controller.begin(run, collected)
        positions = new_position_file(self.config)
        listener = subprocess.Popen(
            [sys.executable, "-c", _LISTEN, positions.path, self.controller.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            cwd=Path(optest.__file__).parents[1],
            start_new_session=True,  # out of the reach of Ctrl-C
        )

        def stop() -> None:
            listener.kill()  # a test's forked child may still hold the pipe open
            listener.communicate()

        self.config.add_cleanup(stop)
        self.tell, self.is_open = positions.write, True


class RemoteMessenger(Messenger):
    """An xdist worker. On another machine, it needs none of the controller's files."""

    def __init__(self, channel: Any, settings: bytes, positions: str | None) -> None:
        super().__init__()
        self.channel = channel
        self.settings: Settings = pickle.loads(settings)
        self.tell = crash.PositionFile(Path(positions)).write if positions else channel.send
        channel.setcallback(self.hear_of_crash)

    def open(self, run: Run, collected: Collected) -> None:
        self.channel.send([msgspec.json.encode((run, collected))])
        self.is_open = True

    def hear_of_crash(self, message: bytes) -> None:
        test, record = msgspec.json.decode(message, type=tuple[str, Record | None])
        if record is None:
            self.dead_tests.add(test)
        else:
            self.crashes[test].append(record)
