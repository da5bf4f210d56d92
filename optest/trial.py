"""One run of one test: its settings, its random numbers, and the records that it gathers."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Literal
from unittest import SkipTest

from optest.errors import CheckFailed
from optest.lists import Lists
from optest.records import PATHS, PathName, Record


@dataclass(frozen=True)
class Settings:
    lists: Lists = field(default_factory=Lists)
    pir: Literal["listed", "all", "off"] = "listed"
    paths: tuple[PathName, ...] = PATHS
    place: str = "cpu"
    seed: int = 0
    exhaustive: bool = False
    strict: bool = False
    compat: bool = False
    run_crashes: bool = False
    timeout: float = 0.0  # seconds for each test; 0 is no limit
    lists_folder: str = ""  # as the results file names it


@dataclass
class Trial:
    test: str  # pytest's node id
    settings: Settings = field(default_factory=Settings)
    records: list[Record] = field(default_factory=list)
    last_call: list[Record] = field(default_factory=list)
    failures: list[CheckFailed] = field(default_factory=list)
    checks_started: int = 0
    crashes: Sequence[Record] = ()  # in earlier attempts at this test
    # Gets the record to write if the process dies next, and whether the test could bear that.
    announce: Callable[[Record | None, bool], None] = lambda record, bearable: None

    def seed_for(self, purpose: str) -> int:
        return _seed(self.settings.seed, self.test, purpose)

    def class_seed(self) -> int:
        """The same for all tests of a class, since any of them may be the one to set it up."""
        return _seed(self.settings.seed, "::".join(self.test.split("::")[:2]), "class")

    def next_check_seed(self) -> int:
        self.checks_started += 1
        return self.seed_for(f"check {self.checks_started}")

    def conclude(self) -> None:
        """The test method has returned. It may pass only if a comparison came out right."""
        if self.failures:  # something caught it: `subTest`, or the test itself
            raise self.failures[0]
        if any(record.status in ("passed", "known") for record in self.records):
            return
        reasons = dict.fromkeys(record.reason.partition("\n")[0] for record in self.records)
        raise SkipTest(f"nothing was compared: {'; '.join(reasons) or 'the test calls no check'}")


def _seed(run_seed: int, node_id: str, purpose: str) -> int:
    """It leaves out the file's folder, which changes with pytest's rootdir."""
    file, _, node = node_id.partition("::")
    key = f"{run_seed}/{PurePosixPath(file).stem}/{node}/{purpose}"
    return int.from_bytes(hashlib.sha256(key.encode()).digest()[:4], "little")
