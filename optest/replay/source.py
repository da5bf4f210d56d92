"""Hand the calls of each line to a session, and say what has become of the lines."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace

from optest.defects.details import without_numbers
from optest.engine.sandboxed import MAX_SERVED
from optest.errors import CaseError
from optest.observed.findings import UNSUPPORTED
from optest.observed.session import Session
from optest.observed.stream import Observed, Seen, Unjudged, seen_in, shortened_label
from optest.replay import running
from optest.replay.lines import Line, Unreadable, parse
from optest.results.text import counted
from optest.sandbox import Died, Sandbox


class Replay:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._sandbox: Sandbox[Line, running.Ran] = Sandbox(lambda line, _: running.run(line))
        self._tests: list[list[str]] = []  # of each line

    def judge(self, file: str, lines: Sequence[tuple[int, str]]) -> None:
        with closing(self._sandbox):
            for count, (number, text) in enumerate(lines, start=1):
                self._session.activity = f"line {count:,} of {len(lines):,}"
                self._tests.append(list(self._tests_of(text, f"{file}:{number}")))
                if count % MAX_SERVED == 0:
                    self._sandbox.close()

    def summary(self) -> str:
        """Call it once the session has ended."""
        counts = Counter(map(self._outcome, self._tests))
        return (
            f"Of {counted(len(self._tests), 'line')}, {counts['judged']:,} were judged, "
            f"{counts[UNSUPPORTED]:,} are unsupported on {self._session.settings.place}, and "
            f"{counts['not judged']:,} were not judged, or only in part."
        )

    def _outcome(self, tests: Sequence[str]) -> str:
        its = (self._session.tests[each] for each in tests if each in self._session.tests)
        gaps = [each.reason for each in its if each.outcome == "skipped"]
        if any(each.startswith(UNSUPPORTED) for each in gaps):
            return UNSUPPORTED
        return "not judged" if gaps else "judged"

    def _tests_of(self, text: str, where: str) -> Iterator[str]:
        session, name = self._session, "a line"
        try:
            name = (line := parse(text)).function
            ran = self._run(line)
        except (Unreadable, CaseError) as why:
            yield session.see(Unjudged(name, str(why), where))
        except Died as death:
            # The integers are guesses, such as 0 for a divisor. So this is no verdict on Paddle.
            yield session.see(Unjudged(name, f"as it ran on made-up values, {death}", where))
        else:
            yield from map(session.see, _seen(ran, name, where))
            if ran.problems is not None:
                label = shortened_label(name, " ".join(map(repr, line.leaves())))
                record = session.record(
                    label, f"api.{name.rpartition('.')[2]}", "eager", ran.problems
                )
                session.add([record], where, is_a_call=True)
                yield record.test

    def _run(self, line: Line) -> running.Ran:
        """An earlier line may have corrupted the memory, so a death gets a second try."""
        try:
            return self._sandbox.run(line, self._session.settings.timeout)
        except Died as death:
            if death.was_late:
                raise
            return self._sandbox.run(line, self._session.settings.timeout)


def _seen(ran: running.Ran, function: str, where: str) -> Iterator[Seen]:
    for each in (seen_in(replace(sighting, where=where)) for sighting in ran.sightings):
        if isinstance(each, Observed):
            yield replace(each, has_values=False, smaller=ran.smaller)
        elif each:
            yield each
    has_operators = not all(each.is_composed for each in ran.sightings)
    if ran.error and not (ran.is_an_operators_error and has_operators):
        yield Unjudged(function, without_numbers(ran.error), where)
    elif not has_operators and ran.problems is None:
        yield Unjudged(function, "it calls no operator that optest can see", where)
