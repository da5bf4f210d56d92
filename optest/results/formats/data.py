"""The report for programs and spreadsheets: one item per operator, check, path and dtype."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec

from optest.records import STATUSES, in_dtype_order
from optest.results.coverage import Column, Row, worst
from optest.results.formats.report import Report
from optest.results.text import spreadsheet_text

FIELDS = ("check", "path", "dtype", "state", *STATUSES, "reason")


def as_json(report: Report) -> str:
    coverage = report.coverage
    results, columns = coverage.results, coverage.columns
    document = {
        "paddle": results.run.paddle,
        "place": results.run.place,
        "complete": not results.why_incomplete(),
        "partial": results.is_partial,
        **{key: {"covered": done, "of": total} for key, (done, total) in coverage.totals.items()},
        "sparse": {k: {"covered": n, "of": of} for k, (n, of) in coverage.sparse_totals.items()},
        "pir": coverage.pir_progress,
        "not_counted": coverage.set_apart,
        "dtypes": dict(zip(("covered", "of"), coverage.dtype_pairs, strict=True)),
        "unvaried": [each.as_a_dict() for each in coverage.unvaried],
        "functions": coverage.functions,
        "fusion_passes": coverage.fusion_passes,
        "no_check": {row.name: row.why_no_result for row in coverage.without_a_check},
        "cannot_have_a_case": coverage.cannot_have_a_case,
        "no_symbolic_rule": [row.name for row in coverage.without_a_symbolic_rule],
        "operators": [
            {
                "name": row.name,
                "group": row.group,
                "legacy": row.operator.legacy if row.operator else (),
                "forward": "output" in row.passed_checks,
                "backward": "grad" in row.passed_checks,
                "pir": row.pir_stage if coverage.speaks_of_pir else None,
                "cells": [
                    {key: v for key, v in each.items() if v} for each in _cells(row, columns)
                ],
            }
            for row in coverage.rows
        ],
    }
    return msgspec.json.encode(document).decode() + "\n"


def as_csv(report: Report) -> str:
    coverage = report.coverage
    lines = (
        [row.name, row.group, *each.values()]
        for row in coverage.rows
        for each in _cells(row, coverage.columns)
    )
    return csv_text(["operator", "group", *FIELDS], lines)


def csv_text(header: Sequence[str], lines: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(header)
    writer.writerows([spreadsheet_text(str(value)) for value in line] for line in lines)
    return text.getvalue()


def _cells(row: Row, columns: Sequence[Column]) -> Iterator[dict[str, Any]]:
    for column in columns:
        cells = row.cells(column)
        for dtype in in_dtype_order({*cells, *row.registered_dtypes(column[0])}):
            records = cells.get(dtype, [])
            state = worst(records) or row.untried(column)
            reason = next((each.explanation for each in records if each.status == state), "")
            counts = map([each.status for each in records].count, STATUSES)
            yield dict(zip(FIELDS, (*column, dtype, state, *counts, reason), strict=True))
