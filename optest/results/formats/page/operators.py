"""What the page knows of each operator, and its plain lists."""

from collections.abc import Iterator, Sequence
from typing import Any

from optest.grouping import grouped
from optest.records import WRONG, Record, in_dtype_order
from optest.results.arguments import UNVARIED_HEADER
from optest.results.coverage import Row
from optest.results.findings import not_judged
from optest.results.formats.page.grades import GRADES, grade_of, grade_outside_checks
from optest.results.formats.report import Report
from optest.results.gaps import WHY_NO_CASE
from optest.results.text import first_line

NOT_COMPARED = ("unchecked", "off", "unsupported")
STAGES = {  # of the move to PIR. The gate passes with any of them, so none sounds like an alarm
    "listed": "on the white list",
    "ready to promote": "ready for the white list",
    "failing": "not translated right yet",
    "untested": "not tried on translated",
}
VERDICTS = {"passed": "right", "failed": "wrong", "crashed": "crashed", "skipped": "not judged"}


def in_two(test: str) -> tuple[str, str]:
    """The items of a sweep share the first part of their ids, so the page stores that once."""
    start, bracket, label = test.partition("[")
    return start, bracket + label


class Operators:
    """The page names each operator by its modern name."""

    def __init__(self, report: Report) -> None:
        self.report, self.coverage = report, report.coverage
        rows = self.coverage.rows
        taken = {row.name for row in rows}
        self.names = {r.name: r.name if r.modern_name in taken else r.modern_name for r in rows}
        self._unvaried = grouped(self.coverage.unvaried, lambda argument: argument.op)
        pairs = ((r.name, f) for f, its in self.coverage.rows_of_functions.items() for r in its)
        self._functions = grouped(pairs, lambda pair: pair[0])

    def name_of(self, record: Record) -> str:
        """Empty if the page has no row for it, as for some records of a baseline."""
        return self.names.get(self.coverage.row_name(record), "")

    def rows(self) -> list[dict[str, Any]]:
        """A Python function comes right after the operator of its name."""
        rows = map(self._row, self.coverage.rows)
        return sorted(rows, key=lambda row: (row["name"].removeprefix("api."), len(row["name"])))

    def _row(self, row: Row) -> dict[str, Any]:
        columns, operator, name = self.coverage.columns, row.operator, self.names[row.name]
        older = dict.fromkeys([*(operator.legacy if operator else ()), row.name])
        tests = sorted({each.test for its in (row.records, row.unchecked) for each in its})
        by_start = grouped(map(in_two, tests), lambda parts: parts[0])
        failed = (each for each in row.unchecked if each.has_failed or each.raised)
        unvaried = self._unvaried_of(row)
        return {
            "name": name,
            "legacy": [each for each in older if each != name],
            "functions": [function for _, function in self._functions.get(row.name, ())],
            "kind": row.group,
            "tags": [
                *self._tags(row),
                *["with an argument that was never varied"] * bool(unvaried),
            ],
            "dtypes": in_dtype_order(operator.dtypes if operator else ()),
            "gradientDtypes": in_dtype_order(operator.gradient_dtypes if operator else ()),
            "registered": {check: sorted(row.registered_dtypes(check)) for check, _ in columns},
            "whyNoResult": row.why_no_result,
            "unvaried": unvaried,
            "disagreements": sorted(_disagreements(row)),
            "outside": sorted(set(map(grade_outside_checks, failed))),
            "tests": [(start, [label for _, label in its]) for start, its in by_start.items()],
            "untried": [(row.untried(each), row.why_untried(each)) for each in columns],
            "cells": [
                [_cell(*pair) for pair in sorted(row.cells(column).items())] for column in columns
            ],
        }

    def _unvaried_of(self, row: Row) -> list[tuple[str, ...]]:
        ops = sorted({record.op for record in row.records})
        arguments = (each for op in ops for each in self._unvaried.get(op, ()))
        return [(self.report.labels[a.op], a.name, a.gap, a.reason) for a in arguments]

    def _tags(self, row: Row) -> Iterator[str]:
        """The phrases by which the overview counts the operators."""
        if row.is_observed:
            return
        yield "covered forward" if "output" in row.passed_checks else "not covered forward"
        if row.counts_backward:
            yield "covered backward" if "grad" in row.passed_checks else "not covered backward"
        if row.operator and row.operator.legacy and self.coverage.speaks_of_pir:
            yield STAGES[row.pir_stage]
        if row.lacks_a_symbolic_rule:
            yield "without a symbolic shape rule"
        if not row.has_a_case:
            yield "that cannot have a case" if row.name in WHY_NO_CASE else "without a case"
        elif not row.records:
            yield "skipped or failed before any check"
        elif row.registered_dtypes("output") - row.compared_dtypes:
            yield "with a dtype that was not compared"

    def lists(self) -> dict[str, dict[str, Any]]:
        """Tables, by the name that follows their count. A line starts with the row to link to."""
        tables = {**self._calls(), **self._functions_by_result()}
        passes = [("", *pair) for pair in self.coverage.fusion_passes.items()]
        tables["fusion passes"] = ("pass", "worst result"), passes
        by_op = {
            r.op: self.names[row.name] for row in self.coverage.rows[::-1] for r in row.records
        }
        labels = self.report.labels
        unvaried = [(by_op[a.op], labels[a.op], *a[1:], a.reason) for a in self.coverage.unvaried]
        tables["arguments that were never varied"] = UNVARIED_HEADER, sorted(unvaried)
        return {name: {"head": head, "lines": its} for name, (head, its) in tables.items() if its}

    def _functions_by_result(self) -> dict[str, tuple[Sequence[str], list[Any]]]:
        tables: dict[str, tuple[Sequence[str], list[Any]]] = {}
        for kind, functions in self.coverage.functions.items():
            for name, is_covered in functions.items():
                title = f"{kind} public functions, {'covered' if is_covered else 'not covered'}"
                rows = [self.names[row.name] for row in self.coverage.rows_of_functions[name]]
                line = "".join(rows[:1]), name, ", ".join(rows)
                tables.setdefault(title, (("function", "checked as"), []))[1].append(line)
        return tables

    def _calls(self) -> dict[str, tuple[Sequence[str], list[Any]]]:
        """The distinct calls of a user's model, script or file, and what was not judged of them."""
        if not self.coverage.is_observed:
            return {}
        tests = self.report.tests
        calls = [
            (
                self.names.get(self.coverage.row_of_test(each), ""),
                each.test.partition("::")[2],
                VERDICTS.get(each.outcome, each.outcome) + " at smaller sizes" * bool(each.smaller),
                f"{each.times:,}",
                ", ".join(each.places),
            )
            for each in tests.values()
            if each.times
        ]
        gaps = [
            ("", each.test.partition("::")[2], reason, ", ".join(each.places))
            for _, reason, its in not_judged(self.report.results.records, tests)
            for each in its
        ]
        return {
            "distinct calls": (("call", "result", "times", "at"), calls),
            "not judged, or only in part": (("call", "why", "at"), gaps),
        }


def _cell(dtype: str, records: list[Record]) -> tuple[str, list[str], list[tuple[str, ...]]]:
    """The dtype, its grades, and a note for each check that compared nothing."""
    # A variant that was not compared speaks only if nothing else does.
    speaking = [r for r in records if not (r.variant and r.status in NOT_COMPARED)] or records
    uncompared = (record for record in records if record.status in NOT_COMPARED)
    notes = dict.fromkeys((grade_of(r), r.variant, first_line(r.reason)) for r in uncompared)
    return dtype, sorted(set(map(grade_of, speaking)), key=GRADES.index), list(notes)


def _disagreements(row: Row) -> set[tuple[str, ...]]:
    """Each is a check, a dtype, a path that is right ("" for none), and one that is wrong."""
    found: set[tuple[str, ...]] = set()
    calls = grouped(row.records, lambda r: (r.test, r.op, r.check, r.variant, r.dtype))
    for records in calls.values():
        right = ["", *(record.path for record in records if record.status == "passed")]
        for wrong in (record for record in records if record.status in WRONG):
            found.update((wrong.check, wrong.dtype, path, wrong.path) for path in right)
    return found
