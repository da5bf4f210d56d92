"""The ways to write a case, and the mistakes that must not pass."""

import numpy as np
import paddle
import pytest

from optest import OpTest
from tests.support.harness import (
    FOUR_PATHS,
    FUNCTION_PATHS,
    PADDLE_3,
    grad_of,
    normal,
    output_of,
    run,
    tanh_case,
)

X = normal(4, 6)
Y = normal(4, 6, seed=1)
FORMS = {
    "0-D": tanh_case(np.array(0.5)),
    "scalar": tanh_case(np.float64(0.5)),
    "empty": tanh_case(normal(0, 3)),
    "not contiguous": tanh_case(X.T[::2]),
    "optional input set to None": {
        "op_type": "clip",
        "inputs": {"X": X, "Min": None},
        "attrs": {"min": -0.5, "max": 0.5},
        "outputs": {"Out": X.clip(-0.5, 0.5)},
    },
    "named variadic": {
        "op_type": "concat",
        "inputs": {"X": [("a", X), ("b", Y)]},
        "attrs": {"axis": 1},
        "outputs": {"Out": np.hstack([X, Y])},
    },
    "several outputs": {
        "op_type": "top_k_v2",
        "inputs": {"X": X},
        "attrs": {"k": 2},
        "outputs": {"Out": -np.sort(-X)[:, :2], "Indices": np.argsort(-X)[:, :2]},
    },
    "bool": {"op_type": "logical_not", "inputs": {"X": X > 0}, "outputs": {"Out": X <= 0}},
    "complex": {"op_type": "abs", "inputs": {"X": X + 1j * Y}, "outputs": {"Out": np.hypot(X, Y)}},
    "dtype attribute": {
        "op_type": "cast",
        "inputs": {"X": X},
        "attrs": {"in_dtype": "float64", "out_dtype": np.float32},
        "outputs": {"Out": X.astype(np.float32)},
    },
    "legacy attribute names": {
        "op_type": "reduce_sum",
        "inputs": {"X": X},
        "attrs": {"dim": [1], "keep_dim": True},
        "outputs": {"Out": X.sum(1, keepdims=True)},
    },
    "legacy names and a public function": {
        "op_type": "matmul_v2",
        "python_api": paddle.matmul,
        "inputs": {"X": X, "Y": Y},
        "attrs": {"trans_y": True},
        "outputs": {"Out": X @ Y.T},
    },
}


@pytest.mark.parametrize("form", FORMS)
def test_form_runs_on_every_path(form):
    ran = output_of(**FORMS[form])
    assert ran.paths("passed") == FOUR_PATHS, ran.message


def test_case_with_only_a_python_api():
    def scaled_tanh(x, factor):
        return paddle.tanh(x) * factor

    case = {
        "python_api": scaled_tanh,
        "inputs": {"x": X},
        "attrs": {"factor": 3.0},
        "outputs": {"out": 3 * np.tanh(X)},
    }
    for ran in (output_of(**case), grad_of(**case)):
        assert (ran.paths("passed"), ran.paths("unsupported")) == (FUNCTION_PATHS, FOUR_PATHS[:2])
        assert ran.records[0].op == "api.scaled_tanh"


def test_python_api_in_the_class_body_is_not_taken_for_a_method():
    base = type("Base", (OpTest,), {"python_api": paddle.nn.functional.tanh})
    assert output_of(base=base, **tanh_case()).paths("passed") == FOUR_PATHS


@pytest.mark.parametrize(("factor", "status"), [(1, "passed"), (2, "failed")])
def test_python_api_without_a_signature(factor, status):
    class Tanh(paddle.autograd.PyLayer):
        @staticmethod
        def forward(context, x):
            context.save_for_backward(y := paddle.tanh(x))
            return y

        @staticmethod
        def backward(context, cotangent):
            return factor * cotangent * (1 - context.saved_tensor()[0] ** 2)

    ran = grad_of(arguments={"check_pir": False}, python_api=Tanh.apply, **tanh_case())
    assert ran.select()["eager"].status == status


def test_kernel_is_found_where_the_inputs_do_not_pick_it():
    words = {"Hyps": np.array([[1, 2]]), "Refs": np.array([[1, 3]])}
    lengths = {"HypsLength": np.array([2]), "RefsLength": np.array([2])}
    case = {"inputs": words | lengths, "outputs": {"Out": np.ones((1, 1), np.float32)}}
    case["outputs"]["SequenceNum"] = np.array([1])
    assert output_of(op_type="edit_distance", **case).select()["legacy"].status == "passed"

    attrs = {"shape": [2], "low": 3, "high": 4}
    ran = output_of(op_type="randint", attrs=attrs, outputs={"Out": np.zeros(2, np.float32)})
    assert "dtype is int64, expected float32" in ran.select()["legacy"].reason


def test_with_place_forms():
    def test(case):
        case.check_output_with_place(paddle.CPUPlace(), atol=1e-12)
        case.check_output_with_place_customized(lambda outputs: outputs[0] < 1, paddle.CPUPlace())
        case.check_grad_with_place(paddle.CPUPlace(), {"X"}, ["Out"], max_relative_error=1e-7)

    ran = run(test, **tanh_case())
    assert ran.outcome == "passed"
    assert (
        sum((r.path, r.variant, r.status) == ("translated", "", "passed") for r in ran.records) == 3
    )


def test_switches_are_recorded():
    ran = output_of(arguments={"check_dygraph": False, "check_cinn": True}, **tanh_case())
    assert ran.select()["eager"].reason == "check_dygraph=False"
    assert ran.paths("off", variant="check_cinn") == ("legacy",)


def test_turning_off_pir_turns_off_its_decomposition():
    for arguments, status in [({}, "off"), ({"check_prim_pir": True}, "passed")]:
        ran = grad_of(arguments={"check_pir": False, **arguments}, **tanh_case())
        assert ran.select()["prim"].status == status


def check_output(case):
    case.check_output()


MISTAKES = [
    ({"attrs": {"axsi": 0}}, check_output, "has no attribute 'axsi'. Did you mean 'axis'?"),
    ({"inputs": {"x": X}}, check_output, "has no input 'x'. Did you mean 'X'?"),
    ({"outputs": {"Outt": X}}, check_output, "has no output 'Outt'. Did you mean 'Out'?"),
    ({"op_type": "add_n"}, check_output, "write 'sum' for 'add_n'"),
    ({"op_type": ""}, check_output, "neither op_type nor python_api"),
    ({"outputs": {}}, check_output, "self.outputs is empty"),
    ({"inputs": {}}, check_output, "softmax needs 'X'"),
    ({"inputs": {"X": [X, X]}}, check_output, "takes one tensor, not 2"),
    ({"inputs": {"X": "text"}}, check_output, "must hold numbers"),
    ({}, lambda case: case.check_output(no_check_set=["Out"]), "covers every output"),
    ({}, lambda case: case.check_output(no_check_set=["Ou"]), "Did you mean 'Out'?"),
    ({}, lambda case: case.check_output(atoll=1), "Did you mean 'atol'?"),
    ({}, lambda case: case.check_output(atol=np.inf), "atol must be a number"),
    ({}, lambda case: case.check_output_with_place("gpu:7"), "It has: cpu"),
    ({}, lambda case: case.check_grad(["x"], "Out"), "Did you mean 'X'?"),
    ({}, lambda case: case.check_grad([], "Out"), "inputs_to_check is empty"),
    ({}, lambda case: case.check_grad(["X"], "Out", {"X"}), "in both"),
    ({}, lambda case: case.check_grad(["X"], "Out", max_relative_error=2), "below 1"),
    ({}, lambda case: case.check_grad(["X"], "Out", user_defined_grads=[X, X]), "one each"),
    ({"inputs": {"X": np.arange(3)}}, lambda case: case.check_grad("X", "Out"), "is int64, which"),
]


@pytest.mark.parametrize(("changes", "test", "message"), MISTAKES)
def test_mistake_is_a_clear_error(changes, test, message):
    ran = run(test, **{"op_type": "softmax", "inputs": {"X": X}, "outputs": {"Out": X}} | changes)
    assert ran.outcome == "error"
    assert "CaseError" in ran.message
    assert message in ran.message


def test_misspelt_operator_names_the_nearest():
    ran = output_of(**tanh_case() | {"op_type": "sofmax"})
    assert ran.outcome != "passed"
    assert "'softmax'" in ran.message


def test_function_given_by_name():
    assert output_of(**tanh_case(), python_api="paddle.tanh").outcome == "passed"
    ran = output_of(**tanh_case(), python_api="paddle.tanhh")
    assert ran.outcome == ("error" if PADDLE_3 else "skipped")
    assert "has no function paddle.tanhh" in ran.message


@pytest.mark.parametrize(("since", "outcome"), [("99", "skipped"), ("2", "error")])
def test_name_that_only_a_newer_paddle_has(since, outcome):
    assert output_of(**tanh_case(), attrs={"later": 1}, since=since).outcome == outcome
    assert output_of(**tanh_case(), since=since).outcome == "passed"


def test_input_that_the_legacy_eager_function_ignores_is_unsupported():
    inputs = {"X": np.array([[0.5, 2, -1]]), "K": np.int32([2])}
    outputs = {"Out": np.array([[2, 0.5]]), "Indices": np.array([[1, 0]])}
    found = output_of(op_type="top_k", inputs=inputs, outputs=outputs).select()
    assert (found["legacy"].status, found["eager"].status) == ("passed", "unsupported")
