"""`--optest-op`, `--optest-shard`, and what the files that a run left out declare."""

import pytest

from optest.suite import declared_among

CASES = """
import numpy as np
from optest import OpSweep, OpTest

class TestTotal(OpSweep):
    op_type, reference, samples = "reduce_sum", np.sum, [{"X": (100,)}]
    edges, dtypes = False, ["float64"]

class TestFunction(OpSweep):
    python_api, reference, samples = "paddle.nn.functional.tanh", np.tanh, [{"x": (100,)}]
    edges, dtypes = False, ["float64"]

def test_unrelated(): ...
"""
NAMED_LATE = """
import numpy as np
from optest import OpTest

class TestLate(OpTest):
    def test_both(self):
        for name in ("sin", "cos"):
            x = self.rng.normal(size=100)
            self.op_type, self.inputs = name, {"X": x}
            self.outputs = {"Out": getattr(np, name)(x)}
            self.check_output()
            self.check_grad(["X"], "Out")
"""


@pytest.fixture
def cases(project):
    project.write("test_cases.py", CASES)
    project.write("test_late.py", NAMED_LATE)
    return project


def test_fixtures_of_a_case_and_of_its_bases_are_found(project):
    source = """
import numpy as np, pytest
from optest import OpSweep

class Mixin:
    @pytest.fixture(autouse=True)
    def inherited(self):
        self.used = ["inherited"]

class TestTanh(OpSweep, Mixin):
    op_type, reference, samples = "tanh", np.tanh, [{"X": (100,)}]

    @pytest.fixture(autouse=True)
    def own(self, inherited):
        self.used.append("own")

    def test_fixtures(self):
        raise LookupError(*self.used)
"""
    project.write("test_cases.py", source)
    project.pytest("-k", "fixtures").stdout.fnmatch_lines(["*LookupError: ('inherited', 'own')*"])


@pytest.mark.parametrize(
    ("names", "ops"),
    [
        ("reduce_sum", {"reduce_sum"}),
        ("sum", {"reduce_sum"}),
        ("paddle.nn.functional.tanh, cos", {"api.tanh", "cos"}),
    ],
)
def test_operator_by_any_of_its_names(cases, optest, names, ops):
    cases.write("white_lists/pir_op_test_white_list", "sin\ncos\nreduce_sum")
    cases.pytest("--optest-op", names).assert_outcomes(passed=len(ops))
    assert {line["op"] for line in cases.results("check")} == ops
    gate = ["gate", cases.path / ".optest", "--lists", cases.path / "white_lists"]
    assert (optest(*gate)[0], optest(*gate, "--whole")[0]) == (0, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--optest-op=cos,reduce_sun"], "*no operator 'reduce_sun'. Similar names: reduce_sum*"),
        (["--optest-op=reduce_sun", "-n1"], "*Similar names: reduce_sum*"),
        (["--optest-op=conv2d"], "*none of the collected cases is about conv2d*"),
        (["--optest-op=,"], "*it names no operator*"),
        *(([f"--optest-shard={text}"], "*is not I/N*") for text in ("0/2", "3/2", "2", "a/b")),
    ],
)
def test_bad_selection_stops_the_run(cases, arguments, message):
    result = cases.pytest(*arguments)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines([message])


@pytest.mark.parametrize("mistake", ["--optest-op=reduce_sun", "-k=(", "--optest-place=nowhere"])
def test_worker_that_refuses_the_command_asks_for_no_tests(cases, mistake):
    """Whether the controller survives sending them depends on which process is faster."""
    hook = "def pytest_xdist_node_collection_finished():\n    raise SystemError('it has asked')"
    cases.write("conftest.py", hook)
    result = cases.pytest(mistake, "-n1")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines([f"*{mistake.partition('=')[0]}*"])


def test_shards_hold_every_test_once(cases, optest):
    tests = []
    for part in (1, 2):
        file = f".optest/{part}.jsonl"
        result = cases.pytest(f"--optest-shard={part}/2", f"--optest-results={file}")
        result.assert_outcomes(passed=2, deselected=2)
        tests += cases.results("collected", file)[0]["tests"]
        assert optest("gate", "--whole", cases.path / ".optest")[0] == (part == 1)
        assert cases.results("run", file)[0]["options"] == []  # a rerun needs no shard
    assert len(set(tests)) == 4


@pytest.mark.parametrize(
    ("source", "declared"),
    [
        ('class A(OpTest):\n op_type = "relu"\n # not "tanh"\n reference = "tanh"', ["relu"]),
        ("class A(Base):\n def setUp(self): self.op_type, self.x = 'tanh', 'relu'", ["tanh"]),
        ("class A(OpTest):\n python_api = paddle.nn.functional.elu", ["api.elu"]),
        (
            'for name in ("relu", "tanh"): type(name, (OpTest,), {"op_type": name})',
            ["relu", "tanh"],
        ),
        ('class A(Base):\n name = "relu"', ["relu"]),
        ('class A(unittest.TestCase):\n name = "relu"', None),
        ('class A(OpTest:\n op_type = "relu"', ["api.elu", "relu", "tanh"]),
    ],
)
def test_what_a_file_declares(tmp_path, source, declared):
    (path := tmp_path / "test_a.py").write_text(source)
    assert declared_among(["relu", "tanh", "api.elu"], path) == declared
