"""The report as one HTML file. Its script puts all data into the page as text, never as markup."""

import base64
import hashlib
import re
from collections.abc import Sequence
from importlib.resources import files
from string import Template
from typing import Any

import msgspec

from optest.defects.catalogue import EFFECTS
from optest.defects.combinations import MODEL
from optest.engine.checks import MEANINGS
from optest.engine.paths import PATHS, in_table_order
from optest.records import DTYPES, Record, in_dtype_order
from optest.results.formats.page.causes import Causes
from optest.results.formats.page.grades import grade_of
from optest.results.formats.page.operators import STAGES, Operators
from optest.results.formats.page.packing import packed
from optest.results.formats.report import Report
from optest.results.results import Results
from optest.results.summary import good_news
from optest.results.text import counted, first_line

SCRIPTS = ("parts.js", "search.js", "operators.js", "causes.js", "overview.js", "main.js")
MAX_LINKS = 20  # to operators, in one line of the verdict


def as_html(report: Report) -> str:
    def asset(name: str) -> str:
        return (files(__package__) / "assets" / name).read_text(encoding="utf-8")

    script = "\n".join(map(asset, SCRIPTS))
    data = msgspec.json.encode(packed(_Page(report).data())).decode().replace("<", "\\u003c")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    parts = {"style": asset("page.css"), "script": script, "script_hash": digest, "data": data}
    return Template(asset("page.html")).substitute(parts)


class _Page:
    def __init__(self, report: Report) -> None:
        self.report, self.operators = report, Operators(report)
        self.causes = Causes(report, self.operators)

    def data(self) -> dict[str, Any]:
        """What the script reads."""
        report, coverage, results = self.report, self.report.coverage, self.report.results
        dtypes = {record.dtype for record in results.records}
        dtypes |= {d for row in coverage.rows for d in row.registered_dtypes("output")}
        return {
            "title": results.title,
            "facts": _facts(results),
            "selection": results.partial_note,
            "verdict": self._verdict(),
            "observed": self._observed() if coverage.is_observed else None,
            "baseline": report.baseline and report.baseline.shards[0].build,
            "changes": self._changes(),
            "causes": self.causes.all,
            "rows": self.operators.rows(),
            "lists": self.operators.lists(),
            "columns": coverage.columns,
            "paths": in_table_order(path for _, path in coverage.columns),
            "dtypes": in_dtype_order(dtypes - {""}),
            "everyDtype": DTYPES,
            "stages": list(STAGES.values()) if coverage.speaks_of_pir else [],
            "effects": [*EFFECTS, "other"],
            "meanings": {"paths": {path.name: path.meaning for path in PATHS}, "checks": MEANINGS},
        }

    def _verdict(self) -> dict[str, Any]:
        report, verdict = self.report, self.report.verdict
        checks = verdict.checks if verdict else {}
        reasons = verdict.reasons if verdict else report.results.why_incomplete()
        remarks = [("Good news: ", line) for line in good_news(report.results, report.lists)]
        if verdict:
            remarks += (("", line) for line in verdict.warnings)
            remarks += (("As in the baseline: ", line) for line in verdict.as_before)
        passes, headline = verdict and not verdict.reasons, report.headline
        if report.coverage.is_observed and (findings := report.findings):
            passes, headline = False, f"{counted(len(findings), 'finding')}."
            shown = {record for each in findings for record in each.records}
            reasons = [x for x in reasons if x not in checks or not shown.issuperset(checks[x])]
            remarks += [("", report.headline)] * (verdict is None)
        elif report.coverage.is_observed and passes:
            headline = "No finding in what was judged."
        return {
            "passes": passes,
            "headline": headline,
            "reasons": [self._line(line, checks.get(line, ())) for line in reasons],
            "remarks": [self._line(lead + line, checks.get(line, ())) for lead, line in remarks],
        }

    def _changes(self) -> list[tuple[str, list[dict[str, Any]]]] | None:
        if self.report.changes is None:
            return None
        return [
            (f"{each.heading}: {each.extent}", [self._line(*pair) for pair in each.lines.items()])
            for each in self.report.changes
        ]

    def _line(self, text: str, records: Sequence[Record]) -> dict[str, Any]:
        """A line about these checks, in pieces. Each is text, and the operator that it names."""
        causes = list(filter(None, dict.fromkeys(map(self.causes.ids.get, records))))
        if causes:  # whose views have these lines too
            text = re.sub(r"\n  (For example|Rerun): .*", "", text)
        examples = sorted({record.op_label: record for record in records}.items())[:MAX_LINKS]
        rows = {label: self.operators.name_of(record) for label, record in examples}
        labels = "|".join(map(re.escape, sorted(filter(None, rows), key=len, reverse=True)))
        pieces = re.split(rf"(?<!\S)({labels})(?=[ ,:])", text) if labels else [text]
        tests = {record.test for record in records}
        return {
            "pieces": [(piece, rows.pop(piece, "")) for piece in pieces],
            "causes": causes,
            "test": min(tests) if len(tests) == 1 else "",
        }

    def _observed(self) -> dict[str, Any]:
        whole = (record for record in self.report.results.records if record.op == MODEL)
        return {
            "totals": self.report.totals,
            "wholeModel": [(each.path, grade_of(each), _why_not_compared(each)) for each in whole],
        }


def _why_not_compared(record: Record) -> str:
    return "" if record.problems else first_line(record.reason)


def _facts(results: Results) -> str:
    run = results.run
    facts = f"optest {run.optest}, Python {run.python}, seed {run.seed}"
    facts += f", {run.depth} depth" * (not run.command) + f", run {run.id}" * bool(run.id)
    return f"Commit {run.paddle_commit}. {facts}."
