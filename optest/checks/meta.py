"""The `meta` check: what a graph declares of each output, against what comes back."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from optest.case import Case
from optest.checks.context import Outcome
from optest.checks.plain import PlainCheck
from optest.paths import Path
from optest.paths.runner import Result
from optest.records import WRONG, Problem, Record

UNKNOWN_SIZES = "unknown sizes"


def declarations(plain: PlainCheck, paths: Sequence[Path]) -> list[Record]:
    return [_record(plain, path, "", _as_declared(plain, path)) for path in paths]


def unknown_sizes(plain: PlainCheck, paths: Sequence[Path]) -> list[Record]:
    """Build again with sizes of -1. The values must still be right, and the declarations true."""

    def built(case: Case, path: Path) -> Outcome:
        return plain.outcome_of(case, path, lambda _, result: _untrue(case, result))

    def outcome_on(path: Path) -> Outcome:
        if _as_declared(plain, path).problems:
            return Outcome.blocked_by("meta")
        outcome = plain.obstacle(path) or built(_with_unknown_sizes(plain.case), path)
        if not any(problem.exception for problem in outcome.problems):
            return outcome
        # An operator may need some sizes, such as a filter's, but never that of the batch.
        note = f"only the first size is unknown; with all unknown it {outcome.problems[0]}"
        return replace(built(_with_unknown_batch(plain.case), path), note=note)

    return [_record(plain, path, UNKNOWN_SIZES, outcome_on(path)) for path in paths]


def _with_unknown_sizes(case: Case) -> Case:
    shapes = {name: [-1] * value.array.ndim for name, value in case.inputs.values.items()}
    return replace(case, variant=UNKNOWN_SIZES, declared_shapes=shapes)


def _with_unknown_batch(case: Case) -> Case:
    """The batch is the first axis of the first input, and of the others that are like it."""
    shapes = {name: value.array.shape for name, value in case.inputs.values.items()}
    first = next(iter(shapes.values()), ())
    declared = {
        name: [-1, *shape[1:]]
        for name, shape in shapes.items()
        if shape and (len(shape), shape[0]) == (len(first), *first[:1])
    }
    return replace(case, variant=UNKNOWN_SIZES, declared_shapes=declared)


def _as_declared(plain: PlainCheck, path: Path) -> Outcome:
    result = plain.context.off.get(path.name) or plain.results[path.name]
    if isinstance(result, Outcome):
        return Outcome.blocked_by("output") if result.status in WRONG else result
    return (
        Outcome.of(_untrue(plain.case, result)) if result.outputs else Outcome.blocked_by("output")
    )


def _untrue(case: Case, result: Result) -> Iterator[Problem]:
    for name, value in result.outputs.items():
        (shape, dtype), actual = result.declared[name], value.array
        pairs = zip(shape, actual.shape, strict=False)
        if len(shape) != actual.ndim or any(size not in (-1, real) for size, real in pairs):
            detail = f"declared shape {shape}, but it returns {list(actual.shape)}"
            yield Problem("declared shape", name, detail)
        # A legacy output has the stated dtype unless the operator infers one.
        if dtype not in (actual.dtype, case.outputs.values[name].array.dtype):
            yield Problem(
                "declared dtype", name, f"declared {dtype}, but it returns {actual.dtype}"
            )


def _record(plain: PlainCheck, path: Path, variant: str, outcome: Outcome) -> Record:
    """A `declared_shape` waiver turns off a check whose only trouble is the shape."""
    record = plain.context.record(path, variant, outcome)
    kinds = {problem.kind for problem in outcome.problems}
    if kinds == {"declared shape"} and plain.context.shape_is_waived:
        return record.replace(status="off", exemptions=("declared_shape",))
    return record
