"""The report as one HTML file. Its script puts all data into the page as text, never as markup."""

import base64
import hashlib
import shlex
from collections.abc import Iterable, Iterator
from importlib.resources import files
from string import Template
from typing import Any

import msgspec

from optest.engine.checks import MEANINGS
from optest.engine.paths import PATHS, in_table_order
from optest.errors import shortened
from optest.grouping import grouped
from optest.records import WRONG, Record, in_dtype_order
from optest.results.arguments import UNVARIED_HEADER
from optest.results.coverage import Coverage, Row
from optest.results.formats.defects import GRADES, Finding, defects, grade_of, worst_first
from optest.results.formats.report import Report
from optest.results.gaps import WHY_NO_CASE
from optest.results.lines import Tested
from optest.results.results import Results
from optest.results.summary import good_news
from optest.results.text import first_line

SCRIPTS = ("parts.js", "operators.js", "causes.js", "overview.js", "main.js")
MAX_MESSAGE = 2000
NOT_COMPARED = ("unchecked", "off", "unsupported")
STAGES = {  # of the move to PIR. The gate passes with any of them, so none sounds like an alarm
    "listed": "on the white list",
    "ready to promote": "ready for the white list",
    "failing": "not translated right yet",
    "untested": "not tried on translated",
}


def as_html(report: Report) -> str:
    def asset(name: str) -> str:
        return (files(__package__) / "assets" / name).read_text(encoding="utf-8")

    script = "\n".join(map(asset, SCRIPTS))
    data = msgspec.json.encode(_PageData(report).whole()).decode().replace("<", "\\u003c")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    parts = {"style": asset("page.css"), "script": script, "script_hash": digest, "data": data}
    return Template(asset("page.html")).substitute(parts)


class _PageData:
    """What the script reads. Each text and note is stored once, and referred to by its number."""

    def __init__(self, report: Report) -> None:
        self.report, self.coverage, self.results = report, report.coverage, report.results
        self.strings = {"": 0}  # so that no text is 0
        self.notes: dict[tuple[int, ...], int] = {}

    def whole(self) -> dict[str, Any]:
        report, coverage, results = self.report, self.coverage, self.results
        found = [*map(self.cause, defects(results, report.lists)), *self.outside_checks()]
        dtypes = {record.dtype for record in results.records}
        dtypes |= {d for row in coverage.rows for d in row.registered_dtypes("output")}
        return {
            "title": results.title,
            "facts": _facts(results),
            "selection": results.partial_note,
            "verdict": _verdict(report),
            "baseline": report.baseline and report.baseline.shards[0].build,
            "changes": report.changes,
            "causes": sorted(found, key=lambda cause: GRADES.index(cause["state"])),
            "columns": coverage.columns,
            "paths": in_table_order(path for _, path in coverage.columns),
            "dtypes": in_dtype_order(dtypes),
            "stages": STAGES,
            "extras": _extras(coverage),
            "meanings": {"paths": {path.name: path.meaning for path in PATHS}, "checks": MEANINGS},
            "rows": list(map(self.row, coverage.rows)),
            "notes": list(self.notes),
            "strings": list(self.strings),
        }

    def row(self, row: Row) -> dict[str, Any]:
        columns, legacy = self.coverage.columns, row.operator.legacy if row.operator else ()
        return {
            "name": row.name,
            "legacy": [name for name in legacy if name != row.name],
            "kind": row.group,
            "tags": list(_tags(row)),
            "registered": {check: sorted(row.registered_dtypes(check)) for check, _ in columns},
            "disagreements": sorted(_disagreements(row)),
            "untried": [self.note(row.untried(each), row.why_untried(each)) for each in columns],
            "cells": [
                {dtype: self.cell(records) for dtype, records in row.cells(column).items()}
                for column in columns
            ],
        }

    def cell(self, records: list[Record]) -> list[int]:
        """The worst grade, and then a note for each check that compared nothing."""
        # A variant that was not compared speaks only if nothing else does.
        speaking = [r for r in records if not (r.variant and r.status in NOT_COMPARED)] or records
        grade = self.string(grade_of(worst_first(speaking)[0]))
        uncompared = (record for record in records if record.status in NOT_COMPARED)
        notes = dict.fromkeys((grade_of(r), r.variant, first_line(r.reason)) for r in uncompared)
        return [grade, *(self.note(*texts) for texts in notes)]

    def string(self, text: str) -> int:
        return self.strings.setdefault(text, len(self.strings))

    def note(self, *texts: str) -> int:
        return self.notes.setdefault(tuple(map(self.string, texts)), len(self.notes))

    def cause(self, defect: Finding) -> dict[str, Any]:
        entry, records = defect.entry, [test[0] for test in defect.tests]
        return {
            "name": defect.name,
            "state": defect.grade,
            "reason": entry.reason.strip() if entry else first_line(records[0].reason),
            "reach": entry.reach if entry else "",
            "issue": entry.issue if entry else "",
            "names": sorted({name for each in records for name in (each.op, each.kernel)} - {""}),
            "tests": list(map(self.test, defect.tests)),
        }

    def test(self, records: list[Record]) -> dict[str, Any]:
        first = records[0]
        shard = self.results.shard_of(first)
        repro = ["optest", "repro", _as_argument(str(shard.path)), f"--test={first.test}"]
        repro += [f"--check={first.check}", f"--path={first.path}"]
        return {
            "id": self.string(first.test),
            "operator": self.string(self.coverage.row_name(first)),
            "state": self.string(grade_of(first)),
            "checks": list(dict.fromkeys(each.check for each in records)),
            "paths": in_table_order(each.path for each in records),
            "message": self.string(shortened(first.reason, MAX_MESSAGE)),
            "rerun": self.words(shard.rerun_words(first.test, _options_to_show(first))),
            "repro": self.words(repro if first.status in WRONG else []),
        }

    def outside_checks(self) -> Iterator[dict[str, Any]]:
        """The failures outside any check, as causes that name no entry and no operator."""
        failed = self.results.failures_outside_checks()
        by_reason = grouped(failed, lambda each: (each.outcome == "crashed", each.reason))
        for (has_crashed, reason), tests in by_reason.items():
            yield {
                "name": f"outside any check: {first_line(reason)}",
                "state": "crashed" if has_crashed else "failed",
                "names": [],
                "tests": list(map(self.test_without_checks, tests)),
                **dict.fromkeys(("reason", "reach", "issue"), ""),
            }

    def test_without_checks(self, tested: Tested) -> dict[str, Any]:
        return {
            "id": self.string(tested.test),
            "operator": self.string(""),
            "message": self.string(tested.reason),
            "rerun": self.words(self.results.shards[0].rerun_words(tested.test, ["--runxfail"])),
            **{key: [] for key in ("checks", "paths", "repro")},
        }

    def words(self, command: Iterable[str]) -> list[int]:
        return [self.string(shlex.quote(word)) for word in command]


def _options_to_show(record: Record) -> list[str]:
    """The options without which pytest would pass over a failure that is expected."""
    grade = grade_of(record)
    needed = {
        "--runxfail": grade in ("known", "known crash", "not gating"),
        "--optest-run-crashes": grade == "known crash",
        "--optest-strict": bool(record.finding),
        "-n1": grade == "known crash" or record.status == "crashed",
    }
    return [option for option, is_needed in needed.items() if is_needed]


def _as_argument(path: str) -> str:
    return f"./{path}" if path.startswith("-") else path


def _facts(results: Results) -> str:
    run = results.run
    facts = f"optest {run.optest}, Python {run.python}, seed {run.seed}, {run.depth} depth"
    return f"Commit {run.paddle_commit}. {facts}" + (f", run {run.id}." if run.id else ".")


def _verdict(report: Report) -> dict[str, Any]:
    verdict = report.verdict
    remarks = [f"Good news: {line}" for line in good_news(report.results, report.lists)]
    if verdict:
        remarks += [*verdict.warnings, *(f"As in the baseline: {x}" for x in verdict.as_before)]
    return {
        "passes": verdict and not verdict.reasons,
        "headline": report.headline,
        "reasons": verdict.reasons if verdict else report.results.why_incomplete(),
        "warnings": remarks,
    }


def _tags(row: Row) -> Iterator[str]:
    """The phrases by which the overview counts the operators."""
    yield "covered forward" if "output" in row.passed_checks else "not covered forward"
    if row.is_differentiable:
        yield "covered backward" if "grad" in row.passed_checks else "not covered backward"
    if row.operator and row.operator.legacy:
        yield STAGES[row.pir_stage]
    if not row.records:
        yield "that cannot have a case" if row.name in WHY_NO_CASE else "without a case"
    elif row.registered_dtypes("output") - row.compared_dtypes:
        yield "with a dtype that was not compared"


def _disagreements(row: Row) -> set[tuple[str, ...]]:
    """Each is a check, a dtype, a path that is right ("" for none), and one that is wrong."""
    found: set[tuple[str, ...]] = set()
    calls = grouped(row.records, lambda r: (r.test, r.op, r.check, r.variant, r.dtype))
    for records in calls.values():
        right = ["", *(record.path for record in records if record.status == "passed")]
        for wrong in (record for record in records if record.status in WRONG):
            found.update((wrong.check, wrong.dtype, path, wrong.path) for path in right)
    return found


def _extras(coverage: Coverage) -> dict[str, dict[str, Any]]:
    """Small tables, by the name that follows their count."""
    tables: dict[str, tuple[list[str], list[Any]]] = {
        "fusion passes": (["pass", "worst result"], list(coverage.fusion_passes.items()))
    }
    no_rule = [(name,) for name in coverage.without_a_symbolic_rule]
    tables["operators without a symbolic shape rule"] = ["operator"], no_rule
    unvaried = [(*each, each.reason) for each in coverage.unvaried]
    tables["arguments that were never varied"] = list(UNVARIED_HEADER), unvaried
    by_kind = {} if coverage.only_selected else coverage.functions
    for kind, functions in by_kind.items():
        for is_covered, label in ((True, "covered"), (False, "not covered")):
            names = [(name, label) for name in functions if functions[name] == is_covered]
            tables[f"{kind} public functions, {label}"] = ["function", "result"], names
    return {name: {"head": head, "rows": rows} for name, (head, rows) in tables.items() if rows}
