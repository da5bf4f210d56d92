"""The `inplace` check: an in-place twin, and the static graphs' reuse of buffers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from optest.case import Case
from optest.checks.context import Outcome
from optest.checks.plain import PlainCheck, differences_from, run
from optest.paths import Path
from optest.paths.runner import Result
from optest.records import Problem, Record


def twin(plain: PlainCheck, paths: Sequence[Path]) -> list[Record]:
    """After an output check, the twin's values and storage. Otherwise, its gradient."""
    case = replace(plain.case, variant="gradient" if plain.case.backward else "", in_place=True)
    if (target := _overwritten_input(case)) is None:
        why = "the result fits in none of the inputs"
        return plain.record_each(paths, case.variant, Outcome.unsupported(why))

    def storage(_: Path, result: Result) -> Iterator[Problem]:
        if case.backward is None and not result.overwritten[target].shares_storage:
            yield Problem("storage", detail=f"the result does not share the storage of {target}")
        if case.backward is None and not result.overwritten[target].version_raised:
            yield Problem("version", detail=f"inplace_version of {target} was not raised")

    return plain.repeat(case, paths, also=storage)


def reused_buffers(plain: PlainCheck, paths: Sequence[Path]) -> list[Record]:
    name = "in-place pass, gradient" if plain.case.backward else "in-place pass"
    case = replace(plain.case, variant=name, reuse_buffers=True)

    def changes(path: Path, result: Result) -> Iterable[Problem]:
        if not plain.request.is_repeatable:
            return ()
        without = plain.results[path.name]
        if path.runner().reuses_buffers:
            without = plain.context.attempt(replace(case, reuse_buffers=False), path, run)
        if isinstance(without, Outcome):
            return without.problems
        return differences_from("the run with the pass off", without, result)

    def outcome_on(path: Path) -> Outcome:
        result = plain.results[path.name]
        if isinstance(result, Result) and not result.may_reuse_buffers:
            return Outcome.unsupported("no operator of the program has an in-place twin")
        return plain.outcome_of(case, path, also=changes)

    return plain.record_each(paths, name, (plain.obstacle(p) or outcome_on(p) for p in paths))


def _overwritten_input(case: Case) -> str | None:
    """The first input of the result's dtype, if the result has room in it."""
    result = next(iter(case.outputs.values.values())).array
    for name, value in case.inputs.values.items():
        if value.array.dtype == result.dtype:
            reshapes = len(case.inputs.values) == 1 and value.array.size == result.size
            return name if reshapes or value.array.shape == result.shape else None
    return None
