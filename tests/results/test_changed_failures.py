"""`optest diff` on a check that fails in both runs."""

import json

import pytest

from optest.defects import KNOWN_FAILURES
from optest.records import Problem
from tests.support.runs import check, sound, wrong_values

GROSS = {"relative_error": 1.9, "count": 100}
ZEROS = {"relative_error": 1.0, "count": 100, "got_classes": ("zero",)}
NAN = {"relative_error": 0.0, "count": 100, "not_finite": 100, "got_classes": ("nan",)}
VARIES = {"record": {"varies": True}}
CRASH = check(status="known")


def failing(*problems):
    return check().with_problems(problems).replace(status="known")


def raised(detail, name="ValueError"):
    return failing(
        Problem("raised", detail=f"raised {name}: {detail}", exception=f"builtins:{name}")
    )


def both(*records):
    return failing(*(problem for record in records for problem in record.problems))


def diff(optest, old, new, **run):
    """`run` is of the new run, which has another seed unless it says otherwise."""
    return optest(
        "diff", optest.results(old, "old.jsonl"), optest.results(new, **{"seed": 1} | run)
    )


WORSE = {
    "kind": (wrong_values(), failing(Problem("shape", "Out", "shape is [1], expected [2]"))),
    "tensor": (wrong_values(), wrong_values(tensor="Mean")),
    "one more tensor": (wrong_values(), both(wrong_values(), wrong_values(tensor="Mean"))),
    "exception": (raised("bad axis"), raised("bad axis", "RuntimeError")),
    "message": (raised("bad axis"), raised("no such kernel")),
    "crash": (wrong_values(), CRASH),
    "zeros": (wrong_values(**GROSS), wrong_values(**ZEROS)),
    "zeros, of which there were some": (
        wrong_values(**GROSS, got_classes=("zero", "number")),
        wrong_values(**ZEROS),
    ),
    "a scalar that is zero": (
        wrong_values(**GROSS | {"count": 1, "size": 1}),
        wrong_values(**ZEROS | {"count": 1, "size": 1}),
    ),
    "NaN": (wrong_values(**GROSS), wrong_values(**NAN)),
    "error": (wrong_values(relative_error=1e-7), wrong_values(relative_error=1e-3)),
    "share": (wrong_values(count=1), wrong_values(count=60)),
    "error beside a larger one": (
        both(wrong_values(relative_error=1e-7), wrong_values(tensor="Mean", **GROSS)),
        both(wrong_values(**GROSS), wrong_values(tensor="Mean", **GROSS)),
    ),
    "small error that varies": (wrong_values(**VARIES), wrong_values(**ZEROS, **VARIES)),
    "pass that varies": (check(varies=True), wrong_values(**ZEROS, **VARIES)),
}
SAME = {
    "another error of that size": (wrong_values(), wrong_values(relative_error=2e-2, count=65)),
    "some zeros": (wrong_values(**GROSS), wrong_values(**GROSS, got_classes=("zero", "number"))),
    "one index": (wrong_values(**GROSS | {"count": 1}), wrong_values(**ZEROS | {"count": 2})),
    "a few more": (wrong_values(count=3), wrong_values(count=11)),
    "one that was near": (
        wrong_values(count=1, relative_error=0.014),
        wrong_values(count=1, relative_error=1.8),
    ),
    "other expected values": (wrong_values(), wrong_values(expected_classes=("zero", "number"))),
    "numbers in a message": (raised("index 17 is too large"), raised("index -3 is too large")),
    "garbage in a shape": tuple(
        failing(Problem("declared shape", "Out", f"declared shape [{size}, -1]"))
        for size in (0, 140225632276931)
    ),
    "uninitialised": (wrong_values(**NAN, **VARIES), wrong_values(**ZEROS, **VARIES)),
    "it came": (check(varies=True), wrong_values(**GROSS, **VARIES)),
    "crash": (CRASH, CRASH),
}


@pytest.mark.parametrize("what", WORSE)
def test_failure_that_changed_is_a_finding(optest, what):
    status, text = diff(optest, *([each] for each in WORSE[what]))
    assert (status, "Failures that changed: 1 checks" in text) == (1, True), text


@pytest.mark.parametrize("what", SAME)
@pytest.mark.parametrize("step", [1, -1])
def test_what_another_seed_can_do_is_no_change(optest, what, step):
    status, text = diff(optest, *([each] for each in SAME[what][::step]))
    assert (status, "Failures that" in text) == (0, False), text


@pytest.mark.parametrize("what", ["one more tensor", "crash", "error", "share"])
def test_failure_that_shrank_is_shown_and_no_finding(optest, what):
    status, text = diff(optest, *([each] for each in WORSE[what][::-1]))
    assert (status, "Failures that shrank: 1 checks" in text) == (0, True), text


@pytest.mark.parametrize(
    ("was", "now", "status"),
    [
        ({}, {}, 0),
        ({}, {"error": 1.01e-3, "count": 51}, 0),
        ({}, {"error": 1.3e-3}, 1),
        ({}, {"error": 0.7e-3}, 1),
        ({}, {"count": 56}, 1),
        ({}, {"got": "-1.001"}, 1),
        ({"got": "nan"}, {"got": "nan"}, 0),
        ({}, {"count": 20, "error": 0.7e-3}, 0),
        (VARIES, VARIES | {"error": 1.0}, 0),
    ],
)
def test_on_the_same_data_wrong_values_must_stay_the_same(optest, was, now, status):
    old, new = ([wrong_values(**{"relative_error": 1.9} | each)] for each in (was, now))
    assert diff(optest, old, new, seed=0)[0] == status
    assert diff(optest, old, new, seed=0, paths=("eager",))[0] == diff(optest, old, new)[0] == 0


@pytest.mark.parametrize("run", [{"exhaustive": True}, {"options": ("--optest-grad=exhaustive",)}])
def test_exhaustive_run_has_other_data_even_if_only_its_options_say_so(optest, run):
    old, new = ([wrong_values(relative_error=1.9, error=error)] for error in (1.0, 3.0))
    assert diff(optest, old, new, seed=0)[0] == 1
    assert diff(optest, old, new, seed=0, **run)[0] == 0


def test_both_failures_are_shown(optest):
    old = both(wrong_values(tensor="Mean"), wrong_values())
    text = diff(optest, [old], [both(wrong_values(tensor="Mean"), wrong_values(**NAN))])[1]
    assert "was: Out: 50 of 100 elements" in text
    assert "now: Out: 100 of 100 elements" in text


def test_check_that_is_made_twice(optest):
    first, second = wrong_values(), wrong_values(tensor="Mean")
    assert diff(optest, [first, second], [second, first])[0] == 0
    assert diff(optest, [first, second], [first, wrong_values(tensor="Mean", **NAN)])[0] == 1


def test_zeros_may_come_where_the_operator_returns_garbage(optest):
    garbage = wrong_values(**GROSS, record={"varies": True, "path": "pir"})
    old, new = WORSE["pass that varies"]
    assert diff(optest, [garbage, old], [garbage, new])[0] == 0


@pytest.mark.parametrize("step", [1, -1])
def test_format_1_has_nothing_to_compare(optest, step):
    old = optest.results([check(status="known", reason="Out: differs")], "old.jsonl", format=1)
    files = old, optest.results([wrong_values()])
    status, text = optest("diff", *files[::step])
    assert (status, "Failures that" in text) == (0, False)


def test_gate_warns_and_with_only_new_fails(optest):
    entry = '[[failure]]\nop = "relu"\ncheck = "output"\nerror = "differ"\nreason = "why"'
    optest.lists(KNOWN_FAILURES, entry)
    old = optest.results([*sound(test="other"), wrong_values()], "old.jsonl")
    status, text = optest.gate([*sound(test="other"), wrong_values(**NAN)], "--baseline", old)
    assert (status, "warning: fails in another way than in the baseline: relu" in text) == (0, True)
    status, text = optest("gate", "run.jsonl", "--baseline", old, "--only-new")
    assert (status, "FAIL: fails in another way than in the baseline: relu" in text) == (1, True)


# Real defects of both wheels. With PLANTED set, the eager path gets a regression on top of each.
CASES = """
import os
import numpy as np
import paddle
from optest import OpTest
from optest.case import Value
from optest.engine.paths.eager import EagerRunner as Runner

def spoil(method, results, fill):
    real = getattr(Runner, method)
    def spoilt(self, case):
        result = real(self, case)
        if case.op_type in fill and (method == "forward" or case.variant == "only X"):
            values = getattr(result, results)
            for name, value in values.items():
                values[name] = Value(np.full_like(value.array, fill[case.op_type]))
        return result
    setattr(Runner, method, spoilt)

if os.environ.get("PLANTED"):
    spoil("forward", "outputs", {"exp": 0, "sigmoid": 0, "conv2d": np.nan})
    spoil("backward", "gradients", {"layer_norm": 0})

class Test(OpTest):
    def unary(self, op, reference):
        x = self.rng.normal(size=120) + 1j * self.rng.normal(size=120)
        self.op_type, self.inputs, self.outputs = op, {"X": x}, {"Out": reference(x)}
        self.check_output()

    def test_exp(self):
        self.unary("exp", np.exp)

    def test_sigmoid(self):
        self.unary("sigmoid", lambda x: 1 / (1 + np.exp(-x)))

    def test_conv2d(self):
        x, w = self.rng.normal(size=(1, 1, 9, 9)), self.rng.normal(size=(1, 1, 3, 3))
        padded = np.pad(x[0, 0], 2)
        windows = np.lib.stride_tricks.sliding_window_view(padded, (5, 5))[..., ::2, ::2]
        self.op_type, self.inputs = "conv2d", {"Input": x, "Filter": w}
        self.attrs = {"dilations": [2, 2], "padding_algorithm": "SAME"}
        self.outputs = {"Output": (windows * w[0, 0]).sum((2, 3))[None, None]}
        self.check_output()

    def test_layer_norm(self):
        x, scale, bias = (self.rng.normal(size=size) for size in ((10, 12), 12, 12))
        y = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 2**-10)
        self.op_type, self.inputs = "layer_norm", {"X": x, "Scale": scale, "Bias": bias}
        self.attrs, self.outputs = {"epsilon": 2**-10}, {"Y": y * scale + bias}
        self.check_grad(["X", "Scale", "Bias"], "Y")
"""
RELEASED_STYLE = [
    {"op": ["exp", "sigmoid"], "check": "output", "varies": True},
    {"op": "conv2d", "check": "output"},
    {"op": "layer_norm", "check": "grad", "variant": "only X"},
]


def test_regressions_under_entries_that_excuse_any_values(project, optest, monkeypatch):
    entries = (
        "[[failure]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())
        for entry in RELEASED_STYLE
        for keys in [entry | {"error": "elements differ", "reason": "A defect."}]
    )
    project.write(f"white_lists/{KNOWN_FAILURES}", "".join(entries))
    project.write("test_cases.py", CASES)
    for name, seed in (("old", 0), ("reseeded", 1), ("planted", 2)):
        monkeypatch.setenv("PLANTED", "yes" * (name == "planted"))
        options = f"--optest-seed={seed}", f"--optest-results={name}.jsonl", "--optest-paths=eager"
        assert project.pytest(*options).ret == 0
    status, text = optest("diff", "old.jsonl", "reseeded.jsonl")
    assert (status, "Failures that" in text) == (0, False), text
    status, text = optest("diff", "old.jsonl", "planted.jsonl")
    changed = text.partition("Failures that changed: ")[2].partition("\n\n")[0]
    ops = [line.split()[0] for line in changed.split("\n")[1::3]]
    assert (status, ops) == (1, ["conv2d", "exp", "layer_norm", "sigmoid"]), text
