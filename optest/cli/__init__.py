"""The `optest` command. Exit 0 is fine, 1 is a failed gate or a finding, 2 is bad input."""

import argparse
import sys
from collections.abc import Sequence

from optest.cli import lists
from optest.errors import BadFile


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="optest", description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    lists.add_commands(commands)
    options = parser.parse_args(arguments)
    try:
        return int(options.run(options))
    except BadFile as error:
        print(f"optest: {error}", file=sys.stderr)
        return 2
