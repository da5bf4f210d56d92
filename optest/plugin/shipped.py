"""How pytest runs the suite that ships in the package, for `optest run`.

The arguments name no file of the package. Each process finds its own copy, so a worker on another
machine may have it in another folder. That folder is the rootdir, and the tests' ids are those of
the repository.
"""

import math
import os
import sys
from collections.abc import Sequence

import pytest

from optest.names import split_names
from optest.plugin.options import SHIPPED, SHIPPED_DEFAULTS, as_word, parse_operators
from optest.suite import case_files, shipped_cases, shipped_root

CASES = "cases"
OPERATORS_IN_A_FILE = 4  # on average
# The folder may hold the user's own project, whose ini file and conftests are not for this suite.
_APART = [f"--config-file={os.devnull}", "--rootdir=.", "--noconftest", "--no-header"]
_APART += ["--import-mode=importlib", f"--override-ini=testpaths={CASES}"]
_APART += ["-p", "no:logging", "-p", "no:hypothesispytest", "-p", "no:anyio"]


def pytest_arguments(given: Sequence[str]) -> list[str]:
    """Of two values for one option the later one counts, so the user's come last."""
    has_workers = any(word.startswith("--tx") for word in given)
    return [
        SHIPPED,
        *_APART,
        "--assert=plain",  # pytest would keep the rewritten modules in the package
        f"--override-ini=cache_dir={os.path.abspath(os.path.join('.optest', 'cache'))}",
        "--dist=load" if has_workers else "--numprocesses=auto",
        *(as_word(name, value) for name, value in SHIPPED_DEFAULTS.items()),
        *given,
    ]


def adopt_the_suite(config: pytest.Config) -> None:
    config._rootpath = shipped_root()
    sys.path.insert(0, str(config.rootpath))  # the cases import each other
    # pytest would print each id as a long way from the current folder.
    config.cwd_relative_nodeid = lambda nodeid: nodeid  # type: ignore[method-assign]


def worker_count(config: pytest.Config) -> int:
    """For `-n auto`. Each worker has to import Paddle and the cases, which pays only for much work.

    The CPU needs none to survive a crash, since its checks run in a sandbox.
    """
    option = config.option
    words = [name for word in option.file_or_dir for name in split_names(word)]
    tests = [word for word in words if word.partition("/")[0] == CASES and "::" not in word]
    files = sum(len(case_files(shipped_root() / each)) for each in tests)
    operators = len(words) - len(tests) + len(option.optest_op or ())
    if not operators and not files:
        files = len(case_files(shipped_cases()))
    work = (operators or files * OPERATORS_IN_A_FILE) * (4 if option.optest_depth == "full" else 1)
    count = min(os.cpu_count() or 1, math.isqrt(work // 2))
    return count if count > 1 else int(option.optest_place not in (None, "cpu"))


def choose_tests(config: pytest.Config) -> None:
    """An argument is a test, a file or a folder if it starts with `cases/`, or else an operator."""
    words, option = config.option.file_or_dir, config.option
    tests = [word for word in words if word.partition("/")[0] == CASES]
    config.args = [f"{config.rootpath}/{test}" for test in tests or [CASES]]
    for word in (word for word in words if word not in tests):
        if "/" in word or "::" in word or word.endswith(".py") or not word.strip(", "):
            raise pytest.UsageError(
                f"{word!r} is no operator, and no test of the suite, whose ids start with "
                f"{CASES}/. Run your own cases with pytest"
            )
        option.optest_op = [*(option.optest_op or ()), *parse_operators(word)]
