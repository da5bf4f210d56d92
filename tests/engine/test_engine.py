"""The engine by itself, and what it takes to add a path or a check to it."""

import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import paddle
import pytest

from optest.engine import arguments
from optest.engine.checks.requests import GradientRequest
from optest.engine.plan import Plan
from optest.engine.run import run_checks
from tests.support.harness import PADDLE_3, normal, output_of, tanh_case

IN_A_FRESH_PROCESS = """
import pickle, sys
sys.modules["pytest"] = None
from optest.engine.run import run_checks
case, plan = pickle.load(sys.stdin.buffer)
with open(sys.argv[1], "wb") as file:
    pickle.dump(run_checks(case, plan), file)
"""
CASES = """
import numpy as np
from optest import OpTest

class TestTanh(OpTest):
    def test_it(self):
        x = self.rng.normal(size=100)
        self.op_type, self.inputs, self.outputs = "tanh", {"X": x}, {"Out": np.tanh(x)}
        self.check_output(**%s)
        self.check_grad(["X"], "Out")
"""
NEW_PATH = """
from dataclasses import replace
from optest.engine.paths import PATHS, ExecutionPath

def rounding():
    from optest.case import Value
    from optest.engine.paths.eager import EagerRunner

    class Rounding(EagerRunner):
        def forward(self, case):
            result = super().forward(case)
            return replace(result, outputs={"Out": Value(result.outputs["Out"].array.round(%d))})

    return Rounding()

offers = {"forward", "backward", "views"}
PATHS.append(ExecutionPath("rounding", "Eager, rounded.", rounding, offers, by_default=False))
"""
NEW_CHECK = """
from dataclasses import replace
from optest.engine.checks import CHECKS, Check

def reseeded(plain, paths):
    case = replace(plain.case, seed=1, attrs=%s)
    return plain.repeat(case, paths)

CHECKS.append(Check("reseeded", "forward", "output", "check_reseeded", reseeded))
"""


def case_of(**attributes):
    return arguments.read_case(type("Test", (), attributes), "cpu", seed=3)


@pytest.mark.parametrize("api", [None, paddle.tanh, paddle.sin])
def test_pickled_case_gives_the_same_records_without_pytest(api, tmp_path):
    case = case_of(python_api=api, **tanh_case())
    plan = Plan(request=GradientRequest(["X"], ["Out"]))
    command = [sys.executable, "-c", IN_A_FRESH_PROCESS, tmp_path / "records"]
    subprocess.run(command, input=pickle.dumps((case, plan)), check=True)
    records = pickle.loads((tmp_path / "records").read_bytes())
    assert records == run_checks(case, plan)
    eager = next(record for record in records if record.path == "eager")
    assert eager.status == ("failed" if api is paddle.sin else "passed")


def test_a_run_leaves_nothing_for_the_next():
    right, plan = case_of(**tanh_case()), Plan(request=GradientRequest(["X"], ["Out"]))
    first = run_checks(right, plan)
    wrong = replace(right, op_type="sin")
    assert any(record.status == "failed" for record in run_checks(wrong, Plan()))
    assert run_checks(right, plan) == first


def test_failure_is_data():
    case = tanh_case(normal(4, 5))
    case["outputs"]["Out"][1, 2] += 0.5
    case["outputs"]["Out"][3, 3] = np.inf
    (problem,) = output_of(**case).select()["eager"].problems
    mismatch = problem.mismatch
    assert (problem.kind, problem.tensor) == ("values", "Out")
    assert (mismatch.count, mismatch.size, mismatch.not_finite) == (2, 20, 1)
    assert mismatch.error == pytest.approx(0.5)


@pytest.mark.skipif(not PADDLE_3, reason="Paddle 2 does not say what its PIR function takes")
def test_double_gradient_that_pir_lacks():
    x, y = normal(2, 3), normal(3, 2)
    case = case_of(op_type="mul", inputs={"X": x, "Y": y}, outputs={"Out": x @ y})
    records = run_checks(case, Plan(request=GradientRequest(["X", "Y"], ["Out"])))
    second = {record.path: record.status for record in records if record.check == "grad2"}
    assert second["pir"] == "unsupported"


def statuses(project, **fields):
    lines = (line for line in project.results("check") if fields.items() <= line.items())
    return {(line["check"], line["variant"], line["path"]): line["status"] for line in lines}


@pytest.mark.parametrize("digits", [14, 2])
def test_a_path_takes_one_table_entry(project, optest, digits):
    project.write("test_cases.py", CASES % {})
    project.write("new_path.py", NEW_PATH % digits)
    result = project.pytest("-p", "new_path", "--optest-paths=legacy,rounding")
    found = statuses(project, path="rounding")
    if digits == 2:
        assert found["output", "", "rounding"] == "failed"
        result.stdout.fnmatch_lines(["failed: rounding; passed: legacy;*"])
        return
    variants = [("output", ""), ("output", "views"), ("grad", ""), ("grad", "views")]
    variants.append(("inplace", "on a view"))
    assert found == {(*each, "rounding"): "passed" for each in variants}
    assert (
        "tanh,dense,grad,rounding,float64,passed"
        in optest("report", project.path / ".optest", "--format=csv")[1]
    )
    project.pytest("-p", "new_path")
    assert statuses(project) and not statuses(project, path="rounding")  # it was not asked for


@pytest.mark.parametrize(
    ("attrs", "switches", "status"),
    [
        ({}, {}, "passed"),
        ({"use_cudnn": "no"}, {}, "failed"),
        ({}, {"check_reseeded": False}, "off"),
    ],
)
def test_a_check_takes_one_table_entry(project, attrs, switches, status):
    project.write("test_cases.py", CASES % switches)
    project.write("new_check.py", NEW_CHECK % attrs)
    project.pytest("-p", "new_check")
    assert statuses(project, check="reseeded", path="legacy").popitem()[1] == status
