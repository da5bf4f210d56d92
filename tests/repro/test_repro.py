"""`optest repro`, `--pdb` and `--runxfail`, on planted faults that can then be mended."""

import json
import re
import signal

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra import numpy as arrays

from optest.cli import main
from optest.repro.trial import DEATH, FAILED_COMPARISON, Draft, best_of, try_draft, try_script
from optest.script import Script
from tests.support.commands import optest_in, run_in
from tests.support.mendable import CASES, FUNCTIONS, KINDS
from tests.support.runs import check


def failures_of(folder):
    lines = map(json.loads, (folder / ".optest/results.jsonl").read_text().splitlines())
    return [line for line in lines if line.get("status") in ("failed", "crashed", "known")]


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """Each fault's records, and its scripts with how they ended before and after the mending."""
    folder = tmp_path_factory.mktemp("a user's folder")
    (folder / "functions.py").write_text(FUNCTIONS.format(broken=True))
    (folder / "test_planted.py").write_text(CASES)
    run_in(folder, "-m", "pytest", "-n1")
    results = (folder / ".optest/results.jsonl").read_bytes()
    ran = optest_in(folder, "repro", ".optest/results.jsonl", "-o", "scripts")
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert (folder / ".optest/results.jsonl").read_bytes() == results
    scripts = sorted((folder / "scripts").glob("*.py"))
    before = list(map(try_script, scripts))
    (folder / "functions.py").write_text(FUNCTIONS.format(broken=False))
    return failures_of(folder), list(zip(scripts, before, map(try_script, scripts), strict=True))


def of(name, planted):
    records = [each for each in planted[0] if f"::Test_{name}::" in each["test"]]
    return records, [each for each in planted[1] if f"::Test_{name}::" in each[0].read_text()]


# One test, as the fixture would otherwise be made again in each worker.
def test_script_exits_1_while_the_fault_is_there_and_0_once_it_is_mended(planted, subtests):
    for name, kind in KINDS.items():
        with subtests.test(name):
            records, scripts = of(name, planted)
            assert records and len(scripts) == len(records)
            assert kind in [problem["kind"] for problem in records[0]["problems"]] or not kind
            for script, before, after in scripts:
                status = -signal.SIGABRT if name == "dies" else 1
                assert (before.status, after.status) == (status, 0), (script.read_text(), after)
                assert before.error.startswith(FAILED_COMPARISON) == (kind not in (None, "raised"))
                assert "import optest" not in script.read_text()
                assert len(script.read_text().splitlines()) < 70
    with subtests.test("large arrays go in a file"):
        assert all(each[0].with_suffix(".npz").exists() for each in of("large", planted)[1])
        assert not any(each[0].with_suffix(".npz").exists() for each in of("values", planted)[1])
    with subtests.test("it takes its own differences where there is one slope"):
        assert all("def forward" in each[0].read_text() for each in of("gradient", planted)[1])
        assert not any("def forward" in each[0].read_text() for each in of("kink", planted)[1])
    with subtests.test("it stands alone"):
        script = of("values", planted)[1][0][0]
        alone = "import sys, runpy; sys.modules['optest'] = None; runpy.run_path(sys.argv[1])"
        assert run_in("/", "-c", alone, script).returncode == 0


CHANGING = """
import os
import numpy as np
from optest import OpTest

X = np.array([0.5, 1.5])


def is_set(name):
    return name in os.environ.get("FAULTS", "")


def dies(x):
    if is_set("abort"):
        os.abort()
    if is_set("refuse"):
        raise ValueError("no answer")
    return x * 2


def dies_nearby(x):
    return dies(x) if 0 < abs(x.numpy() - X).max() < 0.01 else x * 2


def five(x):
    return [x * (3 if is_set(str(number)) else 2) for number in range(5)]


class Test(OpTest):
    def double(self, function, *outputs):
        self.python_api, self.inputs = function, {"x": X}
        self.outputs = dict.fromkeys(outputs, 2 * X)

    def test_dies(self):
        self.double(dies, "out")
        self.check_output()

    def test_nearby(self):
        self.double(dies_nearby, "out")
        self.check_grad(["x"], "out")

    def test_five(self):
        self.double(five, *"abcde")
        self.check_output()
"""


@pytest.fixture
def changing(project, monkeypatch):
    """Runs pytest on one test, with the faults that the environment names."""
    project.write("test_changing.py", CHANGING)

    def run(test, faults, *options):
        monkeypatch.setenv("FAULTS", faults)
        return project.pytest("-k", test, "-n1", "--optest-paths=eager", *options)

    return run


def only_script(folder, *arguments):
    ran = optest_in(folder, "repro", *arguments, "-o", "scripts")
    (script,) = (folder / "scripts").glob("*.py")
    assert "does not show" not in ran.stdout, ran.stdout + ran.stderr
    return script


def test_exception_is_not_taken_for_a_crash(changing, project, monkeypatch):
    changing("test_dies", "abort")
    script = only_script(project.path, ".optest")
    monkeypatch.setenv("FAULTS", "refuse")
    ran = run_in(project.path, script)
    assert (ran.returncode, "ValueError: no answer" in ran.stderr) == (1, True)
    assert not try_script(script).shows(Draft("", {}, [DEATH]))


def test_known_crash_inside_finite_differences(changing, project):
    changing("test_nearby", "abort")
    optest_in(project.path, "lists", "accept", ".optest", "--reason", "It dies.")
    assert changing("test_nearby", "abort").ret == 0
    script = only_script(project.path, ".optest")
    assert run_in(project.path, script).returncode == -signal.SIGABRT


def test_script_exits_1_until_every_output_is_mended(changing, project, monkeypatch):
    changing("test_five", "01234")
    script = only_script(project.path, ".optest")
    monkeypatch.setenv("FAULTS", "4")
    assert run_in(project.path, script).returncode == 1


def test_lists_of_the_run_are_found_from_another_folder(changing, project):
    project.write("mine/known_failures.toml", "")
    project.write("elsewhere/empty", "")
    changing("test_five", "0", "--optest-lists=mine")
    assert only_script(project.path / "elsewhere", "../.optest", "--rootdir=..")


RELU_OF_NAN = """
import numpy as np
from optest import OpTest


class TestRelu(OpTest):
    op_type = "relu"

    def test(self):
        x = np.array([np.nan, 2.0])
        self.inputs, self.outputs = {"X": x}, {"Out": x}
        self.check_output(equal_nan=True, check_prim=False)


class TestWrongGradient(OpTest):
    op_type = "tanh"

    def test(self):
        self.inputs, self.outputs = {"X": np.zeros(2)}, {"Out": np.zeros(2)}
        stated = {"user_defined_grads": [np.array([5.0, 9])], "check_prim": False}
        self.check_grad(["X"], "Out", user_defined_grad_outputs=[np.array([5.0, 6])], **stated)
"""
KNOWN = (
    '[[failure]]\nop = "relu"\ncheck = "output"\nerror = "expected nan"\nreason = "NaN is lost."'
)


@pytest.fixture
def known(project):
    project.write("test_relu.py", RELU_OF_NAN)
    project.write("white_lists/known_failures.toml", KNOWN)
    return project


def test_many_known_failures_bring_advice_before_the_wait(known, optest, monkeypatch):
    known.pytest()
    monkeypatch.setattr("optest.cli.repro.MANY", 0)
    arguments = "repro", known.path / ".optest", "--rootdir", known.path, "--path=eager"
    assert "--gating leaves them out" in optest(*arguments)[1]
    said = optest(*arguments, "--gating")[1]
    assert ("TestWrongGradient" in said, "TestRelu" in said, "--gating" in said) == (
        True,
        False,
        False,
    )


def test_known_failure_is_shown_through_the_public_api(known):
    known.pytest("--optest-seed=3")
    ran = optest_in(known.path, "repro", ".optest", "--op", "relu", "--path", "eager,translated")
    assert "2 of 2 failures are shown" in ran.stdout, ran.stdout + ran.stderr
    for script in (known.path / ".optest/repro").glob("*.py"):
        text = script.read_text()
        call = "paddle.nn.functional.relu(x)" if "eager" in script.name else "append_op"
        assert call in text and "_C_ops" not in text
        assert "test_relu.py::TestRelu::test" in text and f"NumPy {np.__version__}" in text
        assert text.startswith("# NaN is lost.\n") and "seed" not in text
        assert re.search(r"\[0., 2.\].*\n.*\[nan,  2.\]", try_script(script).error)

    known.write("test_relu.py", RELU_OF_NAN.replace("np.nan", "1.0"))
    ran = optest_in(known.path, "repro", ".optest", "--test", "TestRelu", "--path", "pir")
    assert (ran.returncode, "it did not fail when its test was run again" in ran.stdout) == (
        1,
        True,
    )


def test_known_failure_of_format_1_is_not_taken_for_a_crash(known):
    known.pytest("-k", "TestRelu", "--optest-paths=eager")
    lines = [{k: v for k, v in line.items() if k != "problems"} for line in known.results()]
    lines[0]["format"] = 1
    known.write("old.jsonl", "".join(f"{json.dumps(line)}\n" for line in lines))
    assert "array([nan" in try_script(only_script(known.path, "old.jsonl")).error


def test_runxfail_shows_a_known_failure_as_a_failure(known):
    known.pytest("-k", "TestRelu").assert_outcomes(xfailed=1)
    ran = known.pytest("-k", "TestRelu", "--runxfail")
    ran.assert_outcomes(failed=1)
    ran.stdout.fnmatch_lines(["*NaN is lost.", "*got 0.0, expected nan*", "Rerun: *--runxfail *"])


@pytest.mark.parametrize(
    ("test", "typed", "printed"),
    [
        ("TestRelu", "got['Out'][0], expected['Out'][0], inputs['X'][1]", "[0.0, nan, 2.0]"),
        ("TestWrongGradient", "*cotangents['Out'], *got['gradient of X']", "[5.0, 6.0, 5.0, 6.0]"),
    ],
)
def test_pdb_stops_where_everything_is_at_hand(known, test, typed, printed):
    keys = f"p list(map(float, [{typed}]))\nprint(program)\nprint(scenes[1].program)\ncontinue\n"
    options = ["-k", test, "--pdb", "--runxfail", "--optest-timeout=60"]
    ran = run_in(known.path, "-m", "pytest", *options, stdin=keys)
    assert printed in ran.stdout, ran.stdout
    assert "var X : " in ran.stdout and "pd_op.fetch" in ran.stdout  # legacy, and translated


def test_uninitialised_memory_is_made_to_show():
    # A new mapping holds zeros, so this passes by luck.
    text = "import numpy as np\nimport paddle\nassert not np.empty(2**23)[5000]"
    draft = Draft(text, arrays={}, endings=[FAILED_COMPARISON])
    assert try_draft(draft).status == 0
    assert best_of([draft], varies=False) == (draft.poisoned(), "")


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["--op", "rellu"], 2, "Similar names: relu"),
        (["--path", "eagre"], 2, "only eager"),
        (["--test", "absent"], 2, "no test of these results"),
        (["--op", "tanh"], 0, "no such failure"),
        ([], 2, "there is no cases/test_relu.py. Run this where pytest was run"),
    ],
)
def test_what_cannot_be_done_is_said(optest, arguments, status, said):
    results = optest.results([check(status="failed"), check("tanh")])
    assert main(["repro", str(results), *arguments]) == status
    assert said in b"".join(optest.captured.readouterr()).decode()


@given(
    arrays.arrays(
        arrays.floating_dtypes(endianness="=")
        | arrays.complex_number_dtypes(endianness="=")
        | arrays.integer_dtypes(endianness="=")
        | arrays.boolean_dtypes(),
        arrays.array_shapes(min_dims=0, min_side=0, max_side=4),
    )
)
def test_array_in_a_script_has_the_same_values_and_zeros(array):
    again = eval(Script(own_function=None).array(array), {"np": np})
    assert (again.dtype, again.shape) == (array.dtype, array.shape)
    assert again.astype(str).tolist() == array.astype(str).tolist()
