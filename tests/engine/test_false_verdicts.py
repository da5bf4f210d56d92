"""Wrong operators and mistaken cases that could pass, and machines that could fail right ones."""

import os
import resource
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import paddle
import pytest

from optest.engine.paths import path_names
from optest.engine.sandboxed import SandboxedChecks
from optest.errors import CaseError
from optest.records import Record
from optest.settings import Settings
from optest.testing.running_test import RunningTest
from tests.support.harness import (
    grad_of,
    normal,
    output_of,
    plant_in_gradient,
    run,
    tanh_case,
    wrap,
)
from tests.support.sweeps import sweep

ONE = {"samples": [{"x": (4, 5)}], "dtypes": ["float64"], "edges": False}


def verdict(cls, name="4x5", settings=None):
    """The outcome of one item, its message, and its records."""
    case, result = cls(f"test[{name}]"), unittest.TestResult()
    case._running = RunningTest(f"test_it.py::Case::test[{name}]", settings or Settings())
    case.run(result)
    found = {"error": result.errors, "failed": result.failures, "skipped": result.skipped}
    outcome = next((word for word in found if found[word]), "passed")
    return outcome, found[outcome][0][1] if outcome in found else "", case._running.records


def judged_by(judge, function=paddle.tanh, **more):
    return sweep(python_api=function, reference=np.tanh, judge_outputs=judge, **ONE, **more)


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        *((each, "passed") for each in (None, True, np.True_, "", [], [True, None])),
        *((each, "failed") for each in ("differs", ["differs"], False, 0, ValueError("differs"))),
        *((each, "error") for each in (1, 3, 0.25, np.full(2, 0.5), object())),
    ],
)
def test_only_a_clear_yes_of_a_judge_approves(answer, outcome):
    assert verdict(judged_by(lambda outputs, expected, x: answer))[0] == outcome


@pytest.mark.parametrize(
    ("function", "any_shape", "kinds"),
    [
        (lambda x: paddle.tanh(x).reshape([1, 4, 5]), [], {"shape"}),
        (lambda x: paddle.tanh(x).reshape([1, 4, 5]), ["Out"], set()),
        (lambda x: paddle.tanh(x).astype("float32"), ["Out"], {"dtype"}),
    ],
)
def test_a_judge_of_values_hides_no_wrong_form(function, any_shape, kinds):
    cls = judged_by(lambda *_: True, function, any_shape=any_shape, no_gradient=["x"])
    assert {p.kind for record in verdict(cls)[2] for p in record.problems} == kinds


def test_a_checker_hides_no_wrong_form():
    case = tanh_case() | {"outputs": {"Out": np.zeros((5, 4))}}
    ran = run(lambda test: test.check_output_customized(lambda outputs: True), **case)
    assert "shape is [4, 5], expected [5, 4]" in ran.message


@pytest.mark.parametrize("reference", [np.sort, lambda x: (np.sort(x), None)])
def test_an_output_of_a_function_is_stated_or_has_a_reason(reference):
    case = {"python_api": lambda x: (paddle.sort(x), paddle.argsort(x)), "no_gradient": ["x"]}
    outcome, message, _ = verdict(sweep(reference=reference, **case, **ONE))
    assert outcome == "error" and "also returns 'Out1'" in message
    explained = sweep(reference=reference, not_compared={"Out1": "it varies"}, **case, **ONE)
    outcome, _, records = verdict(explained)
    assert outcome == "passed" and "Out1 is not compared: it varies" in {r.reason for r in records}


def test_an_output_of_an_operator_is_stated_or_has_a_reason():
    x = normal(4, 5)
    case = {"op_type": "argsort", "inputs": {"X": x}, "outputs": {"Out": np.sort(x)}}
    assert "also returns 'Indices'" in output_of(**case).message
    assert "a reason for each" in output_of(**case, not_compared={"Indices": ""}).message
    assert output_of(**case, not_compared={"Indices": "a test"}).outcome == "passed"


def refuse(x):
    raise TypeError("it takes only integers")


@pytest.mark.parametrize(
    ("function", "outcome"),
    [
        (lambda x: paddle.sum(x, axsi=0), "failed"),
        (lambda x: paddle.cumsum(x, axsi=0), "failed"),
        (lambda x: paddle.cumsum(), "failed"),
        (lambda x: paddle.matmul(x), "failed"),
        (lambda x: x.reshape(len(3)), "failed"),
        (lambda x: x.sum({}["axis"]), "failed"),
        (lambda x: paddle.matmul(x, x), "passed"),
        (refuse, "passed"),
    ],
)
def test_a_mistake_in_the_call_is_no_refusal(function, outcome):
    ran = run(lambda test: test.check_refusal(), python_api=function, inputs={"x": normal(3, 4)})
    assert ran.outcome == outcome
    assert ("mistake in the call" in ran.message) == (outcome == "failed")


def test_a_bug_in_a_reference_fails_its_edge_at_each_depth():
    def reference(x):
        return np.tanh(x) if 1 not in x.shape and x.ndim < 5 else np.zeros(x.shape, typo=True)

    cls = sweep(python_api=paddle.tanh, reference=reference, samples=[{"x": (4, 5)}])
    cls._add_tests("full")
    for name in ("size-1-1x5", "rank-2x3x4x2x3"):
        outcome, message, _ = verdict(cls, name)
        assert outcome == "error" and "the reference raised TypeError" in message


def test_an_edge_of_the_full_depth_that_the_reference_refuses_is_noted():
    def reference(x):
        return np.tanh(x) * np.ones((1, 1)) if x.ndim < 5 else np.ones(2) + np.ones(3)

    cls = sweep(python_api=paddle.tanh, reference=reference, samples=[{"x": (4, 5)}])
    cls._add_tests("full")
    assert "rank-2x3x4x2x3" in {r.variant for r in verdict(cls)[2] if r.dropped_edge}


@pytest.mark.parametrize(("status", "outcome"), [(None, "skipped"), (0, "failed")])
def test_an_undefined_item_still_has_to_leave_the_process_alive(status, outcome):
    def function(x):
        if status is not None and paddle.in_dynamic_mode() and np.isinf(x.numpy()).any():
            os._exit(status)
        return x * 0

    case = {"samples": [{"x": (4, 5)}], "undefined": {"inf": "nobody knows"}}
    case["prepare"] = {"x": np.nan_to_num}
    found, message, _ = verdict(sweep(python_api=function, reference=np.zeros_like, **case), "inf")
    assert found == outcome
    assert ("not defined: nobody knows" if status is None else "exited with status 0") in message


def test_a_gradient_that_cannot_be_judged_is_no_plain_pass():
    def test(case):
        case.check_output(equal_nan=True)
        case.check_grad(["X"], "Out")

    ran = run(test, **tanh_case(np.full((4, 5), np.nan)))
    assert ran.outcome == "skipped" and "the grad check compared too little" in ran.message
    assert grad_of(**tanh_case()).outcome == "passed"


LOSES_ITS_HOME = """
import os, numpy as np, paddle, optest

class Test(optest.OpSweep):
    python_api, reference, samples = lambda x: paddle.tanh(x), np.tanh, [{"x": (3,)}]

os.environ["HOME"] = os.devnull
"""


def test_a_home_that_cannot_be_written_is_no_defect(project):
    """In a new process, since Paddle does not write again what it has compiled once."""
    project.write("test_it.py", LOSES_ITS_HOME)
    result = project.pytest("--optest-paths=jit")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stdout.fnmatch_lines(["*a fault of the machine, not of Paddle*"])
    assert "failed" not in {each["status"] for each in project.results("check")}


@pytest.mark.parametrize("room", [0, 100, 1500])
def test_a_full_disk_is_no_defect(room, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # the limit would cut it short
    tempfile.gettempdir()
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    x, y = normal(30, 30, dtype="float32"), normal(30, 30, dtype="float32", seed=1)
    cls = sweep(op_type="elementwise_add", reference=np.add, samples=[{"X": x, "Y": y}])
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
    try:
        outcome, message, records = verdict(cls, "30x30-30x30", Settings(paths=("predictor",)))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert outcome == "error" and "File too large" in message
    assert not any(record.is_failure for record in records)


def test_an_os_error_of_paddle_is_still_a_defect(monkeypatch):
    def raising(real, case):
        raise OSError("(External) LAPACK has failed")

    wrap(monkeypatch, "predictor", "forward", raising)
    ran = output_of(Settings(paths=tuple(path_names())), **tanh_case())
    assert ran.outcome == "failed", ran.message


def test_a_system_that_refuses_limits_still_runs_risky_items(monkeypatch):
    def refusing(*_):
        raise ValueError("current limit exceeds maximum limit")

    monkeypatch.setattr(resource, "setrlimit", refusing)
    cls = sweep(op_type="tanh", reference=np.tanh, samples=[{"X": (4, 5)}])
    cls._add_tests("full")
    assert verdict(cls, "width-7")[0] == "passed"


@pytest.mark.parametrize(("error", "outcome"), [(0, "passed"), (1e-5, "failed")])
def test_small_elements_of_a_factorisation_have_the_rounding_of_its_large_ones(error, outcome):
    x = normal(3, 6, 5)
    x[:, range(5), range(5)] = 1500
    u, _, vh = np.linalg.svd(x, full_matrices=False)
    x = (u * [5, 4, 3, 2, 1] @ vh * np.where(np.eye(6, 5), 1, 1e-3)).astype("float32")
    exact = np.linalg.pinv(x.astype("float64")).astype("float32")
    case = {"inputs": {"x": x}, "outputs": {"Out": exact}}
    assert output_of(python_api=lambda x: paddle.linalg.pinv(x) + error, **case).outcome == outcome


def test_small_elements_of_an_elementwise_function_have_not():
    x = np.float32([2.0, *np.linspace(1e-4, 1e-3, 50)])
    case = {"inputs": {"x": x}, "outputs": {"Out": np.expm1(x.astype("float64")).astype("float32")}}
    assert output_of(python_api=lambda x: paddle.exp(x) - 1, **case).outcome == "failed"


def test_a_sweep_cannot_override_a_check_that_no_item_calls():
    with pytest.raises(CaseError, match="overrides check_output"):
        sweep(python_api=paddle.tanh, reference=np.tanh, check_output=lambda self: None, **ONE)


def test_a_reference_that_needs_its_threads_runs_outside_the_sandbox():
    with ThreadPoolExecutor(1) as pool:
        pool.submit(int).result()
        cls = sweep(
            python_api=paddle.tanh, reference=lambda x: pool.submit(np.tanh, x).result(), **ONE
        )
        assert verdict(cls, settings=Settings(timeout=2))[0] == "passed"


def test_a_python_api_that_is_a_method_sees_the_attributes_of_its_item():
    cls = sweep(
        python_api=lambda self, x, factor: x * self.attrs["factor"],
        reference=lambda x, factor: x * factor,
        **{**ONE, "samples": [{"x": (4, 5), "factor": 2.0}]},
    )
    assert verdict(cls, "4x5-factor=2.0")[0] == "passed"


def test_a_backward_pass_that_crashes_at_a_nan_is_found():
    class Crashing(paddle.autograd.PyLayer):
        @staticmethod
        def forward(context, x):
            context.has_nan = bool(np.isnan(x.numpy()).any())
            return x * 2

        @staticmethod
        def backward(context, cotangent):
            return os.abort() if context.has_nan else cotangent * 2

    cls = sweep(
        python_api=lambda x: Crashing.apply(x), reference=lambda x: 2 * x, **{**ONE, "edges": True}
    )
    eager = Settings(paths=("eager",))
    assert [verdict(cls, name, eager)[0] for name in ("inf", "nan")] == ["passed", "failed"]


def test_a_crash_that_needs_only_harmless_earlier_tasks_is_not_excused():
    seen = []

    def work(task, crashes, announce):
        record = Record(
            task, "op", "op", "output", "eager", "cpu", "float32", "", "passed", True, ""
        )
        announce(record.replace(status="crashed"))
        if task.startswith("crashes after ") and task.split()[-1] in seen:
            os.abort()
        seen.append(task)
        return [record.replace(status="known") if task == "wrong" else record]

    for cause, is_reported in (("right", True), ("wrong", False)):
        with closing(SandboxedChecks(work)) as sandbox:
            *_, last = (
                sandbox.run(task, 0) for task in ("wrong", "right", f"crashes after {cause}")
            )
        assert bool(last.only_later) == is_reported


ORDINARY_THINGS = """
import warnings, numpy as np, paddle, pytest
from unittest import mock
from optest import OpSweep

kernel = paddle.tanh

class TestFirst(OpSweep):
    python_api, reference = lambda x: kernel(x), np.tanh
    samples, dtypes, edges = [{"x": (3,)}, {"x": (4,)}], ["float64"], False

@mock.patch(f"{__name__}.kernel", paddle.sin)
class TestMocked(TestFirst): ...

class TestSetUp(TestFirst):
    def setup_method(self, method):
        globals()["kernel"] = paddle.sin if "4" in self.id() else paddle.tanh

class TestSkips(TestFirst):
    python_api = lambda x: pytest.skip("my reason")

class TestWarns(TestFirst):
    python_api = lambda x: warnings.warn("my warning") or paddle.tanh(x)
"""


def test_mocks_skips_and_warnings_work_as_without_a_sandbox(project):
    project.write("test_it.py", ORDINARY_THINGS)
    result = project.pytest("-rs")
    result.assert_outcomes(passed=5, failed=3, skipped=2)
    result.stdout.fnmatch_lines_random(["*UserWarning: my warning*", "SKIPPED*my reason"])


def test_a_sandbox_leaves_no_converted_source_behind(project):
    project.write("test_it.py", LOSES_ITS_HOME.replace("os.devnull", "os.getcwd()"))
    assert project.pytest("--optest-paths=jit").ret == pytest.ExitCode.OK
    assert not list((project.path / ".cache/paddle/to_static_tmp").iterdir())


@pytest.mark.parametrize(("sign", "outcome"), [(1, "passed"), (-1, "failed")])
def test_slope_beyond_the_range_of_its_dtype_is_infinite(sign, outcome, monkeypatch):
    def as_signed(gradient, _):
        return np.where(np.isinf(gradient), sign * gradient, gradient)

    plant_in_gradient(monkeypatch, as_signed, ["eager"])
    x = np.float32([*normal(20), 100])
    with np.errstate(over="ignore"):
        case = {"op_type": "exp", "inputs": {"X": x}, "outputs": {"Out": np.exp(x)}}
    assert grad_of(Settings(paths=("eager",)), **case).select()["eager"].status == outcome
