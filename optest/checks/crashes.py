"""Before an operator runs: stay away from a crash that is foreseen, and announce the rest."""

from collections.abc import Iterator
from contextlib import contextmanager

from optest.records import CheckName, PathName, Record, Status
from optest.runtime.kernels import paddle_version
from optest.trial import Trial

Foreseen = tuple[Status, str]  # what to record in place of the run


class Crashes:
    def __init__(self, trial: Trial, subject: Record) -> None:
        self.trial, self.subject = trial, subject
        self.entries = [
            entry
            for entry in trial.settings.lists.known_failures
            if entry.is_crash and entry.is_about_case(subject, paddle_version())
        ]
        self._running: list[tuple[Record, bool]] = []  # a run may first ask for its reference

    @contextmanager
    def running(
        self, check: CheckName, variant: str, path: PathName, gating: bool
    ) -> Iterator[Foreseen | None]:
        known = next((e.reason.strip() for e in self.entries if e.is_for(check, variant, path)), "")
        record = self.subject.but(
            check=check, variant=variant, path=path, status="crashed", gating=gating
        )
        self._running.append((record, bool(known) or not gating))
        try:
            self.trial.announce(*self._running[-1])
            yield self._foreseen(record, known)
        finally:
            self._running.pop()
            if self._running:
                self.trial.announce(*self._running[-1])

    def _foreseen(self, record: Record, known: str) -> Foreseen | None:
        if known and not self.trial.settings.run_crashes:
            return "known", f"{known}\nnot run, as it has crashed; --optest-run-crashes runs it"
        for earlier in (each for each in self.trial.crashes if each.but(reason="") == record):
            return (
                ("known", f"{known}\ncrashed: {earlier.reason}")
                if known
                else ("crashed", earlier.reason)
            )
        return None
