"""Compare a gradient in a script. Where it can, the script takes the differences by itself."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from optest.case import Case
from optest.dtypes import BFLOAT16, FLOAT32, Array, epsilon, precision
from optest.engine.checks.differences import ForwardPass
from optest.engine.checks.measured_gradient import Tie
from optest.engine.numeric.loss import STEPS, components
from optest.records import gradient_label
from optest.repro.comparison import SHOWN, Comparison, show_elements, widened
from optest.script import NoScript, listed, mapping, number, quoted, wrapped

MAX_COMPONENTS = 2 * SHOWN
SLOPE = '''def slope(*moves):
    """Central differences of the outputs' dot product with the cotangents."""
    ends = []
    for sign in (1, -1):
        moved = {name: array.copy() for name, array in point.items()}
        for name, index, step in moves:
            moved[name].flat[index] += sign * step
        ends.append(forward(moved))
    changes = {name: np.nan_to_num(ends[0][name] - ends[1][name]) for name in cotangents}
    return sum(np.vdot(cotangents[n], changes[n]).real for n in changes) / (2 * abs(step))'''


class Move(NamedTuple):
    name: str  # of an input
    element: int
    step: complex

    def __str__(self) -> str:
        step = f"{self.step.imag:g}j" if self.step.imag else f"{self.step.real:g}"
        return f"({quoted(self.name)}, {self.element}, {step})"


@dataclass(frozen=True)
class Differences:
    """Central differences that the script can repeat, since they have been tried here."""

    forward: ForwardPass
    rows: Sequence[tuple[list[Move], float]]  # elements that move as one, and the allowed error


def differences_for(it: Comparison) -> Differences | None:
    """Differences that show the problem. None where there is no one right slope, as at a kink."""
    evidence = it.problem.evidence
    if isinstance(evidence, Tie):
        return _along_the_tie(it, evidence)
    if it.problem.kind != "values" or not evidence.slopes:
        return None
    forward, name = evidence.source, _input_of(it)
    if not _is_precise(forward, [name]):
        return None
    got, rows = components(_claimed(it, name)), []
    for index, (low, high) in list(evidence.slopes.items())[:MAX_COMPONENTS]:
        for moves in _moves(forward, [name], np.array([index]), np.ones(1)):
            right, left = _one_sided(it, forward, moves)
            slope = (right + left) / 2
            allowed = max(high - low, 4 * abs(slope - (low + high) / 2))
            gap = abs(got[index] - slope) if np.isfinite(got[index]) else max(abs(slope), 1.0)
            # Between a right and a left slope that differ, any gradient is right.
            if 4 * allowed < gap and abs(right - left) <= max(allowed, gap / 1000):
                rows.append((moves, max(allowed, gap / 1000)))
                break
    return Differences(forward, rows) if rows else None


def starting_point(case: Case, wide: Case) -> Iterator[str]:
    """The inputs in the dtypes of `wide`, of which the differences are taken."""
    assert case.backward is not None
    wider = {
        name: f"{widened(f'inputs[{quoted(name)}]', narrow)}.astype({quoted(dtype.name)})"
        for name, value in wide.inputs.values.items()
        if (dtype := value.array.dtype) != (narrow := case.inputs.values[name].array.dtype)
    }
    yield f"point = {{**inputs, **{mapping(wider)}}}" if wider else "point = inputs"
    for name in case.backward.cotangents:
        if case.outputs.values[name].array.dtype == BFLOAT16:
            cotangent = f"cotangents[{quoted(name)}]"
            yield f"{cotangent} = {widened(cotangent, BFLOAT16)}"


def by_differences(it: Comparison, differences: Differences) -> Iterator[str]:
    """Compare the gradient with slopes that the script measures."""
    it.script.needs(SLOPE)
    groups, allowed = zip(*differences.rows, strict=True)
    moves = [move for group in groups for move in group]
    yield "# An input, the flat index of a wrong element, and the step to take there."
    yield wrapped("moves = [", map(str, moves), "]")
    for name in dict.fromkeys(move.name for move in moves):
        yield f"found[{quoted(name)}] = {_gradient(it, name)}"
    part = "(found[name][index] * abs(step) / step).real"
    is_plain = all(move.step.real > 0 for move in moves) and len(groups) == len(moves)
    parts = f"{'found[name][index].real' if is_plain else part} for name, index, step in moves"
    if len(groups) < len(moves):
        yield "# They are tied. Their gradients must add up to the slope of moving them together."
        yield f"got = np.array([sum({parts})])"
        yield "expected = np.array([slope(*moves)])"
    else:
        yield f"got = np.array([{parts}])"
        yield "expected = np.array([slope(move) for move in moves])"
    yield f"wrong = ~(abs(got - expected) <= {listed(f'{each:.2g}' for each in allowed)})"
    yield from show_elements(it.problem.tensor)


def by_bounds(it: Comparison) -> Iterator[str]:
    """Compare the gradient with the ranges that optest has measured."""
    name, slopes = _input_of(it), it.problem.evidence.slopes
    indices, got = list(slopes)[:MAX_COMPONENTS], _gradient(it, name)
    if _claimed(it, name).dtype.kind == "c":
        got = f'{got}.astype("complex128").view("float64")'
    yield "# Differences on both sides of these elements show that any slope in its range is right."
    yield f"got = {got}[{indices}]"
    ranges = (listed(number(float(each)) for each in slopes[index]) for index in indices)
    yield wrapped("ranges = np.array([", ranges, "])")
    yield "wrong = ~((ranges[:, 0] <= got) & (got <= ranges[:, 1]))"
    yield from show_elements(it.problem.tensor, "ranges")


def _along_the_tie(it: Comparison, tie: Tie) -> Differences:
    forward = tie.forward
    if not _is_precise(forward, tie.names):
        raise NoScript("it has no kernel that is precise enough to take differences of")
    x = components(*(forward.case.inputs.values[name].array for name in tie.names))
    signs = np.where(x[tie.indices] < 0, -1.0, 1.0)
    moves = next(_moves(forward, tie.names, tie.indices, signs))
    got = components(*(_claimed(it, name) for name in tie.names))[tie.indices] @ signs
    gap = abs(got - sum(_one_sided(it, forward, moves)) / 2)
    if gap <= epsilon(FLOAT32) * abs(got):  # a script would show only the differences' own error
        raise NoScript("the gradients of the whole tie add up, and only those of a part do not")
    return Differences(forward, [(moves, np.nan_to_num(gap / 4, nan=1e-3))])


def _is_precise(forward: ForwardPass, names: Sequence[str]) -> bool:
    return epsilon(forward.dtype(names)) <= epsilon(FLOAT32)


def _input_of(it: Comparison) -> str:
    assert it.failure.case.backward is not None
    return next(n for n in it.failure.case.backward.wrt if it.problem.tensor == gradient_label(n))


def _gradient(it: Comparison, name: str) -> str:
    """An expression for the flat gradient."""
    label = gradient_label(name)
    return f"{widened(it.expression(label), it.got(label).dtype)}.ravel()"


def _claimed(it: Comparison, name: str) -> Array:
    """The gradient that the failing run has returned, complex only if its input is."""
    got = it.got(gradient_label(name))
    return got + 0j if it.failure.case.inputs.values[name].array.dtype.kind == "c" else got.real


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
def _one_sided(it: Comparison, forward: ForwardPass, moves: Sequence[Move]) -> list[float]:
    """The right slope, and the left one."""
    assert it.failure.case.backward is not None
    cotangents, inputs = it.failure.case.backward.cotangents, forward.case.inputs.values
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
