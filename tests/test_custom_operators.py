"""Real custom operators, built with `load` and with `setup`."""

import json
import subprocess
import sys

from tests.builds import as_package, built, need_program
from tests.harness import FOUR_PATHS, PADDLE_3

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


def without_egg(cases, site):
    """Paddle 2 writes the Python module only into an egg, which setuptools no longer installs."""
    load = "from paddle.utils.cpp_extension.extension_utils import _import_module_from_library\n"
    load += f"planted_ops = _import_module_from_library('planted_ops', {str(site)!r})"
    return cases.replace("import planted_ops", load)


def paths(project, op, check, status):
    wanted = {"op": op, "check": check, "status": status, "variant": ""}.items()
    return {line["path"] for line in project.results("check") if wanted <= line.items()}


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
    site = built(pytestconfig, "planted_ops.cc", as_package) / "site"
    project.write("test_planted.py", CASES if PADDLE_3 else without_egg(CASES, site))
    project.pytest("-o", f"pythonpath={site}").assert_outcomes(failed=1, passed=2)
    assert paths(project, "careless_double", "output", "passed") == PATHS
    assert paths(project, "careless_double", "grad", "failed") == PATHS
    assert paths(project, "forward_double", "grad", "unsupported") >= PATHS
    assert paths(project, "total_of_two", "output", "passed") == PATHS
