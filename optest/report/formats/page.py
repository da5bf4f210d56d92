"""The report as one HTML file. Its script puts all data into the page as text, never as markup."""

import base64
import hashlib
from importlib.resources import files
from string import Template
from typing import Any

import msgspec

from optest.report.coverage import STATES, Cell, Column, Coverage, Row
from optest.report.text import first_line

MAX_REASON = 2000


class Strings:
    """The same test, reason and command come up in many cells. Each is stored once."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}

    def number(self, text: str) -> int:
        return self.numbers.setdefault(text, len(self.numbers))


def as_html(coverage: Coverage) -> str:
    page, style, script = (
        (files(__package__) / f"page.{kind}").read_text(encoding="utf-8")
        for kind in ("html", "css", "js")
    )
    data = msgspec.json.encode(_data(coverage)).decode().replace("<", "\\u003c")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return Template(page).substitute(style=style, script=script, script_hash=digest, data=data)


def _data(coverage: Coverage) -> dict[str, Any]:
    results, strings = coverage.results, Strings()
    placed = {record.test for record in results.records if record.is_gating_failure}
    return {
        "title": results.title,
        "subtitle": f"{len(results.tests):,} tests, {len(results.records):,} checks. "
        + " ".join(f"{line}." for line in coverage.headlines()[3:]),
        "alerts": results.why_incomplete()
        + [
            f"{each.test} {each.outcome} outside a check: {first_line(each.reason)}"
            for each in results.tests
            if each.outcome in ("failed", "crashed") and each.test not in placed
        ],
        "passes": coverage.fusion_passes,
        "totals": coverage.totals,
        "pir": coverage.pir_progress,
        "states": STATES,
        "columns": coverage.columns,
        "bars": list(coverage.states.values()),
        "rows": [_row(row, coverage.columns, strings) for row in coverage.rows],
        "strings": list(strings.numbers),
    }


def _row(row: Row, columns: list[Column], strings: Strings) -> dict[str, Any]:
    legacy = row.operator.legacy if row.operator else ()
    return {
        "name": row.name,
        "legacy": [name for name in legacy if name != row.name],
        "group": row.group,
        "states": [STATES.index(row.state(column)) for column in columns],
        "cells": [
            [
                [strings.number(dtype), STATES.index(state), *_details(cell, strings)]
                for dtype, state, cell in row.by_dtype(column)
            ]
            for column in columns
        ],
    }


def _details(cell: Cell, strings: Strings) -> list[Any]:
    examples = [
        [
            STATES.index(record.status),
            int(record.gating),
            strings.number(record.variant),
            strings.number(record.explanation[:MAX_REASON]),
            strings.number(shard.rerun_command(record.test)),
        ]
        for record, shard in cell.examples
    ]
    return [cell.counts, examples] if examples else []
