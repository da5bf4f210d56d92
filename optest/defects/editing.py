"""Edits to the lists that leave everything else, comments and order included, as it is."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import tomlkit
from tomlkit.items import AoT, Array

from optest.defects.entries import Stale

MAX_WIDTH = 100
_GONE = "__removed_by_optest__"
_EMPTIED_TABLE = re.compile(
    rf"^[ \t]*\[\[.*\n(?P<comments>(?:[ \t]*(?:#.*)?\r?\n)*){_GONE}.*\n?", re.M
)


def with_lines(text: str, entries: Sequence[str]) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    ending = newline if text and not text.endswith(("\n", "\r")) else ""
    return text + ending + "".join(entry + newline for entry in entries)


def with_failures(text: str, entries: Sequence[Mapping[str, Any]]) -> str:
    lines = []
    for entry in entries:
        lines += [
            "",
            "[[failure]]",
            *(line for pair in entry.items() for line in _toml_lines(*pair)),
        ]
    return with_lines(text, lines if text.strip() else lines[1:])


def _toml_lines(key: str, value: Any) -> list[str]:
    item = tomlkit.item(value)
    if isinstance(item, Array) and len(f"{key} = {item.as_string()}") > MAX_WIDTH:
        item.multiline(True)
    return f"{key} = {item.as_string()}".split("\n")


def without_lines(text: str, numbers: Collection[int]) -> str:
    lines = re.findall(r"[^\r\n]*(?:\r\n|\r|\n|$)", text)
    return "".join(line for number, line in enumerate(lines, start=1) if number not in numbers)


def without_values(text: str, stale: Sequence[Stale]) -> str:
    """Take the stale values out of a TOML list."""
    document = tomlkit.parse(re.sub(r"\r\n?", "\n", text))  # as the lists are read
    tables: Any = next(value for value in document.values() if isinstance(value, list))
    for number in sorted({each.origin.number for each in stale}, reverse=True):
        table = tables[number - 1]
        parts = (each for each in stale if each.origin.number == number)
        # An entry goes with the last value of any key, as it would otherwise grow wider.
        if all(_remove(table, each.key, each.value) for each in parts):
            continue
        if isinstance(tables, AoT):
            _empty(table)
        else:
            del tables[number - 1]
    edited = _EMPTIED_TABLE.sub(lambda match: match["comments"], tomlkit.dumps(document))
    return edited.replace("\n", "\r\n") if "\r\n" in text else edited


def _remove(table: Any, key: str, value: str) -> bool:
    """Take a value out of a key, and return whether the key has other values."""
    values = table[key]
    if isinstance(values, str):
        return False
    for index in reversed(range(len(values))):
        if values[index].strip() == value.strip():
            del values[index]
    return len(values) > 0


def _empty(table: Any) -> None:
    """Mark a table for removal. It must stay for now: it holds the next entry's comments."""
    keys = list(table)
    table[_GONE] = True
    for key in keys:
        del table[key]
