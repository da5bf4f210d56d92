"""Edits to the lists that leave everything else, comments and order included, as it is."""

import re
from collections.abc import Collection, Mapping, Sequence
from copy import deepcopy
from typing import Any

import tomlkit
from tomlkit.items import AoT

from optest.defects.entries import Stale, in_their_order
from optest.grouping import grouped

MAX_WIDTH = 100
_GONE = "__removed_by_optest__"
_EMPTIED_TABLE = re.compile(
    rf"^[ \t]*\[\[.*\n(?P<comments>(?:[ \t]*(?:#.*)?\r?\n)*){_GONE}.*\n?", re.M
)


def with_lines(text: str, entries: Sequence[str]) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    ending = newline if text and not text.endswith(("\n", "\r")) else ""
    return text + ending + "".join(entry + newline for entry in entries)


def with_shared_keys(
    about: Mapping[str, Any], rules: Sequence[Mapping[str, Any]]
) -> dict[str, Any]:
    """The record of a defect. What all its rules say is said once."""
    shared = {k: v for k, v in rules[0].items() if all(rule.get(k) == v for rule in rules)}
    rests = [{key: each for key, each in rule.items() if key not in shared} for rule in rules]
    return {**about, **shared, **({"rules": rests} if any(rests) else {})}


def with_defects(text: str, records: Sequence[Mapping[str, Any]]) -> str:
    lines = []
    for record in records:
        lines += ["", "[[defect]]", *(line for pair in record.items() for line in _lines(*pair))]
    return with_lines(text, lines if text.strip() else lines[1:])


def _lines(key: str, value: Any) -> list[str]:
    """A list has a line for each of its rules, or else as many members on a line as fit."""
    line = f"{key} = {_inline(value)}"
    if not isinstance(value, list) or len(value) < 2 or len(line) <= MAX_WIDTH:
        return [line]
    rows = [""]
    for member in map(_inline, value):
        rows += [""] * (
            bool(rows[-1]) and (key == "rules" or len(rows[-1] + member) > MAX_WIDTH - 6)
        )
        rows[-1] += f" {member},"
    return [f"{key} = [", *(f" {row}" for row in rows), "]"]


def _inline(value: Any) -> str:
    if isinstance(value, Mapping):
        return f"{{ {', '.join(f'{key} = {_inline(each)}' for key, each in value.items())} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    return str(tomlkit.item(value).as_string())


def without_lines(text: str, numbers: Collection[int]) -> str:
    lines = re.findall(r"[^\r\n]*(?:\r\n|\r|\n|$)", text)
    return "".join(line for number, line in enumerate(lines, start=1) if number not in numbers)


def without_values(text: str, stale: Sequence[Stale]) -> str:
    """Take the stale values out of a TOML list."""
    plain = re.sub(r"\r\n?", "\n", text)  # as the lists are read
    document = tomlkit.parse(plain)
    entries = in_their_order(document, plain)
    for number, parts in sorted(grouped(stale, lambda each: each.origin.number).items())[::-1]:
        name, table, _ = entries[number - 1]
        if _keeps_something(table, parts):
            continue
        tables: Any = document[name]
        if isinstance(tables, AoT):
            _empty(table)
        else:
            del tables[next(at for at, each in enumerate(tables) if each is table)]
    edited = _EMPTIED_TABLE.sub(lambda match: match["comments"], tomlkit.dumps(document))
    return edited.replace("\n", "\r\n") if "\r\n" in text else edited


def _keeps_something(table: Any, stale: Sequence[Stale]) -> bool:
    """A rule goes with the last value of any key, as it would otherwise grow wider."""
    if "rules" not in table:
        return all(_remove(table, each.key, each.value) for each in stale)
    rules = table["rules"]
    for number, parts in sorted(grouped(stale, lambda each: each.origin.rule).items())[::-1]:
        rule = rules[number - 1]
        for key in {each.key for each in parts} - set(rule):  # the other rules may still need it
            rule[key] = deepcopy(table[key])
        if not _keeps_something(rule, parts):
            del rules[number - 1]
    return len(rules) > 0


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
