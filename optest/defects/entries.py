"""The TOML lists: an array of tables, each checked against a schema."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec

from optest.defects.files import read_text
from optest.defects.selectors import Selector
from optest.defects.toml import parse_toml, skeleton
from optest.errors import BadFile, hint
from optest.records import Record, place_kind

Text = Annotated[str, msgspec.Meta(pattern=r"\S")]


class Origin(msgspec.Struct, frozen=True):
    """Where an entry is written."""

    file: str = ""  # seen from the user's lists folder; empty if code made the entry
    line: int = 0
    number: int = 0  # among the entries of its file
    inherited: bool = False  # from a lower layer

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
    reason: Text
    test: Text | tuple[Text, ...] = ()
    place: Text | None = None
    origin: Origin = Origin()  # no key of the file: the reader sets it

    def __post_init__(self) -> None:
        if not self.op:
            raise ValueError("op must name an operator")
        for test in as_tuple(self.test):
            Selector.parse(test)

    @classmethod
    def upgraded(cls, keys: dict[str, Any]) -> dict[str, Any]:
        """The keys of an entry that an earlier release may have written, in today's form."""
        return keys

    @property
    def ops(self) -> list[str]:
        return [op.strip() for op in as_tuple(self.op)]

    def is_for_place(self, place: str) -> bool:
        return self.place in (None, place, place_kind(place))

    def is_about(self, record: Record) -> bool:
        if {record.op, record.kernel}.isdisjoint(self.ops) or not self.is_for_place(record.place):
            return False
        return not self.test or any(
            Selector.parse(test).selects(record.test) for test in as_tuple(self.test)
        )


EntryType = TypeVar("EntryType", bound=ListEntry)


def read_entries(path: Path, file: Origin, table: str, schema: type[EntryType]) -> list[EntryType]:
    text = read_text(path)
    document = parse_toml(text, path)
    tables = document.pop(table, [])
    shared = {"place": document.pop("place")} if "place" in document else {}
    if document or not isinstance(tables, list):
        found = next(iter(document), f"[{table}]")
        raise BadFile(f"{path}: every entry must start with [[{table}]], but there is {found!r}")
    lines, entries = _first_lines(text), []
    for number, keys in enumerate(tables, start=1):
        origin = Origin(file.file, lines.get(number, 1), number, file.inherited)
        entries.append(_convert(keys, shared, schema, path, origin))
    return entries


def _first_lines(text: str) -> dict[int, int]:
    """The line on which each entry starts, by its number. No TOML parser tells positions."""
    starts = (
        number
        for number, line in enumerate(skeleton(text).split("\n"), start=1)
        for _ in range(line.startswith("[[") + line.count("{"))
    )
    return dict(enumerate(starts, start=1))


def _convert(
    keys: Any, shared: dict[str, Any], schema: type[EntryType], path: Path, origin: Origin
) -> EntryType:
    where = f"{path}:{origin.line}: entry {origin.number}"
    if isinstance(keys, dict):  # msgspec refuses anything else
        where += f" (op {keys['op']!r})" if "op" in keys else ""
        keys = schema.upgraded(shared | keys)
        valid = set(schema.__struct_fields__) - {"origin"}
        if unknown := sorted(keys.keys() - valid):
            raise BadFile(f"{where}: unknown key {unknown[0]!r}. {hint(unknown[0], valid)}")
        keys["origin"] = origin
    try:
        return msgspec.convert(keys, schema)
    except msgspec.ValidationError as error:
        raise BadFile(f"{where}: {error}") from None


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
