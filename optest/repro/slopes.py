"""Compare a gradient in a script. Where it can, the script takes the differences by itself."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from optest.case import Case
from optest.dtypes import FLOAT32, FLOAT64, Array, as_dtype, epsilon, precision
from optest.engine.checks.context import Failure
from optest.engine.checks.differences import ForwardPass
from optest.engine.checks.measured_gradient import Tie
from optest.engine.numeric.loss import STEPS, components
from optest.records import Problem, gradient_label
from optest.repro.comparison import NONE_IS_WRONG, Comparison, returned, widened
from optest.script import NoScript, Script, listed, number, quoted, wrapped

MAX_COMPONENTS = 10


class Move(NamedTuple):
    name: str  # of an input
    element: int
    step: complex


@dataclass(frozen=True)
class Differences:
    """Central differences that the script can repeat, since they have been tried here."""

    forward: ForwardPass
    moves: Sequence[Move]  # all have a step of the same size
    allowed: float
    is_tied: bool = False  # the elements move as one, and not in turn

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(move.name for move in self.moves))


def differences_for(failure: Failure, problem: Problem) -> Differences | None:
    """Differences that show the problem. None where there is no one right slope, as at a kink."""
    evidence = problem.evidence
    if isinstance(evidence, Tie):
        return _along_the_tie(failure, evidence)
    if problem.kind != "values" or not evidence.slopes:
        return None
    forward, name = evidence.source, _input_of(failure, problem)
    if not _is_precise(forward, [name]):
        return None
    got, rows = components(_claimed(failure, name)), []
    for index, (low, high) in list(evidence.slopes.items())[:MAX_COMPONENTS]:
        for moves in _moves(forward, [name], np.array([index]), np.ones(1)):
            right, left = _one_sided(failure, forward, moves)
            slope = (right + left) / 2
            allowed = max(high - low, 4 * abs(slope - (low + high) / 2))
            gap = abs(got[index] - slope) if np.isfinite(got[index]) else max(abs(slope), 1.0)
            # Between a right and a left slope that differ, any gradient is right.
            if 4 * allowed < gap and abs(right - left) <= max(allowed, gap / 1000):
                rows.append((moves[0], max(allowed, gap / 1000), gap))
                break
    if not rows:
        return None
    # One step and one tolerance serve the clearest element, and the others that are like it.
    first, _, gap = max(rows, key=lambda row: row[2] / row[1])
    alike = [move for move, allowed, _ in rows if move.step == first.step and 4 * allowed < gap]
    return Differences(forward, alike, max(allowed for move, allowed, _ in rows if move in alike))


def name_the_arrays(
    script: Script, case: Case, all_differences: Sequence[Differences]
) -> Iterator[str]:
    """The moved inputs and the cotangents are used twice, so they get variables."""
    assert case.backward is not None
    moved = (name for each in all_differences for name in each.names)
    arrays = {(name, f"{name}.values"): case.inputs.values[name].array for name in moved}
    for name, value in case.backward.cotangents.items():
        dtype = case.outputs.values[name].array.dtype
        arrays[f"{name}.cotangent", f"{name}.grad"] = as_dtype(value.array, dtype)
    for (name, word), array in arrays.items():
        script.named[name] = script.variable(word)
        yield f"{script.named[name]} = {script.array(array)}"


def by_differences(it: Comparison, differences: Differences) -> Iterator[str]:
    """Compare the gradient with slopes that the script measures with its function `forward`."""
    script, case, wide = it.script, it.failure.case, differences.forward.case.inputs.values
    assert case.backward is not None
    names, step = differences.names, differences.moves[0].step
    points = [_wider(script.named[n], case.inputs.values[n].array, wide[n].array) for n in names]
    weights = [
        widened(script.named[f"{name}.cotangent"], case.outputs.values[name].array.dtype)
        for name in case.backward.cotangents
    ]
    steps = [script.variable(f"{name}.step") for name in names] if differences.is_tied else ["h"]
    ends = (
        ", ".join(f"{p} {sign} {h}" for p, h in zip(points, steps, strict=True)) for sign in "+-"
    )
    change = "forward({}) - forward({})".format(*ends)
    if not all(np.isfinite(each.array).all() for each in differences.forward.outputs.values()):
        change = f"np.nan_to_num({change})"
    is_complex = any(
        v.array.dtype.kind == "c" for v in [*wide.values(), *case.outputs.values.values()]
    )
    real = ".real" * is_complex
    slope = f"np.vdot({joined(weights)}, {change}){real} / {2 * abs(step):g}"
    if differences.is_tied:
        yield "# These are tied. Their gradients must add up to the slope of moving them together."
        for name, variable in zip(names, steps, strict=True):
            array = np.zeros_like(wide[name].array)
            for move in (each for each in differences.moves if each.name == name):
                array.flat[move.element] = move.step
            yield f"{variable} = {script.array(array)}"
        sums = (f"np.vdot({h}, {_gradient(it, n)})" for n, h in zip(names, steps, strict=True))
        got, expected = f"({' + '.join(sums)}).real / {abs(step):g}", slope
    else:
        array, indices = wide[names[0]].array, sorted(move.element for move in differences.moves)
        dtype = f", {quoted(array.dtype.name)}" * (array.dtype != FLOAT64)
        unit = f"np.eye(1, {array.size}, i{dtype}).reshape({list(array.shape)})"
        size = f"{step.imag:g}j" if step.imag else f"{step.real:g}"
        yield f"steps = [{size} * {unit} for i in {indices}]  # central differences"
        part = ".imag" if step.imag else real
        got, expected = f"{_gradient(it, names[0])}[{indices}]{part}", f"[{slope} for h in steps]"
    yield f"expected = {expected}"
    yield f"np.testing.assert_allclose({got}, expected, rtol=0, atol={differences.allowed:.2g})"


def joined(arrays: Sequence[str]) -> str:
    """An expression for one array that has the elements of all."""
    return arrays[0] if len(arrays) == 1 else f"np.concatenate({listed(arrays)}, axis=None)"


def _wider(expression: str, narrow: Array, wide: Array) -> str:
    if narrow.dtype == wide.dtype:
        return expression
    return f"{widened(expression, narrow.dtype)}.astype({quoted(wide.dtype.name)})"


def by_bounds(it: Comparison) -> Iterator[str]:
    """Compare the gradient with the ranges that optest has measured."""
    name, slopes = _input_of(it.failure, it.problem), it.problem.evidence.slopes
    indices, got = list(slopes)[:MAX_COMPONENTS], _gradient(it, name)
    if _claimed(it.failure, name).dtype.kind == "c":
        got = f'{got}.astype("complex128").view("float64")'
    yield "# Differences on both sides of these elements show that any slope in its range is right."
    yield f"got = {got}[{indices}]"
    ranges = (listed(number(float(each)) for each in slopes[index]) for index in indices)
    yield wrapped("expected = np.array([", ranges, "])")
    yield "wrong = ~((expected[:, 0] <= got) & (got <= expected[:, 1]))"
    yield NONE_IS_WRONG


def _along_the_tie(failure: Failure, tie: Tie) -> Differences:
    forward = tie.forward
    if not _is_precise(forward, tie.names):
        raise NoScript("it has no kernel that is precise enough to take differences of")
    x = components(*(forward.case.inputs.values[name].array for name in tie.names))
    signs = np.where(x[tie.indices] < 0, -1.0, 1.0)
    moves = next(_moves(forward, tie.names, tie.indices, signs))
    got = components(*(_claimed(failure, name) for name in tie.names))[tie.indices] @ signs
    gap = abs(got - sum(_one_sided(failure, forward, moves)) / 2)
    if gap <= epsilon(FLOAT32) * abs(got):  # a script would show only the differences' own error
        raise NoScript("the gradients of the whole tie add up, and only those of a part do not")
    return Differences(forward, moves, np.nan_to_num(gap / 4, nan=1e-3), is_tied=True)


def _is_precise(forward: ForwardPass, names: Sequence[str]) -> bool:
    return epsilon(forward.dtype(names)) <= epsilon(FLOAT32)


def _input_of(failure: Failure, problem: Problem) -> str:
    assert failure.case.backward is not None
    return next(n for n in failure.case.backward.wrt if problem.tensor == gradient_label(n))


def _gradient(it: Comparison, name: str) -> str:
    """An expression for the flat gradient."""
    label = gradient_label(name)
    return f"{widened(it.expression(label), returned(it.failure, label).dtype)}.ravel()"


def _claimed(failure: Failure, name: str) -> Array:
    """The gradient that the failing run has returned, complex only if its input is."""
    got = returned(failure, gradient_label(name))
    return got + 0j if failure.case.inputs.values[name].array.dtype.kind == "c" else got.real


def _moves(
    forward: ForwardPass, names: Sequence[str], indices: Array, signs: Array
) -> Iterator[list[Move]]:
    """The same elements, with each step that is worth a try. `indices` count components."""
    units, size, start = [], 0.0, 0
    for name in names:
        array = forward.case.inputs.values[name].array
        parts = 2 if array.dtype.kind == "c" else 1
        for index, sign in zip(indices - start, signs, strict=True):
            if 0 <= index < array.size * parts:
                units.append(Move(name, int(index // parts), sign * (1, 1j)[index % parts]))
                size = max(size, float(abs(array.flat[index // parts])))
        start += array.size * parts
    steps = STEPS[precision(forward.dtype(names))]
    for scale in dict.fromkeys([max(size, 1.0), size or 1.0]):
        for step in (float(f"{scale * each:.1g}") for each in (steps.usual, steps.others[0])):
            yield [unit._replace(step=unit.step * step) for unit in units]


@np.errstate(all="ignore")
def _one_sided(failure: Failure, forward: ForwardPass, moves: Sequence[Move]) -> list[float]:
    """The right slope, and the left one."""
    assert failure.case.backward is not None
    cotangents, inputs = failure.case.backward.cotangents, forward.case.inputs.values
    weights = components(*(each.array for each in cotangents.values()))
    here, slopes = components(*(forward.outputs[name].array for name in cotangents)), []
    for sign in (1, -1):
        moved = {name: replace(each, array=each.array.copy()) for name, each in inputs.items()}
        for name, index, step in moves:
            moved[name].array.flat[index] += sign * step
        try:
            outputs = forward.function(moved)
            changes = components(*(outputs[name].array for name in cotangents)) - here
        except Exception:  # the step has left the domain
            return [np.nan, np.nan]
        slopes.append(float(np.where(np.isfinite(here), changes, 0) @ weights) / (sign * abs(step)))
    return slopes
