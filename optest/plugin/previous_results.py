"""Set the last run's results aside, so that they cannot pass a gate for a run that dies early."""

from contextlib import suppress
from pathlib import Path


class PreviousResults:
    """They are set aside at once, and come back if the run has nothing to do with optest."""

    def __init__(self, path: Path | None) -> None:
        self._path = path if path and path.is_file() else None
        self.is_claimed = False  # a session has started, and its controller decides
        if self._path:
            try:
                self._path.replace(_aside(self._path))
            except OSError:  # the folder is read-only, and the file may not be
                with suppress(OSError):
                    self._path.write_bytes(b"")

    def bring_back_unless_claimed(self) -> None:
        if not self.is_claimed:
            self.bring_back()

    def bring_back(self) -> None:
        path, self._path = self._path, None
        if path and _aside(path).is_file() and not path.exists():
            _aside(path).replace(path)


def discard(results: Path) -> None:
    with suppress(OSError):
        _aside(results).unlink()


def _aside(results: Path) -> Path:
    return results.with_name(f"{results.name}.previous")
