"""optest as its users meet it: through pytest."""

import shlex

import paddle
import pytest

CASES = """
import numpy as np
import paddle
from optest import OpTest

class TestTanh(OpTest):
    op_type = "tanh"

    @classmethod
    def setUpClass(cls):
        cls.offset = np.random.rand()

    def setUp(self):
        x = self.offset + np.random.rand(5) + self.rng.random(5) + paddle.rand([5]).numpy()
        self.inputs, self.outputs = {"X": x}, {"Out": np.tanh(x)}

    def test_right(self):
        self.check_output()
        self.check_grad(["X"], "Out")

    def test_wrong(self):
        self.outputs["Out"] = np.sin(self.inputs["X"])
        self.check_output()

    def test_nothing(self):
        pass
"""
KNOWN = """
[[failure]]
op = "tanh"
test = "test_cases.py::TestTanh::{test}"
check = "output"
error = "{error}"
reason = "planted"
varies = {varies}
"""


@pytest.fixture
def cases(project):
    project.write("test_cases.py", CASES)
    return project


def know(project, test="test_wrong", error="elements differ", varies="false"):
    text = KNOWN.format(test=test, error=error, varies=varies)
    project.write("white_lists/known_failures.toml", text)


def test_run_writes_results_and_one_screen_per_failure(cases):
    result = cases.pytest("--optest-seed=4")
    result.assert_outcomes(passed=1, failed=1, skipped=1)
    text = result.stdout.str()
    failure = text[text.index("TestTanh.test_wrong") : text.index("optest: Paddle")]
    assert len(failure.splitlines()) <= 24
    assert "tanh: output check failed, float64 on cpu" in failure
    assert "failed: legacy, translated, pir, eager" in failure
    assert not any(noise in failure for noise in ("op_test.py", ".cc:", "Traceback"))
    result.stdout.re_match_lines([r"path +passed +failed", r"legacy +\d+ +1"])

    run, *_, end = cases.results()
    assert (run["type"], run["format"], run["seed"]) == ("run", 3, 4)
    assert (run["paddle"], end["type"], end["complete"]) == (paddle.__version__, "end", True)
    assert "float64" in run["inventory"]["tanh"]["dtypes"]
    assert {
        "type": "check",
        "test": "test_cases.py::TestTanh::test_right",
        "op": "tanh",
        "kernel": "tanh",
        "check": "output",
        "path": "legacy",
        "place": "cpu",
        "dtype": "float64",
        "variant": "",
        "status": "passed",
        "gating": True,
        "reason": "",
    }.items() <= cases.results("check")[0].items()

    reasons = [line["reason"] for line in cases.results("check") if line["status"] == "failed"]
    command = shlex.split(failure.partition("Rerun: pytest ")[2].splitlines()[0])
    before = cases.results()
    again = cases.pytest(*command)
    again.assert_outcomes(failed=1)
    rerun = cases.results("check", ".optest/rerun.results")
    assert [line["reason"] for line in rerun if line["status"] == "failed"] == reasons
    assert cases.results() == before
    assert [each.name for each in cases.path.rglob("*.jsonl")] == ["results.jsonl"]
    again.stdout.fnmatch_lines(["Rerun: * --optest-results=.optest/rerun-again.results"])


def test_results_depend_on_the_seed_and_not_on_workers(cases):
    cases.pytest()
    alone = cases.results()
    cases.pytest("-n", "2")
    assert cases.results() == alone
    cases.pytest("--optest-seed=1")
    assert cases.results("check") != [line for line in alone if line["type"] == "check"]


def test_known_failure(cases):
    know(cases)
    result = cases.pytest()
    result.assert_outcomes(passed=1, xfailed=1, skipped=1)
    assert result.ret == 0
    assert "known" in {line["status"] for line in cases.results("check")}


def test_limitation_is_neither_a_failure_nor_coverage(cases):
    text = KNOWN.format(test="test_wrong", error="elements differ", varies="false")
    cases.write("white_lists/limitations.toml", text.replace("[failure]", "[limitation]"))
    assert cases.pytest("-k", "wrong").ret == 0
    outputs = [line for line in cases.results("check") if line["check"] == "output"]
    assert {line["status"] for line in outputs} == {"off", "unsupported"}
    assert (outputs[0]["limitation"], outputs[0]["reason"].startswith("planted")) == (True, True)


def test_failing_in_another_way_is_a_failure(cases):
    know(cases, error="raised")
    result = cases.pytest()
    result.assert_outcomes(passed=1, failed=1, skipped=1)
    result.stdout.fnmatch_lines(["*known_failures.toml:* expects only 'raised'"])


@pytest.mark.parametrize(("varies", "code"), [("false", 1), ("true", 0)])
def test_known_failure_that_now_passes(cases, varies, code):
    know(cases, test="test_right", varies=varies)
    result = cases.pytest("-k", "right", "-n", "2")
    assert result.ret == code
    assert ("entry 1 (tanh) now passes" in result.stdout.str()) == bool(code)


def test_checks_after_a_known_failure_say_that_it_blocks_them(cases):
    know(cases)
    cases.pytest("-k", "wrong")
    off = [line for line in cases.results("check") if line["status"] == "off"]
    reasons = {(line["blocked"], line["reason"]) for line in off}
    assert reasons == {(True, "the plain output check fails here")}


def test_pass_under_an_entry_that_varies_says_so(cases):
    know(cases, test="test_right", varies="true")
    cases.pytest("-k", "right")
    passes = [line for line in cases.results("check") if line["status"] == "passed"]
    marked = {(line["check"], line["varies"]) for line in passes}
    assert {check for check, is_marked in marked if is_marked} == {"output"}
    assert ("output", False) not in marked


def test_pass_by_luck_blocks_the_further_checks_as_a_failure_does(cases):
    know(cases, test="test_right", varies="true")
    cases.pytest("-k", "right")
    further = [line for line in cases.results("check") if line["variant"]]
    assert {"views", "unknown sizes"} <= {line["variant"] for line in further if line["blocked"]}
    assert "passed" not in {line["status"] for line in further}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "*pir_op_test_white_list:2: 'two words' is not one*"),
        (["--optest-lists=nowhere"], "*nowhere is not a folder"),
        (["--optest-paths=eagre"], "*Did you mean 'eager'?*"),
    ],
)
def test_bad_list_or_option_stops_the_run(cases, arguments, message):
    cases.write("white_lists/pir_op_test_white_list", "tanh\ntwo words\n")
    result = cases.pytest(*arguments)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines([message])


def test_failure_inside_subtest_fails_the_test(cases):
    subtest = """
    def test_sub(self):
        for sign in (1, -1):
            with self.subTest(sign=sign):
                self.outputs["Out"] *= sign
                self.check_output()
    """
    cases.write("test_cases.py", CASES + subtest)
    assert cases.pytest("-k", "sub").ret == 1
    assert [line["outcome"] for line in cases.results("test")] == ["failed"]


def test_other_pytest_runs_are_left_alone(project):
    test = "import sys\ndef test_light():\n    assert not {'paddle', 'numpy'} & set(sys.modules)"
    project.write("test_other.py", test)
    result = project.pytest("-p", "no:hypothesispytest")
    result.assert_outcomes(passed=1)
    assert "optest:" not in result.stdout.str()
    assert not (project.path / ".optest").exists()


def test_without_paddle_one_line_says_what_to_install(project, pytestconfig):
    hide = "import sys; sys.modules['paddle'] = None"
    project.write("hide_paddle.py", hide)
    result = project.pytest("-p", "hide_paddle", pytestconfig.rootpath / "cases")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert [line for line in result.errlines + result.outlines if line] == [
        "ERROR: optest needs PaddlePaddle: pip install paddlepaddle==3.3.1, or your own build"
    ]
