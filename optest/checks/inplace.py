"""The `inplace` check: an in-place twin, and the static graphs' reuse of buffers."""

from dataclasses import replace

from optest.case import Case, Variant
from optest.checks.across_paths import Run
from optest.checks.again import Checked
from optest.checks.outcome import CheckResult, not_run
from optest.checks.output import run_forward
from optest.compare import compare_bits
from optest.paths import Path
from optest.records import PathName, Problem

STATIC_PATHS: tuple[PathName, ...] = ("legacy", "translated", "pir")


def check_twin(checked: Checked) -> list[CheckResult]:
    """After an output check, the twin's values and storage. Otherwise, its gradient."""
    is_output = checked.result.check == "output"
    variant = Variant("" if is_output else "gradient", twin=True)
    if _overwritten_input(checked.case) is None:
        why = "the result fits in none of the inputs"
        return [CheckResult("inplace", [not_run("eager", "unsupported", why, variant.name)])]
    return [checked.again(variant, ["eager"], "inplace", _run_twin if is_output else None)]


def check_buffer_reuse(checked: Checked) -> list[CheckResult]:
    def run_on(case: Case, path: Path) -> Run:
        run = checked.run_on(case, path)
        if not checked.repeatable:
            return run
        plain = checked.runs(path.name)
        if path.name == "pir" or not isinstance(plain, Run):  # its plain run has the pass on
            plain = checked.run_on(replace(case, variant=Variant(reuse_buffers=False)), path)
        problems = [
            Problem(problem.kind, f"{problem.text} (against the run with the pass off)")
            for name in plain.values
            for problem in compare_bits(name, run.values[name], plain.values[name])
        ]
        return replace(run, problems=(*run.problems, *problems))

    name = "in-place pass" if checked.result.check == "output" else "in-place pass, gradient"
    return [checked.again(Variant(name, reuse_buffers=True), STATIC_PATHS, "inplace", run_on)]


def _overwritten_input(case: Case) -> str | None:
    """The first input of the result's dtype, if the result has room in it."""
    result = next(iter(case.outputs.values.values())).array
    for name, value in case.inputs.values.items():
        if value.array.dtype == result.dtype:
            reshapes = len(case.inputs.values) == 1 and value.array.size == result.size
            return name if reshapes or value.array.shape == result.shape else None
    return None


def _run_twin(case: Case, path: Path) -> Run:
    target = _overwritten_input(case)
    assert target is not None
    result = path.forward(case)
    run, overwrite = run_forward(case, path, result), result.overwritten[target]
    problems = []
    if not overwrite.shares_storage:
        problems.append(Problem("storage", f"the result does not share the storage of {target}"))
    if not overwrite.version_raised:
        problems.append(Problem("version", f"inplace_version of {target} was not raised"))
    return replace(run, problems=(*run.problems, *problems))
