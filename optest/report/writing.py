"""Writing the results file."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from optest.errors import BadFile
from optest.records import Record
from optest.report.lines import Collected, End, Line, Run, Tested


class ResultsWriter:
    """Lines reach the disk as they come, so a killed run keeps them."""

    def __init__(self, path: Path, run: Run, collected: Collected) -> None:
        self.path = path
        self._run, self._collected = run, collected
        self._lines: list[Record | Tested] = []
        write_lines(path, "wb", [run, collected])

    def add(self, lines: Sequence[Record | Tested]) -> None:
        self._lines += lines
        write_lines(self.path, "ab", lines)

    def finish(
        self, complete: bool, left_out: dict[str, list[str]], maybe_skipped: Sequence[str] = ()
    ) -> End:
        """Put the lines in order of test, so that the file is the same for any set of workers."""
        ordered = sorted(self._lines, key=lambda line: line.test)
        run = msgspec.structs.replace(self._run, finished=True)
        end = End(complete, len(ordered), left_out, tuple(maybe_skipped))
        scratch = self.path.with_name(f"{self.path.name}.sorted")
        write_lines(scratch, "wb", [run, self._collected, *ordered, end])
        scratch.replace(self.path)
        return end


def write_lines(path: Path, mode: str, lines: Sequence[Line]) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open(mode) as file:
            file.write(msgspec.json.Encoder().encode_lines(lines))
    except OSError as error:
        raise BadFile(f"cannot write the results to {path}: {error.strerror}") from None
