"""A process that dies says nothing, so it says beforehand what it is about to run.

Under xdist the controller listens. Otherwise this module does, as a program that outlives pytest:
its argument is the results file, and its input is one `Position` a line.
"""

import sys
import time
from dataclasses import dataclass
from pathlib import Path

import msgspec

from optest.records import Record
from optest.report.lines import Tested
from optest.report.text import printable
from optest.report.writing import write_lines

SURE_SHARE_OF_TIMEOUT = 0.9  # the listener's clock starts a little after the test's


class Position(msgspec.Struct, frozen=True, omit_defaults=True):
    test: str = ""  # empty between tests
    timeout: float = 0.0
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
        return [self.record, Tested(self.test, "crashed", self.record.op, self.cause)]

    def __str__(self) -> str:
        if (record := self.record) is None:
            return f"{self.cause}, outside any check"
        variant = f" ({record.variant})" if record.variant else ""
        return (
            f"{record.op}: {record.check} check{variant} crashed on {record.path}, "
            f"{record.dtype} on {record.place}: {self.cause}"
        )


class Listener:
    """Follows one process."""

    def __init__(self) -> None:
        self._position = Position()
        self._test_started = self._last_heard = 0.0
        self._decode = msgspec.json.Decoder(Position).decode

    def hear(self, message: bytes) -> None:
        before, self._position = self._position, self._decode(message)
        self._last_heard = time.monotonic()
        if self._position.test != before.test:
            self._test_started = self._last_heard

    def crash(self, cause: str = "the process died") -> Crash | None:
        """Call it once the process is gone. None if it was in no test."""
        at, now, is_one_run = self._position, time.monotonic(), True
        if 0 < SURE_SHARE_OF_TIMEOUT * at.timeout <= now - self._test_started:
            cause = f"timed out after {at.timeout:g} s"
            is_one_run = now - self._last_heard >= at.timeout / 2
        if (record := at.record) is None:
            return Crash(at.test, cause) if at.test else None
        reason = f"{record.reason}\ncrashed: {cause}" if record.status == "known" else cause
        return Crash(at.test, cause, record.replace(reason=reason), is_one_run)


def main() -> None:
    listener = Listener()
    for line in sys.stdin.buffer:
        listener.hear(line)
    if crash := listener.crash():
        write_lines(Path(sys.argv[1]), "ab", crash.lines)
        advice = "With -n, a crash costs only its own test."
        print(printable(f"\noptest: CRASHED {crash.test}\n{crash}\n{advice}"), file=sys.stderr)


if __name__ == "__main__":
    main()
