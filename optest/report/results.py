"""Writing the results file: JSON Lines, format 1."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from optest.errors import BadFile

FORMAT = 1

Line = Mapping[str, Any]


class ResultsWriter:
    """Lines reach the disk as they come, so a killed run keeps them; it has no "end" line."""

    def __init__(self, path: Path, run: Line) -> None:
        self.path = path
        self._run = {"type": "run", "format": FORMAT, **run}
        self._lines: list[Line] = []
        self._write(path, "w", [self._run])

    def add(self, lines: Sequence[Line]) -> None:
        self._lines += lines
        self._write(self.path, "a", lines)

    def finish(self, complete: bool) -> None:
        """Put the lines in order of test, so that the file is the same for any set of workers."""
        ordered = sorted(self._lines, key=lambda line: line["test"])
        scratch = self.path.with_name(f"{self.path.name}.sorted")
        self._write(scratch, "w", [self._run, *ordered, {"type": "end", "complete": complete}])
        scratch.replace(self.path)

    @staticmethod
    def _write(path: Path, mode: str, lines: Iterable[Line]) -> None:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open(mode, encoding="utf-8") as file:
                file.writelines(json.dumps(line) + "\n" for line in lines)
        except OSError as error:
            raise BadFile(f"cannot write the results to {path}: {error.strerror}") from None
