"""`optest affected`, and `optest run` with a change of Paddle's source."""

import json
import shutil
import subprocess
import sys

import pytest

from optest.affected import choice
from optest.affected.cases import suite_cases
from optest.defects.files import MAX_BYTES
from tests.support.commands import optest_in

pytestmark = pytest.mark.same_on_every_wheel

K = "paddle/phi/kernels"
# Each number marks one place in the checkout of conftest.py.
CHANGES = {
    "a kernel": (800, "lone"),
    "a kernel that a kernel calls, and its twin": (600, "fold_up pile"),
    "the kernel of another backend": (700, "fold_up"),
    "a function of a header, through another": (100, "fold_up pile"),
    "the source file behind a header, and a gradient": (400, "spin"),
    "a functor whose name a macro puts together": (300, "ripple"),
    "a kernel that a backward invokes": (200, "mirror wave"),
    "a macro that defines kernels": (900, "mirror ripple wave"),
    "a function that the macro of a header calls": (950, "blur"),
    "a gradient kernel that two operators share": (1000, "blur ripple"),
    "a method whose file does not include its class": (450, "spin"),
    "a template that only a library uses": (500, "lone"),
    "an overloaded sign": (510, "lone pile"),
    "a kernel that a rule calls": (1100, "determinant soften"),
    "a kernel that a function calls": (1200, "api.cumulative_trapezoid cumsum"),
    "a kernel that a legacy signature picks": (1350, "step step_with_rate"),
    "a sparse kernel": (1400, "lone_coo"),
    "a helper of an InferMeta": (1600, "determinant soften"),
    "the InferMeta of an in-place operator": (1700, "step"),
    "a device's list": (1800, "pile"),
    "the code around that list": (1850, "lone pile"),
    "a legacy operator": (1900, "pile"),
    "a hand-written PIR operator": (2000, "fold_up"),
    "a symbolic shape": (2100, "determinant soften"),
    "a helper of a rule": (2200, "soften"),
    "a Python helper": (2500, "lone"),
    "a decorator": (2600, "lone"),
    "a function that looks its operator up": (2650, "pile"),
    "a composed function": (2700, "api.cumulative_trapezoid"),
    "a rule in Python": (2800, "determinant soften"),
    "a test": (3100, ""),
    "a page": (3200, ""),
}


@pytest.mark.parametrize(("place", "expected"), CHANGES.values(), ids=CHANGES)
def test_a_change_chooses_its_operators_and_no_others(place, expected, checkout):
    checkout.edit(place)
    assert checkout.chosen() == expected


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("func : StepInferMeta", "func : SameInferMeta", "step"),
        ("{func : spin_grad}", "{func : spin_grad, data_type : x}", "spin"),
        ("lone_csr", "lone_csr, lone_coo_dense", "lone_coo lone_coo_dense lone_csr"),
        ("{x : X}", "{x : Input}", "pile"),
        ("- op : mirror\n", "- op : glass\n", "mirror"),
        ("REGISTER(ripple, Ripple)", "", "ripple"),
        ("#ifdef __NVCC__", "#ifdef __HIPCC__", "fold_up pile"),
        ("no comment", "another text", "fold_up pile"),
        ("void FoldUpKernel(Dims)", "void FoldUpKernel(Dims = 0)", "pile"),
        ("void StepInferMeta", "#include <cmath>\nvoid StepInferMeta", "determinant soften step"),
        ("Go(1700); }", "Go(1700); }\n// The end.", "determinant soften step"),
        ("def running_sum", "def brand_new(x):\n    pass\n\n\ndef running_sum", ""),
    ],
)
def test_other_edits(old, new, expected, checkout):
    checkout.edit(old, new)
    assert checkout.chosen() == expected


def test_a_sign_stands_for_its_operator(checkout):
    checkout.edit(1250)
    chosen = checkout.chosen().split()
    assert ("blur" in chosen, "soften" in chosen) == (True, False)
    assert {"api.arithmetic_then", "api.isin"} <= set(chosen)


@pytest.mark.parametrize("place", [2300, 1450], ids=["a pass", "the kernel that it makes"])
def test_a_fusion_chooses_its_operators_and_the_cases_of_fusion(place, checkout):
    checkout.edit(place)
    chosen = set(checkout.chosen().split())
    assert {"spin", "pile", "spun_pile", "api.conv_norm", "program"} <= chosen
    assert "lone" not in chosen


@pytest.mark.parametrize(
    ("place", "reason"),
    [
        (550, "no operator that uses paddle/phi/kernels/funcs/unused.h:1 Unused"),
        (1300, "every run needs the kernel assign"),
        (1500, "copy.h:1 CopyAll\n  -> paddle/phi/core/transform.cc:2 Move"),
        (1550, "transform.cc:2 Move may run for any operator"),
        (2400, "dead_code_pass.cc may rewrite any operator"),
        (2900, "python/paddle/base/executor.py"),
        (3000, "cmake/flags.cmake"),
    ],
)
def test_everything_is_chosen_with_a_reason(place, reason, checkout):
    checkout.edit(place)
    status, output, notes = checkout.ask("--since=HEAD")
    assert (status, notes.startswith("Every operator is chosen: ")) == (0, True)
    assert reason in notes
    assert {"lone_csr", "step_with_rate", "relu", "api.tensordot"} <= set(output.split())


def test_each_choice_is_explained(checkout):
    checkout.edit(100)
    assert checkout.ask("--since=HEAD", "--explain")[1].split("pile\n", 1)[1].splitlines() == [
        f"     {K}/funcs/folding.h:4 Inner",
        f"  -> {K}/funcs/folding.h:11 Fold",
        f"  -> {K}/cpu/fold_up_kernel.cc:3 FoldUpKernel",
        f"  -> {K}/cpu/pile_kernel.cc:4 PileKernel",
        f"  -> {K}/cpu/pile_kernel.cc:9 registers pile",
        "  -> the kernel pile",
    ]


def test_files_count_as_a_whole_however_they_are_named(checkout, monkeypatch):
    shutil.rmtree(checkout.root / ".git")
    monkeypatch.chdir(checkout.root / K / "cpu")
    header = f"{K}/funcs/folding.h"
    for name in (header, checkout.root / header, "../funcs/folding.h"):
        assert checkout.chosen(name) == "fold_up mirror pile ripple spin wave"
    assert checkout.chosen(f"{K}/sparse", "lone_kernel.cc") == "lone lone_coo"


def test_the_range_has_commits_and_edits_but_not_what_the_other_branch_has_gained(checkout):
    checkout.git("switch", "--create", "mine")
    checkout.edit(800)
    checkout.commit()
    checkout.git("switch", "develop")
    checkout.edit(3000)
    checkout.commit()
    checkout.git("switch", "mine")
    checkout.edit(1700)
    checkout.git("add", "--all")
    checkout.edit(1900)
    checkout.write(f"{K}/cpu/a new ñ.cc", "PD_REGISTER_KERNEL(fresh, CPU, ALL_LAYOUT, F) {}")
    checkout.write(f"{K}/cpu/.lone_kernel.cc.swp", "an editor's")
    checkout.write("out/results.jsonl", "no part of the build")
    assert checkout.chosen() == "fresh lone pile step"


def test_renamed_and_deleted_files(checkout):
    checkout.git("mv", f"{K}/cpu/lone_kernel.cc", f"{K}/cpu/alone.cc")
    (checkout.root / K / "funcs/folding.cc").unlink()
    (checkout.root / K / "cpu/ripple_grad_kernel.cc").unlink()
    (checkout.root / K / "funcs/unused.h").unlink()
    assert checkout.chosen() == "blur lone ripple spin"


def test_generated_code_is_no_user(checkout):
    user = f'#include "{K}/funcs/folding.h"\nint a = Fold();'
    checkout.write("paddle/phi/api/generated_api.cc", user)
    checkout.edit(100)
    assert checkout.chosen() == "fold_up pile"


def test_windows_line_ends_and_other_encodings(checkout):
    checkout.edit(300)
    checkout.edit(2500)
    for name in (
        f"{K}/funcs/folding.h",
        f"{K}/cpu/waves_kernel.cc",
        "python/paddle/tensor/math.py",
    ):
        text = (checkout.root / name).read_bytes()
        checkout.write(name, b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"))
    checkout.write(f"{K}/funcs/gbk.h", "// 注释\n".encode("gbk"))
    checkout.git("add", f"{K}/cpu", f"{K}/funcs/gbk.h")
    checkout.git("commit", "--message=Saved on Windows")
    assert checkout.chosen() == "lone ripple"


def test_a_checkout_within_a_larger_repository(checkout):
    shutil.move(checkout.root / ".git", checkout.root.parent)
    checkout.commit()
    checkout.edit(800)
    assert checkout.chosen() == "lone"


def test_no_shared_commit_or_too_many_files_choose_everything(checkout, monkeypatch):
    checkout.edit(800)
    monkeypatch.setattr(choice, "MAX_FILES", 0)
    assert "more than 0 source files" in checkout.ask("--since=HEAD")[2]
    checkout.git("checkout", "--orphan", "apart")
    checkout.commit()
    assert "shallow" in checkout.ask("--since=develop")[2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "either --since REF or the files"),
        (["--since=HEAD", "README.md"], "either --since REF or the files"),
        (["--since=nowhere"], "has no commit 'nowhere'"),
        (["--since="], "has no commit ''"),
        (["--since=--all"], "has no commit '--all'"),
        (["--since=develop..HEAD"], "only the start of the range"),
        (["paddle/gone.cc"], "has no file paddle/gone.cc"),
        ([".."], "is not in the checkout"),
        (["--source=/", "--since=HEAD"], "is no Paddle checkout"),
    ],
)
def test_bad_usage(arguments, message, checkout):
    status, output, notes = checkout.ask(*arguments)
    assert (status, output, message in notes) == (2, "", True), notes


def test_a_range_needs_git_and_files_do_not(checkout, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        assert checkout.ask("--since=HEAD")[::2] == (2, "optest: --since needs git on the PATH\n")
        assert checkout.chosen(f"{K}/cpu/lone_kernel.cc") == "lone"
    shutil.rmtree(checkout.root / ".git")
    status, _, notes = checkout.ask("--since=HEAD")
    assert (status, "git" in notes) == (2, True)


def test_a_huge_file_is_refused(checkout):
    checkout.write(f"{K}/cpu/table.cc", " " * (MAX_BYTES + 1))
    status, _, notes = checkout.ask("--since=HEAD")
    assert (status, "table.cc: larger than the limit" in notes) == (2, True)


def test_it_needs_no_paddle(checkout):
    code = "import sys; sys.modules['paddle'] = None; from optest.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", code, "affected", "--source=.", f"{K}/cpu/lone_kernel.cc"]
    assert subprocess.check_output(command, cwd=checkout.root) == b"lone\n"


def test_the_suites_cases_are_read():
    found = {(case.op_type, case.function) for case in suite_cases()}
    assert {("reduce_sum", ""), ("", "tensordot"), ("", "conv_norm"), ("fusion_lstm", "")} <= found


def test_the_job_for_a_pull_request(checkout, tmp_path):
    def operators_run(*arguments):
        options = ["--source", checkout.root, "-n0", "--optest-paths=eager", "-knot crossed"]
        ran = optest_in(tmp_path, "run", *arguments, *options)
        assert ran.returncode == 0, ran.stdout + ran.stderr
        lines = map(json.loads, (tmp_path / ".optest/results.jsonl").read_text().splitlines())
        return {line["op"] for line in lines if line["type"] == "check"}, ran.stderr

    checkout.edit(1200)
    checkout.edit(800)
    operators, notes = operators_run("--since=develop")
    assert operators == {"cumsum", "api.cumulative_trapezoid"}
    assert "The suite has no case of lone." in notes
    shutil.copytree(tmp_path / ".optest", tmp_path / "baseline")

    assert operators_run("README.md")[0] == {"erf"}
    gate = ["gate", ".optest", "--baseline=baseline", "--only-new"]
    assert optest_in(tmp_path, *gate, "--partial").returncode == 0
    assert optest_in(tmp_path, *gate).returncode == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--since=HEAD"], "needs --source"), (["--source=.", "--since=HEAD", "relu"], "either")],
)
def test_bad_usage_of_run(arguments, message, optest):
    status, text = optest("run", *arguments)
    assert (status, message in text) == (2, True)


def test_run_leaves_nothing_out_if_everything_is_chosen(checkout, optest, monkeypatch):
    given = []
    monkeypatch.setattr(pytest, "main", lambda arguments: given.extend(arguments) or 0)
    monkeypatch.setattr(sys, "dont_write_bytecode", sys.dont_write_bytecode)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "")
    assert optest("run", "--source", checkout.root, "cmake/flags.cmake", "-n2")[0] == 0
    assert (given[-1], [word for word in given if "--optest-op" in word]) == ("-n2", [])
