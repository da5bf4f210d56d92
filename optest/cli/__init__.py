"""The `optest` command. Exit 0 is fine, 1 is a failed gate or a finding, 2 is bad input."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from optest.errors import MAX_MESSAGE, BadInput, shortened
from optest.results.text import printable

MODULES = (
    "run",
    "affected",
    "model",
    "trace",
    "defects",
    "results",
    "repro",
    "replay",
    "fuzz",
    "lists",
    "ops",
    "definitions",
)


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        options = _parse(list(sys.argv[1:] if arguments is None else arguments))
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


def _parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="optest", description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    # They take long to load. So a command that is named as its module needs no other.
    for name in [name for name in MODULES if name in words[:1]] or MODULES:
        import_module(f"{__name__}.{name}").add_commands(commands)
    parser.set_defaults(words=words)
    return parser.parse_args(words)


def _refuse(message: str) -> int:
    print(printable(f"optest: {shortened(message, MAX_MESSAGE)}"), file=sys.stderr)
    return 2
