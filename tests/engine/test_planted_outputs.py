"""Each fault is caught, and its sound twin passes."""

import ml_dtypes
import numpy as np
import paddle
import pytest

from optest.defects import Lists
from optest.defects.selectors import Selector, TextList
from optest.settings import Settings
from tests.support.failures import rule
from tests.support.harness import FOUR_PATHS, normal, output_of, plant_in_output, run, tanh_case


def test_sound_case_passes_on_every_path():
    ran = output_of(**tanh_case())
    assert (ran.outcome, ran.paths("passed")) == ("passed", FOUR_PATHS)


@pytest.mark.parametrize("path", FOUR_PATHS)
def test_fault_on_one_path_fails_that_path_alone(monkeypatch, path):
    plant_in_output(monkeypatch, lambda out: out * (1 + 1e-5), [path])
    ran = output_of(**tanh_case())
    assert (ran.outcome, ran.paths("failed")) == ("failed", (path,))
    assert ran.paths("passed") == tuple(each for each in FOUR_PATHS if each != path)
    assert "All paths agree" not in ran.message


def test_wrong_reference_is_told_apart_from_a_wrong_path():
    case = tanh_case()
    case["outputs"]["Out"][2, 3] = 5.0
    ran = output_of(**case)
    assert ran.paths("failed") == FOUR_PATHS
    assert "Out: 1 of 20 elements differ; worst at [2, 3]: got " in ran.message
    assert "expected 5.0, allowed " in ran.message
    assert "All paths agree with each other but not with the reference" in ran.message


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda out: out.astype(np.float32), "dtype is float32, expected float64"),
        (lambda out: out[None], "shape is [1, 4, 5], expected [4, 5]"),
        (lambda out: out * np.nan, "got nan"),
    ],
)
def test_wrong_form(monkeypatch, change, problem):
    plant_in_output(monkeypatch, change, ["pir"])
    ran = output_of(**tanh_case())
    assert ran.paths("failed") == ("pir",)
    assert problem in ran.message


@pytest.mark.parametrize(("error", "outcome"), [(0, "passed"), (1, "failed")])
def test_int64_above_2_to_the_53(error, outcome):
    x = np.array([2**60, 3])
    case = {"inputs": {"X": x, "Y": x}, "outputs": {"Out": 2 * x + [error, 0]}}
    ran = output_of(op_type="elementwise_add", arguments={"atol": 10, "rtol": 0.5}, **case)
    assert ran.paths(outcome) == FOUR_PATHS


@pytest.mark.parametrize(("mutates", "outcome"), [(False, "passed"), (True, "failed")])
def test_mutated_input(mutates, outcome):
    def tanh(x):
        return paddle.tanh_(x) if mutates and paddle.in_dynamic_mode() else paddle.tanh(x)

    ran = output_of(python_api=tanh, **tanh_case())
    assert ran.outcome == outcome
    assert ("the operator changed its input X" in ran.message) == mutates


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
@pytest.mark.parametrize(("factor", "outcome"), [(1, "passed"), (1.05, "failed")])
def test_half_precision_is_compared_with_the_stated_values(dtype, factor, outcome):
    x = normal(2, 30, dtype=dtype)
    expected = (x.astype(np.float64).sum(0) * factor).astype(dtype)
    ran = output_of(op_type="sum", inputs={"X": list(x)}, outputs={"Out": expected})
    assert ran.paths(outcome) == FOUR_PATHS


def test_bfloat16_as_uint16_bits():
    bits = normal(3, 4, dtype=ml_dtypes.bfloat16).view(np.uint16)
    case = {"op_type": "assign", "inputs": {"X": bits}}
    assert output_of(outputs={"Out": bits}, **case).records[0].dtype == "bfloat16"
    assert output_of(outputs={"Out": bits}, **case).outcome == "passed"
    assert output_of(outputs={"Out": bits + 8}, **case).outcome == "failed"


def test_small_values_cannot_hide_under_an_absolute_tolerance():
    case = tanh_case(normal(20) * 1e-12)
    assert output_of(**case).outcome == "passed"
    assert output_of(**case | {"outputs": {"Out": np.zeros(20)}}).outcome == "failed"


@pytest.mark.parametrize(
    ("error", "tolerance", "outcome"),
    [
        (1e-3, {"atol": 2e-3}, "passed"),
        (1e-3, {"atol": 5e-4}, "failed"),
        (1e-9, {}, "passed"),
        (1e-9, {"atol": 1e-12}, "failed"),
        (1e-9, {"rtol": 1e-12}, "failed"),
    ],
)
def test_the_callers_tolerance_is_the_one_used(error, tolerance, outcome):
    case = tanh_case()
    case["outputs"]["Out"] += error
    assert output_of(arguments=tolerance, **case).outcome == outcome


@pytest.mark.parametrize(("lod", "outcome"), [([[2, 2]], "passed"), ([[1, 3]], "failed")])
def test_lod_is_compared(lod, outcome):
    x = normal(4, 2)
    case = {"inputs": {"X": (x, [[2, 2]])}, "outputs": {"Out": (np.tanh(x), lod)}}
    assert output_of(op_type="tanh", **case).select()["legacy"].status == outcome


def test_operator_that_raises_has_failed_and_the_rest_still_run():
    def broken(x):
        raise NotImplementedError("no such kernel")

    ran = output_of(python_api=broken, **tanh_case())
    assert (ran.paths("failed"), ran.paths("passed")) == (FOUR_PATHS[2:], FOUR_PATHS[:2])
    assert "raised NotImplementedError: no such kernel (test_planted_outputs.py:" in ran.message


def test_missing_kernel_is_a_skip_and_never_a_pass():
    ran = output_of(**tanh_case(np.arange(3)) | {"op_type": "softmax"})
    assert (ran.outcome, ran.paths("unsupported")) == ("skipped", FOUR_PATHS)
    assert "softmax has no int64 kernel on cpu" in ran.message


def test_test_without_a_check_is_skipped():
    ran = run(lambda case: None)
    assert (ran.outcome, ran.message) == (
        "skipped",
        "nothing was compared: the test calls no check",
    )


def test_swallowed_failure_still_fails_the_test():
    def test(case):
        with pytest.raises(AssertionError):
            case.check_output()

    assert run(test, **tanh_case() | {"outputs": {"Out": normal(4, 5)}}).outcome == "failed"


@pytest.mark.parametrize(
    ("checker", "outcome"),
    [
        (lambda outputs: np.testing.assert_array_less(outputs["Out"], 1), "passed"),
        (lambda outputs: np.testing.assert_array_less(outputs[0], 0), "failed"),
        (lambda outputs: (outputs[0] < 0).all(), "failed"),
        (lambda outputs: 0, "failed"),
        (lambda outputs: [True, [False]], "failed"),
        (lambda outputs: {"Out": np.False_}, "failed"),
        (lambda outputs: (np.allclose(each, 9) for each in outputs), "failed"),
        (lambda outputs: paddle.to_tensor(False), "failed"),
        (lambda outputs: [np.testing.assert_array_less(each, 1) for each in outputs], "passed"),
    ],
)
def test_customized(checker, outcome):
    ran = run(lambda case: case.check_output_customized(checker), **tanh_case())
    assert ran.paths(outcome) == FOUR_PATHS


@pytest.mark.parametrize(("returns_both", "outcome"), [(True, "passed"), (False, "failed")])
def test_stated_output_that_no_path_returns(returns_both, outcome):
    def function(x):
        return (x + 1, x + 2) if returns_both else x + 1

    x = normal(3)
    ran = output_of(python_api=function, inputs={"x": x}, outputs={"a": x + 1, "b": x + 2})
    assert (ran.outcome, "b: it is not returned" in ran.message) == (outcome, not returns_both)


@pytest.mark.parametrize(
    ("promised", "failing"), [(["Out"], ()), (["Out", "Indices"], FOUR_PATHS[2:])]
)
def test_output_that_python_out_sig_promises(promised, failing):
    x = normal(5)
    case = {"inputs": {"X": x}, "outputs": {"Out": np.sort(x), "Indices": np.argsort(x)}}
    api = {"python_api": lambda x: paddle.sort(x), "python_out_sig": promised}
    assert output_of(op_type="argsort", **api, **case).paths("failed") == failing


TANH = TextList([Selector("tanh")])


@pytest.mark.parametrize(
    ("error", "settings", "status", "outcome"),
    [
        (1e-12, Settings(), "failed", "failed"),
        (1e-12, Settings(Lists(precision=TANH)), "passed", "passed"),
        (1e-4, Settings(Lists(precision=TANH)), "failed", "failed"),
        (1.0, Settings(Lists(no_check=TANH)), "unchecked", "passed"),
        (1.0, Settings(Lists(white=TANH)), "failed", "failed"),
        (1.0, Settings(Lists(white=TextList())), "off", "passed"),
        (1.0, Settings(Lists(white=TextList()), pir="all"), "failed", "passed"),
        (1.0, Settings(pir="off"), "off", "passed"),
    ],
)
def test_lists_decide_how_translated_is_compared(monkeypatch, error, settings, status, outcome):
    plant_in_output(monkeypatch, lambda out: out + error, ["translated"])
    ran = output_of(settings, **tanh_case())
    assert (ran.select()["translated"].status, ran.outcome) == (status, outcome)


def test_no_check_list_still_compares_the_dtype(monkeypatch):
    plant_in_output(monkeypatch, lambda out: out.astype(np.float32), ["translated"])
    assert output_of(Settings(Lists(no_check=TANH)), **tanh_case()).outcome == "failed"


def test_known_crash_is_not_run(monkeypatch):
    plant_in_output(monkeypatch, lambda out: pytest.exit("it ran"), ["pir"])
    fields = {"check": ("output", "meta", "inplace"), "paths": "pir", "kind": "crashed"}
    lists = Lists(rules=[rule(op="tanh", **fields)])
    ran = output_of(Settings(lists), **tanh_case())
    assert (ran.outcome, ran.paths("known")) == ("passed", ("pir",))


def test_unchecked_alone_is_not_a_pass():
    settings = Settings(Lists(no_check=TANH), paths=("translated",))
    assert output_of(settings, **tanh_case()).outcome == "skipped"
