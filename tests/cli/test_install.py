"""An installed optest runs a case, and the suite that it ships, outside the checkout."""

import json
import shutil
import site
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.support.runs import PROD, socket_worker

CASE = """
import sys
import numpy as np
import optest

class TestNegative(optest.OpTest):
    def test_it(self):
        assert optest.__file__.startswith(sys.prefix)
        self.op_type, self.attrs = "scale", {"scale": -1.0}
        self.inputs, self.outputs = {"X": np.arange(3.0)}, {"Out": -np.arange(3.0)}
        self.check_output()
        self.check_grad(["X"], "Out")
"""


@pytest.fixture(autouse=True)
def without_the_checkout(monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)


def call(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def as_wheel(source):
    call(sys.executable, "-m", "build", "--wheel", "--no-isolation", cwd=source)
    return next(source.glob("dist/*.whl"))


def as_git_url(source):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init"], ["add", "."], [*identity, "commit", "-m", "Copy"]):
        call("git", *arguments, cwd=source)
    return f"git+{source.as_uri()}"


def installed(package, folder, checkout):
    """A new virtual environment with optest in it."""
    source, venv = folder / "source", folder / "venv"
    for name in ("optest", "cases", "white_lists", "reproducers"):
        shutil.copytree(checkout / name, source / name)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(checkout / name, source)
    call(sys.executable, "-m", "venv", "--without-pip", venv, cwd=folder)
    # Borrow Paddle and the other dependencies, but not the checkout that they point to.
    packages = sysconfig.get_path("purelib", vars={"base": venv})
    with open(f"{packages}/borrowed.pth", "w") as file:
        file.write("\n".join(site.getsitepackages()))
    options = ["--no-deps", "--no-build-isolation", "--ignore-installed", "--no-compile"]
    call(venv / "bin" / "python", "-m", "pip", "install", *options, package(source), cwd=folder)
    shutil.rmtree(source)
    return venv


def suite_in(venv):
    return next(venv.glob("lib/*/site-packages/optest_suite"))


@pytest.mark.parametrize("package", [as_wheel, as_git_url])
def test_installed_copy_runs_a_case_and_its_own_suite(package, tmp_path, pytestconfig):
    venv, work = installed(package, tmp_path, pytestconfig.rootpath), tmp_path / "work"
    optest = venv / "bin" / "optest"
    work.mkdir()
    (work / "test_case.py").write_text(CASE)
    assert "1 passed" in call(venv / "bin" / "python", "-m", "pytest", cwd=work)
    assert "Forward: 1 of" in call(optest, "report", ".optest", cwd=work)
    assert "<style>:root" in call(optest, "report", ".optest", "--format=html", cwd=work)

    # The user's own project is around it, and is no part of the run.
    (tmp_path / "conftest.py").write_text("raise SystemExit(9)")
    (tmp_path / "pytest.ini").write_text("[pytest]\naddopts = --no-such-option")
    before = set(suite_in(venv).rglob("*"))
    assert "1 xfailed" in call(optest, "run", "prod", PROD, "-n1", cwd=tmp_path)
    assert set(suite_in(venv).rglob("*")) == before
    assert "The gate passes" in call(optest, "gate", ".optest", cwd=tmp_path)


def test_a_script_can_import_its_case_from_the_installed_suite(tmp_path, pytestconfig):
    venv = installed(as_wheel, tmp_path, pytestconfig.rootpath)
    program = f"""
import sys
sys.path.insert(0, {str(suite_in(venv))!r})
import cases.slopes
from optest.repro.own_code import OwnCode
print("import sys", OwnCode(cases.slopes, "", "", None).module_import, sep="\\n")
"""
    python = venv / "bin" / "python"
    script = call(python, "-c", program, cwd=tmp_path) + "print(slopes_module.__file__)"
    assert str(suite_in(venv)) in call(python, "-c", script, cwd=tmp_path)


def test_remote_workers_run_their_own_copies_of_the_suite(tmp_path, pytestconfig):
    """The worker has the wheel, and the controller has the checkout."""
    venv, work = installed(as_wheel, tmp_path, pytestconfig.rootpath), tmp_path / "work"
    work.mkdir()
    with socket_worker(venv / "bin" / "python", venv) as address:
        command = [Path(sys.executable).with_name("optest"), "run", PROD, "--tx", address]
        assert "1 xfailed" in call(*command, cwd=work)
    lines = map(json.loads, (work / ".optest" / "results.jsonl").read_text().splitlines())
    assert {line["test"] for line in lines if line["type"] == "check"} == {PROD}
    assert not (venv / ".optest").exists()


def test_the_installed_suite_serves_imports_and_the_other_commands(tmp_path, pytestconfig):
    programs = installed(as_wheel, tmp_path, pytestconfig.rootpath) / "bin"
    (work := tmp_path / "work").mkdir()
    program = "from optest_suite.cases.reductions import test_scans as m; print(m.TestCumsum)"
    assert "TestCumsum" in call(programs / "python", "-c", program, cwd=work)
    assert "test_scans.py" in call(programs / "optest", "ops", cwd=work)
    assert "inputs" in call(
        programs / "optest", "fuzz", "sign", "--time=3", "--seed=0", "-j1", cwd=work
    )
