"""`optest gate --partial` and `--only-new`."""

import shutil
import subprocess
import sys

import pytest

from optest.defects import KNOWN_FAILURES, WAIVERS, WHITE_LIST
from optest.results import lines
from tests.support.runs import check, sound, wrong_values

HEADER = """
import numpy as np
import pytest
from optest import OpTest

class Unary(OpTest):
    def run_checks(self, op):
        x = self.rng.normal(size=100)
        self.op_type, self.inputs, self.outputs = op, {"X": x}, {"Out": getattr(np, op)(x)}
        self.check_output()
        self.check_grad(["X"], "Out")
"""
CLASSES = """
class TestSin(Unary):
    op_type = "sin"
    def test_a(self): self.run_checks("sin")
    def test_b(self): self.run_checks("sin")

class TestCos(Unary):
    op_type = "cos"
    def test_a(self): self.run_checks("cos")
"""
MIXED = """
class TestMixed(Unary):
    def test_both(self):
        for op in ("sin", "tanh"):
            self.run_checks(op)
"""
FILES = {"cases/test_first.py": HEADER + CLASSES, "cases/test_mixed.py": HEADER + MIXED}
FILES["cases/test_third.py"] = HEADER + CLASSES
FILES[f"white_lists/{WHITE_LIST}"] = "sin"
FILES["pytest.ini"] = "[pytest]\ntestpaths = cases"


@pytest.fixture(scope="module")
def main_branch(tmp_path_factory):
    """A project, and the results of a full run of it."""
    folder = tmp_path_factory.mktemp("main")
    for name, text in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    options = "--optest-pir=all", "--optest-results=main.jsonl"
    subprocess.run([sys.executable, "-m", "pytest", *options], cwd=folder, check=True)
    return folder


@pytest.fixture
def gate_after(main_branch, project, optest):
    shutil.copytree(
        main_branch, project.path, dirs_exist_ok=True, ignore=lambda *_: ["__pycache__"]
    )

    def run(*selection):
        project.pytest(*selection)
        return lambda *flags: optest("gate", ".optest", "--baseline=main.jsonl", *flags)

    return run


@pytest.mark.parametrize(
    "selection",
    [
        "--optest-op=sin",
        "-k TestCos",
        "cases/test_first.py::TestSin::test_b cases/test_mixed.py",
        "--optest-shard=2/3",
        "--optest-paths=eager,translated",
        "--optest-pir=off",
    ],
)
def test_what_was_not_selected_is_no_loss(gate_after, selection):
    gate = gate_after(*selection.split())
    assert "passed in the baseline, and no longer does" in gate()[1]
    for flags in (["--partial"], ["--partial", "--only-new"]):
        status, text = gate(*flags)
        assert status == 0, text


def losses(text):
    return [line for line in text.splitlines() if line.startswith("FAIL: passed in the baseline")]


@pytest.mark.parametrize("selection", ["--optest-op=sin,cos", "-k not(both)", "--optest-shard=1/1"])
def test_what_was_selected_still_is(gate_after, project, selection):
    """Each operator loses checks in one way, so each way has a line of its own."""
    renamed = CLASSES.replace("test_b", "test_c")
    skipped = renamed.replace('self.run_checks("cos")', "pytest.skip()")
    project.write("cases/test_first.py", HEADER + skipped)
    status, text = gate_after(*selection.split())("--partial", "--only-new")
    tests = [line.rpartition(", in ")[2].partition(": ")[0] for line in losses(text)]
    assert status == 1
    assert set(tests) == {
        f"cases/test_first.py::{t}" for t in ("TestCos::test_a", "TestSin::test_b")
    }


def test_selected_test_that_lost_a_check(gate_after, project):
    project.write("cases/test_first.py", HEADER.replace("self.check_grad", "print") + CLASSES)
    (loss,) = losses(gate_after("cases/test_first.py::TestSin::test_a")("--partial")[1])
    assert ("sin grad" in loss, loss.endswith("TestSin::test_a")) == (True, True)


def test_file_that_was_deleted_or_skips_itself(gate_after, project):
    (project.path / "cases/test_mixed.py").unlink()
    project.write("cases/test_third.py", HEADER + "pytest.skip(allow_module_level=True)" + CLASSES)
    cos, sin, tanh = losses(gate_after("--optest-paths=eager")("--partial")[1])
    assert ("test_third.py" in cos, "test_mixed.py" in tanh) == (True, True)
    assert " on eager: passed -> absent" in sin


def test_real_failure_is_old_with_another_seed_until_it_changes(gate_after, project):
    def plant(error, *options):
        project.write(
            "cases/test_first.py", HEADER.replace("op)(x)", f"op)(x) * {error}") + CLASSES
        )
        return gate_after(*options)

    plant("1.00001", "--optest-results=main.jsonl")
    gate = plant("1.00001", "--optest-op=cos", "--optest-seed=1")
    status, text = gate("--partial", "--only-new")
    assert (status, "as in the baseline: cases/test_first.py::TestCos" in text) == (0, True), text
    assert (gate("--partial")[0], gate("--only-new")[0]) == (1, 1)
    assert plant("-1", "--optest-op=cos")("--partial", "--only-new")[0] == 1


FAILED = wrong_values("tanh", "failed", record={"dtype": "float32"})
CRASHED = FAILED.replace(status="crashed", problems=(), reason="signal 11")
REST = sound() + sound("tanh")
STALE = '[[failure]]\nop = "relu"\ncheck = "grad"\nerror = "differ"\nreason = "why"\n'


def failed(**changes):
    return wrong_values("tanh", "failed", record={"dtype": "float32"}, **changes)


def only_new(optest, old, new, *flags, before=None, **run):
    baseline = optest.results(old, "old.jsonl", **before or {})
    return optest.gate(new, "--baseline", baseline, "--only-new", *flags, **run)


@pytest.mark.parametrize(
    ("old", "new", "is_new"),
    [
        (FAILED, failed(relative_error=3e-3, count=60), False),
        (FAILED, failed(relative_error=1e-9), False),
        (CRASHED, CRASHED.replace(reason="signal 6"), False),
        (FAILED, failed(relative_error=1.0), True),
        (FAILED, failed(tensor="Mean"), True),
        (FAILED, FAILED.replace(path="pir"), True),
        (FAILED, CRASHED, True),
        (CRASHED, FAILED, True),
        (FAILED.replace(gating=False), FAILED, True),
        (FAILED.replace(status="known"), FAILED, True),
        (check(test="cases/test_relu.py::Test::test_b", status="off"), FAILED, True),
    ],
)
def test_failure_is_new_unless_the_baseline_has_it_in_the_same_way(optest, old, new, is_new):
    status, text = only_new(optest, [*REST, old], [*REST, new])
    assert (status, "FAIL" in text, "as in the baseline: " in text) == (is_new, is_new, not is_new)
    assert optest("gate", "run.jsonl", "--baseline=old.jsonl")[0] == 1


def test_format_1_must_have_the_same_text(optest):
    old, before = [*REST, FAILED.replace(problems=())], {"format": 1}
    assert only_new(optest, old, [*REST, FAILED], before=before)[0] == 0
    assert only_new(optest, old, [*REST, failed(count=51)], before=before)[0] == 1


@pytest.mark.parametrize(
    ("outcome", "reason", "is_new"),
    [("failed", "KeyError: 2", False), ("failed", "NameError: x", True), ("crashed", "", True)],
)
def test_test_that_fails_outside_its_checks(optest, outcome, reason, is_new):
    before = {"tests": [lines.Tested("t", "failed", reason="KeyError: 1")]}
    now = [lines.Tested("t", outcome, reason=reason)]
    assert only_new(optest, REST, REST, before=before, tests=now)[0] == is_new


@pytest.mark.parametrize("run", [{"complete": False}, {"complete": None}, {"collected": ["t"]}])
def test_incomplete_run_always_fails(optest, run):
    assert only_new(optest, REST, REST, "--partial", **run)[0] == 1
    assert only_new(optest, REST, REST, "--partial", before=run, **run)[0] == 1


@pytest.mark.parametrize("broken", [sound(elements=3), sound(exemptions=("tolerance",))])
def test_broken_rule(optest, broken):
    status, text = only_new(optest, broken, broken)
    assert (status, "Not counted: 1 reason that the baseline has too" in text) == (0, True)
    assert only_new(optest, sound(), broken)[0] == 1


def test_stale_entry(optest):
    optest.lists(KNOWN_FAILURES, STALE)
    assert only_new(optest, sound(), sound())[0] == 0
    needed = wrong_values(record={"check": "grad", "dtype": "float32"})
    assert only_new(optest, [*sound(), needed], sound())[0] == 1


def test_stale_entry_of_which_a_partial_run_sees_a_part(optest):
    first, other = sound(), sound(test="cases/test_relu.py::Test::test_b")
    optest.lists(KNOWN_FAILURES, f'{STALE}test = ["{first[0].test}", "{other[0].test}"]')
    status, text = only_new(optest, first + other, first, "--partial", deselected=[other[0].test])
    assert (status, "test_a) now passes" in text) == (0, True)


def test_edit_of_the_lists_is_new_against_the_baselines_own(optest):
    records = sound() + sound("tanh", exemptions=("tolerance",))
    optest.lists(KNOWN_FAILURES, STALE)
    waivers = optest.lists(WAIVERS, '[[waiver]]\nop = "tanh"\nrule = "tolerance"\nreason = "why"')
    shutil.copytree("white_lists", "then")
    optest.lists(KNOWN_FAILURES, f"# Moved down.\n{STALE}")
    assert only_new(optest, records, records, "--baseline-lists=then")[0] == 0
    optest.lists(KNOWN_FAILURES, STALE + STALE)
    waivers.unlink()
    assert only_new(optest, records, records, "--baseline-lists=then")[1].count("FAIL") == 2


def test_shards_that_split_the_paths(optest):
    old = optest.results(sound(), "old.jsonl")
    optest.results([r for r in sound() if r.path == "pir"], "out/a.jsonl", paths=("pir",))
    optest.results([check()], "out/b.jsonl", paths=("eager",))
    (loss,) = losses(optest("gate", "out", "--baseline", old, "--partial")[1])
    assert "relu grad on eager: passed -> absent" in loss


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--partial", "--partial needs --baseline"),
        ("--only-new", "--only-new needs --baseline"),
        ("--baseline=old.jsonl --baseline-lists=.", "--baseline-lists needs --only-new"),
        ("--baseline=old.jsonl --only-new --baseline-lists=gone", "gone is not a folder"),
    ],
)
def test_bad_usage(optest, flags, message):
    optest.results(sound(), "old.jsonl")
    status, text = optest.gate(sound(), *flags.split())
    assert (status, message in text) == (2, True)
