"""Hand out rounds to worker processes until the time is up, and keep what they find."""

import multiprocessing
import os
import random
import shutil
import signal
import tempfile
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from ctypes import c_int
from dataclasses import dataclass, field

from hypothesis.configuration import set_hypothesis_home_dir

from optest.defects.known import Rule, rules_for
from optest.fuzz.findings import Finding
from optest.fuzz.programs.search import TEST
from optest.fuzz.running import Classification
from optest.fuzz.search import Tally, Topic
from optest.fuzz.targets import Suite
from optest.sandbox import limit_memory

MAX_NOTES = 10_000  # each is kept once
USUAL_ROUND = 2.0  # seconds. It is booked while a round runs, so that the workers spread out


@dataclass
class Campaign:
    suite: Suite
    seed: int
    effort: dict[str, float]  # seconds by case, in earlier campaigns too
    by_case: dict[str, Counter[Classification]] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    notes: dict[tuple[Topic, str], str] = field(default_factory=dict)
    passes: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        # The signal that has ended it, or 0. A lock, as in an Event, could block the handler.
        self.stop_signal = multiprocessing.RawValue(c_int)
        self._rng = random.Random(self.seed)
        self._order = self._rng.sample(sorted(self.suite.targets), len(self.suite.targets))
        self._found: dict[str, list[Rule]] = defaultdict(list)  # by case

    @property
    def outcomes(self) -> Counter[Classification]:
        return sum(self.by_case.values(), Counter())

    def notes_on(self, topic: Topic) -> dict[str, str]:
        return {text: sample for (its, text), sample in self.notes.items() if its == topic}

    def run(self, seconds: float, jobs: int) -> Iterator[Finding | None]:
        """Each new finding as it comes, and None about once a second."""
        end = time.monotonic() + seconds
        running: dict[Future[tuple[Tally, float]], str] = {}
        with (
            tempfile.TemporaryDirectory(prefix="optest-") as home,
            self._workers(jobs, home) as pool,
        ):
            while True:
                while len(running) < jobs and self._goes_on(end):
                    case = min(self._order, key=self._effort_for_its_share)
                    self.effort[case] = self.effort.get(case, 0.0) + USUAL_ROUND
                    seed, known = self._rng.getrandbits(32), [*self._found[case]]
                    running[pool.submit(_play, case, seed, known, end)] = case
                if not running:
                    return
                for future in wait(running, 1, FIRST_COMPLETED).done:
                    yield self._book(running.pop(future), future)
                yield None

    def replay(self, case: str) -> Iterator[Finding | None]:
        """The round of the campaign's seed. A finding ends it, so it is then played again."""
        with tempfile.TemporaryDirectory(prefix="optest-") as home, self._workers(1, home) as pool:
            while self._goes_on(float("inf")):
                future = pool.submit(_play, case, self.seed, [*self._found[case]], float("inf"))
                if not (finding := self._book(case, future)):
                    return
                yield finding

    def _effort_for_its_share(self, case: str) -> tuple[float, bool]:
        """A round of programs is long, so in a short search the sweeps must come first."""
        return self.effort.get(case, 0.0) / self.suite.share_of(case), case == TEST

    def _goes_on(self, end: float) -> bool:
        return time.monotonic() < end and not self.stop_signal.value

    def _workers(self, jobs: int, home: str) -> ProcessPoolExecutor:
        set_hypothesis_home_dir(home)
        forking = multiprocessing.get_context("fork")
        shared = self.suite, self.stop_signal, home
        return ProcessPoolExecutor(jobs, forking, _become_a_worker, shared)

    def _book(self, case: str, future: "Future[tuple[Tally, float]]") -> Finding | None:
        tally, seconds = future.result()
        self.effort[case] = self.effort.get(case, USUAL_ROUND) + seconds - USUAL_ROUND
        self.by_case.setdefault(case, Counter()).update(tally.outcomes)
        self.passes.update(tally.passes)
        for note, sample in tally.notes.items() if len(self.notes) < MAX_NOTES else ():
            self.notes.setdefault(note, f"{case}: {sample}")
        if (finding := tally.finding) is None:
            return None
        first, found = finding.records[0], self._found[case]
        if any(rule.symptom.shows_in(first) for rule in rules_for(first, found)):
            return None  # another worker has found it meanwhile
        found.append(finding.rule)
        self.findings.append(finding)
        return finding


_worker: tuple[Suite, c_int]


def _become_a_worker(suite: Suite, stop_signal: c_int, home: str) -> None:
    global _worker
    _worker = suite, stop_signal
    limit_memory()  # the size of a reference's result is known only once it is there
    for number in (signal.SIGINT, signal.SIGTERM):  # it is told, and then saves what it has
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_leave_with_the_parent, args=(home,), daemon=True).start()
    for descriptor in (1, 2):  # Paddle logs from C++
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def _leave_with_the_parent(home: str) -> None:
    """A parent that is killed can neither stop its workers nor remove their folder."""
    if parent := multiprocessing.parent_process():
        parent.join()
        shutil.rmtree(home, ignore_errors=True)
        os._exit(1)


def _play(case: str, seed: int, found: Sequence[Rule], end: float) -> tuple[Tally, float]:
    (suite, stop_signal), start = _worker, time.monotonic()

    def is_over(is_shrinking: bool) -> bool:
        return bool(stop_signal.value) or (time.monotonic() > end and not is_shrinking)

    try:
        tally = suite.round_of(case, found, seed).run(is_over)
    except Exception as error:  # as from a reference. The other sweeps are still worth their time
        text = f"a round has ended early: {type(error).__name__}: {error}"
        tally = Tally(Counter(["broken"]), {("warning", text): f"--replay={seed}"})
    return tally, time.monotonic() - start
