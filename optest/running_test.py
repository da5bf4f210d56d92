"""A test while it runs: its settings, its random numbers, and the records that it gathers."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from unittest import SkipTest

from optest.errors import CheckFailed
from optest.records import Record
from optest.report.failure import describe_failure
from optest.settings import Settings


@dataclass
class RunningTest:
    id: str  # pytest's node id
    settings: Settings = field(default_factory=Settings)
    crashes: Sequence[Record] = ()  # of earlier attempts at this test
    announce: Callable[[Record | None], None] = lambda record: None  # see `engine.run`
    records: list[Record] = field(default_factory=list)
    failed: list[Sequence[Record]] = field(default_factory=list)  # the records of each such call
    checks_started: int = 0
    reached_its_end: bool = False
    left_out_a_check: bool = False  # because of `--optest-op`

    def seed_for(self, purpose: str) -> int:
        return _seed(self.settings.seed, self.id, purpose)

    def class_seed(self) -> int:
        """The same for all tests of a class, since any of them may be the one to set it up."""
        return _seed(self.settings.seed, "::".join(self.id.split("::")[:2]), "class")

    def next_check_seed(self) -> int:
        self.checks_started += 1
        return self.seed_for(f"check {self.checks_started}")

    def add(self, records: Sequence[Record]) -> None:
        """Keep the records of one call of a check, and raise if any of them gates."""
        self.records += records
        if any(record.is_gating_failure for record in records):
            self.failed.append(records)
            problems = (p for record in records if record.gating for p in record.problems)
            raise CheckFailed(
                describe_failure([records]), next((p.exception for p in problems), "")
            )

    def conclude(self) -> None:
        """The test method has returned. It may pass only if a comparison came out right."""
        self.reached_its_end = True
        if self.failed:  # something caught the error: a sweep, `subTest`, or the test itself
            raise CheckFailed(describe_failure(self.failed))
        if any(record.status in ("passed", "known") for record in self.records):
            return
        reasons = dict.fromkeys(record.explanation.partition("\n")[0] for record in self.records)
        otherwise = "not in --optest-op" if self.left_out_a_check else "the test calls no check"
        raise SkipTest(f"nothing was compared: {'; '.join(reasons) or otherwise}")


def _seed(run_seed: int, node_id: str, purpose: str) -> int:
    """It leaves out the file's folder, which changes with pytest's rootdir."""
    file, _, node = node_id.partition("::")
    key = f"{run_seed}/{PurePosixPath(file).stem}/{node}/{purpose}"
    return int.from_bytes(hashlib.sha256(key.encode()).digest()[:4], "little")
