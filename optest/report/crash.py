"""A process that dies says nothing, so it says beforehand what it is about to run."""

import time
from dataclasses import dataclass

import msgspec

from optest.records import Record
from optest.report.lines import Tested

SURE_SHARE_OF_TIMEOUT = 0.9  # the listener's clock starts a little after the test's


class Position(msgspec.Struct, frozen=True, omit_defaults=True):
    test: str = ""  # empty between tests
    timeout: float = 0.0
    record: Record | None = None  # what to write if the process dies here; None outside a check
    bearable: bool = False  # a crash here would not fail the test


@dataclass(frozen=True)
class Crash:
    test: str
    cause: str
    record: Record | None
    bearable: bool

    @property
    def lines(self) -> list[Record | Tested]:
        if (record := self.record) is None:
            return [Tested(self.test, "crashed", reason=self.cause)]
        return [record.but(reason=self.cause), Tested(self.test, "crashed", record.op, self.cause)]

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
        self._test_started = 0.0
        self._decode = msgspec.json.Decoder(Position).decode

    def hear(self, message: bytes) -> None:
        before, self._position = self._position, self._decode(message)
        if self._position.test != before.test:
            self._test_started = time.monotonic()

    def crash(self, cause: str = "the process died") -> Crash | None:
        """Call it once the process is gone. None if it was in no test."""
        at = self._position
        if 0 < SURE_SHARE_OF_TIMEOUT * at.timeout <= time.monotonic() - self._test_started:
            cause = f"timed out after {at.timeout:g} s"
        return Crash(at.test, cause, at.record, at.bearable) if at.test else None
