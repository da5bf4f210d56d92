"""A real device plug-in: tanh is right, sigmoid's gradient is wrong, and sin is missing."""

import json
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest
from paddle.base import framework

from optest.errors import NotSupported
from optest.runtime import fallback
from optest.runtime.state import static_mode
from optest.runtime.tensors import legacy_dtype
from tests.support.commands import optest_in
from tests.support.harness import FOUR_PATHS
from tests.support.runs import check

CASES = """
import numpy as np
import paddle
from scipy.special import expit
from optest import OpSweep

def tanh_twice(x):
    return paddle.tanh(paddle.tanh(x))

def tanh_of_sin(x):
    return paddle.tanh(paddle.sin(x))

class Unary(OpSweep):
    samples, dtypes, edges = [{"X": (10, 12)}], ["float64", "float32"], False

class TestTanh(Unary):
    op_type, reference = "tanh", np.tanh

class TestSigmoid(Unary):
    op_type, reference = "sigmoid", expit

class TestExp(Unary):
    op_type, reference = "exp", np.exp

class TestSin(Unary):
    op_type, reference = "sin", np.sin

class TestAllOnTheDevice(Unary):
    python_api, reference = tanh_twice, lambda x: np.tanh(np.tanh(x))

class TestPartlyOnTheCpu(Unary):
    python_api, reference = tanh_of_sin, lambda x: np.tanh(np.sin(x))
"""
ONLY_TANH = CASES.partition("class TestSigmoid")[0]
LOG_THEN_TANH = (
    ONLY_TANH
    + """
del TestTanh

class TestLog(Unary):
    op_type, reference, dtypes, domain = "log", np.log, ["float32"], (0, 9)
    switches = {"check_pir": False, "check_dygraph": False}

class TestTanh(Unary):
    op_type, reference = "tanh", np.tanh
"""
)
CRASHES_ON_THE_CPU = """
import os
import numpy as np
import paddle
from optest import OpSweep

def tanh(x):
    return os.abort() if x.place.is_cpu_place() else paddle.tanh(x)

class TestListed(OpSweep):
    python_api, reference = tanh, np.tanh
    samples, dtypes, edges = [{"X": (10, 12)}], ["float32"], False

class TestLacking(TestListed):
    op_type, reference = "sin", np.sin
"""
KEEPS_STATE = """
import paddle
from scipy.special import expit
from optest import OpSweep

ranks = set()

def sigmoid(x):
    ranks.add(x.ndim)
    return paddle.nn.functional.sigmoid(paddle.tanh(x) if len(ranks) > 1 else x)

class TestSigmoid(OpSweep):
    python_api, reference = sigmoid, expit
    samples, dtypes, edges = [{"X": (10, 12)}, {"X": (120,)}], ["float32"], False
"""
KNOWN_ON_THE_CPU = """
[[failure]]
op = "api.tanh"
check = "output"
place = "cpu"
kind = "crashed"
reason = "planted"
"""
VENDORS_TESTS = """
import numpy as np
import paddle
from tests.op_test import OpTest

class TestTanh(OpTest):
    use_custom_device = True

    def setUp(self):
        x = np.random.rand(10, 12).astype("float32")
        self.op_type, self.inputs, self.outputs = "tanh", {"X": x}, {"Out": np.tanh(x)}

    def test_it(self):
        self.check_output()
        self.check_grad(["X"], "Out")

class TestSin(TestTanh):
    use_custom_device = False

    def _get_places(self):
        return [paddle.CustomPlace("toy_npu", 0)]

    def setUp(self):
        super().setUp()
        self.op_type, self.outputs = "sin", {"Out": np.sin(self.inputs["X"])}
"""
KNOWN = """
place = "toy_npu"

[[failure]]
op = "sigmoid"
check = "grad"
error = "elements differ"
reason = "planted"
"""


def test_report_shows_right_wrong_and_missing(device, project, optest):
    project.write("test_cases.py", CASES)
    project.write("vendor/known_failures.toml", KNOWN)
    cpu, toy = project.path / "cpu.jsonl", project.path / "toy.jsonl"
    options = ["--optest-lists=vendor", "--optest-results"]
    assert project.pytest(*options, cpu).ret == 0  # though the plug-in is the default device
    assert project.pytest("--optest-place=toy_npu", *options, toy).ret == 0
    assert optest("gate", toy, "--lists", project.path / "vendor")[0] == 0

    report = json.loads(optest("report", toy, "--format=json")[1])
    rows = {row["name"]: row for row in report["operators"]}

    def states(name, check, paths=FOUR_PATHS):
        wanted = {(check, path, "float32") for path in paths}
        cells = rows[name]["cells"]
        return {c["state"] for c in cells if (c["check"], c["path"], c["dtype"]) in wanted}

    expected = {
        "tanh": ("passed", "passed"),
        "sigmoid": ("passed", "known"),
        "exp": ("passed", "unsupported"),
        "sin": ("unsupported", "unsupported"),
        "api.tanh_twice": ("passed", "passed"),
        "api.tanh_of_sin": ("unsupported", "unsupported"),
    }
    for name, (forward, backward) in expected.items():
        paths = ("pir", "eager") if name.startswith("api.") else FOUR_PATHS
        assert (states(name, "output", paths), states(name, "grad", paths)) == (
            {forward},
            {backward},
        ), name
    assert (report["forward"]["covered"], report["backward"]["covered"]) == (3, 1)
    assert report["forward"]["of"] < 100 < report["not_counted"]["only on the CPU"]
    assert rows["sin"]["group"] == "only on the CPU"

    status, text = optest("diff", cpu, toy)
    regressions = text.partition("Regressions")[2].partition("Fixes")[0]
    assert (status, "sigmoid grad" in regressions, "tanh" in regressions) == (1, True, False)
    assert "No longer compared" not in text  # as all that the device lacks would be
    assert optest("report", cpu, toy)[0] == 2
    assert project.results("run", toy)[0]["device"] == {"faults": [], "survives_a_fork": True}
    inventory = project.results("run", toy)[0]["inventory"]
    assert [inventory[name].get("gradient") for name in ("tanh", "exp")] == ["kernel", None]


def test_a_kernel_that_paddle_sends_to_the_cpu_does_not_pass(device, project, monkeypatch):
    monkeypatch.setenv("CUSTOM_DEVICE_BLACK_LIST", "relu,sigmoid_grad")
    function = "class TestFunction(Unary):\n    python_api, reference = paddle.sigmoid, expit\n"
    project.write("test_cases.py", CASES + function.replace("paddle.", "paddle.nn.functional."))
    project.pytest("--optest-place=toy_npu", "--optest-op=sigmoid", "--optest-paths=legacy,pir")
    made = [each for each in project.results("check") if each["path"] in ("legacy", "pir")]
    assert {each["op"] for each in made if each["status"] == "passed"} == {"sigmoid", "api.sigmoid"}
    gradients = [each for each in made if each["check"] == "grad"]
    assert {each["status"] for each in gradients} == {"unsupported"}
    assert any("CUSTOM_DEVICE_BLACK_LIST names it" in each["reason"] for each in gradients)


def test_a_crash_on_the_cpu_does_not_count_against_the_device(device, project):
    project.write("test_cases.py", CRASHES_ON_THE_CPU)
    project.write("white_lists/known_failures.toml", KNOWN_ON_THE_CPU)
    result = project.pytest("--optest-place=toy_npu", "--optest-paths=eager")
    result.assert_outcomes(passed=1, skipped=1)
    passed = {(r["op"], r["check"]) for r in project.results("check") if r["status"] == "passed"}
    assert passed == {("api.tanh", "output"), ("api.tanh", "grad")}


def test_a_known_failure_does_not_hide_a_kernel_that_keeps_state(device, project):
    project.write("test_cases.py", KEEPS_STATE)
    project.write("white_lists/known_failures.toml", KNOWN.replace("sigmoid", "api.sigmoid"))
    result = project.pytest("--optest-place=toy_npu", "--optest-paths=eager")
    result.assert_outcomes(xfailed=1, failed=1)
    result.stdout.fnmatch_lines(["*It passes alone, and fails after earlier items*"])


def test_a_program_runs_on_the_threads_that_paddle_gives_it(device, project, monkeypatch):
    monkeypatch.setenv("TOY_NPU_BREAKS", "thread")
    project.write("test_cases.py", ONLY_TANH)
    project.pytest("--optest-place=toy_npu", "--optest-paths=pir,eager")
    outputs = [r for r in project.results("check") if (r["check"], r["variant"]) == ("output", "")]
    compared = {(r["path"], r["status"]) for r in outputs if r["status"] in ("passed", "failed")}
    assert compared == {("pir", "failed"), ("eager", "passed")}


def test_a_broken_helper_does_not_count_against_the_operator(device, project, optest, monkeypatch):
    monkeypatch.setenv("TOY_NPU_BREAKS", "copy,fill")
    project.write("test_cases.py", ONLY_TANH)
    result = project.pytest("--optest-place=toy_npu")
    result.assert_outcomes(passed=2)
    result.stdout.fnmatch_lines(["warning: *broken at copying*", "warning: *broken at filling*"])
    off = {each["variant"] for each in project.results("check") if "broken" in each["reason"]}
    assert {"in-place pass", "in-place pass, gradient"} <= off
    status, text = optest("gate", project.path / ".optest")
    assert (status, "warning: the device is broken at copying" in text) == (0, True)


@pytest.mark.parametrize(
    ("helper", "said", "left"),
    [("fetch", "fetching a program's result", {"eager"}), ("feed", "moving a tensor", set())],
)
def test_a_device_that_cannot_hand_back_a_result_fails_for_that(
    helper, said, left, device, project, optest, monkeypatch
):
    monkeypatch.setenv("TOY_NPU_BREAKS", helper)
    project.write("test_cases.py", ONLY_TANH)
    result = project.pytest("--optest-place=toy_npu")
    assert (result.ret, "failed" in result.parseoutcomes()) == (1, False)
    result.stdout.fnmatch_lines([f"error: the device is broken at {said}*"])
    assert {each["path"] for each in project.results("check") if each["status"] == "passed"} == left
    status, text = optest("gate", project.path / ".optest")
    assert (status, f"FAIL: the device is broken at {said}" in text) == (1, True)


@pytest.mark.parametrize("breaks", ["", "fork"])
def test_a_dead_device_costs_one_test(breaks, device, project, monkeypatch):
    monkeypatch.setenv("TOY_NPU_BREAKS", breaks)
    project.write("test_cases.py", LOG_THEN_TANH)
    result = project.pytest("--optest-place=toy_npu", "--optest-paths=legacy", "-n1")
    result.assert_outcomes(failed=1, passed=2)
    assert ("rerun" in result.parseoutcomes()) == bool(breaks)  # by a new worker
    wrong = [each for each in project.results("check") if each["status"] in ("failed", "crashed")]
    assert {(each["op"], each["reason"]) for each in wrong} == {
        ("log", "the device no longer answers")
    }


@pytest.mark.parametrize("breaks", ["", "fork"])
def test_replay_says_which_calls_a_device_lacks_or_dies_of(breaks, device, tmp_path, monkeypatch):
    monkeypatch.setenv("TOY_NPU_BREAKS", breaks)
    lines = (f'paddle.{name}(Tensor([3],"float32"), )' for name in ("log", "tanh", "erfinv"))
    (tmp_path / "calls.txt").write_text("\n".join(lines))
    ran = optest_in(tmp_path, "replay", "calls.txt", "--optest-place=toy_npu", "--no-scripts")
    assert ran.returncode == 1
    assert "the device no longer answers" in ran.stdout
    assert "3 lines: 2 judged, 1 unsupported on toy_npu:0" in ran.stdout


def test_a_diff_of_two_places_leaves_out_what_is_wrong_on_both(optest):
    def on(place, dtype, **statuses):
        records = [check(op, status=s, place=place, dtype=dtype) for op, s in statuses.items()]
        return optest.results(records, f"{dtype}.jsonl", place=place)

    cpu = on("cpu", "float64", relu="known", tanh="passed", max="passed", equal="unsupported")
    npu = on("npu:0", "float32", relu="failed", tanh="unsupported", equal="failed")
    assert optest("diff", cpu, npu)[0] == 0
    status, text = optest("diff", cpu, on("npu:0", "float32", relu="failed", tanh="failed"))
    assert (status, "tanh output" in text, "relu" in text) == (1, True, False)


def test_vendors_tests_choose_their_own_place(device, project):
    project.write("test_vendor.py", VENDORS_TESTS)
    project.pytest("--optest-compat").assert_outcomes(passed=1, skipped=1)
    assert {line["place"] for line in project.results("check")} == {"toy_npu:0"}
    assert project.results("run")[0]["place"] == "toy_npu:0"
    project.pytest("--optest-compat", "--optest-place=cpu", "-k", "TestTanh")
    assert {line["place"] for line in project.results("check") + project.results("run")} == {"cpu"}


@pytest.mark.parametrize("workers", ["0", "1"])
def test_place_that_does_not_exist_stops_the_run(project, workers):
    project.write("test_cases.py", CASES)
    result = project.pytest("--optest-place=npu:3", "-n", workers)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines(["*--optest-place: this Paddle has no place 'npu:3'. It has: cpu"])


ON_THE_CPU = """
import numpy as np
import paddle
from optest import OpTest

X = np.linspace(1, 2, 4, dtype="float32").reshape(2, 2)

def in_a_branch(function):
    def branches(x):
        return paddle.static.nn.cond(paddle.full([], True, "bool"), lambda: function(x), lambda: x)
    return branches

class Test(OpTest):
    def check(self, function, expected, x=X):
        self.python_api, self.inputs, self.outputs = function, {"x": x}, {"Out": expected}
        self.check_output()

    def test_det(self): self.check(paddle.linalg.det, np.asarray(np.linalg.det(X)))
    def test_hardshrink(self): self.check(paddle.nn.functional.hardshrink, X)
    def test_nested_sin(self): self.check(in_a_branch(paddle.sin), np.sin(X))
    def test_nested_tanh(self): self.check(in_a_branch(paddle.tanh), np.tanh(X))
    def test_float64(self): self.check(paddle.tanh, np.tanh(X, dtype="f8"), X.astype("f8"))
"""


def test_no_kernel_passes_on_the_cpu_under_another_name_or_in_a_block(device, project):
    project.write("test_cases.py", ON_THE_CPU)
    project.pytest("--optest-place=toy_npu", "--optest-paths=pir")
    made = (r for r in project.results("check") if (r["check"], r["variant"]) == ("output", ""))
    found = {
        r["test"].rpartition("test_")[2]: r["reason"].partition(" kernel on")[0] or r["status"]
        for r in made
        if r["path"] == "pir"
    }
    assert found == {
        "det": "determinant has no",
        "hardshrink": "hard_shrink has no",
        "nested_sin": "sin has no",
        "nested_tanh": "passed",
        "float64": "tanh has no float64",
    }


@pytest.mark.parametrize(
    ("op_type", "dtypes", "lack"),
    [
        ("elementwise_add", ["float32", "float32"], ""),
        ("elementwise_add", ["float64", "float32"], "add has no float64 kernel"),
        ("unheard_of", ["float32", "float32"], "unheard_of has no kernel"),
    ],
)
def test_each_block_of_a_legacy_program_is_looked_up(op_type, dtypes, lack, monkeypatch):
    def dtypes_on(place, kernel):
        known = {"float32", "float64"} if place == "cpu" else {"float32"}
        return known if kernel == "add" else set()

    monkeypatch.setattr(fallback, "dtypes_on", dtypes_on)
    program = framework.Program()
    block = program._create_block()
    with static_mode("cpu", pir=False, flags={}):
        for name, dtype in zip("XY", dtypes, strict=True):
            block.create_var(name=name, dtype=legacy_dtype(np.dtype(dtype)), shape=[1])
    block.ops.append(
        SimpleNamespace(
            type=op_type,
            block=block,
            input_arg_names="XY",
            output_arg_names="",
            has_attr=lambda _: False,
        )
    )
    with pytest.raises(NotSupported, match=lack) if lack else nullcontext():
        fallback.require_on_device(program, "npu:0")
