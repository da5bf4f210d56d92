"""Real custom operators, built with `load` and with `setup`."""

import json
import subprocess
import sys

from optest.results.reading import read_results
from tests.support.builds import as_package, built, need_program
from tests.support.harness import FOUR_PATHS, PADDLE_3

PATHS = set(FOUR_PATHS if PADDLE_3 else ("legacy", "eager"))
CASES = """
import numpy as np
import planted_ops
from optest import OpTest

class TestPlanted(OpTest):
    def double(self, op_type):
        x = self.rng.normal(size=(10, 12))
        self.op_type, self.python_api = op_type, getattr(planted_ops, op_type)
        self.inputs, self.outputs = {"X": x}, {"Out": 2 * x}
        self.check_output()
        self.check_grad(["X"], "Out")

    def test_careless(self):
        self.double("careless_double")

    def test_no_gradient(self):
        self.double("forward_double")

    def test_list_and_optional_input(self):
        self.op_type = "total_of_two"
        first, second, bias = self.rng.normal(size=(3, 4))
        self.inputs, self.outputs = {"Terms": [first, second]}, {"Out": first + second}
        self.check_output()
        self.inputs["Bias"], self.outputs = bias, {"Out": first + second + bias}
        self.python_api = planted_ops.total_of_two
        self.check_output()
"""
SWEEPS = """
import numpy as np
import planted_ops
from optest import OpSweep, OpTest

class Small(OpSweep):
    dtypes, edges = ["float64"], False
    samples = [{"X": (3, 4)}]

def sweep(op_type, reference, bare=False, **more):
    api = {} if bare else {"python_api": staticmethod(getattr(planted_ops, op_type))}
    body = {"op_type": op_type, "reference": staticmethod(reference), **api, **more}
    return type(op_type, (Small,), body)
"""
SECOND_ORDER = """
TestRight = sweep("right_square", np.square)
TestWrong = sweep("wrong_square", np.square)
TestInPlace = sweep("smooth_exp", np.exp)
TestFirstOrderOnly = sweep("right_exp", np.exp)
"""
IN_PLACE = """
TWO = [{"Total": (3, 4), "Step": (3, 4)}]
TestRight = sweep("right_exp", np.exp)
TestWrongGradient = sweep("wrong_exp", np.exp)
TestBare = sweep("add_to", np.add, bare=True, samples=TWO)
TestScribbling = sweep("scribbling_add_to", np.add, samples=TWO)

class TestList(OpTest):
    op_type = "add_to_each"

    def test_left_out(self):
        step = self.rng.normal(size=4)
        self.inputs, self.outputs = {"Step": step}, {"Twice": 2 * step}
        self.check_output()

    def test_given(self):
        step, *totals = self.rng.normal(size=(3, 4))
        self.inputs = {"Step": step, "Totals": totals}
        self.outputs = {"Sums": [each + step for each in totals], "Twice": 2 * step}
        self.check_output()

    def test_not_stated(self):
        step, *totals = self.rng.normal(size=(3, 4))
        self.inputs, self.outputs = {"Step": step, "Totals": totals}, {"Twice": 2 * step}
        self.not_compared = {"Sums": "test_given compares them"}
        self.check_output()

    def test_too_few(self):
        step, *totals = self.rng.normal(size=(3, 4))
        self.inputs, self.outputs = {"Step": step, "Totals": totals}, {"Sums": totals[:1]}
        self.check_output()
"""


def without_egg(cases, site):
    """Paddle 2 writes the Python module only into an egg, which setuptools no longer installs."""
    load = "from paddle.utils.cpp_extension.extension_utils import _import_module_from_library\n"
    load += f"planted_ops = _import_module_from_library('planted_ops', {str(site)!r})"
    return cases.replace("import planted_ops", load)


def run_planted(project, config, cases, *options):
    site = built(config, "planted_ops.cc", as_package) / "site"
    finding = f"import sys\nsys.path.append({str(site)!r})\n"  # so do the scripts of `repro`
    project.write("test_planted.py", finding + (cases if PADDLE_3 else without_egg(cases, site)))
    return project.pytest(*options)


def records(project, test="", **fields):
    lines = project.results("check")
    return [line for line in lines if fields.items() <= line.items() and test in line["test"]]


def paths(project, op, check, status, test=""):
    found = records(project, test, op=op, check=check, status=status, variant="")
    return {line["path"] for line in found}


def scripts_of(project, *options):
    """The command runs each script, and fails unless it shows its failure."""
    main = "from optest.cli import main; raise SystemExit(main())"
    command = [sys.executable, "-c", main, "repro", ".optest/results.jsonl", *options]
    ran = subprocess.run(command, cwd=project.path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return list((project.path / ".optest" / "repro").glob("*.py"))


def test_example_passes_and_is_reported(project, pytestconfig, optest):
    need_program("g++")
    results = project.path / ".optest" / "results.jsonl"
    example = pytestconfig.rootpath / "examples" / "custom_op"
    options = ["-p", "no:cacheprovider", f"--optest-results={results}"]
    assert project.pytest(example, *options).ret == 0
    assert optest("gate", results, "--lists", example / "white_lists")[0] == 0
    prove = [sys.executable, pytestconfig.rootpath / "white_lists" / "prove.py", results]
    proof = subprocess.run(prove, cwd=project.path, capture_output=True, text=True)
    assert proof.returncode == 0, proof.stdout + proof.stderr
    for check in ("output", "grad"):
        assert paths(project, "from_polar", check, "passed") == PATHS
    report = json.loads(optest("report", results, "--format=json")[1])
    (row,) = (each for each in report["operators"] if each["name"] == "from_polar")
    assert (row["group"], row["forward"], row["backward"]) == ("custom", True, True)


def test_backward_that_reads_one_element_is_caught(project, pytestconfig):
    run_planted(project, pytestconfig, CASES).assert_outcomes(failed=1, passed=2)
    assert paths(project, "careless_double", "output", "passed") == PATHS
    assert paths(project, "careless_double", "grad", "failed") == PATHS
    assert paths(project, "forward_double", "grad", "unsupported") >= PATHS
    assert paths(project, "total_of_two", "output", "passed") == PATHS


def test_double_gradient_is_checked(project, pytestconfig):
    run_planted(project, pytestconfig, SWEEPS + SECOND_ORDER).assert_outcomes(failed=2, passed=2)
    assert paths(project, "right_square", "grad2", "passed") == {"legacy", "eager"}
    assert paths(project, "right_square", "grad2", "unsupported") == {"pir"}
    assert "translated" in paths(project, "smooth_exp", "grad", "unsupported")  # it has no map
    assert paths(project, "smooth_exp", "grad2", "passed") == {"eager"}
    # In place, Paddle's legacy backward overwrites the cotangent that the second order reads.
    assert paths(project, "smooth_exp", "grad2", "failed") == {"legacy"}
    assert paths(project, "wrong_square", "grad", "passed") == PATHS
    assert paths(project, "wrong_square", "grad2", "failed") == {"legacy", "eager"}
    assert paths(project, "right_exp", "grad2", "unsupported") == {"legacy", "pir", "eager"}
    inventory = read_results([project.path / ".optest" / "results.jsonl"]).inventory
    assert inventory["right_square"].double_gradient
    assert not inventory["right_exp"].double_gradient
    assert len(scripts_of(project)) == 3


def test_operator_may_write_only_to_the_inputs_of_its_map(project, pytestconfig):
    result = run_planted(project, pytestconfig, SWEEPS + IN_PLACE)
    for op in ("right_exp", "add_to"):
        assert paths(project, op, "output", "passed") == PATHS
        assert paths(project, op, "grad", "passed") == PATHS
    assert not records(project, op="right_exp", status="failed")
    # Paddle's legacy backward raises if `Step` is frozen.
    failed = records(project, op="add_to", status="failed")
    assert {(line["path"], line["variant"]) for line in failed} == {
        (path, "only Total") for path in PATHS - {"pir", "eager"}
    }
    assert paths(project, "wrong_exp", "output", "passed") == PATHS
    assert paths(project, "wrong_exp", "grad", "failed") == PATHS

    assert paths(project, "scribbling_add_to", "output", "failed") == PATHS
    for line in records(project, op="scribbling_add_to", status="failed"):
        assert [(p["kind"], p["tensor"]) for p in line["problems"]] == [("mutated input", "Step")]

    for test in ("test_left_out", "test_given", "test_not_stated"):
        assert paths(project, "add_to_each", "output", "passed", test) == PATHS - {"translated"}
    assert "translated" in paths(project, "add_to_each", "output", "unsupported", "test_left_out")
    result.stdout.fnmatch_lines(["*writes 'Sums' to 'Totals', so both need 2 tensors*"])
    assert len(scripts_of(project, "--op=wrong_exp", "--path=legacy,eager")) == 2


def test_operator_is_compiled_and_served(project, pytestconfig):
    cases = SWEEPS + 'TestInPlace = sweep("right_exp", np.exp)\n'
    cases += 'TestTensorArithmetic = sweep("forward_double", lambda x: 2 * x)\n'
    run_planted(project, pytestconfig, cases, "--optest-paths=all").assert_outcomes(passed=2)
    for op in ("right_exp", "forward_double"):
        deployed = paths(project, op, "output", "passed") - PATHS
        assert deployed == ({"jit", "predictor"} if PADDLE_3 else {"predictor"})
