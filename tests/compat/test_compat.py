"""Tests in the style of Paddle's tree, run with --optest-compat."""

import sys
import textwrap
import unittest

import numpy as np
import paddle
import pytest
from msgspec.structs import replace
from paddle.base import core
from paddle.base.proto import framework_pb2

from optest import compat
from optest.cli import main
from optest.compat.module import replace_op_test
from optest.compat.places import main_place
from optest.defects import Lists, read_lists
from optest.defects.entries import Origin
from optest.defects.selectors import Selector, TextList
from optest.errors import BadFile
from optest.runtime import places
from optest.settings import Settings
from tests.support.harness import (
    PADDLE_3,
    normal,
    plant_in_gradient,
    plant_in_output,
    tanh_case,
)
from tests.support.in_tree import PRODUCT, X, in_tree


def output(**keywords):
    return lambda case: case.check_output(**keywords)


def grad(inputs=("X",), **keywords):
    return lambda case: case.check_grad(inputs, "Out", **keywords)


def findings(ran):
    return {record.finding for record in ran.records if record.finding}


def test_paddles_defaults_decide_which_paths_run():
    assert in_tree(output(), **tanh_case()).paths("passed") == ("legacy", "eager")
    listed = Lists(white=TextList([Selector("test_planted")]))
    ran = in_tree(output(check_pir=True, check_dygraph=False), lists=listed, **tanh_case())
    assert ran.paths("passed") == ("legacy", "translated", "pir")


@pytest.mark.parametrize(
    "keyword",
    ["check_cinn", "check_auto_parallel", "check_pir_onednn", "check_prim"],
)
def test_keyword_that_is_not_acted_on_is_recorded(keyword):
    (record,) = in_tree(output(**{keyword: True}), **tanh_case()).select("output", keyword).values()
    assert (record.status, record.reason[:15]) == ("off", "optest does not")


def test_only_check_prim_decomposes_the_public_api():
    test = grad(only_check_prim=True, check_prim_pir=True)
    ran = in_tree(test, python_api=paddle.tanh, public_python_api=paddle.tanh, **tanh_case())
    assert {record.path for record in ran.records if record.status == "passed"} == {"prim"}
    ran = in_tree(test, python_api=paddle.tanh, public_python_api=paddle.exp, **tanh_case())
    assert findings(ran) == {"public_python_api is another function"}


def test_both_apis_may_be_the_same_other_function():
    silu = paddle.nn.functional.silu
    test = output(only_check_prim=True, check_prim_pir=True)
    ran = in_tree(test, python_api=silu, public_python_api=silu, **tanh_case())
    assert findings(ran) == {"public_python_api is another function"}


TANH_APIS = {"python_api": paddle.tanh, "public_python_api": paddle.tanh}


def test_wrong_decomposition_gates(monkeypatch):
    plant_in_gradient(monkeypatch, lambda gradient, _: 2 * gradient, ["prim"])
    assert in_tree(grad(check_prim_pir=True), **tanh_case(), **TANH_APIS).outcome == "failed"


@pytest.mark.parametrize("wrong_on", [["pir", "prim"], ["legacy", "pir", "eager", "prim"]])
def test_wrong_kernel_is_not_taken_for_another_function(monkeypatch, wrong_on):
    plant_in_gradient(monkeypatch, lambda gradient, _: 2 * gradient, wrong_on)
    ran = in_tree(grad(only_check_prim=True, check_prim_pir=True), **tanh_case(), **TANH_APIS)
    assert (ran.outcome, findings(ran)) == ("failed", set())


def test_finding_on_pir_does_not_excuse_a_wrong_decomposition(monkeypatch):
    plant_in_output(monkeypatch, lambda out: 2 * out, ["prim"])
    silu = paddle.nn.functional.silu
    narrowed = (X / (1 + np.exp(-X))).astype(np.float32)
    case = {"op_type": "silu", "inputs": {"X": X}, "outputs": {"Out": narrowed}}
    ran = in_tree(output(check_prim_pir=True), python_api=silu, public_python_api=silu, **case)
    assert (ran.outcome, findings(ran)) == ("failed", {"dtype"})


def test_attributes_that_tests_read_are_set():
    assert (
        in_tree(
            lambda case: case.check_output(check_pir_onednn=case.check_pir_onednn), **tanh_case()
        ).outcome
        == "passed"
    )


BITS = compat.convert_float_to_uint16(X)
INTEGERS = np.arange(4, dtype=np.int32)
LENIENT = {
    "dtype": (output(), tanh_case() | {"outputs": {"Out": np.tanh(X).astype(np.float32)}}),
    "unknown attribute": (output(), tanh_case() | {"attrs": {"axsi": 1}}),
    "unknown input": (output(), tanh_case() | {"inputs": {"X": X, "Y": X}}),
    "unstated LoD": (output(), tanh_case() | {"inputs": {"X": (X, [[1, 3]])}}),
    "ignored expected values": (
        output(),
        {"op_type": "assign", "inputs": {"X": BITS}, "outputs": {"Out": BITS[::-1]}},
    ),
    "inexact integers": (
        output(atol=1),
        {"op_type": "assign", "inputs": {"X": INTEGERS}, "outputs": {"Out": INTEGERS + 1}},
    ),
    "python_out_sig names no output": (
        output(),
        tanh_case() | {"python_api": lambda x: paddle.sin(x), "python_out_sig": ["result"]},
    ),
}


@pytest.mark.parametrize("kind", LENIENT)
def test_stricter_check_is_a_finding_that_gates_only_if_strict(kind):
    test, case = LENIENT[kind]
    ran = in_tree(test, **case)
    assert (ran.outcome, findings(ran)) == ("passed", {kind}), ran.message
    assert in_tree(test, strict=True, **case).outcome == "failed"


def test_gradient_that_only_a_random_cotangent_shows(monkeypatch):
    square = normal(5, 5)
    case = {"inputs": {"X": square}, "attrs": {"axis": [1, 0]}, "outputs": {"Out": square.T}}
    assert not findings(in_tree(grad(), op_type="transpose2", **case))
    plant_in_gradient(monkeypatch, lambda gradient, cotangent: cotangent)
    ran = in_tree(grad(), op_type="transpose2", **case)
    assert (ran.outcome, findings(ran)) == ("passed", {"random cotangent"})


def test_what_paddles_harness_catches_still_gates(monkeypatch):
    plant_in_gradient(monkeypatch, lambda gradient, _: gradient * 1.001)
    plant_in_output(monkeypatch, lambda out: out * 1.001)
    assert [in_tree(test, **tanh_case()).outcome for test in (output(), grad())] == ["failed"] * 2


def test_float16_runs_where_there_is_a_kernel_and_is_skipped_elsewhere():
    half = X.astype(np.float16)
    case = {"dtype": np.float16, "inputs": {"X": half}, "outputs": {"Out": half}}
    assert in_tree(output(), op_type="assign", **case).outcome == "passed"
    ran = in_tree(output(), op_type="softmax", **case)
    assert (ran.outcome, "no float16 kernel" in ran.message) == ("skipped", True)


def step_in_place(param, learning_rate, grad, master_param=None, multi_precision=False):
    paddle._C_ops.sgd_(param, learning_rate, grad, master_param, multi_precision)


FORMS = {
    "a set of inputs": (grad({"X", "Y"}), PRODUCT),
    "a set of letters": (grad(no_grad_set=set("Filter")), PRODUCT),
    "python_out_sig names tensors": (
        output(check_pir=True),
        {
            "op_type": "unstack",
            "python_api": lambda x, axis, num: paddle.unstack(x, axis, num),
            "python_out_sig": ["a", "b"],
            "inputs": {"X": X[:2]},
            "attrs": {"axis": 0, "num": 2},
            "outputs": {"Y": [("a", X[0]), ("b", X[1])]},
        },
    ),
    "a function that returns nothing": (
        output(check_pir=True),
        {
            "op_type": "sgd",
            "python_api": step_in_place,
            "inputs": {"Param": X, "Grad": X, "LearningRate": np.array([0.5])},
            "outputs": {"ParamOut": X / 2},
        },
    ),
    "a dtype as a number": (
        output(),
        {
            "op_type": "cast",
            "python_api": lambda x, out_dtype: x.astype({5: "float32"}[out_dtype]),
            "inputs": {"X": X},
            "attrs": {"in_dtype": 6, "out_dtype": 5},
            "outputs": {"Out": X.astype(np.float32)},
        },
    ),
    "a gradient of integers": (
        grad(user_defined_grads=[INTEGERS], user_defined_grad_outputs=[INTEGERS]),
        {"op_type": "assign", "inputs": {"X": INTEGERS}, "outputs": {"Out": INTEGERS}},
    ),
    "a 0-D output": (
        grad(user_defined_grads=[np.full_like(X, 1 / 20)]),
        {"op_type": "mean", "inputs": {"X": X}, "outputs": {"Out": X.mean()}},
    ),
    "an operator with only a legacy function": (
        output(),
        {
            "op_type": "sequence_mask",
            "inputs": {"X": np.array([1, 2])},
            "attrs": {"maxlen": 2, "out_dtype": 3},
            "outputs": {"Y": np.array([[1, 0], [1, 1]])},
        },
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_form_of_paddles_tests(form):
    test, case = FORMS[form]
    ran = in_tree(test, strict=True, **case)
    assert ran.outcome == "passed", ran.message
    assert {"legacy", "eager"} <= set(ran.paths("passed"))


def test_checker_gets_the_outputs_shortest_first():
    def test(case):
        case.check_output_customized(lambda outs: seen.append([len(out) for out in outs]))

    seen, outputs = [], {"Out": [("long", X[:3]), ("short", X[3:])]}
    in_tree(test, op_type="split", inputs={"X": X}, attrs={"sections": [3, 1]}, outputs=outputs)
    assert seen == [[1, 3]]


MISFIT = PRODUCT | {"inputs": {"X": X, "Y": X.T}}


def test_failure_that_the_test_expects():
    def test(case):
        with case.assertRaises(ValueError):
            case.check_output()

    assert in_tree(test, strict=True, **MISFIT).outcome == "passed"
    assert in_tree(test, **PRODUCT).outcome == "failed"


def test_failure_that_the_test_swallows_is_no_pass():
    def test(case):
        try:
            case.check_output()
        except ValueError:
            print("never mind")

    ran = in_tree(test, **MISFIT)
    assert (ran.outcome, findings(ran)) == ("skipped", {"failure caught by the test"})


def test_a_tests_own_comparison_counts():
    def test(case):
        np.testing.assert_allclose(case.calc_output(paddle.CPUPlace())[0], case.outputs["Out"])

    assert in_tree(test, **tanh_case()).outcome == "passed"
    assert in_tree(output(), _get_places=list, **tanh_case()).outcome == "skipped"


def test_bfloat16_helpers_truncate():
    values = np.array([1.0, 1.9999, -3.0], np.float32)
    bits = compat.convert_float_to_uint16(values)
    assert bits.tolist() == [0x3F80, 0x3FFF, 0xC040]
    assert compat.convert_uint16_to_float(bits).tolist() == [1.0, 1.9921875, -3.0]
    assert compat.copy_bits_from_float_to_uint16(1.9999) == 0x3FFF


def test_get_numeric_gradient():
    description, scope = framework_pb2.OpDesc(type="tanh"), core.Scope()
    description.inputs.add(parameter="X", arguments=["X"])
    description.outputs.add(parameter="Out", arguments=["Out"])
    scope.var("Out").get_tensor()
    op = core.Operator.create(description.SerializeToString())
    got = compat.get_numeric_gradient(paddle.CPUPlace(), scope, op, {"X": X}, "X", ["Out"], 1e-5)
    np.testing.assert_allclose(got, (1 - np.tanh(X) ** 2) / X.size, rtol=1e-6)


def test_small_helpers():
    assert compat.get_places(string_format=True) == ["cpu"]
    assert isinstance(compat.get_device_place(), paddle.CPUPlace)
    assert not compat.is_custom_device()
    np.testing.assert_allclose(compat.randomize_probability(3, 4).sum(axis=1), 1, rtol=1e-6)
    with compat.paddle_static_guard():
        assert not paddle.in_dynamic_mode()
    assert paddle.in_dynamic_mode()
    assert compat.skip_check_inplace_ci("why")(type("Case", (), {})).no_need_check_inplace


def test_check_out_dtype():
    compat.check_out_dtype(lambda x: x, [([2],)], ["float32", "float64"])
    with pytest.raises(ValueError, match="declares float32 for a float64 input"):
        compat.check_out_dtype(lambda x, y: y, [([2],), ([2], "float32")], ["float64"])


IN_TREE_TEST = """
import unittest
import numpy as np
import paddle
import {module} as harness
from sibling import test_with_helper
{setting}

class TestTanh(harness.OpTest):
    def test_output(self):
        assert paddle.in_dynamic_mode() == {dynamic}
        assert paddle.get_default_dtype() == "{dtype}"
        self.op_type, self.inputs = "tanh", dict(X=np.ones(2))
        self.outputs = dict(Out=np.tanh(np.ones(2, "float32")))
        self.check_output()

for name in set("abcdefgh"):
    globals()[name] = type(name, (TestTanh,), dict())
"""


@pytest.fixture
def tree(project):
    """A folder laid out as Paddle's checkout is."""
    files = {
        "test_a": ("op_test", "paddle.set_default_dtype('float64')", True, "float64"),
        "test_b": ("tests.op_test", "", False, "float32"),
        "test_c": ("legacy_test.op_test", "", True, "float32"),
        "test_d": ("eager_op_test", "paddle.enable_static()", False, "float32"),
    }
    for name, values in files.items():
        fields = dict(zip(("module", "setting", "dynamic", "dtype"), values, strict=True))
        project.write(f"test/legacy_test/{name}.py", IN_TREE_TEST.format(**fields))
    project.write("test/legacy_test/op_test.py", "raise ImportError('their own harness')")
    project.write("test/legacy_test/sibling.py", "def test_with_helper(function): pass")
    project.write("tools/static_mode_white_list.py", "STATIC_MODE_TESTING_LIST = ['test_b']")
    project.write("test/white_list/pir_op_test_white_list", "test_c\n")
    accuracy = """
        raise SystemExit("a list was run")
        NO_FP64_CHECK_GRAD_OP_LIST = ["a"]
        NO_FP64_CHECK_GRAD_OP_LIST += ['b"c']
    """
    project.write("test/white_list/op_accuracy_white_list.py", textwrap.dedent(accuracy))
    return project


def test_unedited_files_run_together_each_in_its_own_state(tree):
    result = tree.pytest(
        "--optest-compat", "--optest-lists", "test/white_list", "-n", "2", "test/legacy_test"
    )
    result.assert_outcomes(passed=36)
    result.stdout.re_match_lines(
        [r"Findings that Paddle's own harness passes", r"dtype +36 +1 +tanh"]
    )
    translated = [line for line in tree.results("check") if line["path"] == "translated"]
    passed = {line["test"].split("::")[0] for line in translated if line["status"] == "passed"}
    assert passed == {"test/legacy_test/test_c.py"}


def test_without_the_option_op_test_is_theirs(tree):
    tree.pytest("test/legacy_test/test_a.py").stdout.fnmatch_lines(["*their own harness*"])


def test_imported_lists_read_the_same(tree):
    theirs = read_lists(tree.path / "test" / "white_list")
    assert [waiver.op for waiver in theirs.waivers] == ["a", 'b"c']
    assert main(["lists", "import", "test/white_list"]) == 0
    ours = read_lists(tree.path / "white_lists")
    assert [replace(each, origin=Origin()) for each in ours.waivers] == theirs.waivers
    assert ours.white.has("test_c.py")
    assert ours.static_mode.has("test_b.py")


def test_import_overwrites_nothing(tree, capsys):
    tree.write("white_lists/waivers.toml", "# mine\n")
    assert main(["lists", "import", "test/white_list"]) == 2
    assert "waivers.toml exists" in capsys.readouterr().err
    assert [path.read_text() for path in (tree.path / "white_lists").iterdir()] == ["# mine\n"]


@pytest.mark.parametrize(
    "line", ["NEED_TO_FIX_OP_LIST = load()", "NEED_TO_FIX_OP_LIST.append('a')", "["]
)
def test_python_list_that_cannot_be_read_is_named(tmp_path, line):
    (tmp_path / "check_shape_white_list.py").write_text(f"\n{line}")
    with pytest.raises(BadFile, match=r"check_shape_white_list\.py:2: "):
        read_lists(tmp_path)


@pytest.fixture
def gpu_build(monkeypatch):
    """Paddle answers as a CUDA build does, in which `cpu_op` has no GPU kernel."""
    core = paddle.base.core
    monkeypatch.delenv("FLAGS_CI_both_cpu_and_gpu", raising=False)
    monkeypatch.setattr(core, "is_compiled_with_cuda", lambda: True)
    monkeypatch.setattr(core, "op_support_gpu", lambda name: name != "cpu_op")
    monkeypatch.setattr(core, "is_float16_supported", lambda place: True, raising=False)
    monkeypatch.setattr(places, "available_places", lambda: ["cpu", "gpu:0", "gpu:1"])
    monkeypatch.setattr(places, "to_place", str)
    monkeypatch.setattr("optest.compat.op_test.to_place", str)
    monkeypatch.setattr(compat.OpTest, "_settings_without_pytest", Settings(compat=True))
    monkeypatch.setitem(sys.modules, "replaced", None)


def places_under_unittest(place=None, **attributes):
    replace_op_test("replaced", place=place)
    found = []
    members = {"op_type": "tanh", "test": lambda test: found.extend(test._get_places())}
    type("Case", (compat.OpTest,), members | attributes)("test").run(unittest.TestResult())
    return found


def test_a_gpu_build_has_the_places_of_paddles_harness(gpu_build, monkeypatch):
    both = ["cpu", "gpu:0"]
    assert places_under_unittest() == (["gpu:0"] if PADDLE_3 else both)
    assert places_under_unittest(op_type="lrn") == both
    assert places_under_unittest(op_type="cpu_op") == ["cpu"]
    assert places_under_unittest(_cpu_only=True) == ["cpu"]
    assert main_place(Settings(compat=True), []) == "gpu:0"
    monkeypatch.setenv("FLAGS_CI_both_cpu_and_gpu", "ON")
    assert places_under_unittest() == both
    assert places_under_unittest(dtype=np.float16) == ["gpu:0"]


@pytest.mark.parametrize("place", ["cpu", "gpu:1"])
def test_a_place_that_is_given_wins(place, gpu_build):
    assert places_under_unittest(place) == [place]
    assert main_place(compat.OpTest._settings_without_pytest, []) == place


def test_a_gpu_build_without_a_gpu_does_not_settle_for_the_cpu(gpu_build, monkeypatch):
    monkeypatch.setattr(places, "available_places", lambda: ["cpu"])
    ran = in_tree(output(), **tanh_case())
    assert ran.outcome != "passed"
    assert "has no place 'gpu:0'" in ran.message
