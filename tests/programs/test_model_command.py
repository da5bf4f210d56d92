"""`optest model`, on small models of our own and the real Paddle."""

import json
import os
import re
from pathlib import Path

import numpy as np
import paddle
import paddle.nn.functional as F
import pytest

from optest.errors import BadInput
from optest.programs import model_files
from optest.runtime.capabilities import VERSION
from tests.support.commands import optest_in, run_in
from tests.support.models import LEGACY_ONLY, drawn, saving

on_3_3 = pytest.mark.skipif(not VERSION.startswith("3.3"), reason="the defect is of Paddle 3.3")
OTHER_SINE = """import numpy as np
from optest import OpSweep

class TestSin(OpSweep):
    op_type, reference, samples, dtypes = "sin", np.cos, [{"X": (2, 3)}], ["float32"]
"""
SECRET = np.float32(0.123456)


def results_in(folder):
    return (folder / ".optest/results.jsonl").read_text()


def whole_model(folder):
    lines = map(json.loads, results_in(folder).splitlines())
    return {e["path"]: e["status"] for e in lines if e["type"] == "check" and e["op"] == "model"}


def save_sound_model(prefix, legacy=LEGACY_ONLY):
    with saving(prefix, legacy) as model:
        x = model.input("x", [-1, -1, 4])
        for seed in range(3):
            x = F.relu(F.linear(x, model.weight(f"w{seed}", drawn(4, 4, seed=seed))))
        left, right = paddle.split(x, 2, axis=2)
        model.outputs = [paddle.concat([right, left], axis=1), F.relu6(left)]


@pytest.mark.parametrize("legacy", {True, LEGACY_ONLY})
def test_sound_model_passes_and_each_distinct_call_is_judged_once(tmp_path, legacy):
    save_sound_model(tmp_path / "saved" / "net.v2", legacy)
    ran = optest_in(tmp_path, "model", "saved", "--input", "x=2x3x4")
    assert ran.returncode == 0, ran.stdout + ran.stderr
    statuses = whole_model(tmp_path)
    assert {statuses[path] for path in ("eager", "predictor", "onednn")} == {"passed"}
    assert statuses["pir"] == ("unsupported" if LEGACY_ONLY else "passed")
    assert statuses.get("legacy") == statuses.get("translated") == ("passed" if legacy else None)
    assert "Not judged" not in ran.stdout
    assert "matmul[x=float32(2x3x4) y=float32(4x4)" in results_in(tmp_path)
    assert results_in(tmp_path).count('"times":3') == 2  # and `relu`


@on_3_3
def test_known_defect_is_a_finding_with_its_place_and_cure(tmp_path):
    with saving(tmp_path / "net") as model:
        x = F.relu(model.input("x", [1, 2, 3, 3]))
        model.outputs = [F.sigmoid(F.interpolate(x, scale_factor=2, mode="nearest"))]
    ran = optest_in(tmp_path, "model", "net", "--no-scripts")
    assert ran.returncode == 1
    assert (ran.stdout.count("Known defect:"), ran.stdout.count("Failure:")) == (1, 0)
    assert "Reduced to 1 operator: nearest_interp at operator 2" in ran.stdout
    assert "Cure, tried on the whole model: turn oneDNN off" in ran.stdout
    assert whole_model(tmp_path)["onednn"] == "known"
    assert "cpu: 1 reason." in optest_in(tmp_path, "gate", ".optest").stdout


@on_3_3
def test_fault_between_right_operators_gets_its_pass_and_a_script_without_the_weights(tmp_path):
    with saving(tmp_path / "net") as model:
        x, kernel = F.sigmoid(model.input("x", [2, 4, 5, 6])), drawn(4, 4, 3, 3)
        kernel.flat[0] = SECRET
        x = F.conv2d(x, model.weight('w"\n', kernel), padding=1)
        model.outputs = [paddle.sin(paddle.matmul(x, model.weight("m", drawn(6, 2)))).cos()]
    ran = optest_in(tmp_path, "model", "net.json", "--paths", "onednn")
    assert ran.returncode == 1
    assert " right, 0 wrong. 1 finding." in ran.stdout
    assert "Known defect: onednn-matmul-ignores-layout" in ran.stdout
    assert "Reduced to 2 operators: conv2d at operator" in ran.stdout
    assert 'Cure, tried on the whole model: config.delete_pass("' in ran.stdout
    assert "Cure, tried on the whole model: turn oneDNN off" in ran.stdout
    [script] = (tmp_path / ".optest/repro").iterdir()
    assert "0.1234" not in script.read_text()
    assert "Not equal to tolerance" in run_in(tmp_path, script).stderr
    script.write_text(script.read_text().replace("enable_onednn", "disable_onednn"))
    assert run_in(tmp_path, script).returncode == 0


@on_3_3
def test_model_gets_only_the_defect_that_its_failure_needs(tmp_path):
    """It also holds the patterns of two other defects, and their cure makes it right too."""
    with saving(tmp_path / "net") as model:
        x, kernel = model.input("x", [1, 1, 2, 2]), model.weight("w", drawn(1, 1, 1, 1))
        x = paddle.matmul(F.conv2d(x, kernel), model.weight("m", drawn(2, 2)))
        x = F.max_pool2d(x.reshape([1, 1, 1, 4]).sin(), 1, data_format="NHWC").sum(axis=[0, 1])
        model.outputs = [shared := paddle.tanh(x), shared.sin()]
    said = optest_in(tmp_path, "model", "net", "--paths=onednn", "--no-scripts").stdout
    assert re.findall("Known defect: (.*)", said) == ["inplace-pass-overwrites-onednn-result"], said


def test_failure_of_a_legacy_model_is_reduced(tmp_path):
    """By this reference, `sin` is wrong in the same way on every path."""
    (tmp_path / "test_sin.py").write_text(OTHER_SINE)
    with saving(tmp_path / "net", legacy=True) as model:
        x = F.linear(model.input("x", [2, 3]), model.weight("w", drawn(3, 3)))
        sine = x.block.create_var(dtype=x.dtype)  # Paddle 3 has no function for it
        x.block.append_op(type="sin", inputs={"X": x}, outputs={"Out": sine})
        model.outputs = [F.relu6(sine)]
    options = "--paths=eager,legacy,translated,predictor", "--cases=test_sin.py", "--no-scripts"
    said = optest_in(tmp_path, "model", "net", *options).stdout
    for path in ("legacy", "translated", "predictor"):
        assert f"On {path}, the whole model fails. Reduced to 1 operator: sin at" in said


@on_3_3
def test_error_that_only_the_whole_model_meets_gets_its_listed_name(tmp_path):
    with saving(tmp_path / "net") as model:
        model.outputs = [model.input("x", [2, 3]) + 1.0]
    ran = optest_in(tmp_path, "model", "net", "--paths=predictor")
    assert "Known defect: saving-takes-final-addition-for-its-own" in ran.stdout


def test_wrong_kernel_does_not_become_the_standard_of_the_whole_model(tmp_path):
    """By this reference, `sin` is wrong in the same way on every path."""
    (tmp_path / "test_sin.py").write_text(OTHER_SINE)
    with saving(tmp_path / "net") as model:
        model.outputs = [paddle.exp(paddle.sin(model.input("x", [2, 3])))]
    options = "--paths=eager", "--cases=test_sin.py", "--no-scripts"
    ran = optest_in(tmp_path, "model", "net", *options)
    assert (ran.returncode, whole_model(tmp_path)) == (1, {"eager": "failed"})
    assert "Reduced to 1 operator: sin at" in ran.stdout
    assert " right, 1 wrong. 1 finding." in ran.stdout


def test_loop_is_not_judged_and_the_calls_after_it_are(tmp_path):
    with saving(tmp_path / "net") as model:
        start, end = (paddle.full([1], each, "int64") for each in (0, 3))
        x = F.sigmoid(model.input("x", [2, 3]))
        _, x = paddle.static.nn.while_loop(
            lambda i, x: i < end, lambda i, x: (i + 1, paddle.sin(x)), [start, x]
        )
        model.outputs = [paddle.cos(x)]
    ran = optest_in(tmp_path, "model", "net", "--paths", "predictor,eager")
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert "does not look into the body of a loop" in ran.stdout
    assert whole_model(tmp_path)["predictor"] == "unchecked"
    assert "passed" not in whole_model(tmp_path).values()
    assert "model::cos[" in results_in(tmp_path)


def test_inputs_that_the_model_refuses_are_no_finding(tmp_path):
    with saving(tmp_path / "net") as model:
        model.outputs = [paddle.matmul(model.input("x", [-1, -1]), model.input("y", [-1, -1]))]
    ran = optest_in(tmp_path, "model", "net", "--input=x=2x3", "--input=y=2x3")
    assert ran.returncode == 2
    assert "does not run on these inputs" in ran.stderr
    assert "matmul at operator 2" in ran.stderr


def test_device_is_told_which_calls_it_lacks(tmp_path, device):
    with saving(tmp_path / "net") as model:
        model.outputs = [paddle.lgamma(F.relu(model.input("x", [2, 3])) + 1)]
    ran = optest_in(tmp_path, "model", "net", "--optest-place", "toy_npu")
    assert "lgamma has no kernel on toy_npu:0" in ran.stdout
    assert "passed" not in whole_model(tmp_path).values()


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    save_sound_model(folder / "net.v2")
    (folder / "config.json").write_text("{}")
    return model_files.load(model_files.model_file(folder), 60)


def test_folder_prefix_and_either_file_name_the_same_model(saved):
    paths = (saved.file, saved.file.with_suffix(""), saved.file.with_suffix(".pdiparams"))
    assert {model_files.model_file(each) for each in paths} == {saved.file}
    assert saved.file.stem == "net.v2"


@pytest.mark.parametrize(
    ("harm", "words"),
    [
        (lambda model, weights: model.unlink(), "there is no saved model"),
        (lambda model, weights: weights.unlink(), "pdiparams is missing"),
        (lambda model, weights: model.write_bytes(b""), "damaged|no outputs"),
        (lambda model, weights: model.write_bytes(model.read_bytes()[:300]), "damaged"),
        (lambda model, weights: weights.write_bytes(weights.read_bytes()[:100]), "damaged"),
        (lambda model, weights: weights.write_bytes(b"\xff" * 500), "damaged"),
        (lambda model, weights: os.truncate(weights, 2 << 30), "over the limit"),
        (lambda model, weights: model.with_name("b.pdmodel").touch(), "several models"),
    ],
)
def test_damaged_model_gets_a_clear_error(saved, tmp_path, harm, words):
    files = [saved.file, saved.file.with_suffix(".pdiparams")]
    for each in files:
        (tmp_path / each.name).write_bytes(each.read_bytes())
    harm(*(tmp_path / each.name for each in files))
    with pytest.raises(BadInput, match=words):
        model_files.load(model_files.model_file(tmp_path), 60)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ([], r"x is \?x\?x4.*--input x=1x64x4"),
        (["y=1x2x4"], "no input 'y'"),
        (["x"], "NAME=SHAPE"),
        (["x=1x2x4", "x=1x2x4"], "twice"),
        (["x=1x-2x4"], "is no shape"),
        (["x=1x2x5"], r"takes \?x\?x4, not 1x2x5"),
        (["x=99999x99999x4"], "The limit is"),
        (["x=text.npy"], "is no .npy file"),
        (["x=objects.npy"], "is no .npy file"),
        (["x=complex.npy"], "cannot hold this complex"),
    ],
)
def test_bad_input_gets_a_clear_error(saved, tmp_path, monkeypatch, given, words):
    monkeypatch.chdir(tmp_path)
    Path("text.npy").write_text("1 2 3")
    np.save("objects.npy", np.array([None]))
    np.save("complex.npy", np.ones((1, 1, 4), complex))
    with pytest.raises(BadInput, match=words):
        model_files.inputs_for(saved, given, 0)


def test_input_is_a_shape_in_any_usual_spelling_or_a_file(saved, tmp_path):
    for text in ("1x2x4", "1,2,4", "[1, 2, 4]", "(1, 2, 4)"):
        assert model_files.inputs_for(saved, [f"x={text}"], 0)["x"].shape == (1, 2, 4)
    values = np.asfortranarray(drawn(3, 2, 4), ">f8")
    np.save(tmp_path / "a=b.npy", values)
    [read] = model_files.inputs_for(saved, [f"x={tmp_path}/a=b.npy"], 0).values()
    assert read.dtype == np.float32
    np.testing.assert_equal(read, values)
