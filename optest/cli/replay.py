"""`optest replay`."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from optest.cli import observed
from optest.cli.common import add_command
from optest.errors import BadFile


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "replay", replay, "judge calls in PaddleAPITest's format")
    parser.add_argument("file", type=Path, metavar="FILE", help="one call a line")
    observed.add_options(parser)


def replay(options: Namespace) -> int:
    from optest.replay.lines import numbered_lines

    if not (lines := numbered_lines(options.file)):
        raise BadFile(f"{options.file} has no line to replay")
    if options.file.resolve() == options.results.resolve():
        raise BadFile(f"the results would be written over {options.file}")
    with observed.open_session(options, paths=["eager"]) as session:
        from optest.replay.source import Replay

        (source := Replay(session)).judge(options.file.name, lines)
    return observed.conclude(session, [source.summary()])
