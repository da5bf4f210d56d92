"""A round: try some candidates of one sweep, and shrink the first that fails."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from typing import Literal, cast

import cloudpickle
import hypothesis

from optest.defects.known import Rule
from optest.defects.symptom import Symptom
from optest.fuzz.candidates import Candidate, candidates
from optest.fuzz.findings import Finding
from optest.fuzz.repeats import rule_for
from optest.fuzz.running import CandidateResult, CandidateRunner, Classification, Task
from optest.generate.random_items import ValueRecipe
from optest.generate.witness import as_a_sample
from optest.records import Record
from optest.results.causes import by_cause
from optest.results.text import first_line
from optest.settings import Settings
from optest.spec.registry import Entry
from optest.spec.specification import Refused
from optest.spec.traits import edges_of

CANDIDATES = 40  # in a round
SHRINKING_SECONDS = 20
PATIENCE = 10  # a hang must outlast so many timeouts
OTHER_SEEDS = range(3)  # with which a failure is tried on other values

Topic = Literal["refusal", "near miss", "warning"]


class Fails(Exception):
    """It tells hypothesis to shrink."""


class OutOfTime(BaseException):
    """hypothesis lets it through."""


@dataclass
class Tally:
    outcomes: Counter[Classification] = field(default_factory=Counter)
    notes: dict[tuple[Topic, str], str] = field(default_factory=dict)  # with the first such input
    finding: Finding | None = None
    passes: Counter[str] = field(default_factory=Counter)  # how often each has matched


class Round:
    def __init__(self, target: Entry, settings: Settings, found: Sequence[Rule], seed: int) -> None:
        lists = settings.lists.about(target.spec.names)  # they go to the sandbox with each input
        self.settings = replace(settings, lists=replace(lists, rules=[*lists.rules, *found]))
        self.target, self.seed = target, seed
        self.tried: list[Record] = []
        self.runner, self.tally = CandidateRunner(target, settings.timeout), Tally()
        self.fails: dict[bytes, bool] = {}  # hypothesis repeats itself
        self.failure: Record | None = None  # the first. Shrinking keeps to its check and path
        self.smallest: Candidate | None = None
        self.shrinking_ends = 0.0

    def run(self, is_over: Callable[[bool], bool]) -> Tally:
        """`is_over` is told whether a failure is being shrunk."""

        @hypothesis.seed(self.seed)
        @hypothesis.settings(
            max_examples=CANDIDATES,
            phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
            report_multiple_bugs=False,
            suppress_health_check=list(hypothesis.HealthCheck),
            verbosity=hypothesis.Verbosity.quiet,
            derandomize=False,
            database=None,
            deadline=None,
        )
        @hypothesis.given(candidates(self.target))
        def search(candidate: Candidate) -> None:
            if is_over(bool(self.failure)) or 0 < self.shrinking_ends < time.monotonic():
                raise OutOfTime
            if (key := cloudpickle.dumps(candidate)) not in self.fails:
                self.fails[key] = (self.fails_alike if self.failure else self.is_new)(candidate)
            if self.fails[key]:
                self.smallest = candidate
                raise Fails

        with closing(self.runner):
            with suppress(Fails, OutOfTime):
                search()
            if self.smallest:
                self.tally.finding = self.finding(self.easy_to_read(self.smallest))
        return self.tally

    def is_new(self, candidate: Candidate) -> bool:
        verdict = self.verdict(candidate, self.settings)
        if verdict.news and verdict.was_late and self.is_only_slow(candidate, verdict):
            verdict = CandidateResult()
        self.tally.outcomes[verdict.outcome] += 1
        for note in _notes(verdict):
            self.tally.notes.setdefault(note, as_a_sample(self.target.spec, candidate.item))
        if verdict.news:
            self.failure = verdict.news[0]
            self.shrinking_ends = time.monotonic() + SHRINKING_SECONDS
        return bool(verdict.news)

    def is_only_slow(self, candidate: Candidate, late: CandidateResult) -> bool:
        """As is a function that loops over a large batch in Python."""
        settings = replace(self.settings, paths=(late.news[0].path,))
        task = Task(candidate, settings, goes_on_after_a_crash=False)
        with closing(CandidateRunner(self.target, PATIENCE * settings.timeout)) as patient:
            return not patient.verdict(task).news

    def fails_alike(self, candidate: Candidate) -> bool:
        assert self.failure is not None
        on_its_path = replace(self.settings, paths=(self.failure.path,))
        return bool(self.alike(self.verdict(candidate, on_its_path)))

    def alike(self, verdict: CandidateResult) -> list[Record]:
        assert self.failure is not None
        return [each for each in verdict.news if _fails_as(self.failure, each)]

    def verdict(self, candidate: Candidate, settings: Settings) -> CandidateResult:
        if isinstance(self.target.spec.try_reference(candidate.item), Refused):
            return CandidateResult()
        verdict = self.runner.verdict(Task(candidate, settings))
        self.tried += (each for each in verdict.records if each.status == "passed")
        self.tried += verdict.news
        return verdict

    def easy_to_read(self, candidate: Candidate) -> Candidate:
        """With as few decimals as will do, and no trait that it did not have."""
        values = cast(ValueRecipe, candidate.item.fill)
        for short in (candidate.changed(fill=replace(values, decimals=n)) for n in (1, 2)):
            edges = (edges_of(self.target.spec.inputs_of(each.item)) for each in (short, candidate))
            if frozenset.issubset(*edges) and self.fails_alike(short):
                return short
        return candidate

    def finding(self, candidate: Candidate) -> Finding | None:
        """None if it does not fail again, now on every path."""
        if not (records := self.alike(self.verdict(candidate, self.settings))):
            return None
        plain = candidate.changed(fill=ValueRecipe())
        others = (plain.changed(seed=seed) for seed in OTHER_SEEDS)
        any_values = all(map(self.fails_alike, others))
        task, rule = Task(candidate, self.settings), rule_for(records, self.tried)
        return Finding.of(self.target, task, records, rule, any_values, self.seed)


def _notes(verdict: CandidateResult) -> Iterator[tuple[Topic, str]]:
    for cause in by_cause(verdict.refusals, ()):
        first = cause.records[0]
        yield "refusal", f"{first.op}: {first.check} on {', '.join(cause.paths)}: {cause.name}"
    for each in verdict.near_misses[:1]:
        yield "near miss", f"{each.op}: {each.check} in {each.dtype}"
    for each in verdict.unconfirmed[:1]:
        yield "warning", f"{each.op} failed only after other inputs: {first_line(each.reason)}"
    if verdict.mistake:
        yield "warning", f"the case fails on its own: {verdict.mistake}"


def _fails_as(first: Record, other: Record) -> bool:
    is_same_check = (first.check, first.variant) == (other.check, other.variant)
    return is_same_check and Symptom.broad(first).shows_in(other)
