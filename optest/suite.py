"""The suite's files, and the operators that each declares. The files are parsed, and never run."""

import ast
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatch
from functools import cache
from pathlib import Path
from types import ModuleType

MAX_FOLDERS = 50_000
DECLARING = ("op_type", "python_api")
_SIGNS_OF_CASES = (b"optest", b"op_test", b"OpTest", b"OpSweep", *map(str.encode, DECLARING))
_PLAIN_BASES = (b"object)", b"TestCase)", b"unittest.TestCase)")


SHIPPED_PACKAGE = "optest_suite"


@cache
def shipped_root() -> Path:
    """The folder that holds the project's own `cases/` and `white_lists/`."""
    beside = Path(__file__).resolve().parents[1]
    is_checkout = (beside / "pyproject.toml").is_file() and (beside / "cases").is_dir()
    return beside if is_checkout else beside / SHIPPED_PACKAGE


def shipped_cases() -> Path:
    return shipped_root() / "cases"


def is_of_the_suite(module: ModuleType | None) -> bool:
    return Path(getattr(module, "__file__", None) or "").is_relative_to(shipped_cases())


def shipped_lists() -> Path:
    return shipped_root() / "white_lists"


@dataclass
class Declarations:
    """The names that a file gives to `op_type` and `python_api`; of a function, its last part."""

    in_classes: set[str] = field(default_factory=set)
    at_run_time: set[str] = field(default_factory=set)  # as in `self.op_type = "relu"`
    every_name: set[str] = field(default_factory=set)  # each string and name in the file


def declarations(path: Path) -> Declarations:
    """Where a file computes such a name, any string or name in it may be the one."""
    nodes = list(ast.walk(ast.parse(path.read_bytes())))
    found = Declarations(every_name=set(filter(None, map(last_part, nodes))))
    for target, value in (pair for node in nodes for pair in assignments(node)):
        if (declaring := last_part(target)) in DECLARING:
            plain = ast.Constant if declaring == "op_type" else (ast.Constant, ast.Attribute)
            names = found.at_run_time if isinstance(target, ast.Attribute) else found.in_classes
            names |= {last_part(value)} if isinstance(value, plain) else found.every_name
    return found


def declared_among(ops: Collection[str], path: Path) -> list[str] | None:
    """Those of `ops` that the file declares: all, if it cannot be read. None if it has no case."""
    try:
        source = path.read_bytes()
        if not _may_hold_cases(source):
            return None
        # Paddle's tree has 2,000 files, and it would take many seconds to parse them all.
        spelt = [op for op in ops if any(form.encode() in source for form in _spellings(op))]
        found = declarations(path) if spelt else Declarations()
    except (OSError, SyntaxError, ValueError):
        return sorted(ops)
    names = (found.in_classes | found.at_run_time) or found.every_name  # its base may declare one
    return sorted(op for op in spelt if op.removeprefix("api.") in names)


def files_about(names: Collection[str], files: Iterable[Path]) -> dict[Path, set[str]]:
    """Those that declare an operator or a function of one of these names, and which names."""
    ops = [*names, *(f"api.{name}" for name in names)]
    declared = ((file, declared_among(ops, file)) for file in files)
    return {file: {op.removeprefix("api.") for op in its} for file, its in declared if its}


def case_files(root: Path) -> list[Path]:
    return sorted(files_of([root], ["test_*.py", "*_test.py"], [".*"]))


def files_of(roots: Iterable[Path], patterns: Sequence[str], skip: Sequence[str]) -> Iterator[Path]:
    """What pytest would collect. A root that is too large to search stands for its files."""
    for root in roots:
        if root.is_file():
            yield root
        for count, (folder, folders, files) in enumerate(os.walk(root)):
            if count == MAX_FOLDERS:
                yield root
                break
            folders[:] = [
                name
                for name in folders
                if not _matches(name, skip) and not Path(folder, name, "pyvenv.cfg").exists()
            ]
            yield from (Path(folder, name) for name in files if _matches(name, patterns))


def _may_hold_cases(source: bytes) -> bool:
    """A class that has a base from another file may be a case."""
    headers = (line for line in source.splitlines() if line.lstrip().startswith(b"class "))
    bases = (line.partition(b"(")[2] for line in headers if b"(" in line)
    return any(sign in source for sign in _SIGNS_OF_CASES) or not all(
        each.startswith(_PLAIN_BASES) for each in bases
    )


def _spellings(op: str) -> list[str]:
    return [op.removeprefix("api.")] if op.startswith("api.") else [f'"{op}"', f"'{op}'"]


def _matches(name: str, patterns: Sequence[str]) -> bool:
    return any(fnmatch(name, pattern) for pattern in patterns)


def assignments(node: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
    """Also as a keyword or in a dict, which is how a class is made in a loop."""
    if isinstance(node, ast.Assign):
        for target in node.targets:
            if isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple):
                yield from zip(target.elts, node.value.elts, strict=False)
            else:
                yield from ((each, node.value) for each in getattr(target, "elts", [target]))
    elif isinstance(node, ast.AnnAssign) and node.value:
        yield node.target, node.value
    elif isinstance(node, ast.keyword) and node.arg:
        yield ast.Name(node.arg), node.value
    elif isinstance(node, ast.Dict):
        yield from ((key, value) for key, value in zip(node.keys, node.values, strict=True) if key)
    elif isinstance(node, ast.FunctionDef):
        yield ast.Name(node.name), ast.Constant(node.name)


def last_part(node: ast.AST) -> str:
    name = getattr(node, "attr", None) or getattr(node, "id", None) or getattr(node, "value", None)
    return name.rpartition(".")[2].lstrip("_") if isinstance(name, str) else ""
