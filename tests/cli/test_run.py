"""`optest run`: run, accept and gate in a folder of the user's."""

import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from optest.devices import Device, DeviceFault
from tests.support.commands import optest_in
from tests.support.failures import call_of
from tests.support.runs import PATHS, PROD, check, wrong_values

SIGMOID = "cases/unary/test_activations.py::TestSigmoid::test[10x12]"


def call(folder, *arguments):
    command = [Path(sys.executable).with_name("optest"), *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=240)
    return done.returncode, done.stdout + done.stderr


@pytest.mark.usefixtures("device")
def test_a_device_is_qualified_by_run_accept_and_gate(tmp_path):
    status, text = call(tmp_path, "run", "--optest-place", "toy_npu", SIGMOID, "-n0")
    rerun = next(line for line in text.splitlines() if line.startswith("Rerun: "))
    assert (status, shlex.split(rerun)[1:]) == (
        1,
        [
            "optest",
            "run",
            SIGMOID,
            "--optest-place=toy_npu",
            "--optest-results=.optest/rerun.results",
        ],
    )
    status, text = call(tmp_path, "gate", ".optest")
    assert (status, rerun in text) == (1, True)
    status, text = call(tmp_path, "repro", ".optest", "--path=eager")
    assert (status, "1 of 1 failures are shown" in text) == (0, True)

    assert call(tmp_path, "lists", "accept", ".optest", "--reason=planted")[0] == 0
    assert "sigmoid" in (tmp_path / "white_lists" / "known_failures.toml").read_text()
    assert call(tmp_path, "gate", ".optest")[0] == 0
    status, text = call(tmp_path, *shlex.split(rerun)[2:], "-n0")
    assert (status, "1 xfailed" in text) == (0, True)
    assert {path.name for path in tmp_path.iterdir()} == {".optest", "white_lists"}


@pytest.mark.parametrize(
    ("word", "message"),
    [("test_mine.py", "Run your own cases with pytest"), ("--bogus", "unrecognized arguments")],
)
def test_bad_usage(word, message, tmp_path):
    status, text = call(tmp_path, "run", word)
    assert (status, message in text) == (2, True)


def test_a_shipped_failure_that_now_passes_is_good_news(optest):
    names = {"test": PROD, "kernel": "prod", "elements": 20}
    names["call"] = call_of({"X": np.zeros(20)})
    paths = ("legacy", "translated", "pir", "eager")
    fixed = [check("reduce_prod", "grad", path, **names) for path in paths]
    status, text = optest.gate(fixed, shipped=True, paddle="0.0.0", left_out={"cases/other.py": []})
    assert (status, "good news" in text, "prod-gradient-at-zero" in text) == (0, True, True)


@pytest.mark.parametrize("shipped", [True, False])
def test_the_gate_counts_a_new_entry_at_once_only_after_optest_run(shipped, optest):
    failed = [check(path="pir"), wrong_values(status="failed"), check("tanh", status="crashed")]
    optest.lists("known_failures.toml", "")
    results = optest.results(failed, shipped=shipped, left_out={"cases/other.py": ["relu", "tanh"]})
    assert optest("gate", results)[0] == 1
    assert optest("lists", "accept", results, "--reason=planted")[0] == 0
    assert optest("gate", results)[0] == (0 if shipped else 1)
    for other in (wrong_values(status="failed", got_classes=("nan",)), check(status="crashed")):
        status, text = optest.gate([*failed, other], shipped=shipped)
        assert (status, "relu output" in text) == (1, True)


def test_a_helper_that_is_wrong_does_not_ship_without_an_entry(optest):
    broken = Device((DeviceFault("copy", ("pir",), "1 element differs"),))
    run = {"shipped": True, "device": broken, "place": "npu:0", "left_out": {"other.py": ["relu"]}}
    status, text = optest.gate([check(place="npu:0")], **run)
    assert (status, "needs a known failure of assign" in text) == (1, True)
    entry = 'op = "assign"\ncheck = "output"\nplace = "npu"\nkind = "values"\nreason = "wrong"'
    optest.lists("known_failures.toml", f"[[failure]]\n{entry}")
    assert optest.gate([check(place="npu:0")], **run)[0] == 0


@pytest.mark.parametrize("shipped", [True, False])
def test_the_rules_for_cases_do_not_fail_a_user_of_the_shipped_ones(shipped, optest):
    records = [check(path=path) for path in PATHS] + [check(check="grad", elements=4)]
    status, text = optest.gate(records, shipped=shipped)
    assert (status, "at least 100 elements" in text) == ((0, False) if shipped else (1, True))


def test_only_audit_needs_libyaml(optest, tmp_path):
    results = optest.results([check()], left_out={"cases/other.py": ["relu"]})
    without = "import sys; sys.modules['yaml._yaml'] = None; from optest.cli import main; "
    command = [sys.executable, "-c", f"{without}sys.exit(main())"]
    assert subprocess.run([*command, "gate", results], capture_output=True).returncode == 0
    (folder := tmp_path / "paddle" / "phi" / "ops" / "yaml").mkdir(parents=True)
    (folder / "ops.yaml").touch()
    audit = subprocess.run([*command, "audit", "relu", "--source=."], capture_output=True)
    assert (audit.returncode, b"has libyaml" in audit.stderr) == (2, True)


@pytest.mark.parametrize("workers", ["-n0", "-n1"])
def test_a_fault_of_the_machine_ends_the_run_and_cannot_be_accepted(project, monkeypatch, workers):
    (project.path / "home/.cache/paddle").mkdir(parents=True)
    project.write("home/.cache/paddle/to_static_tmp", "a file is in the way")
    monkeypatch.setenv("HOME", str(project.path / "home"))
    ran = optest_in(project.path, "run", "hypot", workers)
    assert (ran.returncode, "a fault of the machine" in ran.stdout + ran.stderr) == (2, True)
    assert "failed" not in {line["status"] for line in project.results("check")}
    assert optest_in(project.path, "lists", "accept", ".optest", "--reason", "No.").returncode == 2
