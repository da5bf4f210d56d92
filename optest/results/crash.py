"""The crash of a pytest process, in which a plain `OpTest` runs its operators.

As a sandbox does, it keeps its `Position` in a file. xdist's controller reads that after a death,
or else this module does, as a program that outlives pytest. Its arguments are that file and the
results file.
"""

import os
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import msgspec

from optest.records import Record
from optest.results.lines import Tested
from optest.results.text import printable
from optest.results.writing import append_lines
from optest.sandbox import TIMED_OUT, read_position, write_position

SURE_SHARE_OF_TIMEOUT = 0.9  # a file's time is coarse


class Position(msgspec.Struct, frozen=True, omit_defaults=True):
    test: str = ""  # empty between tests
    timeout: float = 0.0
    seconds_into_test: float = 0.0
    record: Record | None = None  # what to write if the process dies here; None outside a check


@dataclass(frozen=True)
class Crash:
    test: str
    cause: str
    record: Record | None = None  # with the cause as its reason
    is_one_run: bool = False  # that run was at fault, and not a test that is slow throughout

    @property
    def lines(self) -> list[Record | Tested]:
        if self.record is None:
            return [Tested(self.test, "crashed", reason=self.cause)]
        return [
            self.record,
            Tested(self.test, "crashed", self.record.op, self.cause, cut_short=True),
        ]

    def __str__(self) -> str:
        if (record := self.record) is None:
            return f"{self.cause}, outside any check"
        return (
            f"{record.op}: {record.check} check{record.variant_suffix} crashed on {record.path}, "
            f"{record.dtype} on {record.place}: {self.cause}"
        )


class PositionFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._descriptor = os.open(path, os.O_RDWR | os.O_CREAT)

    def write(self, position: bytes) -> None:
        write_position(self._descriptor, position)

    def close(self) -> None:
        os.close(self._descriptor)

    def crash(self, cause: str = "the process died") -> Crash | None:
        """Call it once the process is gone. None if it was in no test."""
        at = msgspec.json.decode(read_position(self._descriptor) or b"{}", type=Position)
        silence, is_one_run = time.time() - self.path.stat().st_mtime, True
        if 0 < SURE_SHARE_OF_TIMEOUT * at.timeout <= at.seconds_into_test + silence:
            cause, is_one_run = f"{TIMED_OUT} {at.timeout:g} s", silence >= at.timeout / 2
        if (record := at.record) is None:
            return Crash(at.test, cause) if at.test else None
        return Crash(at.test, cause, with_cause(record, cause), is_one_run)


def with_cause(announced: Record, cause: str) -> Record:
    is_known = announced.status == "known"
    return announced.replace(reason=f"{announced.reason}\ncrashed: {cause}" if is_known else cause)


def main() -> None:
    positions, results = map(Path, sys.argv[1:])
    crash = PositionFile(positions).crash()
    positions.unlink()
    if crash:
        append_lines(results, crash.lines)
        advice = "With -n, a crash costs only its own test."
        print(printable(f"\noptest: CRASHED {crash.test}\n{crash}\n{advice}"), file=sys.stderr)
