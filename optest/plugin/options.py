"""The `--optest-*` options."""

import argparse
import os
import shlex
from pathlib import Path
from typing import Any

import pytest

from optest.errors import BadFile, hint
from optest.lists import read_lists
from optest.paths import default_paths, path_names
from optest.settings import Settings

MAX_TIMEOUT = 1_000_000


def _paths(text: str) -> tuple[str, ...]:
    names, valid = text.replace(",", " ").split(), path_names()
    if names == ["all"]:
        return tuple(valid)
    for name in names or [text]:
        if name not in valid:
            raise argparse.ArgumentTypeError(f"there is no path {name!r}. {hint(name, valid)}")
    return tuple(names)


def _operators(text: str) -> list[str]:
    """A function goes by its last part, so `paddle.linalg.svd` and `api.svd` are `svd`."""
    if not (names := text.replace(",", " ").split()):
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


OPTIONS: dict[str, dict[str, Any]] = {
    "lists": {"metavar": "DIR", "help": "the lists folder (default: white_lists/ in the rootdir)"},
    "results": {"metavar": "FILE", "help": "default: .optest/results.jsonl in the rootdir"},
    "pir": {
        "choices": ["listed", "all", "off"],
        "default": "listed",
        "help": "which cases take the translated path; only listed ones gate (default: listed)",
    },
    "paths": {
        "type": _paths,
        "metavar": "PATH,...",
        "help": f"the paths to run, or `all` (default: {','.join(default_paths())})",
    },
    "op": {
        "type": _operators,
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
    "place": {"default": "cpu", "metavar": "PLACE", "help": "where operators run (default: cpu)"},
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
    "run-crashes": {
        "action": "store_true",
        "default": False,
        "help": "also run the checks that are known to crash",
    },
    "compat": {
        "action": "store_true",
        "default": False,
        "help": "run tests that were written for Paddle's in-tree op_test.py",
    },
    "strict": {
        "action": "store_true",
        "default": False,
        "help": "also fail on what is otherwise only reported",
    },
}


def add_options(parser: pytest.Parser) -> None:
    group = parser.getgroup("optest", "PaddlePaddle operator checks")
    for name, keywords in OPTIONS.items():
        group.addoption(f"--optest-{name}", **keywords)


def read_settings(config: pytest.Config) -> Settings:
    option = config.option
    try:
        folder = _lists_folder(config)
        lists = read_lists(folder)
    except BadFile as error:
        raise pytest.UsageError(str(error)) from None
    return Settings(
        lists=lists,
        pir=option.optest_pir,
        paths=option.optest_paths or default_paths(),
        operators=tuple(option.optest_op or ()),
        place=option.optest_place,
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
    return _given_path(config, given) or config.rootpath / ".optest" / "results.jsonl"


def rerun_command(item: pytest.Item) -> str:
    """The command that repeats one test, from the folder that pytest was started in."""
    config = item.config
    file = os.path.relpath(item.path, config.invocation_params.dir)
    options = rerun_options(config) + ["--runxfail"] * config.getoption("runxfail", False)
    return shlex.join(["pytest", f"{file}::{item.nodeid.partition('::')[2]}", *options])


def rerun_options(config: pytest.Config) -> list[str]:
    words = []
    for name, keywords in OPTIONS.items():
        value = config.getoption(f"--optest-{name}")
        if name not in ("results", "op", "shard", "run-id") and value != keywords.get("default"):
            text = ",".join(value) if isinstance(value, tuple) else value
            words.append(f"--optest-{name}" if value is True else f"--optest-{name}={text}")
    return words


def _lists_folder(config: pytest.Config) -> Path:
    folder = _given_path(config, config.option.optest_lists)
    if folder is not None and not folder.is_dir():
        raise BadFile(f"--optest-lists: {folder} is not a folder")
    return folder or config.rootpath / "white_lists"


def _given_path(config: pytest.Config, given: str | None) -> Path | None:
    return None if given is None else config.invocation_params.dir / Path(given).expanduser()
