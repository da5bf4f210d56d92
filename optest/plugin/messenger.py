"""How the process that runs tests reaches the one that records them, apart from its reports."""

import pickle
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import msgspec
import pytest

import optest
from optest.plugin.controller import Controller
from optest.records import Record
from optest.report import crash
from optest.report.crash import Position
from optest.report.lines import Collected, Run
from optest.settings import Settings

WORKER_INPUT = "optest"


class Messenger:
    def __init__(self) -> None:
        self.is_open = False  # the run has an OpTest
        self.crashes: dict[str, list[Record]] = defaultdict(list)  # of earlier attempts, by test
        self.dead_tests: set[str] = set()  # they crashed, and get no other attempt

    def open(self, run: Run, collected: Collected) -> None:
        raise NotImplementedError

    def tell(self, position: Position) -> None:
        raise NotImplementedError


class LocalMessenger(Messenger):
    """No workers: the controller is in this process, and a listener outlives it."""

    def __init__(self, config: pytest.Config, controller: Controller) -> None:
        super().__init__()
        self.config, self.controller = config, controller

    def open(self, run: Run, collected: Collected) -> None:
        self.controller.begin(run, collected)
        self.listener = subprocess.Popen(
            [sys.executable, "-m", crash.__name__, self.controller.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            bufsize=0,
            cwd=Path(optest.__file__).parents[1],
            start_new_session=True,  # out of the reach of Ctrl-C
        )
        self.config.add_cleanup(self.close)
        self.is_open = True

    def tell(self, position: Position) -> None:
        assert self.listener.stdin is not None
        self.listener.stdin.write(msgspec.json.encode(position) + b"\n")

    def close(self) -> None:
        self.listener.kill()  # a test's forked child may still hold the pipe open
        self.listener.communicate()


class RemoteMessenger(Messenger):
    """An xdist worker. All goes over its connection, so it needs none of the controller's files."""

    def __init__(self, channel: Any, settings: bytes) -> None:
        super().__init__()
        self.channel = channel
        self.settings: Settings = pickle.loads(settings)
        channel.setcallback(self.hear_of_crash)

    def open(self, run: Run, collected: Collected) -> None:
        self.channel.send([msgspec.json.encode((run, collected))])
        self.is_open = True

    def tell(self, position: Position) -> None:
        self.channel.send(msgspec.json.encode(position))

    def hear_of_crash(self, message: bytes) -> None:
        test, record = msgspec.json.decode(message, type=tuple[str, Record | None])
        if record is None:
            self.dead_tests.add(test)
        else:
            self.crashes[test].append(record)
