"""Whole programs: the measured allowance, the reducer and the blame, with planted faults."""

import ctypes
import inspect
from dataclasses import replace

import numpy as np
import pytest

from optest.case import Value
from optest.engine.paths.eager import EagerRunner
from optest.engine.paths.runner import Result, Runner
from optest.engine.paths.static import PirRunner
from optest.observed.stream import Observed, Unjudged
from optest.programs import blame
from optest.programs.recording import calls_of, right_outputs
from optest.programs.right_results import RightResults, by_reference
from optest.programs.running import Bench, Trial
from optest.programs.scripts import private_tensors, write_script
from optest.records import Record
from optest.runtime import steps
from optest.spec.registry import Registry
from tests.support.models import Builder, drawn

BENCH = Bench(RightResults(Registry()))
RECORD = Record("", "", "", "", "", "", "", "", "failed", True, "")
INT64 = np.dtype("int64")


class Planted(Runner):
    """It runs the steps one by one. `fault` may change what each returns."""

    def __init__(self, fault, passes=()):
        self.fault, self.names = fault, list(passes)

    def missing(self, case):
        return ""

    def suspected_passes(self, case):
        return self.names

    def passes(self, case=None):
        return dict.fromkeys(self.names, True)

    def forward(self, case):
        program = inspect.getclosurevars(case.api.function).nonlocals["program"]
        made_by = {name: step.op for step in program.steps for name in step.results}

        def evaluate(step, arguments):
            before = [made_by.get(name) for name in step.operands]
            results = steps.call_alone(step, arguments).items()
            return {n: self.fault(a, step.op, before, case.without_pass) for n, a in results}

        values = program.run(evaluate)
        return Result({label: Value(values[name]) for label, name in program.outputs.items()})


def trial_of(program):
    return Trial(BENCH, program, BENCH.values(program))


def rounding(size):
    """Another right implementation if `size` is small: every element is a little off."""

    def fault(array, *_):
        noise = np.random.default_rng(array.size).uniform(-size, size, array.shape)
        return (array * (1 + noise)).astype(array.dtype) if array.dtype.kind == "f" else array

    return Planted(fault)


def deep(b, depth=30):
    x = b.input(drawn(8, 16))
    for seed in range(depth):
        x = b.tanh(b.matmul(x, b.weight(drawn(16, 16, seed=seed + 1) * 0.6), False, False))
    return b.program(x)


def cancelling(b):
    large = b.input(np.full((4, 50), 30.3, "float32"))
    return b.program(b.subtract(b.add(b.input(drawn(4, 50) + 2), large), large))


def ties(b):
    x = drawn(40, 6)
    x[:8, :2] = 1.1
    return b.program(b.argmax(b.exp(b.input(x)), 1, False, False, INT64))


def threshold(b):
    x, y = drawn(200), b.input(drawn(200, seed=1))
    x[:20] = np.log(1.3)
    above = b.greater_than(b.exp(b.input(x)), b.weight(np.exp(np.full(200, x[0]))))
    return b.program(b.where(above, y, b.exp(y)))


@pytest.mark.parametrize("build", [deep, cancelling, ties, threshold])
def test_rounding_raises_no_alarm(build):
    trial = trial_of(build(Builder()))
    assert replace(trial, rounds=()).outcome_on(rounding(2e-6)).status == "failed"
    assert trial.outcome_on(rounding(2e-6)).status == "passed"


@pytest.mark.parametrize("build", [deep, cancelling, ties, threshold])
def test_a_real_error_shows_through_the_allowance(build):
    size = 0.1 if build is ties else 0.01
    assert trial_of(build(Builder())).outcome_on(rounding(size)).status == "failed"


def test_outputs_that_are_mere_rounding_or_nan_are_no_pass():
    b = Builder()
    x = b.input(drawn(50) + 2)
    nothing, nan = b.subtract(b.exp(b.log(x)), x), b.log(b.input(drawn(50) - 2))
    for output in (nothing, nan):
        assert trial_of(b.program(output)).outcome_on(rounding(2e-6)).status == "unchecked"


def test_random_outputs_are_neither_a_pass_nor_a_failure():
    b = Builder()
    trial = trial_of(b.program(b.bernoulli(b.input(np.full(100, 0.5, "float32")))))
    outcome = trial.outcome_on(Planted(lambda array, *_: 1 - array))
    assert (outcome.status, outcome.note) == ("unchecked", "the outputs depend on random numbers")


def long_program():
    b = Builder()
    x = b.input(drawn(4, 8))
    for op in ["sin", "cos", "tanh"] * 4 + ["exp", "sqrt"] + ["sin", "exp", "cos", "abs", "sqrt"]:
        x = b.add(getattr(b, op)(x), b.weight(drawn(8) + 1)) if op == "tanh" else getattr(b, op)(x)
    return b.program(x, b.relu(b.input(drawn(3))))


def causes_on(runner):
    whole = trial_of(long_program())
    outcome = whole.outcome_on(runner)
    return list(blame.causes(whole, RECORD.replace(problems=outcome.problems), runner, runner))


def wrong_values(array):
    return array * np.float32(1.5)


def raising(array):
    raise ValueError("the fused operator has no such attribute")


def crashing(array):
    ctypes.string_at(0)


@pytest.mark.parametrize("harm", [wrong_values, raising, crashing])
def test_fault_of_a_pair_is_reduced_to_the_pair_and_blamed_on_its_pass(harm):
    def fault(array, op, before, without):
        return harm(array) if (op, before) == ("sqrt", ["exp"]) and "fuse" not in without else array

    [cause] = causes_on(Planted(fault, ["fold", "fuse"]))
    assert [step.op for step in cause.reduced.program.steps] == ["exp", "sqrt"]
    assert (cause.guilty_pass, cause.is_last) == ("fuse", True)


def test_reduction_does_not_drift_to_another_failure():
    def fault(array, op, before, without):
        if op == "sqrt" and before == [None]:  # only in a part that is cut out
            raise ValueError("another failure")
        return wrong_values(array) if (op, before) == ("sqrt", ["abs"]) else array

    [cause] = causes_on(Planted(fault))
    assert [step.op for step in cause.reduced.program.steps] == ["abs", "sqrt"]
    assert (cause.guilty_pass, cause.is_last) == ("", False)


def test_one_cause_does_not_hide_the_next():
    def fault(array, op, before, without):
        if op == "relu" and "first" not in without:
            raising(array)
        return wrong_values(array) if op == "abs" and "second" not in without else array

    found = causes_on(Planted(fault, ["second", "first"]))
    assert [(c.reduced.program.steps[0].op, c.guilty_pass, c.is_last) for c in found] == [
        ("relu", "first", False),
        ("abs", "second", True),
    ]


def test_part_keeps_its_weights_and_returns_what_the_rest_used():
    b = Builder()
    bias = b.exp(b.weight(drawn(3)))
    shared = b.add(b.sin(b.input(drawn(3))), bias)
    program = b.program(b.multiply(b.cos(shared), shared))
    part = program.steps[2:4]
    cut = program.cut(part, BENCH.values(program, program.boundary(part)[0]))
    assert (list(cut.tensors), cut.weights) == (["sin_1", "exp_0"], {"exp_0"})
    assert list(cut.outputs.values()) == ["add_2", "cos_3"]


def test_reference_gives_the_results_in_the_places_of_the_kernel():
    b = Builder()
    x = b.input(drawn(4, 6))
    b.topk(x, 2, -1, True, True), b.split_with_num(x, 2, 1)
    for step in (replace(each, results={"a": (0,), "b": (1,)}) for each in b.steps):
        arguments = step.filled_in(b.tensors)
        kernel = BENCH.isolated(lambda: steps.call_alone(step, arguments))  # noqa: B023
        np.testing.assert_equal(by_reference(Registry(), step, arguments), kernel)


def test_attribute_that_is_a_tensor_serves_every_mode_and_its_script(tmp_path):
    b = Builder()
    x = b.input(drawn(2, 3))
    reshaped = b.reshape(b.sin(x), b.shape(b.input(drawn(6))))
    trial = trial_of(b.program(b.scale(reshaped, b.input(drawn(1)), 0.5, True)))
    assert trial.outcome_on(PirRunner()).status == "passed"

    class Wrong(EagerRunner):
        def forward(self, case):
            return Result({n: Value(-v.array) for n, v in super().forward(case).outputs.items()})

    failure = RECORD.replace(problems=trial.outcome_on(Wrong()).problems)
    cause, file = blame.Cause(trial, "", [], failure, False), tmp_path / "script.py"
    line = write_script(cause, Wrong(), "eager", private_tensors(trial.program), False, file)
    assert line.endswith("(it does not show it: exit status 0)")  # it runs, and Paddle is right
    assert str(b.tensors["t0"].flat[0]) not in file.read_text()


class Crashing(RightResults):
    def __call__(self, step, arguments):
        return crashing(None) if step.op == "cos" else super().__call__(step, arguments)


def test_kernel_that_crashes_is_named_and_no_later_call_counts_as_judged():
    b = Builder()
    program, bench = b.program(b.exp(b.cos(b.sin(b.input(drawn(3)))))), Bench(Crashing(Registry()))
    stuck = right_outputs(program, bench)
    assert (stuck.index, stuck.has_crashed) == (1, True)
    kinds = [type(seen) for _, seen in calls_of(program, bench, range(3))]
    assert kinds == [Observed, Observed, Unjudged]


def test_program_runs_in_a_new_python_where_a_fork_will_not_do():
    b = Builder()
    trial = trial_of(b.program(b.exp(b.input(drawn(3)))))
    trial = replace(trial, bench=replace(BENCH, can_fork=False))
    assert trial.outcome_on(EagerRunner()).status == "passed"
