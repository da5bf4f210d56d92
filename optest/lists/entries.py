"""The two TOML lists: an array of tables, each checked against a schema."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec

from optest.errors import BadFile, hint
from optest.lists.files import read_text
from optest.lists.selectors import Selector
from optest.lists.toml import parse_toml
from optest.records import Record

Text = Annotated[str, msgspec.Meta(pattern=r"\S")]


class ListEntry(msgspec.Struct, frozen=True, kw_only=True):
    """What every entry has. A field that is left out matches anything."""

    op: Text | tuple[Text, ...]
    reason: Text
    test: Text | tuple[Text, ...] = ()
    place: Text | None = None

    def __post_init__(self) -> None:
        if not self.op:
            raise ValueError("op must name an operator")
        for test in as_tuple(self.test):
            Selector.parse(test)

    @property
    def ops(self) -> list[str]:
        return [op.strip() for op in as_tuple(self.op)]

    def is_for_place(self, place: str) -> bool:
        return self.place in (None, place, place.partition(":")[0])

    def is_about(self, record: Record) -> bool:
        return (
            any(op in (record.op, record.kernel) for op in self.ops)
            and self.is_for_place(record.place)
            and (
                not self.test
                or any(Selector.parse(t).selects(record.test) for t in as_tuple(self.test))
            )
        )


EntryType = TypeVar("EntryType", bound=ListEntry)


def read_entries(path: Path, table: str, schema: type[EntryType]) -> list[EntryType]:
    document = parse_toml(read_text(path), path)
    tables = document.pop(table, [])
    shared = {"place": document.pop("place")} if "place" in document else {}
    if document or not isinstance(tables, list):
        found = next(iter(document), f"[{table}]")
        raise BadFile(f"{path}: every entry must start with [[{table}]], but there is {found!r}")
    return [
        _convert(
            shared | fields if isinstance(fields, dict) else fields,
            schema,
            f"{path}: entry {number}",
        )
        for number, fields in enumerate(tables, start=1)
    ]


def _convert(fields: Any, schema: type[EntryType], where: str) -> EntryType:
    if isinstance(fields, dict):
        where += f" (op {fields['op']!r})" if "op" in fields else ""
        for key in sorted(fields.keys() - set(schema.__struct_fields__)):
            raise BadFile(f"{where}: unknown key {key!r}. {hint(key, schema.__struct_fields__)}")
    try:
        return msgspec.convert(fields, schema)
    except msgspec.ValidationError as error:
        raise BadFile(f"{where}: {error}") from None


def as_tuple(value: str | tuple[str, ...]) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else value


def require_among(key: str, values: str | tuple[str, ...], valid: Sequence[str]) -> None:
    for value in as_tuple(values):
        if value not in valid:
            raise ValueError(f"{key} cannot be {value!r}. {hint(value, valid)}")


def require_checks(values: str | tuple[str, ...]) -> None:
    from optest.checks import check_names  # it brings NumPy, which a run without lists can spare

    require_among("check", values, check_names())
