"""Find the suite's files that a run left out, without importing them."""

import os
import re
from collections.abc import Collection, Iterator
from fnmatch import fnmatch
from pathlib import Path

import pytest

from optest.report.lines import Collected

MAX_FOLDERS = 50_000
_HOLDS_CASES = re.compile(
    rb"optest|op_test|OpTest|OpSweep|op_type|python_api"
    rb"|class \w+\((?!(unittest\.)?TestCase\)|object\))"  # its base may be a case
)


def left_out(
    config: pytest.Config, collected: Collected, ops: Collection[str]
) -> dict[str, list[str]]:
    """Each file that did not run whole, with those of `ops` that its text mentions."""
    in_part = {test.partition("::")[0] for test in collected.deselected}
    in_part |= {test.partition("::")[0] for test in collected.tests} - set(collected.files)
    whole = set(collected.files) - in_part
    found: dict[str, list[str]] = {name: [] for name in in_part}
    for path in _suite_files(config):
        name = Path(os.path.relpath(path, config.rootpath)).as_posix()
        if name not in whole and (name in in_part or _may_hold_cases(path)):
            found[name] = mentioned(path, ops)
    return dict(sorted(found.items()))


def mentioned(path: Path, ops: Collection[str]) -> list[str]:
    """All of them, if the file cannot be read."""
    text = _text(path)
    return sorted(op for op in ops if text is None or _mentions(text, op))


def _may_hold_cases(path: Path) -> bool:
    return (text := _text(path)) is None or bool(_HOLDS_CASES.search(text))


def _text(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() and os.access(path, os.R_OK) else None


def _mentions(text: bytes, op: str) -> bool:
    word = op.removeprefix("api.").encode()
    return word in text and bool(re.search(rb"\b%s\b" % re.escape(word), text))


def _suite_files(config: pytest.Config) -> Iterator[Path]:
    """What a bare `pytest` in the rootdir would collect."""
    roots = [path for each in config.getini("testpaths") for path in _matches(config, each)]
    for root in roots or [config.rootpath]:
        if root.is_file():
            yield root
        for count, (folder, folders, files) in enumerate(os.walk(root)):
            if count == MAX_FOLDERS:
                yield root
                break
            folders[:] = [name for name in folders if _is_searched(config, Path(folder, name))]
            for name in files:
                if any(fnmatch(name, pattern) for pattern in config.getini("python_files")):
                    yield Path(folder, name)


def _matches(config: pytest.Config, pattern: str) -> list[Path]:
    path = config.rootpath / pattern
    return (
        [path] if path.exists() else [*Path(path.anchor).glob(str(path.relative_to(path.anchor)))]
    )


def _is_searched(config: pytest.Config, folder: Path) -> bool:
    ignored = any(fnmatch(folder.name, pattern) for pattern in config.getini("norecursedirs"))
    return not ignored and not os.path.exists(folder / "pyvenv.cfg")
