"""The TOML lists: an array of tables, each checked against a schema."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import structs

from optest.defects.files import read_text
from optest.defects.selectors import Selector
from optest.defects.toml import parse_toml, skeleton
from optest.errors import BadFile, hint
from optest.records import Record, place_kind

Text = Annotated[str, msgspec.Meta(pattern=r"\S")]
Schema = TypeVar("Schema")


class Origin(msgspec.Struct, frozen=True):
    """Where an entry is written."""

    file: str = ""  # seen from the user's lists folder; empty if code made the entry
    line: int = 0
    number: int = 0  # among the entries of its file
    inherited: bool = False  # from a lower layer
    rule: int = 0  # among the `rules` of that entry, if it has that key

    @property
    def is_own(self) -> bool:
        """Whether it is in the user's own folder. Only then can it be stale, or be edited."""
        return bool(self.file) and not self.inherited

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.file else "the entry"


class Stale(msgspec.Struct, frozen=True):
    """An entry, or a part of one, that a run has shown to be needless."""

    origin: Origin  # a line of a text list has no entry number
    message: str
    # What to take out of a TOML entry: a value of one key. No key: it must be split by hand.
    key: str = ""
    value: str = ""

    def __str__(self) -> str:
        entry = f"entry {self.origin.number} " if self.origin.number else ""
        return f"{self.origin}: {entry}{self.message}"


class ListEntry(msgspec.Struct, frozen=True, kw_only=True):
    """What every entry has. A field that is left out matches anything."""

    op: Text | tuple[Text, ...]
    test: Text | tuple[Text, ...] = ()
    place: Text | None = None
    origin: Origin = Origin()  # no key of the file: the reader sets it

    def __post_init__(self) -> None:
        if not self.op:
            raise ValueError("op must name an operator")
        for test in as_tuple(self.test):
            Selector.parse(test)

    @property
    def ops(self) -> list[str]:
        return [op.strip() for op in as_tuple(self.op)]

    def is_for_place(self, place: str) -> bool:
        return self.place in (None, place, place_kind(place))

    def is_about(self, record: Record) -> bool:
        if record.op_names.isdisjoint(self.ops) or not self.is_for_place(record.place):
            return False
        return not self.test or any(
            Selector.parse(test).selects(record.test) for test in as_tuple(self.test)
        )


@dataclass(frozen=True)
class Table:
    """An entry as it is written, or one of its rules."""

    name: str  # such as "defect"
    keys: dict[str, Any]
    path: Path = Path()
    origin: Origin = field(default_factory=Origin)
    inner_lines: Sequence[int] = ()  # on which the tables inside it start

    def parts(self, key: str) -> list["Table"]:
        """The tables under that key. With no such key, the entry is its own one part."""
        if key not in self.keys:
            return [replace(self, keys={})]
        parts = self.keys[key]
        if not (isinstance(parts, list) and parts and all(isinstance(p, dict) for p in parts)):
            raise self.error(f'{key} must be a list of tables, such as [{{ op = "relu" }}]')
        lines = [*self.inner_lines, *[self.origin.line] * len(parts)]
        return [
            replace(
                self, keys=keys, origin=structs.replace(self.origin, line=lines[at], rule=at + 1)
            )
            for at, keys in enumerate(parts)
        ]

    def require_keys(self, keys: Collection[str], valid: Collection[str]) -> None:
        for unknown in sorted(key for key in keys if key not in valid):
            raise self.error(f"unknown key {unknown!r}. {hint(unknown, valid)}")

    def error(self, message: str) -> BadFile:
        which = next((f" ({k} {self.keys[k]!r})" for k in ("name", "op") if k in self.keys), "")
        where = f"{self.path}:{self.origin.line}: entry {self.origin.number}{which}"
        return BadFile(f"{where}: {message}")


def read_tables(path: Path, file: Origin, names: Sequence[str]) -> list[Table]:
    """The entries of a file in their order. Each starts with one of the `names`."""
    text = read_text(path)
    document = parse_toml(text, path)
    shared = {"place": document.pop("place")} if "place" in document else {}
    for name, tables in document.items():
        if name not in names or not isinstance(tables, list):
            found = name if name not in names else f"[{name}]"
            start = f"every entry must start with [[{names[0]}]]"
            raise BadFile(f"{path}: {start}, but there is {found!r}")
    entries = []
    for number, (name, keys, lines) in enumerate(in_their_order(document, text), start=1):
        origin = Origin(file.file, lines[0], number, file.inherited)
        if not isinstance(keys, dict):
            raise Table(name, {}, path, origin).error(f"it must be a table, not {keys!r}")
        entries.append(Table(name, shared | keys, path, origin, lines[1:]))
    return entries


def in_their_order(document: Mapping[str, Any], text: str) -> list[tuple[str, Any, list[int]]]:
    """Each entry with its name, and the lines on which it and the tables inside it start."""
    starts: dict[str, list[int]] = defaultdict(list)  # no TOML parser tells positions
    name = ""
    for number, line in enumerate(skeleton(text).split("\n"), start=1):
        if (heading := re.match(r"(?:\[\[)?(\w+)", line)) and heading[1] in document:
            name = heading[1] if isinstance(document[heading[1]], list) else name
        starts[name] += [number] * (line.startswith("[[") + line.count("{"))
    entries = []
    for name, tables in document.items():
        lines = iter(starts[name])
        for keys in tables if isinstance(tables, list) else ():
            inner = keys.get("rules") if isinstance(keys, Mapping) else None
            count = 1 + (len(inner) if isinstance(inner, list) else 0)
            entries.append((name, keys, [next(lines, 1) for _ in range(count)]))
    return sorted(entries, key=lambda entry: entry[2][0])


def convert(keys: dict[str, Any], schema: type[Schema], table: Table) -> Schema:
    try:
        return msgspec.convert(keys, schema)
    except msgspec.ValidationError as error:
        raise table.error(str(error)) from None


def one_or_list(value: Any) -> Any:
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def as_tuple(value: str | tuple[str, ...]) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else value


def require_among(key: str, values: str | tuple[str, ...], valid: Sequence[str]) -> None:
    for value in as_tuple(values):
        if value not in valid:
            raise ValueError(f"{key} cannot be {value!r}. {hint(value, valid)}")


def require_checks(values: str | tuple[str, ...]) -> None:
    # Imported late: it brings NumPy, which a run without lists can spare.
    from optest.engine.checks import check_names

    require_among("check", values, check_names())
