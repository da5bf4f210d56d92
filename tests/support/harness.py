"""Run one case in this process, on the real Paddle, and look at what it recorded."""

import unittest
from dataclasses import dataclass, replace

import numpy as np
import paddle

from optest import OpTest
from optest.case import Value
from optest.engine.paths import PATHS
from optest.records import Record
from optest.settings import Settings
from optest.testing.running_test import RunningTest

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
    case._running = RunningTest("test_planted.py::Case::test", settings or Settings())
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


def wrong_if(condition, function, fault=lambda result: result * 2):
    def planted(*arguments, **keywords):
        result = function(*arguments, **keywords)
        return fault(result) if condition(*arguments, **keywords) else result

    return planted


def constant(tensor):
    copy = paddle.assign(tensor)
    copy.stop_gradient = True
    return copy


def runner_of(path):
    return next(each for each in PATHS if each.name == path).runner()


def wrap(monkeypatch, path, method, wrapper):
    """The path's runner gets `wrapper(real, case)` in the place of one of its methods."""
    number, entry = next((n, each) for n, each in enumerate(PATHS) if each.name == path)

    def make():
        runner = entry.runner()
        real = getattr(runner, method)
        setattr(runner, method, lambda case: wrapper(real, case))
        return runner

    monkeypatch.setitem(_ByNumber(PATHS), number, replace(entry, runner=make))


class _ByNumber:
    """A list, as `monkeypatch.setitem` wants it."""

    def __init__(self, items):
        self.items = items

    def get(self, number, _):
        return self.items[number]

    def __setitem__(self, number, item):
        self.items[number] = item


def plant_in_gradient(monkeypatch, change, paths=FOUR_PATHS):
    """The real paths run; `change(gradient, cotangent)` then spoils what they hand back."""

    def backward(real, case):
        result = real(case)
        cotangent = next(iter(case.backward.cotangents.values())).array
        spoilt = {
            name: Value(change(value.array.copy(), cotangent).astype(value.array.dtype))
            for name, value in result.gradients.items()
        }
        return replace(result, gradients=spoilt)

    for path in paths:
        wrap(monkeypatch, path, "backward", backward)


def plant_in_output(monkeypatch, change, paths=FOUR_PATHS):
    def forward(real, case):
        result = real(case)
        outputs = result.outputs.items()
        spoilt = {name: Value(change(each.array.copy()), each.lod) for name, each in outputs}
        return replace(result, outputs=spoilt)

    for path in paths:
        wrap(monkeypatch, path, "forward", forward)
