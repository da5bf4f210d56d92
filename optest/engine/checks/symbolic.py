"""The `symbolic` check: the formulas that Paddle infers for sizes, against what comes back."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from optest.case import SYMBOLIC_DATA, SYMBOLIC_SHAPE, Case
from optest.engine.checks.context import Outcome
from optest.engine.checks.meta import with_unknown_batch, with_unknown_sizes
from optest.engine.checks.plain import PlainCheck, run
from optest.engine.paths import ExecutionPath
from optest.engine.paths.runner import Result
from optest.errors import MAX_QUOTED, shortened
from optest.records import UNKNOWN_BATCH, UNKNOWN_SIZES, WRONG, Problem, Record


def known_sizes(plain: PlainCheck, paths: Sequence[ExecutionPath]) -> list[Record]:
    return plain.record_each(paths, "", (_outcome(plain, plain.case, path) for path in paths))


def unknown_sizes(plain: PlainCheck, paths: Sequence[ExecutionPath]) -> Iterator[Record]:
    """As in `meta`, a rule may need some sizes, but never that of the batch."""
    shapes = [value.array.shape for value in plain.case.inputs.values.values()]
    for path in paths:
        if not any(shapes) or any(0 in shape for shape in shapes):
            outcome = Outcome.unsupported("a symbol stands for a size of at least 1")
        elif plain.context.is_listed("meta", UNKNOWN_BATCH, path.name):  # or for all sizes
            outcome = Outcome.blocked_by("meta")
        elif _outcome(plain, plain.case, path).status in WRONG:
            outcome = Outcome.blocked_by("symbolic")
        else:
            outcome = _outcome(plain, with_unknown_sizes(plain.case), path)
        if not any(problem.exception for problem in outcome.problems):
            yield plain.context.record(path, UNKNOWN_SIZES, outcome)
            continue
        yield plain.context.record(path, UNKNOWN_SIZES, replace(outcome, status="unchecked"))
        outcome = _outcome(plain, with_unknown_batch(plain.case), path)
        yield plain.context.record(path, UNKNOWN_BATCH, outcome)


def _outcome(plain: PlainCheck, case: Case, path: ExecutionPath) -> Outcome:
    case, real = replace(case, symbolic=True), plain.results[path.name]
    if obstacle := plain.obstacle(path):
        return obstacle
    result = plain.context.attempt(case, path, run)
    if isinstance(result, Outcome):
        return result
    assert isinstance(real, Result)
    tensors, problems = {**case.inputs.values, **real.outputs}, []
    for (kind, name), (formulas, values) in result.inferred.items():
        if name not in tensors or (kind == SYMBOLIC_DATA and not _is_integer(name, real)):
            continue
        array = tensors[name].array
        right = list(array.shape) if kind == SYMBOLIC_SHAPE else array.ravel().tolist()
        pairs = zip(values, right, strict=False)
        if len(values) != len(right) or any(a == a and float(a) != float(b) for a, b in pairs):
            problems.append(
                Problem(kind, name, _difference(formulas, values, right), evidence=right)
            )
    sizes = [v for name in real.outputs for v in result.inferred[SYMBOLIC_SHAPE, name].values]
    is_vague = bool(sizes) and bool(np.isnan(sizes).all())
    outcome = Outcome.of(problems, "every size depends on the values" * is_vague, not is_vague)
    return outcome.about(case, result)


def _is_integer(name: str, real: Result) -> bool:
    """Paddle follows the elements of an output only so that it can use them as sizes."""
    return name in real.outputs and real.outputs[name].array.dtype.kind == "i"


def _difference(formulas: str, values: Sequence[float], right: Sequence[int]) -> str:
    numbers = f"[{', '.join('?' if each != each else f'{each:.0f}' for each in values)}]"
    parts = (shortened(each, MAX_QUOTED) for each in (numbers, str(right), formulas))
    return ("inferred {}, but it is {}" + "; the formula is {}" * (numbers != formulas)).format(
        *parts
    )
