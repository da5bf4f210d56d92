"""`optest fuzz`: planted faults are found and shrunk, and their sound twins stay quiet."""

import os
import re
import select
import shlex
import signal
import subprocess
import sys
import time
import unittest
from dataclasses import replace

import numpy as np
import paddle
import pytest

from optest import Sample
from optest.fuzz.search import Round
from optest.settings import Settings
from optest.spec.registry import Entry
from optest.testing.running_test import RunningTest
from tests.support import fuzzed
from tests.support.fuzzed import affine
from tests.support.harness import wrong_if
from tests.support.sweeps import items

EAGER = Settings(paths=("eager",), timeout=10)
ROUNDS = 6
pytestmark = pytest.mark.same_on_every_wheel
by_name = pytest.mark.parametrize("cls", fuzzed.FAULTS, ids=lambda cls: cls.__name__)


def target_of(cls):
    return Entry(replace(cls.specification(), id=f"tests/fuzzed.py::{cls.__name__}"), fuzzed, cls)


def tallies(cls, rounds, settings=EAGER, known=()):
    return (
        Round(target_of(cls), settings, known, seed).run(lambda _: False) for seed in range(rounds)
    )


def first_finding(cls, settings=EAGER, known=()):
    return next(each.finding for each in tallies(cls, ROUNDS, settings, known) if each.finding)


def notes(topic, *found):
    return [text for tally in found for its, text in tally.notes if its == topic]


def fails(cls, name):
    case, result = cls(f"test[{name}]"), unittest.TestResult()
    case._running = RunningTest(f"fuzzed.py::Case::test[{name}]", EAGER)
    case.run(result)
    assert not result.errors, result.errors[0][1]
    return bool(result.failures)


@by_name
def test_fault_that_no_edge_reaches_is_found_and_shrunk(cls):
    cls._add_tests("full")
    assert not [name for name in items(cls) if fails(cls, name)]
    finding, (check, most) = first_finding(cls), fuzzed.FAULTS[cls]
    assert (finding.records[0].check, finding.trouble) == (check, "")
    assert finding.elements <= most, finding.sample
    if cls is not fuzzed.Crash:
        pasted = eval(finding.sample, {"np": np, "Sample": Sample})
        heir = type("Case", (cls,), {"samples": [pasted], "edges": False})
        assert [fails(heir, name) for name in items(heir)] == [True]


@by_name
def test_sound_twin_stays_quiet(cls):
    (tally,) = tallies(type("Twin", (cls,), {"python_api": cls.sound}), 1)
    assert tally.finding is None
    assert tally.outcomes["passed"] >= 0.8 * tally.outcomes.total() >= 10


def test_hang_is_a_finding():
    finding = first_finding(fuzzed.Hang, Settings(paths=("eager",), timeout=0.2))
    assert "timed out" in finding.headline


def test_clean_refusal_is_told_apart_and_is_no_finding():
    found = list(tallies(fuzzed.Refusal, 2))
    assert not any(each.finding for each in found)
    assert any("four axes are too many" in text for text in notes("refusal", *found))
    assert any(each.outcomes["refused"] for each in found)


def test_input_whose_backward_raises_has_not_passed():
    def function(x):
        result = paddle.exp(x)
        if not result.stop_gradient:
            result.register_hook(fuzzed.refuse)
        return result

    (tally,) = tallies(type("Case", (fuzzed.AtRank4,), {"python_api": function}), 1)
    assert tally.outcomes["refused"] > tally.outcomes["passed"]


def test_error_just_beyond_the_allowance_is_found_if_it_comes_with_any_values():
    slightly_wrong = staticmethod(lambda x: paddle.exp(x) * (1 + 5e-7))
    assert first_finding(type("Case", (fuzzed.AtRank4,), {"python_api": slightly_wrong}))


def test_error_just_beyond_the_allowance_is_a_near_miss_if_few_values_give_it():
    def function(x):
        is_rare = x.size and int(abs(x.numpy().flat[0]) * 1e6) % 10 == 3
        return paddle.exp(x) * (1 + 5e-7 * is_rare)

    case = type("Case", (fuzzed.AtRank4,), {"python_api": function, "no_gradient": ["x"]})
    found = list(tallies(case, 2))
    assert not any(each.finding for each in found)
    assert notes("near miss", *found)


def test_slow_input_is_no_hang():
    slept = wrong_if(lambda x: True, paddle.exp, lambda result: time.sleep(0.1) or result)
    case = type("Case", (fuzzed.AtRank4,), {"python_api": slept, "no_gradient": ["x"]})
    target = target_of(case)
    asked = iter(range(3))
    search = Round(target, Settings(paths=("eager",), timeout=0.09), [], 0)
    tally = search.run(lambda _: next(asked, None) is None)
    assert (tally.finding, set(tally.outcomes)) == (None, {"invalid"})


@pytest.mark.parametrize(
    ("edge", "is_wrong"),
    [
        ("size-1", lambda x, scale, shift: 1 in x.shape),
        ("attribute-shift=4.0", lambda x, scale, shift: shift == 4.0),
        ("attribute", lambda x, scale, shift: (scale, shift) == (2.0, 4.0)),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_input_that_is_like_an_undefined_edge_is_not_compared(edge, is_wrong):
    wrong = type("Case", (fuzzed.AtCrossedAttributes,), {"python_api": wrong_if(is_wrong, affine)})
    assert first_finding(wrong)
    (tally,) = tallies(type("Case", (wrong,), {"undefined": {edge: "planted"}}), 1)
    assert (tally.finding, tally.outcomes["passed"] > 0) == (None, True)


def test_a_crash_is_found_where_no_answer_is_defined():
    def crashing(x, scale, shift):
        return os.abort() if 1 in x.shape else affine(x, scale, shift)

    fields = {"python_api": crashing, "undefined": {"size-1": "planted"}}
    (tally,) = tallies(type("Case", (fuzzed.AtCrossedAttributes,), fields), 1)
    assert tally.outcomes["new"] == 1


def test_fault_at_a_high_rank_does_not_hide_one_at_a_lower_rank():
    known = first_finding(fuzzed.AtRank4).rule
    other = wrong_if(lambda x: x.ndim == 2, paddle.exp)
    case = type("Case", (fuzzed.AtRank4,), {"python_api": other})
    assert first_finding(case, known=[known]).sample == '{"x": (1, 1)}'


def test_input_is_not_blamed_for_what_an_earlier_one_corrupted():
    corrupted = []

    def function(x):
        if corrupted and corrupted[0] != x.shape:
            return os.abort() if x.ndim % 2 else x
        corrupted.append(x.shape)
        return paddle.exp(x)

    (tally,) = tallies(type("Case", (fuzzed.AtRank4,), {"python_api": function}), 1)
    assert (tally.finding, set(tally.outcomes)) == (None, {"passed"})
    assert any("only after other inputs" in text for text in notes("warning", tally))


CASES = """
import numpy as np, paddle
from optest import OpSweep, OpTest


def double(x):
    return x * 3 if x.ndim >= 3 else x + x


class TestDouble(OpSweep):
    python_api, samples, dtypes = double, [{"x": (5, 2)}], ["float64"]
    switches = {"check_pir": False}

    def reference(x):
        return 2 * x
"""
COMMAND = [sys.executable, "-c", "import sys; from optest.cli import main; sys.exit(main())"]
FUZZ = ["fuzz", "--cases", "test_double.py", "--seed", "1", "-j", "1"]


def command(project, *arguments):
    return subprocess.run([*COMMAND, *arguments], cwd=project.path, capture_output=True, text=True)


def line(text, name):
    return re.search(rf"^[ #]*{name}: (.*)", text, re.M)[1]


def test_interrupted_run_keeps_its_finding_which_replays_and_can_be_listed(project):
    project.write("test_double.py", CASES)
    arguments = [*COMMAND, *FUZZ, "--time", "600"]
    with subprocess.Popen(arguments, cwd=project.path, stdout=subprocess.PIPE, text=True) as run:
        said = ""
        while "Script:" not in said and run.poll() is None:
            said += run.stdout.readline()
        run.send_signal(signal.SIGINT)
        said += run.stdout.read()
    assert (run.returncode, "Interrupted" in said) == (1, True)
    assert line(said, "Sample") == '{"x": (1, 1, 1)},'
    script = project.path / line(said, "Script")
    assert line(script.read_text(), "Case") == "test_double.py::TestDouble"
    shown = subprocess.run([sys.executable, script], cwd=project.path, capture_output=True)
    assert shown.returncode == 1, shown.stderr

    written = {path: path.stat().st_mtime_ns for path in script.parent.iterdir()}
    again = command(project, *shlex.split(line(said, "Replay"))[1:])
    assert {path: path.stat().st_mtime_ns for path in written} == written
    assert (again.returncode, line(again.stdout, "Sample")) == (1, line(said, "Sample"))
    assert again.stdout.count("Script:") == 1  # its repeats are only counted

    record = f'[[defect]]\nname = "a"\nreason = "b"\nwitness = "{line(said, "Witness")}"\n'
    rule = 'op = "api.double"\ncheck = "output"\nwhen = "x.ndim > 2"\nkind = "values"'
    project.write("white_lists/known_failures.toml", record + rule)
    assert project.pytest("-k", "witness").parseoutcomes()["xfailed"] == 1
    listed = command(project, *shlex.split(line(said, "Replay"))[1:])
    assert listed.returncode == 0, listed.stdout
    assert re.search(r" [1-9]\d* failed in a known way", listed.stdout)


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_stopped_run_is_no_success_and_leaves_no_process(project, number, status):
    """Each process of the run inherits the pipe, which so ends only when they all have."""
    reading, writing = os.pipe()
    tell = f"import os\nos.register_at_fork(after_in_child=lambda: os.write({writing}, b'x'))\n"
    project.write("test_double.py", tell + CASES.replace("x * 3", "x * 2"))
    arguments = [*COMMAND, *FUZZ, "--time", "600"]
    with subprocess.Popen(arguments, cwd=project.path, pass_fds=[writing]) as run:
        os.close(writing)
        with open(reading, "rb", buffering=0) as pipe:
            assert pipe.read(1) + pipe.read(1) == b"xx"  # the worker, and its forked copy
            run.send_signal(number)
            while True:
                assert select.select([pipe], [], [], 120)[0], "a process is still running"
                if not pipe.read(1024):
                    break
    assert run.returncode == status


def test_sweep_that_compares_nothing_is_named(project):
    idle = "class TestIdle(TestDouble):\n    switches = {'check_dygraph': False}"
    project.write("test_double.py", CASES.replace("x * 3", "x * 2") + idle)
    ran = command(project, *FUZZ, "--paths=eager", "--time=4")
    named = re.findall(r"^Only 0 of \d+ inputs? were compared: .*::(\w+)", ran.stdout, re.M)
    assert (ran.returncode, named) == (0, ["TestIdle"]), ran.stdout


@pytest.mark.parametrize(
    ("cases", "options", "message"),
    [
        (CASES, ["--time", "0"], "0 is not above 0"),
        (CASES, ["dobule"], "dobule"),
        (CASES, ["--paths=eagr"], "eagr"),
        ("import missing_module", [], "missing_module"),
        (CASES + "\n    def setUp(self):\n        1 / 0", [], "ZeroDivisionError"),
        ("def test_plain(): pass", [], "nothing to fuzz"),
        (CASES.replace("check_pir", "check_dygraph"), ["--paths=eager", "--time=1"], "nothing was"),
        (
            CASES.replace("2 * x", "2 * {0: x, 1: x, 2: x}[x.ndim]"),
            ["--replay=1"],
            "has raised an error",
        ),
    ],
    ids=[
        "time",
        "operator",
        "path",
        "broken file",
        "broken set-up",
        "no sweep",
        "nothing compared",
        "broken reference",
    ],
)
def test_run_that_can_show_nothing_is_bad_usage(project, cases, options, message):
    project.write("test_double.py", cases)
    ran = command(project, *FUZZ, *options)
    assert (ran.returncode, message in ran.stderr) == (2, True), ran.stderr
