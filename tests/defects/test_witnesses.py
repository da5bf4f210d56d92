"""A witness runs at the standard depth, crashes too, so that a fix is noticed at once."""

import pytest

from optest.defects import KNOWN_FAILURES

CASES = """
import os
import numpy as np
import paddle
from optest import OpSweep

def twice(x):
    if x.ndim == 5 and os.environ["FAULT"] == "crash":
        os.abort()
    ranks = {"values": [5], "spreads": [4, 5]}.get(os.environ["FAULT"], [])
    return x * (3 if x.ndim in ranks else 2)

class TestTwice(OpSweep):
    python_api, reference = twice, lambda x: 2 * x
    samples, dtypes, edges = [{"x": (10, 12)}], ["float64"], False
"""
LISTED = """
[[defect]]
name = "five-axes"
reason = "It cannot take five axes."
witness = "TestTwice(x=(1, 1, 1, 1, 2))"
rules = [{{ op = "api.twice", check = "output", paths = "eager", when = "x.ndim == 5", {keys} }}]
"""
pytestmark = pytest.mark.same_on_every_wheel


@pytest.fixture
def run(project, monkeypatch):
    def run_with(fault, keys, listed=LISTED):
        monkeypatch.setenv("FAULT", fault)
        project.write("test_twice.py", CASES)
        project.write(f"white_lists/{KNOWN_FAILURES}", listed.format(keys=keys))
        return project.pytest("--optest-paths=eager")

    return run_with


def test_crash_is_run_once_and_named(run, project):
    ran = run("crash", 'kind = "crashed"')
    ran.assert_outcomes(passed=1, xfailed=1)
    ran.stdout.fnmatch_lines(["  five-axes (1 test): It cannot take five axes."])
    (met,) = (each for each in project.results("check") if each["status"] == "known")
    assert met["test"] == "test_twice.py::TestTwice::test[witness-five-axes]"
    assert (met["defects"], "died of signal 6" in met["reason"]) == (["five-axes"], True)


@pytest.mark.parametrize("keys", ['kind = "crashed"', 'kind = "values", sometimes = true'])
def test_fix_fails_the_run(run, keys):
    ran = run("", keys)
    assert ran.ret == 1
    ran.stdout.fnmatch_lines(["error: known_failures.toml:*now passes on eager*"])


def test_witness_must_pass_where_the_defect_is_not_listed(run):
    run("values", 'kind = "values", paddle = "<2"').assert_outcomes(passed=1, failed=1)


def test_witness_that_does_not_fit_its_sweep_is_named(run):
    ran = run("", 'kind = "values"', LISTED.replace("x=(", "y=("))
    assert ran.ret == 2
    ran.stdout.fnmatch_lines(["*known_failures.toml:2: the witness*has no argument y*"])


@pytest.mark.parametrize(
    ("witness", "said"),
    [("TestTwcie(x=(1, 1, 1, 1, 2))", "for no sweep"), ("TestTwice(x=(2,))", "meets none of its")],
)
def test_witness_that_could_not_tell_of_a_fix_fails_the_run(run, witness, said):
    listed = LISTED.replace("TestTwice(x=(1, 1, 1, 1, 2))", witness)
    ran = run("values", 'kind = "values", sometimes = true', listed)
    assert (ran.ret, said in ran.stdout.str()) == (1, True)


def test_quiet_witness_of_stray_memory_is_named(run):
    ran = run("", 'kind = "stray memory"')
    assert ran.ret == 0
    ran.stdout.fnmatch_lines(["*witnesses of defects that vary have passed: five-axes.*"])


WITH_A_NEIGHBOUR = LISTED.replace("rules =", 'neighbour = "TestTwice(x=(1, 1, 1, 2))"\nrules =')


def test_only_a_neighbour_notices_that_the_defect_has_spread(run):
    assert run("spreads", 'kind = "values"').ret == 0
    assert run("values", 'kind = "values"', WITH_A_NEIGHBOUR).ret == 0
    ran = run("spreads", 'kind = "values"', WITH_A_NEIGHBOUR)
    ran.stdout.fnmatch_lines(["FAILED*witness-five-axes-neighbour*"])


def test_neighbour_that_meets_its_defect_fails_the_run(run):
    ran = run("spreads", 'kind = "values"', WITH_A_NEIGHBOUR.replace("== 5", ">= 4"))
    assert ran.ret == 1
    ran.stdout.fnmatch_lines(["error:*has the neighbour*which meets it*"])
