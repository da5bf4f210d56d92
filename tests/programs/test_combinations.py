"""Programs as text, their right results, and the rules and witnesses of a combination."""

import numpy as np
import pytest

from optest.defects import read_lists
from optest.engine.paths import PATHS
from optest.errors import BadFile, NotSupported
from optest.programs import listing, text
from optest.programs.chain import cotangents_of
from optest.programs.right_results import NoResult, RightResults
from optest.programs.running import Bench
from optest.records import Problem
from optest.runtime.capabilities import SAVES_PIR
from optest.spec.registry import Registry

RIGHT = RightResults(Registry(), trusts_kernels=False)
RUNNERS = {path.name: path.runner for path in PATHS}
X = "x = input([2, 2], values=[1, 2, 3, 4], grad=True); "
CHAIN = "x = input([2, 3]); w = weight([3, 4]); a = matmul(x, w); b = relu(a); c = add(b, a); "
CHAIN += "d = scale(c, 2.0); return d, b"


@pytest.fixture(scope="module")
def bench():
    with Bench(RIGHT).sharing() as shared:
        yield shared


def trial_of(bench, witness):
    return bench.trial(text.read(witness))


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        ("v = flatten(y, 0, 1); setitem(y, [0, 1], 9.0); return v", [2, 9, 6, 8]),
        ("v = transpose(y, [1, 0]); setitem(v, [0], 9.0); return y", [[9, 4], [9, 8]]),
        ("v = slice(y, [0], [1], [2], [1], [0]); scale_(v, -1.0); return y", [[2, 4], [-6, -8]]),
        ("z = scale(y); setitem(y, [[0, 2]], 9.0); return z", [[2, 4], [6, 8]]),
        (
            "n = input([1], 'int64', values=[2]); z = add(y, x, times=n); return z",
            [[4, 8], [12, 16]],
        ),
        ("c = input([1], 'bool', values=[0]); z = exp(y, only_if=c); return z", [[2, 4], [6, 8]]),
    ],
)
def test_right_results_of_writes_loops_and_branches(bench, calls, expected):
    trial = trial_of(bench, f"{X.replace(', grad=True', '')}y = scale(x, 2.0); {calls}")
    np.testing.assert_equal(*trial.expected.values(), np.array(expected, "float32"))
    assert trial.outcome_on(RUNNERS["eager"]()).status == "passed"


def test_no_gradient_flows_through_what_a_write_has_replaced(bench):
    calls = "y = scale(x, 2.0); v = flatten(y, 0, 1); setitem(y, [0], 9.0); return v"
    gradient = trial_of(bench, X + calls).expected["gradient of x"]
    assert (gradient != 0).tolist() == [[False, False], [True, True]]


@pytest.mark.parametrize("path", ["eager", "pir", "legacy", "translated"])
def test_gradients_of_a_shared_result_add_up(bench, path):
    trial = trial_of(bench, f"{X}a = tanh(x); b = multiply(a, x); c = add(a, b); return c")
    assert trial.outcome_on(RUNNERS[path]()).status == "passed"
    x, cotangent = trial.program.tensors["x"], cotangents_of(trial.program, trial.right)["c.out"]
    slope = (1 + x) / np.cosh(x) ** 2 + np.tanh(x)
    np.testing.assert_allclose(trial.expected["gradient of x"], cotangent * slope, rtol=1e-4)


def test_gradient_at_a_kink_is_not_confirmed(bench):
    [step] = text.read("x = input([3]); y = abs(x); return y").steps
    ones = {"y": np.ones(3, "float32")}

    def gradient(*values):
        operands = {"x": np.array(values, "float32")}
        return bench.isolated(lambda: RIGHT.verified_gradients(step, operands, ["x"], ones))

    np.testing.assert_equal(gradient(-1, 2, 3)["x"], [-1, 1, 1])
    with pytest.raises(NoResult, match="does not confirm"):
        gradient(-1, 0, 3)


@pytest.mark.skipif(not SAVES_PIR, reason="Paddle 2 converts no call of `_C_ops`")
@pytest.mark.parametrize("write", ["", "setitem(a, [0], 9.0); "])
def test_function_with_another_signature_in_pir_is_called_rightly(bench, write):
    witness = f"x = input([6]); a = unique(x, False, False, False, []); {write}return a"
    assert trial_of(bench, witness).outcome_on(RUNNERS["jit"]()).status == "passed"


def test_program_runs_as_legacy_operators_and_in_either_predictor(bench):
    trial = trial_of(bench, CHAIN)
    assert [each.op_type for each in trial.operators][:3] == [
        "matmul_v2",
        "relu",
        "elementwise_add",
    ]
    for path in ("legacy", "translated", "predictor"):
        assert trial.outcome_on(RUNNERS[path]()).status == "passed"


@pytest.mark.parametrize(
    ("witness", "words"),
    [
        ("x = input([2]); y = exp(z); return y", "no tensor 'z'"),
        ("x = input([2]); y = exp(x)", "must end with `return`"),
        ("x = input([2]); x = exp(x); return x", "two tensors"),
        ("x = input([9999, 9999]); y = exp(x); return y", "at most"),
        ("x = input([2], 'flaot32'); y = exp(x); return y", "no dtype"),
        ("x = input([2]); y = scale(x, open('f')); return y", "no number"),
        ("x = input([2]); import os; return x", "is no call"),
        ("x = input([2]); exp(x); return x", "any call some"),
    ],
)
def test_bad_witness_gets_a_clear_error(witness, words):
    with pytest.raises(ValueError, match=words):
        text.read(witness)


def test_witness_of_another_paddle_is_not_supported():
    with pytest.raises(NotSupported, match="no function"):
        text.read("x = input([2]); y = of_the_future(x); return y")


def lists_with(folder, rule):
    record = f'[[defect]]\nname = "a"\nreason = "b"\ncheck = "output"\nkind = "values"\n{rule}'
    (folder / "known_failures.toml").write_text(record)
    return read_lists(folder)


@pytest.mark.parametrize(
    ("calls", "when", "is_met"),
    [
        ("relu(matmul())", "", True),
        ("matmul(relu())", "", False),
        ("add(matmul())", "", True),
        ("add(matmul(), _)", "", False),
        ("matmul(input(), weight())", "", True),
        ("matmul(weight(), _)", "", False),
        ("(tanh | relu)(_())", "", True),
        ("scale(matmul())", "", False),
        ("scale(*matmul())", "", True),
        ("a = _(); relu(a); add(a)", "", True),
        ("a = _(); relu(a); scale(a)", "", False),
        ("a = _(); _(a); return a", "a.min >= 0", True),
        ("return matmul()", "", False),
        ("scale(scale=2)", "", True),
        ("scale(scale=1)", "", False),
        ("y = scale(scale=s)", "s > 1 and y.shape == [2, 4]", True),
        ("y = scale(scale=s)", "s > 2", False),
        ("view()", "", False),
    ],
)
def test_pattern_selects_the_programs_that_hold_it(bench, tmp_path, calls, when, is_met):
    lists = lists_with(tmp_path, f'calls = "{calls}"' + f'\nwhen = "{when}"' * bool(when))
    subject = listing.subject_of(trial_of(bench, CHAIN), "").replace(path="eager")
    assert bool(listing.rules_met(subject, lists)) == is_met


def test_rule_that_blames_a_pass_excuses_only_what_that_pass_causes(bench, tmp_path):
    lists = lists_with(tmp_path, 'calls = "relu()"\ncured_by = "inplace_pass"')
    trial, runner = trial_of(bench, CHAIN), RUNNERS["eager"]()
    failure = listing.subject_of(trial, "").with_problems((Problem("values", "d.out"),))
    assert listing.with_lists(failure, trial, runner, lists).defects == ("a",)
    spoilt = type(trial)(bench, trial.program, {**trial.right, "d": trial.right["d"] + 1})
    assert listing.with_lists(failure, spoilt, runner, lists).status == "failed"


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ('calls = "relu("', "never closed"),
        ('calls = "relu(1)"', "is no call"),
        ('calls = "relu(x); return y"', "no tensor of its calls"),
        ('calls = "relu(*x)"', "earlier call"),
        ('calls = "relu(x)"\nwhen = "y.ndim == 1"', "when has 'y'"),
        ('calls = "relu(x)"\nop = "relu"', "leave op out"),
        ('op = "relu"\ncured_by = "a_pass"', "needs calls"),
    ],
)
def test_bad_pattern_is_refused_when_the_lists_are_read(tmp_path, rule, words):
    with pytest.raises(BadFile, match=words):
        lists_with(tmp_path, rule)


WITNESSES = """from optest.programs.witnesses import ProgramWitnesses

class TestPrograms(ProgramWitnesses):
    op_type = "program"
"""
RECORD = """[[defect]]
name = "{}"
reason = "It misses the view."
witness = "x = input([2, 2]); y = scale(x); {}; return v"
rules = [{{ calls = "view(y); setitem(y)", check = "output", paths = "jit", sometimes = true, kind = "values" }}]
"""  # noqa: E501


@pytest.mark.skipif(not SAVES_PIR, reason="it shows the same with either wheel")
def test_suite_runs_each_witness_and_notices_one_that_passes(project):
    view, write = "v = flatten(y, 0, 1)", "setitem(y, [0], 9.0)"
    project.write("test_programs.py", WITNESSES)
    records = RECORD.format("met", f"{view}; {write}") + RECORD.format("gone", f"{write}; {view}")
    project.write("white_lists/known_failures.toml", records)
    ran = project.pytest("--optest-paths=all")
    assert ran.parseoutcomes().items() >= {"xfailed": 1, "passed": 1}.items()
    assert (ran.ret, "(gone) has a witness that now passes" in ran.stdout.str()) == (1, True)
