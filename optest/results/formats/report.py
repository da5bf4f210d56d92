"""What every form of the report is made from. A form works out only what it asks for."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from optest.defects import Lists
from optest.errors import BadFile
from optest.results.coverage import Coverage
from optest.results.diff_text import Section, sections
from optest.results.gate import Verdict
from optest.results.results import Results
from optest.results.scope import narrowed


@dataclass(frozen=True)
class Judged:
    results: Results  # as the gate has seen them
    lists: Lists
    verdict: Verdict | None
    headline: str


@dataclass(frozen=True)
class Report:
    results: Results
    judge: Callable[[], Judged]
    baseline: Results | None = None

    @cached_property
    def judged(self) -> Judged:
        """A report is often made where the lists are not at hand."""
        try:
            return self.judge()
        except BadFile as error:
            return Judged(self.results, Lists(), None, f"The gate was not asked: {error}")

    @cached_property
    def changes(self) -> list[Section] | None:
        if self.baseline is None:
            return None
        new = self.judged.results
        return sections(narrowed(self.baseline, new) if new.selection else self.baseline, new)

    @cached_property
    def coverage(self) -> Coverage:
        """Of a partial run, it speaks only of what was selected."""
        return Coverage(self.judged.results, only_selected=bool(self.results.selection))
