"""`optest affected`."""

import gc
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from optest.cli.common import add_command, note, say
from optest.errors import BadUsage
from optest.results.text import some

if TYPE_CHECKING:
    from optest.affected.choice import Choice


def add_commands(commands: Any) -> None:
    summary = "list the operators that a change of Paddle's source can affect"
    parser = add_command(commands, "affected", affected, summary)
    add_range(parser, required=True)
    parser.add_argument(
        "files", nargs="*", type=Path, metavar="FILE", help="these files or folders, as a whole"
    )
    parser.add_argument("--explain", action="store_true", help="show what leads to each operator")


def add_range(parser: ArgumentParser, required: bool) -> None:
    parser.add_argument(
        "--source", type=Path, required=required, metavar="CHECKOUT", help="Paddle's source"
    )
    parser.add_argument(
        "--since", metavar="REF", help="all changes since the checkout left REF, committed or not"
    )


def affected(options: Namespace) -> int:
    choice = choice_for(options.source, options.since, options.files)
    say(_explained(choice) if options.explain else choice.chains)
    return 0


def choice_for(source: Path, since: str | None, files: list[Path]) -> "Choice":
    """Notes go to standard error, so that the output is only names."""
    from optest.affected.choice import choose

    if (since is None) == (not files):
        raise BadUsage("give either --since REF or the files that have changed")
    gc.disable()  # nothing that is read becomes garbage
    try:
        choice = choose(source, since, files)
    finally:
        gc.enable()
    if why := choice.why_everything:
        note(f"Every operator is chosen: {why.reason}.", *_indented(why.chain))
    if choice.not_run:
        note(f"No case runs {some(choice.not_run)}.")
    if not choice.chains:
        note("No operator is affected.")
    return choice


def _explained(choice: "Choice") -> Iterator[str]:
    for name, chain in choice.chains.items():
        yield name
        yield from _indented(chain)


def _indented(chain: Sequence[str]) -> list[str]:
    return [f"  {'-> ' if index else '   '}{link}" for index, link in enumerate(chain)]
