"""Hand the calls of each line to a session, and say what has become of the lines."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from optest.defects.details import without_numbers
from optest.engine.sandboxed import MAX_SERVED, can_use_a_sandbox
from optest.errors import CaseError
from optest.observed.session import Session
from optest.observed.stream import Observed, Seen, Unjudged, seen_in, shortened_label
from optest.replay import running
from optest.replay.lines import Line, Unreadable, parse
from optest.results.findings import UNSUPPORTED
from optest.results.text import counted
from optest.sandbox import Died, Sandbox
from optest.settings import seed_of


@dataclass(frozen=True)
class _Replayed:
    tests: list[str]
    # Why the line is not right although its calls may be, as where its function has raised.
    doubt: Unjudged | None = None


class Replay:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._sandbox: Sandbox[running.Task, running.Ran] = Sandbox(running.run)
        self._place = session.settings.place if can_use_a_sandbox(session.settings) else "cpu"
        self._lines: list[_Replayed] = []

    def judge(self, file: str, lines: Sequence[tuple[int, str]]) -> None:
        with closing(self._sandbox):
            for count, (number, text) in enumerate(lines, start=1):
                self._session.activity = f"line {count:,} of {len(lines):,}"
                self._lines.append(self._replay(text, f"{file}:{number}"))
                may_be_broken = self._lines[-1].doubt and self._place != "cpu"
                if may_be_broken or count % MAX_SERVED == 0:
                    self._sandbox.close()
        for line in self._lines:
            if line.doubt and all(map(self._session.has_passed, line.tests)):
                line.tests.append(self._session.see(line.doubt))

    def summary(self) -> str:
        """Call it once the session has ended."""
        counts = Counter(self._outcome(line.tests) for line in self._lines)
        return (
            f"{counted(len(self._lines), 'line')}: {counts['judged']:,} judged, "
            f"{counts[UNSUPPORTED]:,} unsupported on {self._session.settings.place}, "
            f"{counts['not judged']:,} not judged or only in part."
        )

    def _outcome(self, tests: Sequence[str]) -> str:
        its = (self._session.tests[each] for each in tests if each in self._session.tests)
        gaps = [each.reason for each in its if each.outcome == "skipped"]
        if any(each.startswith(UNSUPPORTED) for each in gaps):
            return UNSUPPORTED
        return "not judged" if gaps else "judged"

    def _replay(self, text: str, where: str) -> _Replayed:
        session, name = self._session, "a line"
        try:
            name = (line := parse(text)).function
            ran = self._run(line)
        except (Unreadable, CaseError, Died) as why:
            return _Replayed([session.see(Unjudged(name, str(why), where))])
        tests = list(map(session.see, _seen(ran, where, seed_of(session.settings.seed, "", text))))
        if ran.error:
            return _Replayed(tests, Unjudged(name, without_numbers(ran.error), where))
        if ran.problems is not None:
            label = shortened_label(name, " ".join(map(str, line.leaves())))
            record = session.record(label, f"api.{name.rpartition('.')[2]}", "eager", ran.problems)
            session.add([record], where, is_a_call=True)
            tests.append(record.test)
        elif all(each.is_composed for each in ran.sightings):
            return _Replayed(tests, Unjudged(name, "it calls no operator that optest sees", where))
        return _Replayed(tests)

    def _run(self, line: Line) -> running.Ran:
        """After a death, it runs again up to that operator. The judge may then find its crash."""
        seconds = self._session.settings.timeout
        try:
            return self._sandbox.run(running.Task(line, self._place), seconds)
        except Died as death:
            ran = self._sandbox.run(running.Task(line, self._place, death.position), seconds)
            return replace(ran, error=f"on made-up values, {death}") if ran.error else ran


def _seen(ran: running.Ran, where: str, seed: int) -> Iterator[Seen]:
    for each in (seen_in(replace(sighting, where=where)) for sighting in ran.sightings):
        if isinstance(each, Observed):
            yield replace(each, call=replace(each.call, seed=seed), smaller=ran.smaller)
        elif each:
            yield each
