"""A check that has been made, and can be made again on a variant of its case."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from optest.case import Case, Variant
from optest.checks.across_paths import Run, Runs, judge_run, lazy_runs
from optest.checks.outcome import CheckResult, Judgement, Outcome, blocked_by, not_run
from optest.checks.routes import Routes
from optest.paths import Path
from optest.records import WRONG, CheckName, PathName

RunOn = Callable[[Case, Path], Run]


@dataclass(frozen=True)
class Checked:
    case: Case
    routes: Routes
    result: CheckResult
    runs: Runs
    run_on: RunOn
    judge: Callable[[Run], Judgement]
    repeatable: bool = True  # two runs of one path give the same bits

    def again(
        self,
        variant: Variant,
        paths: Sequence[PathName],
        check: CheckName | None = None,
        run_on: RunOn | None = None,
    ) -> CheckResult:
        """The same judge, on the paths that the plain check passed on."""
        case, check = replace(self.case, variant=variant), check or self.result.check
        run = run_on or self.run_on
        backward = self.result.check != "output"
        runs = lazy_runs(case, self.routes, check, lambda path: run(case, path), backward=backward)
        outcomes = [
            self.obstacle(path, variant) or judge_run(path, runs(path), self.judge)
            for path in paths
        ]
        return CheckResult(check, [replace(each, variant=variant.name) for each in outcomes])

    def obstacle(self, path: PathName, variant: Variant) -> Outcome | None:
        if path in self.routes.off:
            return not_run(path, "off", self.routes.off[path])
        plain = next(each for each in self.result.outcomes if each.path == path)
        if variant.forward_rule:
            return None  # it does not go through the rule that the plain check does
        if plain.status in WRONG:
            return not_run(path, "off", blocked_by(self.result.check))
        if path == "translated" and self.routes.translation == "unchecked":
            return not_run(path, "off", "on the no-check list")
        return plain if plain.status == "unsupported" else None
