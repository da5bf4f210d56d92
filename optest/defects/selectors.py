"""What an entry names: an operator, a test module, or a pytest node id."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath

from optest.defects.files import read_text
from optest.errors import BadFile, quoted
from optest.grouping import grouped
from optest.records import file_of

MAX_LENGTH = 10_000  # of an entry. It bounds the backtracking of `_ENTRY`
_ENTRY = re.compile(
    r"(?P<folder>(?:[^#:,;\"'\x00]*/)?)(?P<name>\w[\w.-]*?)(?:\.py)?(?P<node>(?:::\w+)*(?:\[.*\])?)"
)
_UP_TO_COMMENT = re.compile(r"(?:[^#\[]+|\[[^\]]*\]?)*")  # a parameter id may hold a "#"


@dataclass(frozen=True)
class Selector:
    name: str  # an operator, or a module without ".py"
    folders: tuple[str, ...] = ()
    node: str = ""  # "::Class", "::Class::test" or "::Class::test[id]"

    @classmethod
    @cache
    def parse(cls, text: str) -> "Selector":
        if len(text) > MAX_LENGTH:
            raise ValueError(f"{quoted(text)} is over the limit of {MAX_LENGTH:,} characters")
        path, separator, node = text.strip().partition("::")
        match = _ENTRY.fullmatch(path.replace("\\", "/") + separator + node)
        if match is None:
            raise ValueError(f"{quoted(text)} is not one test module, operator type or node id")
        return cls(match["name"], PurePosixPath(match["folder"]).parts, match["node"])

    @classmethod
    def is_valid(cls, text: str) -> bool:
        """Whether a line of a text list would be read back as `text`."""
        is_whole = len(text) <= MAX_LENGTH and _without_comment(text) == text
        return is_whole and bool(_ENTRY.fullmatch(text))

    def __str__(self) -> str:
        return self.name if self.may_be_op else self.as_test_id()

    @property
    def may_be_op(self) -> bool:
        return not self.folders and not self.node

    def as_test_id(self) -> str:
        return f"{PurePosixPath(*self.folders, self.name)}.py{self.node}"

    def is_exactly(self, test: str) -> bool:
        return test.endswith(f".py{self.node}") and self.selects(test)

    def selects(self, test: str, op_names: Iterable[str] = ()) -> bool:
        if self.may_be_op and self.name in op_names:
            return True
        file = file_of(test)
        folders, module = _folders_and_module(file)
        if module != self.name:
            return False
        node = test.removeprefix(file)
        in_folder = not self.folders or folders[-len(self.folders) :] == self.folders
        within = node == self.node or node.startswith((f"{self.node}::", f"{self.node}["))
        return in_folder and within


class TextList:
    """A list in Paddle's format: one entry a line, and `#` starts a comment."""

    def __init__(
        self, selectors: Iterable[Selector] = (), by_line: dict[int, Selector] | None = None
    ) -> None:
        self._by_name = grouped(selectors, lambda selector: selector.name)
        self.by_line = by_line or {}  # those of them that are in the user's own file

    def has(self, test: str, op_names: Iterable[str] = ()) -> bool:
        ops = list(op_names)
        names = (module_of(test), *ops)
        candidates = (each for name in names for each in self._by_name.get(name, ()))
        return any(selector.selects(test, ops) for selector in candidates)


def read_selectors(path: Path) -> dict[int, Selector]:
    """The entries of a text list, by their line."""
    selectors = {}
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if entry := _without_comment(line).strip():
            try:
                selectors[number] = Selector.parse(entry)
            except ValueError as error:
                raise BadFile(f"{path}:{number}: {error}") from None
    return selectors


def module_of(test: str) -> str:
    return _folders_and_module(file_of(test))[1]


@cache  # a report asks a million times about a few hundred files
def _folders_and_module(file: str) -> tuple[tuple[str, ...], str]:
    path = PurePosixPath(file)
    return path.parent.parts, path.stem


def _without_comment(line: str) -> str:
    """The line up to its `#`. One that is too long is left whole, to be refused."""
    match = _UP_TO_COMMENT.match(line, 0, MAX_LENGTH + 1)
    return match[0] if match and match.end() <= MAX_LENGTH else line
