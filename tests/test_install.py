"""An installed optest runs a case from a folder outside the checkout, with no conftest."""

import shutil
import site
import subprocess
import sys
import sysconfig

import pytest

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


@pytest.mark.parametrize("package", [as_wheel, as_git_url])
def test_installed_copy_runs_a_case(package, tmp_path, pytestconfig):
    source, venv, work = tmp_path / "source", tmp_path / "venv", tmp_path / "work"
    shutil.copytree(pytestconfig.rootpath / "optest", source / "optest")
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(pytestconfig.rootpath / name, source)
    call(sys.executable, "-m", "venv", "--without-pip", venv, cwd=tmp_path)
    # Borrow Paddle and the other dependencies, but not the checkout that they point to.
    packages = sysconfig.get_path("purelib", vars={"base": venv})
    with open(f"{packages}/borrowed.pth", "w") as file:
        file.write("\n".join(site.getsitepackages()))
    python = venv / "bin" / "python"
    options = ["--no-deps", "--no-build-isolation", "--ignore-installed"]
    call(python, "-m", "pip", "install", *options, package(source), cwd=tmp_path)

    work.mkdir()
    (work / "test_case.py").write_text(CASE)
    assert "1 passed" in call(python, "-m", "pytest", cwd=work)
    assert "Forward: 1 of" in call(venv / "bin" / "optest", "report", ".optest", cwd=work)
    assert "<style>:root" in call(
        venv / "bin" / "optest", "report", ".optest", "--format=html", cwd=work
    )
