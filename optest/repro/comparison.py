"""The end of a script: an assertion that says what it got, and what was expected."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from optest.case import Value
from optest.dtypes import BFLOAT16, FLOAT64, Array, DType, as_double, is_inexact, paddle_name
from optest.engine.checks.context import Failure
from optest.engine.checks.plain import compared_values
from optest.engine.compare import Expected, outside
from optest.records import Problem
from optest.script import NoScript, Script, label_of, mapping, quoted

SHORT_DIGITS, SHORT_RTOL = 6, 1e-5  # the reference's values are cut to these, if that hides nothing
NONE_IS_WRONG = 'assert not wrong.any(), f"got {got[wrong]}, expected {expected[wrong]}"'
_BY_SIZE = "len(got) == len(expected) and all(a in (-1, b) for a, b in zip(got, expected))"
_BY_KNOWN_VALUES = "len(got) == len(expected) and all(np.isnan(got) | (got == expected))"
_BY_BITS = "(got.shape, got.tobytes()) == (expected.shape, expected.tobytes())"
_NOT_AS_REJECTED = "not all(np.array_equal(got[n], rejected[n], equal_nan=True) for n in got)"


@dataclass(frozen=True)
class Comparison:
    """Writes the lines that show one problem."""

    script: Script
    failure: Failure
    problem: Problem
    found: Mapping[str, str]  # by label, an expression for each result of the failing run
    other: Mapping[str, str]  # the same for a run that it must equal

    def lines(self) -> Iterator[str]:
        if self.problem.kind == "values":
            yield from self._values()
            return
        if self.problem.kind == "checker":  # what it has said of these outputs stays true of them
            outputs = getattr(self.failure.result, "outputs", {}).items()
            yield f"rejected = {mapping({n: self.script.array(each.array) for n, each in outputs})}"
        got, expected, test = self._pair()
        yield f"got, expected = {got}, {expected}"
        yield f'assert {test or "got == expected"}, f"got {{got}}, expected {{expected}}"'

    def expression(self, label: str, of_the_other: bool = False) -> str:
        if (found := (self.other if of_the_other else self.found).get(label)) is None:
            raise NoScript(f"the call does not return {label}")
        return found

    def _pair(self) -> tuple[str, str, str]:
        """Expressions for got and expected, and for the test if that is not `==`."""
        problem, name, read = self.problem, self.problem.tensor, self.expression
        kind, label = problem.kind.removeprefix("unstated "), label_of(problem)
        match kind:
            case "LoD":
                stated = str([list(level) for level in problem.evidence.value.lod])
                return read(label), read(label, True) if problem.against else stated, ""
            case "format":
                return read(label), quoted(problem.evidence.value.format), ""
            case "pattern":
                sparsity = problem.evidence.value.sparsity
                places = f"list(zip(*{read(label)}.tolist()))"
                got = places if sparsity.promises == "order" else f"sorted(set({places}))"
                return got, str(sorted(set(sparsity.places))), ""
            case "shape" | "dtype":
                array = problem.evidence.value.array
                stated = str(array.shape) if kind == "shape" else quoted(paddle_name(array.dtype))
                expected = f"{read(name, True)}.{kind}" if problem.against else stated
                return f"{read(name)}.{kind}", expected, ""
            case "declared shape":
                return f"list({read(label)})", f"list({read(name)}.shape)", _BY_SIZE
            case "symbolic shape" | "symbolic data":
                return read(label), str(problem.evidence), _BY_KNOWN_VALUES
            case "declared dtype":
                declared = f"paddle.base.data_feeder.convert_dtype({read(label)})"
                return declared, f"{read(name)}.dtype.name", ""
            case "mutated input":
                before = self.failure.runner.as_run(self.failure.case).inputs.values[name].array
                return read(label), self.script.array(before), _BY_BITS
            case "storage" | "version":
                return read(label), "True", ""
            case "no outputs" | "missing output":
                wanted = quoted(name or self.failure.case.checked_outputs[0])
                return read(label), wanted, "expected in got"
            case "checker":
                outputs = getattr(self.failure.result, "outputs", {})
                got = mapping({n: each for n, each in self.found.items() if n in outputs})
                return got, quoted(f"others, since {problem}"), _NOT_AS_REJECTED
        raise NoScript(f"it is the test that is at fault: {problem}")

    def _values(self) -> Iterator[str]:
        name, expected = self.problem.tensor, self.problem.evidence
        array, got = expected.value.array, returned(self.failure, name)
        reshaping = f".reshape({list(array.shape)})" * (got.shape != array.shape)
        ours = widened(self.expression(name), got.dtype) + reshaping
        got = got.reshape(array.shape)
        if not self.problem.against:
            expected = _with_fewer_digits(got, expected)
            right = self.script.array(expected.value.array)
        else:
            right = self.expression(name, of_the_other=True)
        yield f"expected = {widened(right, array.dtype)}"
        yield from _assertion(self.script, ours, got, expected)


def returned(failure: Failure, tensor: str) -> Array:
    """What the failing run has returned."""
    assert failure.result is not None
    return {**failure.result.outputs, **compared_values(failure.result)}[tensor].array


def widened(expression: str, dtype: DType) -> str:
    """An array in at least float32. NumPy cannot compute in bfloat16, and should not in float16."""
    if dtype == BFLOAT16:
        return f'({expression}.astype("uint32") << np.uint32(16)).view("float32")'
    return f'{expression}.astype("float32")' if dtype == np.float16 else expression


def _with_fewer_digits(got: Array, expected: Expected) -> Expected:
    """The same elements must be wrong, and the wider tolerance must hold the narrow one."""
    array, wrong = expected.value.array, expected.wrong
    assert wrong is not None
    if array.dtype not in (FLOAT64, np.complex128) or not expected.allowed.any():
        return expected
    parts = [float(f"{each:.{SHORT_DIGITS}g}") for each in array.ravel().view(float)]
    short = np.array(parts).view(array.dtype).reshape(array.shape)
    with np.errstate(invalid="ignore"):
        allowed = expected.allowed + np.nan_to_num(SHORT_RTOL / 1.1 * abs(short), posinf=0)
    is_as_wrong = np.array_equal(outside(got, short, 2 * allowed, True), wrong)
    if np.array_equal(short, array, equal_nan=True) or not is_as_wrong:
        return expected
    return replace(expected, value=Value(short), allowed=np.asarray(allowed))


def _assertion(script: Script, ours: str, got: Array, expected: Expected) -> list[str]:
    """The simplest one that shows the failure, and allows all that optest allows."""
    array, wrong = expected.value.array, expected.wrong
    assert wrong is not None
    if not is_inexact(array.dtype):
        return [f"np.testing.assert_array_equal({ours}, expected)"]
    equal_nan = not (np.isnan(got) & np.isnan(array) & wrong).any()
    rtol, atol = _tolerances(array, expected.allowed)
    with np.errstate(invalid="ignore"):
        formula = np.nan_to_num(atol + rtol * np.abs(as_double(array)))
    if outside(got, array, formula, equal_nan).any():
        options = f"rtol={rtol:.2g}, atol={atol:.2g}" + ", equal_nan=False" * (not equal_nan)
        return [f"np.testing.assert_allclose({ours}, expected, {options})"]
    if (np.signbit(array.real) & (array == 0) & (got == 0))[wrong].all():
        test = "(expected == 0) & np.signbit(expected.real) & ~np.signbit(got.real)"
    elif not expected.allowed.any():  # the comparison is bit for bit, and only zeros differ
        test = "got.astype(str) != expected.astype(str)"
    else:
        allowed = script.array(np.nan_to_num(expected.allowed))
        test = f"~np.isclose(got, expected, rtol=0, atol={allowed}, equal_nan={equal_nan})"
    return [f"got = {ours}", f"wrong = np.asarray({test})", NONE_IS_WRONG]


@np.errstate(all="ignore")
def _tolerances(expected: Array, allowed: Array) -> tuple[float, float]:
    """The two numbers, to two digits, that allow each element at least what optest does."""
    size = np.abs(as_double(expected))
    allowed = np.broadcast_to(allowed, size.shape)[np.isfinite(size)]
    size = size[np.isfinite(size)]
    rtol = min((allowed / size)[size > 0], default=0.0) * 1.05
    atol = np.max(allowed - float(f"{rtol:.2g}") * size, initial=0.0) * 1.05
    return float(f"{np.nan_to_num(rtol):.2g}"), float(f"{np.nan_to_num(atol):.2g}")
