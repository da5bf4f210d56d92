"""`optest audit` and `optest new`, asking the real Paddle."""

import json

import pytest

from optest.opdefs.scaffold import case_text
from optest.runtime.functions import tensor_functions
from optest.runtime.installed import Installed
from tests.support.harness import PADDLE_3, normal, output_of, run

UNTRANSLATED = "flatten2" if PADDLE_3 else "shuffle_channel"


def audit(optest, *names):
    status, text = optest("audit", *names, "--json")
    return status, json.loads(text)


def test_audit_of_one_operator(optest):
    status, report = audit(optest, "reduce_mean")
    (operator,) = report["operators"]
    facts = {item["topic"]: item["text"] for item in operator["items"]}
    assert (status, operator["name"], operator["legacy"]) == (0, "mean", "reduce_mean")
    assert (facts["gradient"], facts["decomposition"]) == ("a kernel", "a forward rule")
    assert (facts["in-place twin"], facts["_C_ops"]) == ("absent", "mean: eager and static")
    assert (len(report["gradient_entries"]) > 200) == PADDLE_3


def test_audit_of_all(optest):
    status, report = audit(optest)
    gaps = {
        each["legacy"]
        for each in report["operators"]
        if any(item["verdict"] == "gap" for item in each["items"])
    }
    assert status == 1
    assert UNTRANSLATED in gaps
    assert gaps.isdisjoint({"adam", "tanh", "isinf_v2", "fill_any", "tril_triu", "determinant"})


def test_failed_translation_names_the_missing_piece():
    x = normal(2, 1, 3, 4)
    unused = {"XShape": "It only holds a shape."} if PADDLE_3 else {}
    ran = output_of(op_type=UNTRANSLATED, inputs={"X": x}, outputs={"Out": x}, not_compared=unused)
    assert f"PIR has no definition of {UNTRANSLATED}" in ran.select()["translated"].reason


def test_static_only_operator_runs_on_pir():
    x, w = normal(2, 3, dtype="float32"), normal(3, 4, dtype="float32")
    case = {"op_type": "fc", "inputs": {"Input": x, "W": w}}
    right, wrong = (output_of(outputs={"Out": f * x @ w}, **case).select()["pir"] for f in (1, 2))
    if PADDLE_3:
        assert (right.status, wrong.status) == ("passed", "failed")
    else:
        assert "has a PIR function, but this Paddle ships no header" in right.reason


def test_ops_names_each_case_file(optest):
    (optest.folder / "cases").mkdir()
    text = 'class TestSum(OpSweep):\n    op_type = "reduce_sum"\n    reference = "tanh"'
    (optest.folder / "cases" / "test_a.py").write_text(text)
    listed = json.loads(optest("ops", "--format=json")[1])
    files = {each["kernel"]: each["case_files"] for each in listed if each["case_files"]}
    assert files == {"sum": ["cases/test_a.py"]}
    assert optest("ops", "--cases", "nowhere")[0] == 2


@pytest.mark.parametrize("command", ["audit", "new"])
def test_unknown_name_gets_the_nearest(optest, command):
    status, text = optest(command, "sofmax")
    assert (status > 0, "Similar names: softmax" in text) == (True, True)


def test_new_case_fails_until_its_reference_is_written(optest, project):
    path = project.path / "test_new.py"
    optest("new", "leaky_relu", "-o", path)
    result = project.pytest("-k", "10x12")
    assert result.ret == 1
    result.stdout.fnmatch_lines(["*the reference is not written yet: return Out*"])
    start = path.read_text().partition("raise NotImplementedError")[0]
    path.write_text(f"import numpy as np\n{start}return np.where(x > 0, x, alpha * x)\n")
    assert project.pytest("-k", "10x12").ret == 0
    assert "grad" in {c["check"] for c in project.results("check") if c["status"] == "passed"}


def test_every_operators_case_is_collected(project):
    paddle = Installed()
    texts = [case_text(paddle.sketch(name)) for name in paddle.operators]
    numbered = (text.replace("class Test", f"class Test{n}_") for n, text in enumerate(texts))
    project.write("test_all.py", "\n".join(numbered))
    result = project.pytest("--collect-only", "-q")
    classes = {line.split("::")[1] for line in result.outlines if line.startswith("test_all.py::")}
    assert (result.ret, len(classes)) == (0, len(texts))
    assert len(texts) > 700


@pytest.mark.parametrize(
    "op_type",
    [
        "matmul_v2",
        "bmm",
        "addmm",
        "conv2d",
        "conv3d_transpose",
        "gather",
        "scatter",
        "where",
        "sgd",
    ],
)
def test_shapes_of_a_new_case_fit_together(op_type):
    names = {}
    exec(case_text(Installed().sketch(op_type)), names)
    cls = next(each for name, each in names.items() if name.startswith("Test"))
    sweep = cls.specification()
    inputs = sweep.inputs_of(sweep.item("sample", sweep.first))
    arguments = {"inputs": inputs, "attrs": sweep.rules.attrs(sweep.first, sweep.main_dtype)}
    found = run(lambda case: case.check_refusal(), op_type=op_type, **arguments)
    assert [each.kind for each in found.select()["eager"].problems] == ["accepted"], found.message


def test_public_functions_are_told_apart():
    functions = tensor_functions()
    assert [functions[name] for name in ("relu6", "hypot", "fft2")] == ["relu6", "", ""]
    assert not functions.keys() & {"relu_", "is_tensor", "seed", "save"}
