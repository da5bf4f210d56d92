"""Each wrong gradient is caught, and its sound twin passes."""

from dataclasses import replace

import ml_dtypes
import numpy as np
import paddle
import pytest
from scipy.special import softmax

from optest.case import Value
from optest.engine.compare import shared
from optest.settings import Settings
from tests.support.harness import (
    FOUR_PATHS,
    FUNCTION_PATHS,
    grad_of,
    normal,
    plant_in_gradient,
    tanh_case,
    with_gradient_of,
    wrap,
)

MODES = [Settings(), Settings(exhaustive=True)]


def case_of(op_type, x, out, **attrs):
    return {"op_type": op_type, "inputs": {"X": x}, "outputs": {"Out": out}, "attrs": attrs}


def one_element_off(gradient, _):
    gradient.flat[7777] += 1e-3 * np.sqrt(np.mean(gradient**2))
    return gradient


SQUARE = normal(6, 6)
COMPLEX = normal(3, 4) + 1j * normal(3, 4, seed=1)
HALF = normal(50, dtype=np.float16)
BRAIN = normal(50, dtype=ml_dtypes.bfloat16)
FAULTS = {
    "zero softmax gradient": (case_of("softmax", SQUARE, softmax(SQUARE, -1)), lambda g, c: 0 * g),
    "untransposed": (case_of("transpose2", SQUARE, SQUARE.T, axis=[1, 0]), lambda g, c: c),
    "unconjugated": (case_of("conj", COMPLEX, COMPLEX.conj()), lambda g, c: c),
    "flipped signs in float32": (tanh_case(normal(1024, dtype=np.float32)), lambda g, c: -g),
    "one element in 10,000": (tanh_case(normal(100, 100)), one_element_off),
    "float16": (case_of("assign", HALF, HALF), lambda g, c: g * 1.05),
    "bfloat16": (case_of("assign", BRAIN, BRAIN), lambda g, c: g * 1.2),
    "tiny and negated": (case_of("scale", SQUARE, SQUARE * 2**-40, scale=2**-40), lambda g, c: -g),
    "cotangent ignored": (tanh_case(), lambda g, c: g / c),
    "not a number": (tanh_case(), lambda g, c: g * np.nan),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_sound_twin_passes(fault):
    assert grad_of(**FAULTS[fault][0]).paths("passed") == FOUR_PATHS


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("paths", [FOUR_PATHS, ("legacy",), ("eager",)], ids="+".join)
def test_fault_is_caught_where_it_is(monkeypatch, fault, paths):
    case, change = FAULTS[fault]
    plant_in_gradient(monkeypatch, change, paths)
    ran = grad_of(**case)
    assert (ran.outcome, ran.paths("failed")) == ("failed", paths)


def test_the_wrong_element_is_named(monkeypatch):
    plant_in_gradient(monkeypatch, one_element_off)
    message = grad_of(**FAULTS["one element in 10,000"][0]).message
    assert "gradient of X: 1 of 10,000 elements differ; worst at [77, 77]" in message


@pytest.mark.parametrize("settings", MODES, ids=["fast", "exhaustive"])
@pytest.mark.parametrize(("impostor", "status"), [(paddle.tanh, "passed"), (paddle.sin, "failed")])
def test_fault_inside_the_function(settings, impostor, status):
    arguments = {"check_grad2": False}  # the planted function has the right slope, and no more
    ran = grad_of(
        settings, arguments, python_api=with_gradient_of(impostor, paddle.tanh), **tanh_case()
    )
    assert set(FUNCTION_PATHS) <= set(ran.paths(status))


def test_a_generous_tolerance_never_lets_zero_pass(monkeypatch):
    plant_in_gradient(monkeypatch, lambda g, c: 0 * g)
    arguments = {"max_relative_error": 0.99, "atol": 100}
    assert grad_of(arguments=arguments, **tanh_case()).paths("failed") == FOUR_PATHS


def test_zero_gradient_is_said_to_be_zero():
    ran = grad_of(**case_of("fill_any", SQUARE, np.ones((6, 6)), value=1.0))
    assert ran.select()["eager"].reason == "gradient of X is zero everywhere"


def test_kinks_in_a_large_input_are_no_failure(monkeypatch):
    x = normal(100_000)
    x[:3] = [0, 1e-9, -1e-7]
    case = case_of("relu", x, np.maximum(x, 0))
    assert grad_of(**case).paths("passed") == FOUR_PATHS
    plant_in_gradient(monkeypatch, lambda g, c: np.where(np.arange(x.size) == 500, c - g, g))
    assert "worst at [500]" in grad_of(**case).message


def test_number_of_runs_does_not_grow_with_the_input(monkeypatch):
    runs = []

    def counting(real, case):
        forward = real(case)
        return lambda inputs: runs.append(inputs["X"].array.size) or forward(inputs)

    for path in FOUR_PATHS:
        wrap(monkeypatch, path, "compile", counting)
    for size in (100, 100_000):
        assert grad_of(**tanh_case(normal(size))).outcome == "passed"
    assert 0 < runs.count(100) == runs.count(100_000) < 40


def test_exhaustive_check_of_a_huge_input_is_refused():
    ran = grad_of(Settings(exhaustive=True), **tanh_case(normal(100_001)))
    assert ran.outcome == "error"
    assert "at most 100,000 elements" in ran.message


@pytest.mark.parametrize(("factor", "status"), [(1, "passed"), (1.01, "failed")])
def test_user_defined_grads(factor, status):
    case = tanh_case()
    slope, cotangent = factor * (1 - case["outputs"]["Out"] ** 2), normal(4, 5, seed=3)
    for arguments in [
        {"user_defined_grads": [slope / slope.size]},  # of the mean, as in Paddle's tests
        {"user_defined_grads": [slope * cotangent], "user_defined_grad_outputs": [cotangent]},
        {"user_defined_grads": lambda cotangents, outputs: slope * cotangents["Out"]},
    ]:
        assert grad_of(arguments=arguments, **case).paths(status) == FOUR_PATHS


@pytest.mark.parametrize("factor", [1, 1.01])
def test_one_wrong_element_is_found_with_the_step_for_huge_inputs(factor, monkeypatch):
    def one_scaled(gradient, cotangent):
        gradient.flat[7] *= factor
        return gradient

    monkeypatch.setattr("optest.engine.numeric.loss.HUGE", 1)
    plant_in_gradient(monkeypatch, one_scaled, ["eager"])
    ran = grad_of(Settings(paths=("eager",)), {"check_grad2": False}, **tanh_case(normal(200, 200)))
    assert ran.outcome == ("passed" if factor == 1 else "failed"), ran.message


@pytest.mark.parametrize("factor", [1, 1.01])
def test_huge_inputs_get_the_verdicts_of_small_ones(factor, monkeypatch):
    """Their arrays are dropped, lent and computed again, to save memory."""

    def one_scaled(real, case):
        result = real(case)
        if not (case.first_order or case.views):  # so only checks after the plain one are wrong
            return result
        gradient = result.gradients["X"].array.copy()
        gradient.flat[7] *= factor
        return replace(result, gradients={**result.gradients, "X": Value(gradient)})

    wrap(monkeypatch, "eager", "backward", one_scaled)
    case, verdicts = tanh_case(normal(10, 20, dtype=np.float32)), []
    for huge in (10**6, 1):
        monkeypatch.setattr("optest.engine.numeric.loss.HUGE", huge)
        verdicts.append({(r.check, r.variant, r.path): r.status for r in grad_of(**case).records})
    status = "passed" if factor == 1 else "failed"
    assert verdicts[0] == verdicts[1]
    assert verdicts[1]["grad2", "", "eager"] == verdicts[1]["grad", "views", "eager"] == status


def test_only_identical_arrays_are_shared():
    first = normal(200, 200)
    other = first.copy()
    assert (shared(first) is first, shared(other) is first) == (True, True)
    other[0, 1] += 1
    assert shared(other) is other
