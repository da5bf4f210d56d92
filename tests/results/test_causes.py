"""Failures are reported by their likely cause."""

import numpy as np

from optest.records import Problem
from optest.results import lines
from optest.results.causes import by_cause
from tests.support.failures import doubled, failing, nans, rounded, wrong
from tests.support.runs import PATHS, check, sound


def refused(op, dtype="float16", **changes):
    text = f"raised RuntimeError: no kernel {op}_grad for {dtype} of rank {len(op)} (t_{op}.py:3)"
    return failing(Problem("raised", detail=text), op=op, dtype=dtype, **changes)


def names(records):
    return [(cause.name, len(cause.records)) for cause in by_cause(records, records)]


def test_same_exception_from_many_operators_is_one_cause():
    records = [refused("relu"), refused("sigmoid", "int8"), refused("max", check="grad")]
    other = failing(Problem("raised", detail="raised RuntimeError: out of memory"), op="tanh")
    assert names([other, *records]) == [
        ("RuntimeError: no kernel <op>_grad for <dtype> of rank #", 3),
        ("RuntimeError: out of memory", 1),
    ]


def test_wrong_values_are_told_apart_by_operator_and_symptom():
    spoils = [doubled, np.negative, nans, rounded, np.zeros_like]
    records = [wrong(spoil, test=f"t.py::{n}") for n, spoil in enumerate(spoils)]
    assert dict(names([*records, wrong(doubled, op="tanh")])) == {
        "relu output: wrong values": 2,
        "relu output: NaN or infinity": 1,
        "relu output: small errors": 1,
        "relu output: zeros": 1,
        "tanh output: wrong values": 1,
    }


def test_gradient_of_a_wrong_output_is_no_further_cause():
    gradients = [wrong(nans, check="grad", path=path) for path in ("eager", "pir")]
    assert dict(names([*gradients, wrong(doubled)])) == {
        "relu output: wrong values": 2,
        "relu grad: NaN or infinity": 1,
    }


def test_gate_prints_causes_and_not_tests(optest):
    records = [
        refused(op, path=path, test=f"t.py::{op}::test[{number}]")
        for op in ("relu", "tanh")
        for number in range(50)
        for path in PATHS[:2]
    ]
    typos = [lines.Tested(f"u.py::{name}", "failed", reason="typo") for name in "ab"]
    run = {"tests": typos, "options": ("--optest-seed=3",)}
    status, text = optest.gate([*sound(), *records, check("max", status="crashed")], **run)
    assert (status, text.count("FAIL: "), len(text.splitlines())) == (1, 3, 7)
    assert "FAIL: 100 tests of relu, tanh on legacy, translated: RuntimeError: no kernel" in text
    assert "  Rerun: pytest 't.py::relu::test[0]' --optest-seed=3 --optest-results=" in text
    assert "FAIL: u.py::a, u.py::b: failed: typo" in text
