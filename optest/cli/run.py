"""`optest run`."""

import gc
import os
import sys
from argparse import REMAINDER, ArgumentParser, Namespace
from itertools import takewhile
from pathlib import Path
from typing import Any

from optest.cli.affected import add_range, choice_for
from optest.cli.common import add_command, note, require_paddle, say
from optest.errors import BadUsage
from optest.results.text import counted, some

HELP = """usage: optest run [OP ...] [PYTEST OPTIONS]
       optest run --source CHECKOUT (--since REF | FILE ...) [PYTEST OPTIONS]

Run the suite that ships in the package, on every path, with a worker for each core.
The results go to .optest/results.jsonl. Your own white_lists/ is layered on the suite's lists.

  optest run                          every operator, on the CPU
  optest run relu paddle.linalg.svd   two operators, by kernel, legacy or API name
  optest run cases/linalg             a folder, a file or a test of the suite
  optest run --optest-place=npu -n2   on a device, with two workers
  optest run --source . --since main  what `optest affected` chooses for a change of Paddle

`pytest --help` lists the options."""
SMOKE_TEST = "erf"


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
    arguments = _with_affected_operators(options.arguments)
    gc.disable()  # all that is loaded lives to the end. The plugin enables it once it has collected
    try:
        import pytest

        from optest.plugin.shipped import pytest_arguments

        status = pytest.main(pytest_arguments(arguments))
    finally:
        gc.enable()
    if status == pytest.ExitCode.OK:
        return 0
    return 1 if status in (pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.INTERRUPTED) else 2


def _with_affected_operators(words: list[str]) -> list[str]:
    """The arguments for pytest, in which a change of Paddle's source has become its operators."""
    parser = ArgumentParser("optest run", add_help=False, allow_abbrev=False)
    add_range(parser, required=False)
    change, others = parser.parse_known_args(words)
    if change.source is None:
        if change.since is not None:
            raise BadUsage("--since needs --source CHECKOUT")
        return words
    files = [Path(word) for word in takewhile(lambda word: not word.startswith("-"), others)]
    choice, others = choice_for(change.source, change.since, files), others[len(files) :]
    if choice.why_everything:
        return others
    chosen = _having_cases(list(choice.chains))
    if without := [name for name in choice.chains if name not in chosen]:
        note(f"The suite has no case of {some(without, 20)}.")
    if chosen:
        note(f"Running {counted(len(chosen), 'operator')}: {some(chosen, 20)}.")
    else:  # or the gate would find no results, or those of the run before
        note(f"Running only {SMOKE_TEST}, to show that the build works.")
    return [f"--optest-op={','.join(chosen or [SMOKE_TEST])}", *others]


def _having_cases(names: list[str]) -> list[str]:
    from optest.affected.cases import suite_cases
    from optest.runtime.kernels import operator_names

    known = set().union(*(operator_names(case.op_type) for case in suite_cases()))
    return [name for name in names if name in known or name.startswith("api.")]
