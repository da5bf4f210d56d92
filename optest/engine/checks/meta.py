"""The `meta` check: what a graph declares of each output, against what comes back."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from optest.case import Case
from optest.engine.checks.context import Outcome
from optest.engine.checks.plain import PlainCheck
from optest.engine.paths import ExecutionPath
from optest.engine.paths.runner import Result
from optest.records import UNKNOWN_BATCH, UNKNOWN_SIZES, WRONG, Problem, Record


def declarations(plain: PlainCheck, paths: Sequence[ExecutionPath]) -> list[Record]:
    return [_record(plain, path, "", _as_declared(plain, path)) for path in paths]


def unknown_sizes(plain: PlainCheck, paths: Sequence[ExecutionPath]) -> Iterator[Record]:
    """Build again with sizes of -1. The values must still be right, and the declarations true."""

    def built(case: Case, path: ExecutionPath) -> Outcome:
        if not any(-1 in shape for shape in case.declared_shapes.values()):
            return Outcome.unsupported("no input has such a size")
        return plain.outcome_of(case, path, lambda _, result: _untrue(result))

    for path in paths:
        is_untrue = _as_declared(plain, path).problems
        outcome = Outcome.blocked_by("meta") if is_untrue else plain.obstacle(path)
        outcome = outcome or built(with_unknown_sizes(plain.case), path)
        if not any(problem.exception for problem in outcome.problems):
            yield _record(plain, path, UNKNOWN_SIZES, outcome)
            continue
        # An operator may need some sizes, such as a filter's, but never that of the batch.
        yield _record(plain, path, UNKNOWN_SIZES, replace(outcome, status="unchecked"))
        yield _record(plain, path, UNKNOWN_BATCH, built(with_unknown_batch(plain.case), path))


def with_unknown_sizes(case: Case) -> Case:
    shapes = {name: [-1] * value.array.ndim for name, value in case.inputs.values.items()}
    return replace(case, variant=UNKNOWN_SIZES, declared_shapes=shapes)


def with_unknown_batch(case: Case) -> Case:
    """The batch is the first axis of the first input, and of the others that are like it."""
    shapes = {name: value.array.shape for name, value in case.inputs.values.items()}
    first = next(iter(shapes.values()), ())
    declared = {
        name: [-1, *shape[1:]]
        for name, shape in shapes.items()
        if shape and (len(shape), shape[0]) == (len(first), *first[:1])
    }
    return replace(case, variant=UNKNOWN_BATCH, declared_shapes=declared)


def _as_declared(plain: PlainCheck, path: ExecutionPath) -> Outcome:
    result = plain.context.off.get(path.name) or plain.results[path.name]
    if isinstance(result, Outcome):
        return Outcome.blocked_by("output") if result.status in WRONG else result
    if not result.outputs:
        return Outcome.blocked_by("output")
    sizes = [size for name in result.outputs for size in result.declared[name][0]]
    is_vague = bool(sizes) and set(sizes) == {-1}
    outcome = Outcome.of(_untrue(result), "every declared size is -1" * is_vague, not is_vague)
    return outcome.about(plain.case, result)


def _untrue(result: Result) -> Iterator[Problem]:
    for name, value in result.outputs.items():
        (shape, dtype), actual = result.declared[name], value.array
        pairs = zip(shape, actual.shape, strict=False)
        if len(shape) != actual.ndim or any(size not in (-1, real) for size, real in pairs):
            detail = f"declared shape {shape}, but it returns {list(actual.shape)}"
            yield Problem("declared shape", name, detail)
        if dtype is not None and dtype != actual.dtype:
            yield Problem(
                "declared dtype", name, f"declared {dtype}, but it returns {actual.dtype}"
            )


def _record(plain: PlainCheck, path: ExecutionPath, variant: str, outcome: Outcome) -> Record:
    """A `declared_shape` waiver turns off a check whose only trouble is the shape."""
    record = plain.context.record(path, variant, outcome)
    kinds = {problem.kind for problem in outcome.problems}
    if kinds == {"declared shape"} and plain.context.shape_is_waived:
        return record.replace(status="off", exemptions=("declared_shape",))
    return record
