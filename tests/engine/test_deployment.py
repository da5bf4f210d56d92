"""The paths `jit`, `predictor` and `onednn`: each runs as its name says, and can fail."""

import gc
import json
import os
import subprocess
import sys
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import paddle
import paddle.nn.functional as F
import pytest
from paddle.base.dygraph.base import in_to_static_mode

from cases.nn.convolving import convolve
from optest import OpSweep
from optest.case import Value
from optest.compat.op_test import OpTest as InTree
from optest.defects import Lists
from optest.engine.paths import default_paths, path_names
from optest.runtime import jit
from optest.settings import Settings
from optest.testing.running_test import RunningTest
from tests.support.commands import optest_in, run_in
from tests.support.failures import rule
from tests.support.harness import (
    PADDLE_3,
    grad_of,
    normal,
    output_of,
    plant_in_output,
    with_gradient_of,
    wrap,
    wrong_if,
)

DEPLOYED = ("jit", "predictor", "onednn")
EVERY_PATH = Settings(paths=tuple(path_names()))
X = normal(4, 5, dtype=np.float32)
RELU = {"op_type": "relu", "inputs": {"X": X}, "outputs": {"Out": np.maximum(X, 0)}}
SINE = {"inputs": {"x": X}, "outputs": {"Out": np.sin(X)}}
# It has a oneDNN kernel, which no pass chooses.
EXPAND = {"op_type": "expand_v2", "inputs": {"X": X}, "outputs": {"Out": np.stack([X, X])}}
EXPAND["attrs"] = {"shape": [2, 4, 5]}
needs_paddle_3 = pytest.mark.skipif(not PADDLE_3, reason="Paddle 2 saves and compiles no PIR")


def statuses(ran, check=None, variant=""):
    return {p: r.status for p, r in ran.select(check, variant).items() if p in DEPLOYED}


def records_of(sweep, settings=EVERY_PATH, item=None):
    test = sweep(f"test[{item or next(iter(sweep._expansion.to('standard')))}]")
    test._running = RunningTest("test_planted.py::Case::test", settings)
    test.run()
    return {(r.path, r.check, r.variant): r for r in test._running.records}


def test_a_run_that_does_not_ask_has_no_trace_of_them():
    for ran in (output_of(**RELU), grad_of(**RELU)):
        assert {each.path for each in ran.records} == set(default_paths())


def test_a_right_operator_passes():
    ran = output_of(EVERY_PATH, **RELU)
    with_pir = "passed" if PADDLE_3 else "unsupported"
    assert statuses(ran) == {"jit": with_pir, "predictor": "passed", "onednn": "passed"}
    assert statuses(ran, "output", "SOT") == {"jit": with_pir}
    assert statuses(ran, "output", "legacy format") == dict.fromkeys(DEPLOYED[1:], with_pir)
    assert statuses(grad_of(EVERY_PATH, **RELU)) == {"jit": with_pir}


def test_a_function_that_is_wrong_only_when_compiled_fails_jit_alone():
    ran = output_of(
        EVERY_PATH, python_api=wrong_if(lambda x: in_to_static_mode(), paddle.sin), **SINE
    )
    assert [r.path for r in ran.records if r.status == "failed"] == ["jit"]


def test_a_gradient_that_is_wrong_only_when_compiled_fails_jit_alone():
    def sine(x):
        return with_gradient_of(paddle.cos, paddle.sin)(x) if in_to_static_mode() else paddle.sin(x)

    ran = grad_of(EVERY_PATH, python_api=sine, **SINE)
    assert [r.path for r in ran.records if r.status == "failed"] == ["jit"]


@needs_paddle_3
@pytest.mark.parametrize(
    ("path", "variant"),
    [("jit", "SOT"), ("predictor", "legacy format"), ("onednn", "legacy format")],
)
def test_a_result_that_is_wrong_only_in_a_variant_fails_that_one(path, variant, monkeypatch):
    def off_by_one(real, case):
        result = real(case)
        wrong = {name: Value(each.array + 1) for name, each in result.outputs.items()}
        return replace(result, outputs=wrong) if case.variant == variant else result

    wrap(monkeypatch, path, "forward", off_by_one)
    ran = output_of(Settings(paths=(path,)), **RELU)
    assert [r.variant for r in ran.records if r.status == "failed"] == [variant]


def test_jit_does_not_pass_if_to_static_is_switched_off():
    paddle.jit.enable_to_static(False)
    try:
        record = output_of(EVERY_PATH, python_api=paddle.sin, **SINE).select()["jit"]
    finally:
        paddle.jit.enable_to_static(True)
    assert (record.status, "eagerly" in record.reason) == ("unsupported", True)


@needs_paddle_3
def test_sot_does_not_pass_if_a_part_runs_eagerly():
    def partly(x):
        return paddle._C_ops.sin(x * 1)  # SOT cannot look into it

    ran = output_of(EVERY_PATH, python_api=partly, **SINE)
    record = ran.select("output", "SOT")["jit"]
    assert (statuses(ran)["jit"], record.status) == ("passed", "unsupported")
    assert record.reason == "SOT has fallen back to eager for sin"


@needs_paddle_3
def test_onednn_does_not_pass_if_none_of_its_kernels_has_run():
    ran = output_of(EVERY_PATH, python_api=paddle.sin, **SINE)
    assert (statuses(ran)["predictor"], statuses(ran)["onednn"]) == ("passed", "unsupported")
    assert ran.select()["onednn"].reason == "no operator of the program has a oneDNN kernel"
    record = output_of(EVERY_PATH, **EXPAND).select()["onednn"]
    assert (record.status, record.reason) == ("unsupported", "no oneDNN kernel has run")


@needs_paddle_3
def test_a_onednn_kernel_that_returns_a_list_is_seen_to_run():
    halves = {"inputs": {"x": X}, "outputs": {"Out": np.split(X, 2)}}
    ran = output_of(EVERY_PATH, python_api=lambda x: paddle.split(x, 2), **halves)
    assert statuses(ran)["onednn"] == "passed"


@needs_paddle_3
def test_an_output_that_is_lost_only_under_sot_fails(monkeypatch):
    def losing(real, case):
        result = real(case)
        return replace(result, outputs={"Out": result.outputs["Out"]}) if case.bytecode else result

    wrap(monkeypatch, "jit", "forward", losing)
    both = {"inputs": {"x": X}, "outputs": {"Out": np.sin(X), "Cosine": np.cos(X)}}
    ran = output_of(Settings(paths=("jit",)), python_api=lambda x: (x.sin(), x.cos()), **both)
    failed = [(r.variant, r.problems[0].kind) for r in ran.records if r.status == "failed"]
    assert failed == [("SOT", "missing output")]


@needs_paddle_3
@pytest.mark.parametrize(("mode", "status"), [("constant", "passed"), ("reflect", "unsupported")])
def test_onednn_does_not_pass_if_its_operator_falls_back(mode, status):
    x = normal(1, 2, 3, 3, 3, dtype=np.float32)
    attrs = {"paddings": [1] * 6, "mode": mode, "value": 0.0, "data_format": "NCDHW"}
    padded = np.pad(x, [(0, 0)] * 2 + [(1, 1)] * 3, mode=mode)
    case = {"op_type": "pad3d", "inputs": {"X": x}, "attrs": attrs, "outputs": {"Out": padded}}
    assert statuses(output_of(EVERY_PATH, **case))["onednn"] == status


@needs_paddle_3
def test_onednn_can_fail_although_none_of_its_kernels_has_run(monkeypatch):
    plant_in_output(monkeypatch, lambda array: array + 1, ["onednn"])
    assert statuses(output_of(EVERY_PATH, **EXPAND))["onednn"] == "failed"


@needs_paddle_3
def test_the_predictor_does_not_pass_if_onednn_has_run():
    ran = output_of(Settings(paths=DEPLOYED[1:]), attrs={"use_mkldnn": True}, **RELU)
    assert statuses(ran) == {"predictor": "unsupported", "onednn": "passed"}


@needs_paddle_3
def test_an_output_that_is_lost_when_compiled_fails():
    def largest(x, k):
        values, indices = paddle.topk(x, k)
        return values, None if in_to_static_mode() else indices

    outputs = {"Out": X.max(1, keepdims=True), "Indices": X.argmax(1, keepdims=True)}
    case = {"op_type": "top_k_v2", "inputs": {"X": X}, "attrs": {"k": 1}, "outputs": outputs}
    ran = output_of(EVERY_PATH, python_api=largest, **case)
    assert [r.path for r in ran.records if r.status == "failed"] == ["jit"]


@needs_paddle_3
def test_a_compilation_leaves_no_garbage_that_could_crash_a_later_one():
    def garbage_after(around):
        gc.collect()
        with around():
            jit.as_full_graph(paddle.sin)(paddle.to_tensor(X))
        return gc.collect()

    assert garbage_after(nullcontext) > 0
    assert garbage_after(jit.forgetting_programs) == 0


EACH_WAY = """
import ctypes, os
from dataclasses import replace
from optest.engine import arguments
from optest.runtime.state import preserved
from tests.support.harness import runner_of
from tests.engine.test_deployment import RELU
case = arguments.read_case(type("Case", (), RELU), "cpu", 0)
for way in os.environ["WAYS"].split():
    print("@way", way, flush=True)
    path, _, variant = way.partition("+")
    with preserved():
        runner_of(path).forward(replace(case, **{variant: True} if variant else {}))
    ctypes.CDLL(None).fflush(None)
os._exit(0)
"""


@needs_paddle_3
def test_native_logs_bear_out_how_each_has_run(pytestconfig):
    """oneDNN reports each primitive that it runs, and Paddle's log lines name their file."""
    signs = {"pir_interpreter.cc:", "program_interpreter.cc:", "primitive,exec"}
    pir, onednn = {"pir_interpreter.cc:"}, {"pir_interpreter.cc:", "primitive,exec"}
    expected = dict.fromkeys(["jit", "jit+bytecode", "predictor", "predictor+legacy_format"], pir)
    expected |= dict.fromkeys(["onednn", "onednn+legacy_format"], onednn)
    env = {"GLOG_vmodule": "pir_interpreter=10,program_interpreter=10", "ONEDNN_VERBOSE": "1"}
    log = subprocess.run(
        [sys.executable, "-c", EACH_WAY],
        env={**os.environ, **env, "WAYS": " ".join(expected)},
        cwd=pytestconfig.rootpath,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=True,
    ).stdout
    parts = (part.split(maxsplit=1) for part in log.split("@way")[1:])
    assert {way: {each for each in signs if each in text} for way, text in parts} == expected


class Softplus(OpSweep):
    op_type, takes = "softplus", {"X": "*shape"}
    samples = [{"X": np.array([0.76, 1.0]), "beta": 2.0, "threshold": 1.5}]
    dtypes, edges = ["float32", "float64"], False

    def reference(x, beta, threshold):
        return np.where(beta * x > threshold, x, np.logaddexp(0, beta * x) / beta)


def test_a_sample_of_float64_is_served_in_float32_where_onednn_ignores_the_threshold():
    records = records_of(Softplus)
    found = {p: (r.dtype, r.status) for (p, *what), r in records.items() if what == ["output", ""]}
    assert found["pir"] == ("float64", "passed")
    assert (found["predictor"], found["onednn"]) == (("float32", "passed"), ("float32", "failed"))


@needs_paddle_3
@pytest.mark.parametrize(("shape", "status"), [((1, 4, 1, 1), "passed"), ((4,), "failed")])
def test_the_pass_at_fault_is_named(shape, status):
    def conv_plus(x, w, y):
        return F.conv2d(x, w) + y

    x, w, y = (normal(*each, dtype=np.float32) for each in [(2, 3, 6, 6), (4, 3, 3, 3), shape])
    case = {"inputs": {"x": x, "w": w, "y": y}, "outputs": {"Out": convolve(x, w) + y}}
    ran = output_of(EVERY_PATH, python_api=conv_plus, **case)
    plain, record = ran.select()["onednn"], ran.select("output", "constant weights")["onednn"]
    assert (plain.status, "conv2d_bias_fuse_pass" in plain.passes) == ("passed", False)
    assert (record.status, "conv2d_bias_fuse_pass" in record.passes) == (status, True)
    assert ("It passes without conv2d_bias_fuse_pass." in ran.message) == (status == "failed")


def test_no_pass_is_named_if_none_is_at_fault(monkeypatch):
    plant_in_output(monkeypatch, lambda array: array + 1, ["onednn"])
    ran = output_of(EVERY_PATH, **RELU)
    assert (statuses(ran)["onednn"], "without" in ran.message) == ("failed", False)


def test_an_answer_that_is_kept_from_the_first_batch_fails(monkeypatch):
    from optest.runtime.inference import Predictor

    class Relu(OpSweep):
        op_type, samples, edges = "relu", [{"X": (4, 5)}], False
        reference = staticmethod(lambda x: np.maximum(x, 0))

    def keeping(self, inputs, run=Predictor.run):
        return vars(self).setdefault("kept", run(self, inputs))

    key = "predictor", "output", "changing batch"
    assert records_of(Relu, Settings(paths=("predictor",)))[key].status == "passed"
    monkeypatch.setattr(Predictor, "run", keeping)
    records = records_of(Relu, Settings(paths=("predictor",)))
    assert (records[(*key[:2], "")].status, records[key].status) == ("passed", "failed")
    assert "shape is [5, 5], expected [4, 5]" in records[key].reason


@pytest.mark.parametrize(("is_test", "status"), [(True, "passed"), (False, "unsupported")])
def test_an_operator_in_training_mode_is_not_served(is_test, status):
    attrs = {"dropout_prob": 1.0, "is_test": is_test, "dropout_implementation": "upscale_in_train"}
    case = {"op_type": "dropout", "inputs": {"X": X}, "outputs": {"Out": X * is_test}}
    ran = output_of(EVERY_PATH, attrs=attrs, **case)
    assert (ran.outcome, statuses(ran)["predictor"]) == ("passed", status)


def test_a_defect_of_the_operator_itself_is_not_repeated():
    wrong = RELU | {"outputs": {"Out": X}}
    assert statuses(output_of(EVERY_PATH, **wrong))["predictor"] == "off"
    alone = Settings(paths=("predictor",))
    assert statuses(output_of(alone, **wrong))["predictor"] == "failed"
    entry = {"op": "relu", "check": "output", "paths": "pir", "kind": "values", "reason": "Known."}
    lists = Lists(rules=[rule(**entry)])
    assert output_of(Settings(lists, paths=alone.paths), **wrong).outcome == "skipped"


@pytest.mark.parametrize(("fused", "status"), [("relu", "passed"), ("tanh", "failed")])
def test_compat_serves_a_case_with_the_attributes_of_onednn(fused, status):
    x, w = normal(2, 3, 6, 6, dtype=np.float32), normal(4, 3, 3, 3, dtype=np.float32)
    case = {"op_type": "fused_conv2d", "inputs": {"Input": x, "Filter": w}}
    case |= {"outputs": {"Output": np.maximum(convolve(x, w), 0).astype(np.float32)}}
    case |= {"attrs": {"use_mkldnn": True, "fuse_activation": fused}, "base": InTree}
    asked = output_of(Settings(paths=("onednn",), compat=True), {"check_pir_onednn": True}, **case)
    assert statuses(asked) == {"onednn": status}
    assert not asked.select("output", "check_pir_onednn")


@pytest.mark.parametrize(("scale", "status"), [(2.0, "passed"), (4.0, "failed")])
def test_an_operator_that_chooses_onednn_by_itself_is_run(scale, status):
    stored = np.arange(12, dtype=np.int8).reshape(3, 4)
    case = {"op_type": "dequantize", "inputs": {"Input": stored}, "attrs": {"Scale": scale}}
    outputs = {"Output": stored.astype(np.float32) / 2}
    ran = output_of(Settings(paths=("legacy",)), outputs=outputs, **case)
    assert ran.select("output", "")["legacy"].status == status


USERS_CASES = """
import numpy as np, paddle
from paddle.base.dygraph.base import in_to_static_mode
from optest import OpSweep

def sine(x):
    return paddle.sin(x) * (2 if in_to_static_mode() else 1)

class TestSine(OpSweep):
    python_api, reference, samples, edges, dtypes = sine, np.sin, [{"x": (3,)}], False, ["float32"]

def add_relu(x, y):
    return paddle.nn.functional.relu(x + y)

class TestAddRelu(OpSweep):
    python_api, samples, edges = add_relu, [{"x": (3,), "y": (3,)}], False
    dtypes, no_gradient = ["float32"], ["Out"]
    reference = staticmethod(lambda x, y: np.maximum(x + y, 0))

class TestSoftplus(OpSweep):
    op_type, dtypes = "softplus", ["float32"]
    samples = [{"X": (n,), "beta": beta, "threshold": 20.0} for n, beta in [(4, 1.0), (1, 2.0)]]
    takes, no_gradient = {"threshold": [1.5, 20.0]}, ["Out"]

    def reference(x, beta, threshold):
        return np.where(beta * x > threshold, x, np.logaddexp(0, beta * x) / beta)
"""


@pytest.mark.same_on_every_wheel
@needs_paddle_3
def test_the_commands_know_these_paths(tmp_path):
    (tmp_path / "test_mine.py").write_text(USERS_CASES)
    run_in(tmp_path, "-m", "pytest", "--optest-paths=all", "-k", "Sine or AddRelu")
    report = optest_in(tmp_path, "report", ".optest/results.jsonl", "--format=json")
    passes = json.loads(report.stdout)["fusion_passes"]
    assert passes["elementwise_act_onednn_fuse_pass"] == "passed"
    assert "conv2d_bias_fuse_pass" not in passes  # a partial run names only those that matched
    scripts = optest_in(tmp_path, "repro", ".optest/results.jsonl", "-o", "scripts")
    assert "2 of 2 failures are shown" in scripts.stdout, scripts.stdout
    assert all("to_static(" in each.read_text() for each in tmp_path.glob("scripts/*.py"))


@pytest.mark.same_on_every_wheel
@needs_paddle_3
def test_the_fuzzer_finds_a_defect_of_onednn_and_writes_its_script(tmp_path):
    (tmp_path / "test_mine.py").write_text(USERS_CASES)
    case = "--cases=test_mine.py::TestSoftplus"
    found = optest_in(tmp_path, "fuzz", case, "--paths=pir,onednn", "--replay=1", "-o", "found")
    assert (found.returncode, "softplus: output on onednn" in found.stdout) == (1, True), found
    script = run_in(tmp_path, *tmp_path.glob("found/*.py"))
    assert (script.returncode, "Not equal to tolerance" in script.stderr) == (1, True), script


MATCHED_PASSES = """
import paddle
import numpy as np
from optest.case import Case, parse_slots
from optest.engine.paths.predictor import PredictorRunner

x = np.ones((1, 1, 2, 2), "float32")
inputs, outputs = parse_slots({"Input": x, "Filter": x}, ""), parse_slots({"Output": x}, "")
attrs = {"strides": [1, 1], "paddings": [0, 0], "data_format": "NCHW", "is_test": True}
print(PredictorRunner(onednn=True).passes(Case("conv2d", inputs, outputs, attrs)))
"""


def test_passes_are_seen_whatever_the_log_is_set_to(capsys):
    exec(MATCHED_PASSES)
    usual = capsys.readouterr().out
    quiet = os.environ | {"GLOG_minloglevel": "2", "GLOG_logtostderr": "0"}
    command = [sys.executable, "-c", MATCHED_PASSES]
    done = subprocess.run(command, env=quiet, capture_output=True, text=True, timeout=240)
    assert ("_pass': True" if PADDLE_3 else "_pass") in usual  # there, nothing fuses one operator
    assert done.stdout == usual, done.stderr
