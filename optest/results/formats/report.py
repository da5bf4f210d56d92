"""What every form of the report is made from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from optest.defects import Lists
from optest.results.baseline import narrowed
from optest.results.coverage import Coverage
from optest.results.diff_text import Section, sections
from optest.results.findings import Finding, findings_among, totals
from optest.results.gate import Verdict
from optest.results.lines import Tested
from optest.results.results import Results
from optest.results.text import counted


@dataclass(frozen=True)
class Report:
    results: Results  # as the gate has seen them, if it was asked
    baseline: Results | None = None
    lists: Lists = field(default_factory=Lists)
    verdict: Verdict | None = None
    why_no_verdict: str = ""
    folders: Sequence[Path] = ()  # of the lists. The scripts of their defects lie beside them

    @property
    def headline(self) -> str:
        if self.verdict is None:
            return f"The gate was not asked: {self.why_no_verdict}"
        count = len(self.verdict.reasons)
        return f"The gate fails, for {counted(count, 'reason')}." if count else "The gate passes."

    @cached_property
    def changes(self) -> list[Section] | None:
        if self.baseline is None:
            return None
        new = self.results
        return sections(narrowed(self.baseline, new) if new.is_partial else self.baseline, new)

    @cached_property
    def coverage(self) -> Coverage:
        return Coverage(self.results, only_selected=not self.results.has_every_test)

    @cached_property
    def tests(self) -> dict[str, Tested]:
        return {each.test: each for each in self.results.tests}

    @cached_property
    def findings(self) -> list[Finding]:
        results = self.results
        return findings_among(results.records, self.tests, self.lists, results.run.paddle)

    @property
    def totals(self) -> list[str]:
        """The figures that every form for people gives."""
        if self.coverage.is_observed:
            return [totals(self.results.tests, len(self.findings))]
        return self.coverage.headlines()

    @cached_property
    def labels(self) -> dict[str, str]:
        """For the operator of each record, its names with the modern one first."""
        return {r.op: r.op_label for r in {r.op: r for r in self.results.records}.values()}
