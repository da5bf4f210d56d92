"""The `symbolic` check, on Paddle's own rules and on planted formulas."""

from dataclasses import replace

import numpy as np
import paddle
import pytest

from optest.case import Inferred
from optest.compat.op_test import OpTest as InTreeTest
from optest.runtime.inventory import inventory
from optest.settings import Settings
from tests.support.harness import PADDLE_3, normal, output_of, tanh_case, wrap

only_3 = pytest.mark.skipif(not PADDLE_3, reason="Paddle 2 does not tell its symbolic shapes")
PIR = Settings(paths=("pir",))
X = normal(4, 6)


def symbolic(variant="", settings=PIR, **case):
    return output_of(settings, **case).select("symbolic", variant)["pir"]


def function_case(function, out, **inputs):
    return {"python_api": function, "inputs": inputs, "outputs": {"Out": out}}


def plant(monkeypatch, key, inferred):
    def forward(real, case):
        result = real(case)
        return replace(result, inferred={**result.inferred, key: inferred})

    wrap(monkeypatch, "pir", "forward", forward)


def test_it_is_on_by_default_and_has_a_switch():
    assert symbolic(**tanh_case()).status == ("passed" if PADDLE_3 else "unsupported")
    ran = output_of(PIR, {"check_symbol_infer": False}, **tanh_case())
    assert [each.status for each in ran.records if each.check == "symbolic"] == ["off"]


@only_3
@pytest.mark.parametrize(
    ("function", "out"),
    [
        (lambda x: paddle.concat([x, x]).flatten(), np.concatenate([X, X]).ravel()),
        (lambda x: x[1:-1, ::4], X[1:-1, ::4]),
        (lambda x: x + x.sum(0, keepdim=True), X + X.sum(0)),
        (lambda x: paddle.numel(x), np.array(24)),
        (lambda x: paddle.nonzero(x), np.argwhere(X)),
    ],
)
def test_right_formulas_pass(function, out):
    ran = output_of(PIR, **function_case(function, out, x=X))
    assert [each.status for each in ran.records if each.check == "symbolic"] == ["passed"] * 2


@only_3
def test_a_wrong_rule_fails_once():
    frames = np.ones((3, 5))  # the rule takes 3 for their length
    case = {
        "op_type": "overlap_add",
        "inputs": {"X": frames},
        "attrs": {"hop_length": 5, "axis": 0},
    }
    ran = output_of(PIR, outputs={"Out": frames.ravel()}, **case)
    assert ran.select("symbolic")["pir"].reason == "Out: inferred [13], but it is [15]"
    assert ran.select("symbolic", "unknown sizes")["pir"].blocked


@only_3
def test_a_formula_can_be_wrong_where_the_numbers_are_right():
    case = function_case(lambda x: paddle.slice(x, [0], [-9], [99]), X, x=X)
    assert symbolic(**case).status == "passed"
    assert (
        "inferred [9, 6], but it is [4, 6]; the formula" in symbolic("unknown sizes", **case).reason
    )


@only_3
@pytest.mark.parametrize(
    ("key", "values"),
    [
        (("symbolic data", "Out"), [23]),
        (("symbolic shape", "Out"), [np.nan]),  # a free symbol does not excuse an axis too many
        (("symbolic shape", "x"), [4, 4]),  # a rule has claimed that two sizes are equal
    ],
)
def test_planted_formulas_fail(key, values, monkeypatch):
    plant(monkeypatch, key, Inferred("[S0]", values))
    record = symbolic(**function_case(lambda x: paddle.numel(x), np.array(24), x=X))
    assert [(each.kind, each.tensor) for each in record.problems] == [key]


@only_3
def test_sizes_that_depend_on_the_values_prove_nothing():
    case = function_case(lambda x: paddle.masked_select(x, x > 0), X[X > 0], x=X)
    assert symbolic(**case).status == "unchecked"


@only_3
def test_the_rule_of_an_input_does_not_count_against_the_operator():
    few = np.array([[1, 2], [3, 4]])
    assert symbolic(**function_case(lambda x: x + x, 2 * few, x=few)).status == "passed"


@only_3
def test_an_operator_without_a_rule_is_named():
    record = symbolic(**function_case(lambda x: paddle.linalg.svdvals(x), np.linalg.svd(X)[1], x=X))
    assert (record.status, record.reason.split()[-1]) == ("unsupported", "svdvals")
    operators = inventory("cpu")
    assert (operators["svdvals"].symbolic_rule, operators["tanh"].symbolic_rule) == (False, True)


@only_3
@pytest.mark.parametrize(("check_pir", "status"), [(True, "failed"), (False, "off")])
def test_under_compat_it_follows_check_pir(check_pir, status, monkeypatch):
    plant(monkeypatch, ("symbolic shape", "Out"), Inferred("[4, 4]", [4, 4]))
    case = {"base": InTreeTest, "python_api": paddle.tanh, "arguments": {"check_pir": check_pir}}
    record = symbolic(settings=Settings(compat=True), **case, **tanh_case())
    assert (record.status, record.finding) == (status, "")
