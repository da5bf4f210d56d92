"""Kernels that take the process with them, and runs that are cut short."""

import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.crashing import CASES, KNOWN, SEGFAULT
from tests.support.runs import socket_worker

SKIPPED = """
import unittest
from optest import OpTest

@unittest.skip("needs a GPU")
class Sin(OpTest):
    def test_it(self):
        self.op_type = "sin"
"""


def write_tests(project, **bodies):
    tests = "".join(
        f"\n    def test_{name}(self):\n        {body}\n" for name, body in bodies.items()
    )
    project.write("test_cases.py", CASES + tests)


def checks(project, status):
    lines = (line for line in project.results("check") if line["status"] == status)
    return {line["test"].rpartition("test_")[2]: line for line in lines}


def gate(project):
    command = [sys.executable, "-c", "import sys, optest.cli; sys.exit(optest.cli.main())"]
    done = subprocess.run([*command, "gate", ".optest"], cwd=project.path, capture_output=True)
    return done.returncode, done.stdout.decode()


def test_each_death_costs_one_test(project):
    """There are more of them than the four restarts that xdist allows a worker."""
    write_tests(
        project,
        a_segfault=SEGFAULT,
        b_abort="self.check(libc.abort)",
        c_exit="self.check(lambda: libc._exit(0))",
        d_hang="self.check(lambda: libc.sleep(600))",
        e_outside="self.check(); os.kill(os.getpid(), signal.SIGKILL)",
        f_right="self.check()",
    )
    result = project.pytest("-n", "1", "--optest-timeout=10")
    result.assert_outcomes(failed=5, passed=1)
    crashed = checks(project, "crashed")
    assert {name: line["reason"] for name, line in crashed.items()} == {
        "a_segfault": "the process died of signal 11 (Segmentation fault)",
        "b_abort": "the process died of signal 6 (Aborted)",
        "c_exit": "the process exited with status 0",
        "d_hang": "timed out after 10 s",
    }
    assert {(line["op"], line["path"]) for line in crashed.values()} == {("tanh", "eager")}
    assert [line["outcome"] for line in project.results("test")] == ["crashed"] * 5 + ["passed"]
    assert project.results("end")[0]["complete"]
    status, text = gate(project)
    assert (status, text.count("FAIL"), "4 tests of tanh on eager" in text) == (1, 2, True)


def test_a_hang_after_a_failure_is_ended(project):
    """pytest disarms the watchdog when a test fails."""
    project.write(
        "test_hang.py",
        "import time, pytest\n"
        "@pytest.fixture\n"
        "def hangs():\n"
        "    yield\n"
        "    time.sleep(60)\n"
        "def test_fails(hangs):\n"
        "    assert False\n",
    )
    result = project.pytest("--optest-timeout=2")
    result.stderr.fnmatch_lines(["*Timeout (*", "* in hangs"])


def test_one_run_shows_every_path_that_crashes(project):
    crash_in_pir = "self.python_api = lambda x: libc.abort()"
    body = f"""x = np.ones(3)
        self.inputs, self.outputs = {{"X": x}}, {{"Out": np.tanh(x)}}
        {crash_in_pir}
        self.check_output(check_prim=False)"""
    write_tests(project, a=body)
    result = project.pytest("-n", "1")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["crashed: pir, eager; passed: legacy, translated; off: prim"])
    crashed = [line["path"] for line in project.results("check") if line["status"] == "crashed"]
    assert (crashed, project.results("test")[0]["outcome"]) == (["pir", "eager"], "crashed")


def test_crash_counts_though_the_next_attempt_does_not_meet_it(project):
    once = "if not os.path.exists('tried'): open('tried', 'w').close(); "
    write_tests(project, a=f"{once}{SEGFAULT}\n        self.op_type = 'sin'; self.skipTest('')")
    project.pytest("-n", "1").assert_outcomes(failed=1)
    assert checks(project, "crashed")["a"]["path"] == "eager"


def test_crash_fails_the_run_though_a_plugin_reruns_it(project):
    write_tests(project, a="os.kill(os.getpid(), signal.SIGKILL)", b="self.check()")
    assert project.pytest("-n", "1", "--reruns=2").ret == 1
    assert gate(project)[0] == 1


def test_xfail_does_not_hide_a_mistake_from_the_gate(project):
    marked = """
    @pytest.mark.xfail
    def test_misspelt(self):
        self.chekc()

    @unittest.expectedFailure
    def test_misspelt_too(self):
        self.chekc()

    @pytest.mark.skip(reason="needs a GPU")
    def test_removed(self): ...

    def test_right(self):
        self.check()
    """
    project.write("test_cases.py", "import pytest, unittest" + CASES + marked)
    assert project.pytest().ret == 0
    status, text = gate(project)
    assert (status, text.count("it is expected to fail, but no check did")) == (1, 2)
    assert "AttributeError" in text
    assert "warning: skipped (needs a GPU): test_cases.py::Tanh::test_removed" in text


def test_old_results_that_cannot_be_moved_aside_do_not_pass(project):
    write_tests(project, a="self.check()")
    project.pytest()
    (project.path / ".optest" / "results.jsonl.previous" / "in the way").mkdir(parents=True)
    project.write("conftest.py", "import no_such_module")
    project.pytest()
    assert gate(project)[0] == 2


def test_slow_green_run_does_not_overwrite_a_failing_one(project):
    meanwhile = "subprocess.run([sys.executable, '-m', 'pytest', '-k', 'wrong'])"
    write_tests(project, slow=f"import subprocess, sys; {meanwhile}; self.check()", wrong="1 / 0")
    assert project.pytest("-k", "slow").ret == 0
    assert [line["outcome"] for line in project.results("test")] == ["failed"]
    assert gate(project)[0] == 1
    project.pytest("-k", "not slow and not wrong")
    assert [path.name for path in (project.path / ".optest").iterdir()] == ["results.jsonl"]


def test_crash_is_not_repeated_by_loadscope(project):
    write_tests(project, a_segfault=SEGFAULT, b_right="self.check()", c_right="self.check()")
    project.pytest("-n", "1", "--dist=loadscope").assert_outcomes(failed=1, passed=2)


def test_crash_that_does_not_gate_leaves_the_other_paths_to_run(project):
    write_tests(project, a="paddle.pir.translate_to_pir = lambda _: libc.abort(); self.check()")
    project.write("white_lists/pir_op_test_white_list", "")
    assert project.pytest("-n", "1", "--optest-pir=all").ret == 0
    crash = checks(project, "crashed")["a"]
    assert (crash["path"], crash["gating"]) == ("translated", False)
    passed = {(r["check"], r["path"]) for r in project.results("check") if r["status"] == "passed"}
    assert {("output", "eager"), ("grad", "eager"), ("grad", "pir")} <= passed
    assert gate(project)[0] == 0


def test_known_crash_runs_only_when_asked(project):
    write_tests(project, a=SEGFAULT)
    project.write("white_lists/known_failures.toml", KNOWN)
    project.pytest().assert_outcomes(xfailed=1)
    assert "not run" in checks(project, "known")["a"]["reason"]
    assert project.pytest("-n", "1", "--optest-run-crashes").ret == 0
    assert "signal 11" in checks(project, "known")["a"]["reason"]


def test_known_crash_of_a_graph_is_one_failure_and_passes_the_gate(project):
    write_tests(project, a="self.check()")
    project.write("white_lists/known_failures.toml", KNOWN.replace("eager", "pir"))
    project.pytest().assert_outcomes(xfailed=1)
    known = [line for line in project.results("check") if line["status"] == "known"]
    assert [(line["check"], line["path"]) for line in known] == [("output", "pir")]
    assert gate(project)[0] == 0


def test_without_workers_a_crash_names_its_test(project):
    write_tests(project, a_right="self.check()", b_exit="self.check(lambda: libc._exit(0))")
    done = subprocess.run([sys.executable, "-m", "pytest"], capture_output=True, text=True)
    assert "CRASHED test_cases.py::Tanh::test_b_exit\ntanh: output check crashed" in done.stderr
    assert (list(checks(project, "passed")), list(checks(project, "crashed"))) == (
        ["a_right"],
        ["b_exit"],
    )
    assert "the run is incomplete" in gate(project)[1]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_stopped_run_keeps_what_it_had(project, number, request):
    # A shell's background job ignores SIGINT, and the run under test would inherit that.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    stop = f"""
        import time
        while "test_a" not in open(".optest/results.jsonl").read().partition('"check"')[2]:
            time.sleep(0.05)
        os.kill(os.getppid(), {int(number)})
        time.sleep(1)
    """
    write_tests(project, a="self.check()", b=stop, c="self.check()")
    assert project.pytest("-n", "1").ret != 0
    assert list(checks(project, "passed")) == ["a"]
    status, text = gate(project)
    assert (status, "the run is incomplete" in text, "never reported" in text) == (1, True, True)


def test_old_results_do_not_stand_for_a_run_that_fails_to_load(project):
    write_tests(project, a="self.check()")
    project.pytest()
    assert gate(project)[0] == 0
    project.write("other/test_other.py", "def test_nothing_to_do_with_it(): ...")
    project.pytest("other", "--rootdir=.")
    assert gate(project)[0] == 0
    project.write("other/conftest.py", "import no_such_module")
    project.pytest("other", "--rootdir=.")
    assert gate(project)[0] == 2
    project.write("other/conftest.py", "")
    project.write("test_cases.py", CASES + "\nimport no_such_module")
    project.pytest()
    status, text = gate(project)
    assert (status, "test_cases.py: failed: not loaded: ModuleNotFoundError" in text) == (1, True)


def test_shards_add_up_to_a_run_that_judges_the_lists(project):
    write_tests(project, a="self.check()", b="self.check()")
    project.write("more/test_more.py", CASES + "\n    def test_c(self):\n        self.check()")
    project.write("test_unrelated.py", "def test_nothing_to_do_with_it(): ...")
    project.write("more/test_skipped.py", SKIPPED)
    project.write("white_lists/pir_op_test_white_list", "tanh\ngone\nsin")
    shards = [["test_cases.py::Tanh::test_a"], ["test_cases.py", "-k", "test_b"], ["more"]]
    for number, shard in enumerate(shards):
        project.pytest(*shard, f"--optest-results=.optest/{number}.jsonl")
        status, text = gate(project)
        assert (status, "gone matches no operator" in text) == (number == 2, number == 2)
        assert "sin matches" not in text


def test_socket_worker_shares_no_files(project, tmp_path):
    """The worker has the cases and nothing else: no lists, and no place for results."""
    write_tests(project, a="self.check()")
    project.write("white_lists/known_failures.toml", KNOWN)
    (tmp_path / "test_cases.py").write_text((project.path / "test_cases.py").read_text())
    with socket_worker(sys.executable, tmp_path) as address:
        project.pytest("--dist=load", "--tx", address).assert_outcomes(xfailed=1)
    assert checks(project, "passed").keys() == checks(project, "known").keys() == {"a"}
    assert not (tmp_path / ".optest").exists()


def test_a_new_worker_has_the_rootdir_of_the_first(project, tmp_path):
    """By then the results file exists, and pytest takes it for a test path."""
    write_tests(project, a_segfault=SEGFAULT, b_right="self.check()")
    folder = project.path / "tests"
    folder.mkdir()
    (project.path / "test_cases.py").rename(folder / "test_cases.py")
    command = [sys.executable, "-m", "pytest", ".", "-n1", "--optest-results", "../out/r.jsonl"]
    subprocess.run([*command, "--optest-paths=eager"], cwd=folder, capture_output=True)
    assert project.results("end", "out/r.jsonl")[0]["complete"]
    assert len(project.results("test", "out/r.jsonl")) == 2


@pytest.mark.parametrize("mistake", ["--bogus", "no_such_file.py"])
def test_a_mistyped_command_leaves_the_old_results_unless_it_asked_for_optest(project, mistake):
    project.write(".optest/results.jsonl", "old")
    assert project.pytest(mistake).ret == pytest.ExitCode.USAGE_ERROR
    assert (project.path / ".optest" / "results.jsonl").read_text() == "old"
    project.pytest(mistake, "--optest-pir=all")
    assert not (project.path / ".optest" / "results.jsonl").exists()


def test_malformed_lists_stop_only_a_run_that_has_a_case(project):
    project.write("white_lists/waivers.toml", "[[waiver")
    project.write("test_unrelated.py", "def test_nothing_to_do_with_it(): ...")
    project.pytest().assert_outcomes(passed=1)
    write_tests(project, a="self.check()")
    for workers in ("-n0", "-n1"):
        result = project.pytest(workers)
        assert result.ret == pytest.ExitCode.USAGE_ERROR
        result.stderr.fnmatch_lines(["*waivers.toml: Expected*"])


def test_junit_is_valid_and_has_the_operator_check_and_path(project):
    import xmlschema  # it is slow to load

    write_tests(project, a=SEGFAULT, b="self.check()", c="self.skipTest('x')", d="libc.abort()")
    project.pytest("-n1", "--junitxml=junit.xml", "--optest-paths=legacy,eager")
    junit = ElementTree.parse(project.path / "junit.xml")
    xmlschema.validate(junit, Path(__file__).parents[1] / "support" / "junit.xsd")
    names = sorted(each.get("name") for each in junit.iter("testcase"))
    assert (names, junit.find("testsuite").get("tests")) == ([f"test_{x}" for x in "abcd"], "4")
    found = junit.iter("property")
    assert {(each.get("name"), each.get("value")) for each in found} >= {
        ("operator", "tanh"),
        ("check", "output"),
        ("path", "legacy"),
        ("crashed", "output on eager"),
    }


def test_runxfail_shows_a_failure_that_does_not_gate(project):
    write_tests(project, a="paddle.pir.translate_to_pir = None; self.check()")
    project.write("white_lists/pir_op_test_white_list", "")
    project.pytest("--optest-pir=all").assert_outcomes(passed=1)
    project.pytest("--optest-pir=all", "--runxfail").assert_outcomes(failed=1)
