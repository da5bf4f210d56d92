"""A round: run some random programs on each path, and reduce the first that fails in a new way."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from optest.defects.combinations import ANY_PROGRAM
from optest.defects.known import Rule
from optest.engine.checks.refusal import is_clean
from optest.engine.paths import PATHS, ExecutionPath, path_named
from optest.fuzz.findings import Finding
from optest.fuzz.programs.avoidance import Calls
from optest.fuzz.programs.drawing import draw_program
from optest.fuzz.programs.repeats import plain_pattern, rule_for, symptom_of
from optest.fuzz.programs.vocabulary import Vocabulary
from optest.fuzz.running import Classification
from optest.fuzz.search import PATIENCE, SHRINKING_SECONDS, Tally, Topic
from optest.generate.near_misses import is_a_near_miss
from optest.program import Program
from optest.programs import blame, listing, text
from optest.programs.reduction import Reducer
from optest.programs.right_results import RightResults
from optest.programs.running import ROUNDS, Bench, Trial
from optest.programs.scripts import script_of
from optest.records import Record
from optest.results.text import first_line
from optest.sandbox import TIMED_OUT, Died
from optest.settings import Settings

PROGRAMS = 100  # in a round. Its sandbox is then closed, and with it all that Paddle has kept
TEST = "programs"
QUICK = ROUNDS[:1]  # of disturbed runs. Only a failure that no list knows gets them all
WORST_FIRST: tuple[Classification, ...] = ("new", "known", "near miss", "passed", "refused")
CHEAPEST_FIRST = ("eager", "pir", "legacy")  # and then the paths that are built on these


class ProgramRound:
    def __init__(
        self, vocabulary: Vocabulary, settings: Settings, found: Sequence[Rule], seed: int
    ) -> None:
        self.vocabulary, self.seed, self.tally = vocabulary, seed, Tally()
        self.found, self.timeout = found, settings.timeout
        self.is_over: Callable[[bool], bool] = lambda is_shrinking: False
        self.lists = replace(settings.lists, rules=[*settings.lists.rules, *found])
        by_name = {each.name: each for each in PATHS if each.name in settings.paths}
        self.paths = [
            by_name[n] for n in dict.fromkeys([*CHEAPEST_FIRST, *by_name]) if n in by_name
        ]
        right = RightResults(vocabulary.registry, trusts_kernels=False)
        self.alone = self.bench = Bench(right, settings.place, PATIENCE * settings.timeout)

    def run(self, is_over: Callable[[bool], bool]) -> Tally:
        self.is_over = is_over
        with self.alone.sharing() as self.bench:
            for path in self.paths:  # so that those which never match are known too
                pipeline = self.bench.isolated(path.runner().passes)
                self.tally.passes.update(dict.fromkeys(pipeline, 0))
            for number in range(PROGRAMS):
                if self.tally.finding or is_over(False):
                    break
                trial = self.draw(f"{self.seed} {number}")
                self.tally.outcomes[self.classify(trial) if trial else "invalid"] += 1
        return self.tally

    def draw(self, seed: str) -> Trial | None:
        """It has no gradients yet, since a backward kernel may be known to crash."""
        has_views = self.bench.place == "cpu"  # a device may make copies in their place
        try:
            program = self.bench.isolated(partial(draw_program, self.vocabulary, seed, has_views))
        except Died:
            return None
        trial = (
            self.bench.trial(replace(program, wrt=frozenset()), QUICK) if program.steps else None
        )
        return trial and replace(trial, program=program)

    def classify(self, drawn: Trial) -> Classification:
        calls = Calls.of(drawn, self.lists)
        forward = replace(drawn, program=replace(drawn.program, wrt=frozenset()))
        has_gradients = drawn.program.wrt and not calls.rule_out(path_named("eager"), backward=True)
        backward = self.bench.trial(drawn.program, QUICK) if has_gradients else None
        subjects = {
            id(each): listing.subject_of(each, TEST) for each in (forward, backward) if each
        }
        found: dict[str, Classification] = {}
        for path in self.paths_for(forward):
            if self.tally.finding or found.get(path.built_on) in ("known", "new", "refused"):
                continue
            trial = forward
            if backward and "backward" in path.offers and not calls.rule_out(path, backward=True):
                trial = backward
            subject = subjects[id(trial)].replace(path=path.name)
            if self.is_harmful(subject) or calls.rule_out(path, backward=False):
                found[path.name] = "not run"
                continue
            record = self.record_of(trial, path, subject)
            self.tally.passes.update(record.passes)
            if record.is_failure and trial is backward:  # a wrong output explains it all
                plain = self.record_of(forward, path, subjects[id(forward)].replace(path=path.name))
                trial, record = (forward, plain) if plain.is_failure else (trial, record)
            found[path.name] = self.sort(record, trial, path, calls)
        return next(
            (each for each in (*WORST_FIRST, "not run") if each in found.values()), "invalid"
        )

    def is_harmful(self, subject: Record) -> bool:
        """A listed crash only costs a sandbox, and most programs that hold its pattern are right.

        One that this campaign has found may be a hang.
        """
        met = (rule for rule in listing.rules_met(subject, self.lists) if rule.symptom.may_crash)
        return any(rule.symptom.is_stray_memory or rule in self.found for rule in met)

    def paths_for(self, trial: Trial) -> Iterator[ExecutionPath]:
        return (path for path in self.paths if trial.can_run_on(path))

    def record_of(self, trial: Trial, path: ExecutionPath, subject: Record | None = None) -> Record:
        subject = subject or listing.subject_of(trial, TEST).replace(path=path.name)
        return listing.record_of(subject, trial.outcome_on(path.runner()))

    def sort(
        self, record: Record, trial: Trial, path: ExecutionPath, calls: Calls
    ) -> Classification:
        """Each test costs more than the one before it."""
        if not record.is_failure:
            return "passed" if record.status == "passed" else "invalid"
        if calls.explain(record, path, is_reduced=False) or self.is_a_repeat(record, trial, path):
            return "known"
        if record.reason.startswith(TIMED_OUT):  # it is a hang, so later runs need less patience
            with self.waiting(self.timeout):
                return self.investigate(record, replace(trial, bench=self.bench), path)
        if not (record := self.record_of(replace(trial, rounds=ROUNDS), path)).is_failure:
            return "passed" if record.status == "passed" else "invalid"
        if is_a_near_miss(record):
            self.note("near miss", f"{record.check} on {path.name}", trial)
            return "near miss"
        return self.investigate(record, trial, path)

    @contextmanager
    def waiting(self, seconds: float) -> Iterator[None]:
        patient = self.alone, self.bench
        self.alone, self.bench = (replace(each, seconds=seconds) for each in patient)
        try:
            yield
        finally:
            self.alone, self.bench = patient

    def investigate(self, record: Record, trial: Trial, path: ExecutionPath) -> Classification:
        if (reduced := self.reduced(record, trial, path)) is None:
            self.note("warning", f"a failure on {path.name} has not come again", trial)
            return "invalid"
        record, calls = self.record_of(reduced, path), Calls.of(reduced, self.lists)
        if calls.explain(record, path, is_reduced=True) or self.is_listed(record, reduced, path):
            return "known"
        if self.is_only_rounding(reduced, path):
            self.note("near miss", f"{record.check} on {path.name}", reduced)
            return "near miss"
        built = path_named(path.built_on) if path.deploys else path  # what runs must be deployable
        if _is_a_refusal(self.record_of(reduced, built), reduced.program):
            words = f"{reduced.program.steps[-1].op} on {built.name}: {first_line(record.reason)}"
            self.note("refusal", words, reduced)
            return "refused"
        self.tally.finding = self.finding(reduced, path)
        return "new" if self.tally.finding else "invalid"

    def is_a_repeat(self, record: Record, trial: Trial, path: ExecutionPath) -> bool:
        """A long program may hold a listed pattern by chance, and wrong values look all alike.

        So unless an error's text or a crash tells the cause, the pattern's calls must fail alone.
        If they do not, the lists are asked again once the program is reduced.
        """
        rules = [r for r in listing.rules_met(record, self.lists) if r.symptom.shows_in(record)]
        if any(r.symptom.error or r.symptom.detail or r.symptom.may_crash for r in rules):
            return self.is_listed(record, trial, path)
        for rule in rules:
            part = self.bench.trial(listing.part_that_meets(rule, trial), rounds=())
            alone = part and self.record_of(part, path)
            if part and alone and alone.is_failure and self.is_listed(alone, part, path):
                return True
        return False

    def is_listed(self, record: Record, trial: Trial, path: ExecutionPath) -> bool:
        return not listing.with_lists(record, trial, path.runner(), self.lists).is_failure

    def is_only_rounding(self, reduced: Trial, path: ExecutionPath) -> bool:
        """Each kernel is right alone, or it would be all that is left. So do they add up to this?

        One may be off by a share of its typical result, which a later call magnifies near zero.
        """
        if len(reduced.program.steps) < 2 or reduced.program.writes:  # a write is never left alone
            return False
        kernels = replace(self.bench, evaluate=RightResults(self.vocabulary.registry))
        trial = kernels.trial(reduced.program)
        return trial is not None and not self.record_of(trial, path).is_failure

    def reduced(self, record: Record, trial: Trial, path: ExecutionPath) -> Trial | None:
        """It fails in a process of its own too, so no earlier run has a part in that."""
        fails, end = _failing_as(record, trial, path), time.monotonic() + SHRINKING_SECONDS

        def fails_in_time(part: Trial) -> bool:
            return time.monotonic() < end and not self.is_over(True) and fails(part)

        for bench in (self.bench, self.alone):
            reducer = Reducer(replace(trial, bench=bench), fails_in_time, QUICK)
            alone = [[step] for step in trial.program.steps if record.status == "failed"]
            reducer.reduce(alone)
            small = self.bench.trial(text.with_short_names(reducer.simplify().program))
            self.start_afresh()
            if small and fails(small):
                return small
            if not fails(trial):
                return None
        return None

    def finding(self, reduced: Trial, path: ExecutionPath) -> Finding | None:
        record = self.record_of(reduced, path)
        if not record.is_failure:
            return None
        fails, runner = _failing_as(record, reduced, path), path.runner()
        tries = text.with_shorter_values(reduced.program)
        reduced = next((t for t in map(self.bench.trial, tries) if t and fails(t)), reduced)
        others = (self.record_of(reduced, each) for each in self.paths_for(reduced) if each != path)
        symptom, guilty = symptom_of(record, reduced.program), blame.guilty_pass(reduced, runner)
        records = [record, *(r for r in others if r.is_failure and symptom.shows_in(r))]
        rule, program = rule_for(records, reduced, guilty, fails), reduced.program
        script = script_of(reduced, path, guilty)
        elements = sum(each.size for each in program.tensors.values())
        records[0] = record.replace(op=", ".join(step.op for step in program.steps))
        witness = text.written(program)
        calls = plain_pattern(program) if rule.calls == ANY_PROGRAM else rule.calls or ""
        return Finding("", records, "", elements, self.seed, rule, witness, *script, guilty, calls)

    def start_afresh(self) -> None:
        if self.bench.shared:
            self.bench.shared.close()

    def note(self, topic: Topic, words: str, trial: Trial) -> None:
        self.tally.notes.setdefault(
            (topic, words), text.written(next(text.with_shorter_values(trial.program)))
        )


def _is_a_refusal(record: Record, program: Program) -> bool:
    """An operator may support less than its reference.

    It may take the calls before it to give it the unknown size that it refuses.
    """
    [step, *others] = program.steps
    is_alone = not (others or step.only_if or step.times)
    is_of_one = is_alone or bool(re.search(r"(?<![\w.])-1(?![\d.])", record.reason))
    return is_of_one and any(map(is_clean, record.problems))


def _failing_as(record: Record, first: Trial, path: ExecutionPath) -> Callable[[Trial], bool]:
    """A reduction must not drift to a failure that is mere rounding."""
    symptom = symptom_of(record, first.program)

    def fails(trial: Trial) -> bool:
        outcome = trial.outcome_on(path.runner())
        is_near = is_a_near_miss(listing.record_of(record, outcome))
        return blame.shows(symptom, outcome) and not is_near

    return fails
