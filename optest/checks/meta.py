"""The `meta` check: what a graph declares of each output, against what comes back."""

from dataclasses import replace
from functools import partial

from optest.case import Case, Variant
from optest.checks.across_paths import NotRun, Run, judge_run
from optest.checks.again import Checked
from optest.checks.outcome import CheckResult, Judgement, Outcome, blocked_by, not_run
from optest.records import PathName, Problem

META_PATHS: tuple[PathName, ...] = ("legacy", "pir")
UNKNOWN_SIZES = "unknown sizes"


def check_meta(checked: Checked) -> list[CheckResult]:
    outcomes = []
    for path in META_PATHS:
        if path in checked.routes.off:
            outcomes.append(not_run(path, "off", checked.routes.off[path]))
        elif _raised_or_crashed(run := checked.runs(path)):
            outcomes.append(not_run(path, "off", blocked_by("output")))
        else:
            outcomes.append(
                judge_run(path, run, partial(_judge_declared, checked.case), only_that=True)
            )
    return [_waived(checked, CheckResult("meta", outcomes))]


def check_unknown_sizes(checked: Checked) -> list[CheckResult]:
    """Build again with sizes of -1. The values must still be right, and the declarations true."""
    (plain,) = check_meta(checked)

    def judge(run: Run) -> Judgement:
        values = checked.judge(run)
        return replace(
            values, problems=values.problems + _judge_declared(checked.case, run).problems
        )

    def attempt(path: PathName) -> Outcome:
        built = replace(checked, judge=judge)
        (outcome,) = built.again(
            Variant(UNKNOWN_SIZES, unknown_sizes="all"), [path], "meta"
        ).outcomes
        if outcome.judgement.raised is None:
            return outcome
        # An operator may need some sizes, such as a filter's, but never that of the batch.
        (batch,) = built.again(
            Variant(UNKNOWN_SIZES, unknown_sizes="batch"), [path], "meta"
        ).outcomes
        note = f"only the first size is unknown; with all unknown it {outcome.reason}"
        return replace(batch, judgement=replace(batch.judgement, note=note))

    outcomes = [
        not_run(each.path, "off", blocked_by("meta"), UNKNOWN_SIZES)
        if each.judgement.problems
        else attempt(each.path)
        for each in plain.outcomes
    ]
    return [_waived(checked, CheckResult("meta", outcomes))]


def _raised_or_crashed(run: Run | NotRun) -> bool:
    return not run.values if isinstance(run, Run) else run.status in ("known", "crashed")


def _judge_declared(case: Case, run: Run) -> Judgement:
    problems = []
    for name, value in run.values.items():
        (shape, dtype), actual = run.declared[name], value.array
        pairs = zip(shape, actual.shape, strict=False)
        if len(shape) != actual.ndim or any(size not in (-1, real) for size, real in pairs):
            text = f"{name}: declared shape {shape}, but it returns {list(actual.shape)}"
            problems.append(Problem("declared shape", text))
        # A legacy output has the stated dtype unless the operator infers one.
        if dtype not in (actual.dtype, case.outputs.values[name].array.dtype):
            text = f"{name}: declared {dtype}, but it returns {actual.dtype}"
            problems.append(Problem("declared dtype", text))
    return Judgement(tuple(problems))


def _waived(checked: Checked, result: CheckResult) -> CheckResult:
    """A `declared_shape` waiver turns off a check whose only trouble is the shape."""
    for index, outcome in enumerate(result.outcomes):
        kinds = {problem.kind for problem in outcome.judgement.problems}
        if kinds == {"declared shape"} and checked.routes.shape_is_waived:
            result.outcomes[index] = replace(outcome, status="off")
            result.exemptions = ["declared_shape"]
    return result
