"""Writing the results file."""

import glob
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from optest.errors import BadFile
from optest.records import Record
from optest.results.lines import Collected, End, Line, Run, Tested
from optest.summaries import CallSummary

_BESIDE = ".displaced-"
_encode_lines = msgspec.json.Encoder().encode_lines


class ResultsWriter:
    """Writes each line to the disk as it comes, so that a killed run keeps it."""

    def __init__(self, path: Path, run: Run, collected: Collected) -> None:
        self.path = path
        self._run, self._collected = run, collected
        self._lines: list[Record | Tested] = []
        with _naming(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            for old in (path, *files_beside(path)):
                with suppress(OSError):  # a file of its own, unless the folder is read-only
                    old.unlink()
            self._file = path.open("wb")
        self._write([run, collected])

    def add(self, lines: Sequence[Record | Tested]) -> None:
        self._lines += lines
        self._write(lines)

    def _write(self, lines: Sequence[Line]) -> None:
        with _naming(self.path):
            self._file.write(_encode(lines))
            self._file.flush()

    def finish(
        self, complete: bool, left_out: dict[str, list[str]], maybe_skipped: Sequence[str] = ()
    ) -> End:
        """Put the lines in order of test, so that the file is the same for any set of workers."""
        ordered = sorted(self._lines, key=lambda line: line.test)
        run = msgspec.structs.replace(self._run, finished=True)
        end = End(complete, len(ordered), left_out, tuple(maybe_skipped))
        scratch = self.path.with_name(f"{self.path.name}.{os.getpid()}.sorted")
        with _naming(self.path), self._file, ExitStack() as cleanup:
            cleanup.callback(scratch.unlink, missing_ok=True)
            scratch.write_bytes(_encode([run, self._collected, *ordered, end]))
            if self.path.exists() and not os.path.samestat(
                self.path.stat(), os.fstat(self._file.fileno())
            ):
                self.path = self.path.with_name(f"{self.path.name}{_BESIDE}{os.getpid()}.jsonl")
            scratch.replace(self.path)
        return end

    def close(self) -> None:
        with suppress(OSError):  # a full disk has been reported where the write failed
            self._file.close()


def _encode(lines: Sequence[Line]) -> bytes:
    """The checks of one call share a line that describes it."""
    written: list[Any] = []
    call = None
    for line in lines:
        if isinstance(line, Record):
            if line.call != call:
                written.append(msgspec.Raw(call) if (call := line.call) else CallSummary())
            line = line.replace(call=msgspec.UNSET)
        written.append(line)
    return _encode_lines(written)


def files_beside(path: Path) -> list[Path]:
    """The results of runs that were still going when a later run took `path` for its own."""
    return sorted(path.parent.glob(f"{glob.escape(path.name)}{_BESIDE}*.jsonl"))


def append_lines(path: Path, lines: Sequence[Line]) -> None:
    with _naming(path), path.open("ab") as file:
        file.write(_encode(lines))


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BadFile(f"cannot write the results to {path}: {error.strerror}") from None
