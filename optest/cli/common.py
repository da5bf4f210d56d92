"""Arguments and output that several commands share."""

import sys
import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import msgspec

from optest.defects import Lists, read_lists
from optest.defects.layers import layers_of
from optest.errors import PADDLE_MISSING, BadFile, BadUsage, shortened
from optest.results.relisting import relisted
from optest.results.results import Results
from optest.results.text import printable
from optest.sandbox import CAN_FORK
from optest.suite import shipped_lists

DEFAULT_LISTS = Path("white_lists")
MAX_PRINTED_LINE = 20_000  # room for a hundred test ids
MAX_SECONDS, MAX_JOBS = 1_000_000, 1_024
SECONDS_ON_A_TERMINAL, SECONDS_BETWEEN_LINES = 0.1, 30  # of progress


def add_command(
    commands: Any, name: str, run: Callable[[Namespace], int], summary: str, **settings: Any
) -> ArgumentParser:
    parser: ArgumentParser = commands.add_parser(name, help=summary, **settings)
    parser.set_defaults(run=run)
    return parser


def add_results(parser: ArgumentParser) -> None:
    parser.add_argument(
        "results", nargs="+", type=Path, metavar="RESULTS", help="results files, or folders of them"
    )


def add_lists(parser: ArgumentParser, default: str = "the one that the run used") -> None:
    parser.add_argument(
        "--lists", type=Path, metavar="DIR", help=f"the lists folder (default: {default})"
    )


def lists_folder(given: Path | None, results: Results | None = None) -> Path:
    """The folder of `--lists`, or else the run's. It must exist, unless the run had none either."""
    used = {shard.run.lists for shard in results.shards} if results else set()
    if given is None and len(used) > 1:
        raise BadFile("the runs used different lists folders. Name one with --lists")
    folder = Path(given or min(used, default="") or DEFAULT_LISTS)
    if not folder.is_dir() and (given or used != {""}):
        raise BadFile(f"there is no lists folder {folder}. Name it with --lists")
    return folder


def own_lists(given: Path | None) -> Path:
    """For a command that runs operators. The default folder need not exist."""
    if given and not given.is_dir():
        raise BadUsage(f"--lists: {given} is not a folder")
    return given or DEFAULT_LISTS


def lists_beneath(results: Results) -> Path | None:
    return shipped_lists() if results.run.shipped else None


def lists_for(given: Path | None, results: Results) -> Lists:
    return read_lists(lists_folder(given, results), lists_beneath(results))


def layers_for(given: Path | None, results: Results) -> list[Path]:
    """The folders that `lists_for` reads."""
    return layers_of(lists_folder(given, results), *filter(None, [lists_beneath(results)]))


def as_judged(results: Results, lists: Lists) -> Results:
    # After `optest run`, what `accept` has listed counts at once, with no second run.
    return relisted(results, lists) if results.run.shipped and not results.run.command else results


def require_paddle() -> None:
    # Most commands do without Paddle, so the others import it late, after this.
    if find_spec("paddle") is None:
        raise BadUsage(PADDLE_MISSING)


def require_fork() -> None:
    if not CAN_FORK:
        raise BadUsage("this command needs a system that can fork, such as Linux or macOS")


def say(lines: Iterable[str]) -> None:
    for text in lines:
        for line in text.split("\n"):
            emit(printable(shortened(line, MAX_PRINTED_LINE)) + "\n")
    sys.stdout.flush()


def note(*lines: str) -> None:
    """Print on standard error, so that the output stays fit for a program or a file."""
    for line in lines:
        print(printable(line), file=sys.stderr, flush=True)


def warn(lines: Iterable[str]) -> None:
    note(*(f"warning: {line}" for line in lines))


def emit(text: str) -> None:
    """Print as UTF-8 whatever the locale, as a report that is redirected to a file must be."""
    sys.stdout.buffer.write(text.encode("utf-8", "backslashreplace"))


def emit_json(data: object) -> None:
    emit(msgspec.json.encode(data).decode() + "\n")


def parse_seconds(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) <= MAX_SECONDS:
            return float(text)
    raise ArgumentTypeError(f"{text} is not above 0 and at most {MAX_SECONDS:,} seconds")


def parse_jobs(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= MAX_JOBS):
        raise ArgumentTypeError(f"{text} is not from 1 to {MAX_JOBS:,}")
    return int(text)


class Progress:
    """One line on a terminal, which is rewritten. Elsewhere, a new line now and then."""

    def __init__(self) -> None:
        self._start = self._shown = time.monotonic()

    def show(self, text: str) -> None:
        now, is_terminal = time.monotonic(), sys.stderr.isatty()
        if now - self._shown > (SECONDS_ON_A_TERMINAL if is_terminal else SECONDS_BETWEEN_LINES):
            self._shown, line = now, printable(f"{now - self._start:.0f} s: {text}")
            self.clear()
            print(line, end="" if is_terminal else "\n", file=sys.stderr, flush=True)

    @staticmethod
    def clear() -> None:
        print("\r\x1b[K" * sys.stderr.isatty(), end="", file=sys.stderr, flush=True)
