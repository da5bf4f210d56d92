"""`optest run`."""

import gc
import os
import sys
from argparse import REMAINDER, Namespace
from typing import Any

from optest.cli.common import add_command, require_paddle, say

HELP = """usage: optest run [OP ...] [PYTEST OPTIONS]

Run the suite that ships in the package, on every path, with a worker for each core.
The results go to .optest/results.jsonl. Your own white_lists/ is layered on the suite's lists.

  optest run                          every operator, on the CPU
  optest run relu paddle.linalg.svd   two operators, by kernel, legacy or API name
  optest run cases/linalg             a folder, a file or a test of the suite
  optest run --optest-place=npu -n2   on a device, with two workers

`pytest --help` lists the options."""


def add_commands(commands: Any) -> None:
    # No argument is an option of this parser: they are all for pytest.
    summary = "run the suite that ships in the package"
    parser = add_command(commands, "run", run, summary, add_help=False, prefix_chars="\0")
    parser.add_argument("arguments", nargs=REMAINDER)


def run(options: Namespace) -> int:
    if {"-h", "--help"}.intersection(options.arguments):
        say([HELP])
        return 0
    require_paddle()
    sys.dont_write_bytecode, os.environ["PYTHONDONTWRITEBYTECODE"] = True, "1"  # into the package
    gc.disable()  # all that is loaded lives to the end. The plugin enables it once it has collected
    try:
        import pytest

        from optest.plugin.shipped import pytest_arguments

        status = pytest.main(pytest_arguments(options.arguments))
    finally:
        gc.enable()
    if status == pytest.ExitCode.OK:
        return 0
    return 1 if status in (pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.INTERRUPTED) else 2
