"""The `optest` command. Exit 0 is fine, 1 is a failed gate or a finding, 2 is bad input."""

import argparse
import os
import sys
from collections.abc import Sequence

from optest.cli import definitions, lists, ops, results
from optest.errors import BadFile, BadUsage
from optest.report.text import printable


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="optest", description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (results, lists, ops, definitions):
        module.add_commands(commands)
    options = parser.parse_args(arguments)
    try:
        status = int(options.run(options))
        sys.stdout.flush()
    except (BadFile, BadUsage) as error:
        print(printable(f"optest: {error}"), file=sys.stderr)
        return 2
    except BrokenPipeError:  # as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return status
