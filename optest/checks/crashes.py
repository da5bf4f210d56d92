"""Before an operator runs: stay away from a crash that is foreseen, and announce the rest."""

from optest.records import CheckName, PathName, Record, Status
from optest.runtime.kernels import paddle_version
from optest.trial import Trial


class Crashes:
    def __init__(self, trial: Trial, subject: Record) -> None:
        self.trial, self.subject = trial, subject
        self.entries = [
            entry
            for entry in trial.settings.lists.known_failures
            if entry.is_crash and entry.is_about_case(subject, paddle_version())
        ]

    def enter(
        self, check: CheckName, variant: str, path: PathName, gating: bool
    ) -> tuple[Status, str] | None:
        known = next((e.reason.strip() for e in self.entries if e.is_for(check, variant, path)), "")
        if known and not self.trial.settings.run_crashes:
            return "known", f"{known}\nnot run, as it has crashed; --optest-run-crashes runs it"
        record = self.subject.but(
            check=check, variant=variant, path=path, status="crashed", gating=gating
        )
        for earlier in self.trial.crashes:
            if earlier.but(reason="") == record:
                if known:
                    return "known", f"{known}\ncrashed: {earlier.reason}"
                return "crashed", earlier.reason
        self.trial.announce(record, bool(known) or not gating)
        return None
