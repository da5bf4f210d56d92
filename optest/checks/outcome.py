"""What a check finds on one path, before the lists have had their say."""

from dataclasses import dataclass, field

from optest.records import BLOCKED, PATHS, CheckName, PathName, Problem, Status


@dataclass(frozen=True)
class Judgement:
    problems: tuple[Problem, ...] = ()
    note: str = ""
    compared: bool = True  # False if shape and dtype were all that could be compared
    raised: BaseException | None = None

    @property
    def status(self) -> Status:
        return "failed" if self.problems else "passed" if self.compared else "unchecked"


@dataclass(frozen=True)
class Outcome:
    path: PathName
    status: Status
    judgement: Judgement = Judgement()
    variant: str = ""
    finding: str = ""  # set where only optest's stricter checks object

    @property
    def reason(self) -> str:
        return "\n".join(each.text for each in self.judgement.problems) or self.judgement.note


def not_run(path: PathName, status: Status, reason: str, variant: str = "") -> Outcome:
    return Outcome(path, status, Judgement(note=reason), variant)


def blocked_by(check: CheckName) -> str:
    return f"{BLOCKED}the plain {check} check fails here"


@dataclass
class CheckResult:
    check: CheckName
    outcomes: list[Outcome]
    paths_agree: bool = False  # with each other, and not with the reference
    elements: int = 0
    exemptions: list[str] = field(default_factory=list)


def on_no_path(status: Status, reason: str) -> CheckResult:
    return CheckResult("output", [not_run(path, status, reason) for path in PATHS])
