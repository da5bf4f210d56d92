"""The `optest` command. Exit 0 is fine, 1 is a failed gate or a finding, 2 is bad input."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence

from optest.errors import MAX_MESSAGE, BadInput, shortened
from optest.results.text import printable


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        options = _parse(arguments)
        status = int(options.run(options))
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("optest: interrupted", file=sys.stderr)
        return 128 + signal.SIGINT
    except BadInput as error:
        return _refuse(str(error))
    except BrokenPipeError:  # as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:  # even to ask about a path fails, if its name is too long
        return _refuse(f"{error.filename or 'the output'}: {error.strerror}")
    except MemoryError:  # files within the limits can still be too much for a small machine
        return _refuse("there is not enough memory for these files")
    return status


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    # Here, because they take long enough to load for a Ctrl-C to come.
    from optest.cli import (
        defects,
        definitions,
        fuzz,
        lists,
        model,
        ops,
        replay,
        repro,
        results,
        run,
    )

    parser = argparse.ArgumentParser(prog="optest", description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (run, model, defects, results, repro, replay, fuzz, lists, ops, definitions):
        module.add_commands(commands)
    parser.set_defaults(words=sys.argv[1:] if arguments is None else list(arguments))
    return parser.parse_args(arguments)


def _refuse(message: str) -> int:
    print(printable(f"optest: {shortened(message, MAX_MESSAGE)}"), file=sys.stderr)
    return 2
