"""Run one case in this process, on the real Paddle, and look at what it recorded."""

import unittest
from dataclasses import dataclass

import numpy as np
import paddle
from optest.trial import Settings, Trial

from optest import OpTest
from optest.paths import ALL_PATHS
from optest.records import Record

FOUR_PATHS = ("legacy", "translated", "pir", "eager")
FUNCTION_PATHS = ("pir", "eager")
PADDLE_3 = not paddle.__version__.startswith("2.")


@dataclass
class Ran:
    outcome: str  # passed, failed, error or skipped
    message: str
    records: list[Record]

    def select(self, check=None, variant=""):
        check = check or self.records[0].check
        return {r.path: r for r in self.records if (r.check, r.variant) == (check, variant)}

    def paths(self, status, check=None, variant=""):
        """Which of the four paths have that status, in the first check unless one is named."""
        selected = self.select(check, variant)
        return tuple(p for p in FOUR_PATHS if p in selected and selected[p].status == status)


def run(test, settings=None, base=OpTest, **attributes):
    """`test` is the test method; `attributes` are set on the case before it."""
    case = type("Case", (base,), {"test": test})("test")
    vars(case).update(attributes)
    case._running = Trial("test_planted.py::Case::test", settings or Settings())
    result = unittest.TestResult()
    case.run(result)
    for outcome, found in [
        ("error", result.errors),
        ("failed", result.failures),
        ("skipped", result.skipped),
    ]:
        if found:
            return Ran(outcome, found[0][1], case._running.records)
    return Ran("passed", "", case._running.records)


def output_of(settings=None, arguments=None, **attributes):
    return run(lambda case: case.check_output(**arguments or {}), settings, **attributes)


def grad_of(settings=None, arguments=None, **attributes):
    def test(case):
        case.check_grad(list(case.inputs), list(case.outputs), **arguments or {})

    return run(test, settings, **attributes)


def normal(*shape, dtype=np.float64, seed=0):
    return np.random.default_rng(seed).normal(size=shape).astype(dtype)


def tanh_case(x=None):
    x = normal(4, 5) if x is None else x
    return {"op_type": "tanh", "inputs": {"X": x}, "outputs": {"Out": np.tanh(x)}}


def with_gradient_of(impostor, function):
    """A function with the values of `function` and the gradient of `impostor`."""

    def planted(x):
        wrong = impostor(x)
        return constant(function(x)) + (wrong - constant(wrong))

    return planted


def constant(tensor):
    copy = paddle.assign(tensor)
    copy.stop_gradient = True
    return copy


def plant_in_gradient(monkeypatch, change, paths=FOUR_PATHS):
    """The real paths run; `change(gradient, cotangent)` then spoils what they hand back."""
    for path in map(ALL_PATHS.get, paths):

        def vjp(case, backward, real=path.vjp):
            found = real(case, backward)
            cotangent = next(iter(backward.cotangents.values())).array
            for name, value in found.by_input.items():
                array = change(value.array.copy(), cotangent).astype(value.array.dtype)
                found.by_input[name] = type(value)(array)
            return found

        monkeypatch.setattr(path, "vjp", vjp)


def plant_in_output(monkeypatch, change, paths=FOUR_PATHS):
    for path in map(ALL_PATHS.get, paths):

        def forward(case, real=path.forward):
            result = real(case)
            for name, value in result.outputs.items():
                result.outputs[name] = type(value)(change(value.array.copy()), value.lod)
            return result

        monkeypatch.setattr(path, "forward", forward)
