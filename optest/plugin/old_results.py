"""A run that dies before it collects must not leave the last run's results to pass a gate."""

import traceback
from contextlib import suppress
from pathlib import Path


def set_aside(results: Path) -> None:
    is_worker = any(
        frame.f_globals.get("__name__") == "__channelexec__"  # its config does not say so yet
        for frame, _ in traceback.walk_stack(None)
    )
    if not is_worker and results.is_file():
        with suppress(OSError):  # then it cannot be written either, which is reported
            results.replace(_aside(results))


def bring_back(results: Path) -> None:
    """For a run that turns out to have nothing to do with optest."""
    if _aside(results).is_file() and not results.exists():
        _aside(results).replace(results)


def discard(results: Path) -> None:
    with suppress(OSError):
        _aside(results).unlink()


def _aside(results: Path) -> Path:
    return results.with_name(f"{results.name}.previous")
