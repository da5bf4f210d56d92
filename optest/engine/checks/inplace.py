"""The `inplace` check: an in-place twin, and the static graphs' reuse of buffers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from optest.case import Case
from optest.engine.checks.context import Outcome
from optest.engine.checks.plain import PlainCheck, differences_from, run
from optest.engine.paths import ExecutionPath
from optest.engine.paths.runner import Result
from optest.records import Problem, Record


def twin(plain: PlainCheck, paths: Sequence[ExecutionPath]) -> list[Record]:
    """After an output check, the twin's values and storage. Otherwise, its gradient."""
    case = replace(plain.case, variant="gradient" if plain.case.backward else "", in_place=True)
    if (target := _overwritten_input(case)) is None:
        why = "the result fits in none of the inputs"
        return plain.record_each(paths, case.variant, Outcome.unsupported(why))

    def storage(_: ExecutionPath, result: Result) -> Iterator[Problem]:
        if case.backward is None and not result.overwritten[target].shares_storage:
            detail = f"the result does not share the storage of {target}"
            yield Problem("storage", detail=detail, evidence=target)
        if case.backward is None and not result.overwritten[target].version_raised:
            detail = f"inplace_version of {target} was not raised"
            yield Problem("version", detail=detail, evidence=target)

    return plain.repeat(case, paths, also=storage)


def on_a_view(plain: PlainCheck, paths: Sequence[ExecutionPath]) -> list[Record]:
    """The result is read through another view of the same memory."""
    case = replace(plain.case, variant="on a view", in_place=True, views=True)
    target, result = _overwritten_input(case), next(iter(case.outputs.values.values())).array
    if target is None or case.inputs.values[target].array.shape != result.shape or result.size < 2:
        why = "the result does not have the shape of an input that can be a view"
        return plain.record_each(paths, case.variant, Outcome.unsupported(why))
    return plain.repeat(replace(case, read_through=target), paths)


def reused_buffers(plain: PlainCheck, paths: Sequence[ExecutionPath]) -> list[Record]:
    name = "in-place pass, gradient" if plain.case.backward else "in-place pass"
    case = replace(plain.case, variant=name, reuse_buffers=True, backward=plain.gradients_only())
    return plain.record_each(
        paths, name, (plain.obstacle(p) or _on_and_off(plain, case, p) for p in paths)
    )


def _on_and_off(plain: PlainCheck, case: Case, path: ExecutionPath) -> Outcome:
    without = plain.results[path.name]
    if isinstance(without, Result) and not without.may_reuse_buffers:
        return Outcome.unsupported("no operator of the program has an in-place twin")
    result = plain.context.attempt(case, path, run)
    if isinstance(result, Outcome):
        return result
    outcome, did_reuse = plain.judged(case, result), result.did_reuse_buffers
    if did_reuse is None and case.op_type:  # the pass needs an input that has room for the result
        did_reuse = _overwritten_input(case) is not None
    if outcome.status != "failed" and did_reuse is False:
        return Outcome.unsupported("the in-place pass left the program as it was")
    if not plain.request.is_repeatable:
        return outcome
    if path.runner().reuses_buffers:  # also in the plain run
        without = plain.context.attempt(replace(case, reuse_buffers=False), path, run)
    if isinstance(without, Outcome):
        return without
    return outcome.adding(differences_from("the run with the pass off", without, result))


def _overwritten_input(case: Case) -> str | None:
    """The first input of the result's dtype, if the result has room in it."""
    result = next(iter(case.outputs.values.values())).array
    for name, value in case.inputs.values.items():
        if value.array.dtype == result.dtype:
            reshapes = len(case.inputs.values) == 1 and value.array.size == result.size
            return name if reshapes or value.array.shape == result.shape else None
    return None
