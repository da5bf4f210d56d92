"""The `--optest-*` options."""

import argparse
import os
import shlex
from pathlib import Path
from typing import Any

import pytest

from optest.defects import Lists, read_lists
from optest.engine.paths import default_paths, path_names, paths_named
from optest.errors import BadFile
from optest.names import split_names
from optest.results.results import command_to_run
from optest.settings import Settings
from optest.suite import shipped_lists

MAX_TIMEOUT = 1_000_000
SHIPPED = "--optest-shipped"  # `optest run` passes it, and has other defaults
SHIPPED_DEFAULTS = {"pir": "all", "paths": tuple(path_names()), "timeout": 120.0}


def parse_paths(text: str) -> tuple[str, ...]:
    try:
        return paths_named(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def parse_operators(text: str) -> list[str]:
    """A function goes by its last part, so `paddle.linalg.svd` and `api.svd` are `svd`."""
    if not (names := split_names(text)):
        raise argparse.ArgumentTypeError("it names no operator")
    return [name.rpartition(".")[2].lstrip("_") for name in names]


def _shard(text: str) -> tuple[int, int]:
    part, _, count = (each.strip() for each in text.partition("/"))
    if not (part.isdecimal() and count.isdecimal() and 1 <= int(part) <= int(count)):
        raise argparse.ArgumentTypeError(f"{text!r} is not I/N with I from 1 to N, as in 2/4")
    return int(part), int(count)


def _seconds(text: str) -> float:
    if not 0 <= float(text) <= MAX_TIMEOUT:
        raise argparse.ArgumentTypeError(f"{text} is not from 0 to {MAX_TIMEOUT:,} seconds")
    return float(text)


_FLAG = {"action": "store_true", "default": False}
OPTIONS: dict[str, dict[str, Any]] = {
    "lists": {"metavar": "DIR", "help": "the lists folder (default: white_lists/ in the rootdir)"},
    "results": {"metavar": "FILE", "help": "default: .optest/results.jsonl in the rootdir"},
    "pir": {
        "choices": ["listed", "all", "off"],
        "default": "listed",
        "help": "which cases take the translated path; only listed ones gate (default: listed)",
    },
    "paths": {
        "type": parse_paths,
        "metavar": "PATH,...",
        "help": f"the paths to run, or `all` (default: {','.join(default_paths())})",
    },
    "op": {
        "type": parse_operators,
        "action": "extend",
        "metavar": "NAME,...",
        "help": "only these operators, by kernel, legacy or API name",
    },
    "depth": {
        "choices": ["standard", "full"],
        "default": "standard",
        "help": "`full` gives each sweep its costly items too (default: standard)",
    },
    "run-id": {"metavar": "ID", "help": "a name for this run, which `optest gate` can demand"},
    "shard": {"type": _shard, "metavar": "I/N", "help": "one of N parts of about equal time"},
    "place": {"metavar": "PLACE", "help": "where operators run (default: cpu; compat: as Paddle)"},
    "seed": {"type": int, "default": 0, "metavar": "N", "help": "for every random number"},
    "grad": {
        "choices": ["fast", "exhaustive"],
        "default": "fast",
        "help": "test gradients along random directions, or element by element (default: fast)",
    },
    "timeout": {
        "type": _seconds,
        "default": 0.0,
        "metavar": "SECONDS",
        "help": "end a test that takes longer, and record it as crashed (default: no limit)",
    },
    "run-crashes": {**_FLAG, "help": "also run the checks that are known to crash"},
    "compat": {**_FLAG, "help": "run tests that were written for Paddle's in-tree op_test.py"},
    "strict": {**_FLAG, "help": "also fail on what is otherwise only reported"},
}


def add_options(parser: pytest.Parser) -> None:
    group = parser.getgroup("optest", "PaddlePaddle operator checks")
    for name, keywords in OPTIONS.items():
        group.addoption(f"--optest-{name}", **keywords)
    group.addoption(SHIPPED, action="store_true", help=argparse.SUPPRESS)


def is_asked_for(config: pytest.Config) -> bool:
    """Whether the command line has an option of ours. Otherwise the run may be none of ours."""
    return any(str(word).startswith("--optest-") for word in config.invocation_params.args)


def read_settings(config: pytest.Config) -> Settings:
    option, folder = config.option, _lists_folder(config)
    try:
        lists = read_lists(folder, shipped_lists() if option.optest_shipped else None)
        unreadable = ""
    except BadFile as error:
        if is_asked_for(config) or option.optest_compat:
            raise pytest.UsageError(str(error)) from None
        lists, unreadable = Lists(), str(error)
    return Settings(
        lists=lists,
        unreadable_lists=unreadable,
        shipped=option.optest_shipped,
        pir=option.optest_pir,
        paths=option.optest_paths or default_paths(),
        operators=tuple(option.optest_op or ()),
        place=option.optest_place or "cpu",
        place_is_given=bool(option.optest_place),
        seed=option.optest_seed,
        depth=option.optest_depth,
        exhaustive=option.optest_grad == "exhaustive",
        compat=option.optest_compat,
        strict=option.optest_strict,
        run_crashes=option.optest_run_crashes,
        timeout=option.optest_timeout,
        lists_folder=os.path.relpath(folder, config.invocation_params.dir)
        if folder.is_dir()
        else "",
    )


def results_path(config: pytest.Config, given: str | None) -> Path:
    return _given_path(config, given) or _home(config) / ".optest" / "results.jsonl"


def rerun_command(item: pytest.Item) -> str:
    """The command that repeats one test, from the folder that pytest was started in."""
    config, shipped = item.config, item.config.option.optest_shipped
    file = os.path.relpath(item.path, config.invocation_params.dir)
    test = item.nodeid if shipped else f"{file}::{item.nodeid.partition('::')[2]}"
    options = rerun_options(config) + ["--runxfail"] * config.getoption("runxfail", False)
    results = results_path(config, config.option.optest_results)
    return shlex.join(command_to_run(test, options, shipped, results))


def rerun_options(config: pytest.Config) -> list[str]:
    defaults = {name: keywords.get("default") for name, keywords in OPTIONS.items()}
    defaults |= SHIPPED_DEFAULTS if config.option.optest_shipped else {}
    names = (name for name in OPTIONS if name not in ("results", "op", "shard", "run-id"))
    values = {name: config.getoption(f"--optest-{name}") for name in names}
    return [as_word(name, value) for name, value in values.items() if value != defaults[name]]


def as_word(name: str, value: object) -> str:
    if isinstance(value, tuple):
        value = "all" if value == tuple(path_names()) else ",".join(value)
    return f"--optest-{name}" if value is True else f"--optest-{name}={value}"


def _home(config: pytest.Config) -> Path:
    """Where the user's lists and results are, unless an option says otherwise."""
    is_shipped = config.known_args_namespace.optest_shipped
    return config.invocation_params.dir if is_shipped else config.rootpath


def _lists_folder(config: pytest.Config) -> Path:
    folder = _given_path(config, config.option.optest_lists)
    if folder is not None and not folder.is_dir():
        raise pytest.UsageError(f"--optest-lists: {folder} is not a folder")
    return folder or _home(config) / "white_lists"


def _given_path(config: pytest.Config, given: str | None) -> Path | None:
    return None if given is None else config.invocation_params.dir / Path(given).expanduser()
