"""What every form of the report is made from."""

from dataclasses import dataclass, field
from functools import cached_property

from optest.defects import Lists
from optest.results.baseline import narrowed
from optest.results.coverage import Coverage
from optest.results.diff_text import Section, sections
from optest.results.gate import Verdict
from optest.results.results import Results
from optest.results.text import counted


@dataclass(frozen=True)
class Report:
    results: Results  # as the gate has seen them, if it was asked
    baseline: Results | None = None
    lists: Lists = field(default_factory=Lists)
    verdict: Verdict | None = None
    why_no_verdict: str = ""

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
        return Coverage(self.results, only_selected=self.results.is_partial)
