"""The end of a script: it prints got and expected, and sets `is_wrong`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from optest.dtypes import BFLOAT16, Array, DType, as_double, is_inexact, paddle_name
from optest.engine.checks.context import Failure
from optest.engine.compare import Expected, outside
from optest.records import Problem, gradient_label
from optest.script import NoScript, Script, mapping, quoted

SHOWN = 5  # elements
VERDICT = "is_wrong |= "


@dataclass(frozen=True)
class Comparison:
    """`found` holds the results of the failing run, and `other` those of one that it must equal."""

    script: Script
    failure: Failure
    problem: Problem

    @property
    def name(self) -> str:
        return quoted(self.problem.tensor)

    def result(self, run: str = "found", label: str = "") -> str:
        """An expression for the problem's tensor. A gradient that Paddle leaves out is zero."""
        case, tensor = self.failure.case, label or self.problem.tensor
        for name in case.backward.wrt if case.backward else ():
            if tensor == gradient_label(name) and not self.got(tensor).any():
                return f"{run}.get({quoted(tensor)}, np.zeros_like(inputs[{quoted(name)}]))"
        return f"{run}[{quoted(tensor)}]"

    def got(self, tensor: str) -> Array:
        result = self.failure.result
        assert result is not None
        gradients = {gradient_label(name): each for name, each in result.gradients.items()}
        return {**result.outputs, **gradients}[tensor].array

    def widened(self, expression: str, dtype: DType) -> str:
        """NumPy cannot compute in bfloat16, and should not in float16."""
        if dtype == BFLOAT16:
            return f'({expression}.astype("uint32") << np.uint32(16)).view("float32")'
        return f'{expression}.astype("float32")' if dtype == np.float16 else expression

    def lines(self) -> Iterator[str]:
        if (write := _BY_KIND.get(self.problem.kind)) is None:
            raise NoScript(f"it is the test that is at fault: {self.problem}")
        return write(self)


def show_elements(label: str, expected: str = "expected") -> Iterator[str]:
    yield f'print({quoted(label + ":")}, wrong.sum(), "of", wrong.size, "compared values differ")'
    yield f'print("got:     ", got[wrong][:{SHOWN}].tolist())'
    yield f'print("expected:", {expected}[wrong][:{SHOWN}].tolist())'
    yield f"{VERDICT}wrong.any()"


def show_pair(label: str, got: str, expected: str, test: str = "got != expected") -> Iterator[str]:
    yield f"got, expected = {got}, {expected}"
    yield f'print({quoted(label + ": got")}, got, "expected", expected)'
    yield f"{VERDICT}{test}"


def _values(it: Comparison) -> Iterator[str]:
    expected: Expected = it.problem.evidence
    array, got = expected.value.array, it.got(it.problem.tensor)
    reshaping = f".reshape({list(array.shape)})" * (got.shape != array.shape)
    yield f"got = {it.widened(it.result(), got.dtype)}{reshaping}"
    if it.problem.against:
        yield f"expected = {it.widened(it.result('other'), array.dtype)}"
    else:
        yield f"expected = {it.widened(it.script.array(array), array.dtype)}"
    yield f"wrong = {_test(it, got.reshape(array.shape), expected)}"
    yield from show_elements(it.problem.tensor)


def _test(it: Comparison, got: Array, expected: Expected) -> str:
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
        tolerances = f"rtol=0, atol={it.script.array(np.nan_to_num(expected.allowed))}"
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


def _form(it: Comparison) -> Iterator[str]:
    kind, value = it.problem.kind.removeprefix("unstated "), it.problem.evidence.value
    label = f"{kind} of {it.problem.tensor}"

    def form(run: str) -> str:
        return f"{run}[{quoted(label)}]" if kind == "LoD" else f"{it.result(run)}.{kind}"

    stated = {
        "shape": str(value.array.shape),
        "dtype": quoted(paddle_name(value.array.dtype)),
        "LoD": str([list(level) for level in value.lod]),
    }
    return show_pair(label, form("found"), form("other") if it.problem.against else stated[kind])


def _declared_shape(it: Comparison) -> Iterator[str]:
    label = f"declared shape of {it.problem.tensor}"
    test = "len(got) != len(expected) or any(a not in (-1, b) for a, b in zip(got, expected))"
    return show_pair(label, f"list(found[{quoted(label)}])", f"list({it.result()}.shape)", test)


def _declared_dtype(it: Comparison) -> Iterator[str]:
    label = f"declared dtype of {it.problem.tensor}"
    declared = f"paddle.base.data_feeder.convert_dtype(found[{quoted(label)}])"
    return show_pair(label, declared, f"{it.result()}.dtype.name")


def _mutated_input(it: Comparison) -> Iterator[str]:
    label = f"{it.problem.tensor} after the run"
    got, expected = f"found[{quoted(label)}]", f"inputs[{it.name}]"
    test = "(got.shape, got.tobytes()) != (expected.shape, expected.tobytes())"
    return show_pair(label, got, expected, test)


def _in_place(it: Comparison) -> Iterator[str]:
    label = {"storage": "shares the storage", "version": "raises inplace_version"}[it.problem.kind]
    return show_pair(f"the result {label}", f"found[{quoted(it.problem.kind)}]", "True")


def _not_returned(it: Comparison) -> Iterator[str]:
    name = quoted(it.problem.tensor or it.failure.case.checked_outputs[0])
    return show_pair("outputs", 'found["returned outputs"]', name, "expected not in got")


def _checker(it: Comparison) -> Iterator[str]:
    """A checker is tied to its test. What it has said of these outputs stays true of them."""
    assert it.failure.result is not None
    outputs = it.failure.result.outputs
    yield f"rejected = {mapping({n: it.script.array(each.array) for n, each in outputs.items()})}"
    test = "all(np.array_equal(got[name], rejected[name], equal_nan=True) for name in got)"
    yield from show_pair("outputs", "found", quoted(f"others, since {it.problem}"), test)


_BY_KIND: dict[str, Callable[[Comparison], Iterator[str]]] = {
    "values": _values,
    **dict.fromkeys(("shape", "dtype", "LoD", "unstated LoD"), _form),
    "declared shape": _declared_shape,
    "declared dtype": _declared_dtype,
    "mutated input": _mutated_input,
    **dict.fromkeys(("storage", "version"), _in_place),
    **dict.fromkeys(("no outputs", "missing output"), _not_returned),
    "checker": _checker,
}
