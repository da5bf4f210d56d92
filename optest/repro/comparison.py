"""The end of a script: it prints got and expected, and sets `is_wrong`."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from optest.dtypes import BFLOAT16, Array, DType, as_double, is_inexact, paddle_name
from optest.engine.checks.context import Failure
from optest.engine.checks.plain import compared_values
from optest.engine.compare import Expected, outside
from optest.records import Problem, gradient_label
from optest.script import NoScript, Script, label_of, mapping, quoted

SHOWN = 5  # elements
_BY_SIZE = "len(got) != len(expected) or any(a not in (-1, b) for a, b in zip(got, expected))"
_BY_BITS = "(got.shape, got.tobytes()) != (expected.shape, expected.tobytes())"
_AS_REJECTED = "all(np.array_equal(got[name], rejected[name], equal_nan=True) for name in got)"


@dataclass(frozen=True)
class Comparison:
    """Writes the lines that show one problem.

    `found` holds the results of the failing run, and `other` those of one that it must equal.
    """

    script: Script
    failure: Failure
    problem: Problem

    def lines(self) -> Iterator[str]:
        if self.problem.kind == "values":
            yield from self._values()
            return
        if self.problem.kind == "checker":  # what it has said of these outputs stays true of them
            outputs = getattr(self.failure.result, "outputs", {}).items()
            yield f"rejected = {mapping({n: self.script.array(each.array) for n, each in outputs})}"
        got, expected, test = self._pair()
        yield f"got, expected = {got}, {expected}"
        yield f'print({quoted(label_of(self.problem) + ": got")}, got, "expected", expected)'
        yield f"is_wrong |= {test or 'got != expected'}"

    def expression(self, tensor: str, run: str = "found") -> str:
        """How the script reads a result. A gradient that Paddle leaves out is zero."""
        backward = self.failure.case.backward
        for name in backward.wrt if backward else ():
            if tensor == gradient_label(name) and not self.got(tensor).any():
                return f"{run}.get({quoted(tensor)}, np.zeros_like(inputs[{quoted(name)}]))"
        return f"{run}[{quoted(tensor)}]"

    def got(self, tensor: str) -> Array:
        """What the failing run has returned."""
        result = self.failure.result
        assert result is not None
        return {**result.outputs, **compared_values(result)}[tensor].array

    def _pair(self) -> tuple[str, str, str]:
        """Expressions for got and expected, and for the test if that is not `!=`."""
        problem, name = self.problem, self.problem.tensor
        kind, label = problem.kind.removeprefix("unstated "), quoted(label_of(problem))
        observed = f"found[{label}]"
        match kind:
            case "LoD":
                stated = str([list(level) for level in problem.evidence.value.lod])
                return observed, f"other[{label}]" if problem.against else stated, ""
            case "shape" | "dtype":
                array = problem.evidence.value.array
                stated = str(array.shape) if kind == "shape" else quoted(paddle_name(array.dtype))
                got, other = (f"{self.expression(name, run)}.{kind}" for run in ("found", "other"))
                return got, other if problem.against else stated, ""
            case "declared shape":
                return f"list({observed})", f"list({self.expression(name)}.shape)", _BY_SIZE
            case "declared dtype":
                declared = f"paddle.base.data_feeder.convert_dtype({observed})"
                return declared, f"{self.expression(name)}.dtype.name", ""
            case "mutated input":
                return observed, f"inputs[{quoted(name)}]", _BY_BITS
            case "storage" | "version":
                return observed, "True", ""
            case "no outputs" | "missing output":
                wanted = quoted(name or self.failure.case.checked_outputs[0])
                return observed, wanted, "expected not in got"
            case "checker":
                return "found", quoted(f"others, since {problem}"), _AS_REJECTED
        raise NoScript(f"it is the test that is at fault: {problem}")

    def _values(self) -> Iterator[str]:
        name, expected = self.problem.tensor, self.problem.evidence
        array, got = expected.value.array, self.got(name)
        reshaping = f".reshape({list(array.shape)})" * (got.shape != array.shape)
        right = self.expression(name, "other") if self.problem.against else self.script.array(array)
        yield f"got = {widened(self.expression(name), got.dtype)}{reshaping}"
        yield f"expected = {widened(right, array.dtype)}"
        yield f"wrong = {_wrong_elements(self.script, got.reshape(array.shape), expected)}"
        yield from show_elements(name)


def widened(expression: str, dtype: DType) -> str:
    """An array in at least float32. NumPy cannot compute in bfloat16, and should not in float16."""
    if dtype == BFLOAT16:
        return f'({expression}.astype("uint32") << np.uint32(16)).view("float32")'
    return f'{expression}.astype("float32")' if dtype == np.float16 else expression


def show_elements(label: str, expected: str = "expected") -> Iterator[str]:
    yield f'print({quoted(label + ":")}, wrong.sum(), "of", wrong.size, "compared values differ")'
    yield f'print("got:     ", got[wrong][:{SHOWN}].tolist())'
    yield f'print("expected:", {expected}[wrong][:{SHOWN}].tolist())'
    yield "is_wrong |= wrong.any()"


def _wrong_elements(script: Script, got: Array, expected: Expected) -> str:
    """The simplest expression that shows the failure, and allows all that optest allows."""
    array, wrong = expected.value.array, expected.wrong
    assert wrong is not None
    if not is_inexact(array.dtype):
        return "np.asarray(got != expected)"
    equal_nan = not (np.isnan(got) & np.isnan(array) & wrong).any()
    rtol, atol = _tolerances(array, expected.allowed)
    with np.errstate(invalid="ignore"):
        formula = np.nan_to_num(atol + rtol * np.abs(as_double(array)))
    tolerances = f"rtol={rtol:.2g}, atol={atol:.2g}"
    if not outside(got, array, formula, equal_nan).any():
        if (np.signbit(array.real) & (array == 0) & (got == 0))[wrong].all():
            return "np.asarray((expected == 0) & np.signbit(expected.real) & ~np.signbit(got.real))"
        if not expected.allowed.any():  # the comparison is bit for bit, and only zeros differ
            return "np.asarray(got.astype(str) != expected.astype(str))  # -0.0 is not 0.0"
        tolerances = f"rtol=0, atol={script.array(np.nan_to_num(expected.allowed))}"
    return f"np.asarray(~np.isclose(got, expected, {tolerances}, equal_nan={equal_nan}))"


@np.errstate(all="ignore")
def _tolerances(expected: Array, allowed: Array) -> tuple[float, float]:
    """The two numbers, to two digits, that allow each element at least what optest does."""
    size = np.abs(as_double(expected))
    allowed = np.broadcast_to(allowed, size.shape)[np.isfinite(size)]
    size = size[np.isfinite(size)]
    rtol = min((allowed / size)[size > 0], default=0.0) * 1.05
    atol = np.max(allowed - float(f"{rtol:.2g}") * size, initial=0.0) * 1.05
    return float(f"{np.nan_to_num(rtol):.2g}"), float(f"{np.nan_to_num(atol):.2g}")
