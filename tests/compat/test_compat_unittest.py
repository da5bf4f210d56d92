"""Tests that are started as Paddle's CI starts them: through unittest, each in a new process."""

import re
import sys

import pytest

from optest.compat.module import replace_op_test
from optest.errors import BadFile
from tests.support.harness import PADDLE_3

OP_TEST = """
from pathlib import Path

from optest.compat.module import replace_op_test

replace_op_test(__name__, Path(__file__).parent / "white_list")
"""
RUNNER = """
import importlib, sys, unittest
import paddle

paddle.enable_static()
with paddle.base.program_guard(paddle.base.Program(), paddle.base.Program()):
    tests = unittest.TestLoader().loadTestsFromModule(importlib.import_module(sys.argv[1]))
    sys.exit(not unittest.TextTestRunner().run(tests).wasSuccessful())
"""
TESTS = """
import random, unittest
import numpy as np
import paddle
import op_test, optest

def draw():
    generator = paddle.base.core.default_cpu_generator()
    return np.random.rand(), random.random(), generator.initial_seed()

def assert_old_ir():
    with op_test.paddle_static_guard():
        assert isinstance(paddle.static.Program(), paddle.base.framework.Program)
        assert not paddle.framework.in_pir_mode()

class Drawing:
    @classmethod
    def setUpClass(cls):
        cls.before = draw()
        super().setUpClass()
        cls.after = draw()

    def test(self):
        x = self.rng.normal(size=3)
        self.op_type, self.inputs, self.outputs = "tanh", dict(X=x), dict(Out=np.tanh(x))
        assert_old_ir()
        self.check_output(check_pir=True)
        self.check_grad(["X"], "Out", check_pir=True)
        assert_old_ir()
        paths = sorted({r.path for r in self._running.records if r.status == "passed"})
        print("\\nDRAWN", self._running.id, paths, self.before, self.after, draw(), x.tolist())

class TestTheirs(Drawing, op_test.OpTest): pass

class TestOurs(Drawing, optest.OpTest):
    @classmethod
    def setUpClass(cls):
        first = draw()
        super().setUpClass()
        assert cls.before != first

TestRenamed = type("Made", (TestOurs,), dict(__module__=__name__))

if __name__ == "__main__":
    unittest.main()
"""


def drawn(result):
    assert result.ret == 0, result.stdout.str() + result.stderr.str()
    return sorted(re.findall("^DRAWN (.*)", result.stdout.str(), re.M))


def test_unittest_gives_the_data_and_paths_of_pytest_and_stays_in_the_old_ir(project, monkeypatch):
    monkeypatch.setenv("FLAGS_enable_pir_api", "0")
    for name, text in {"op_test": OP_TEST, "runner": RUNNER, "test_x": TESTS}.items():
        project.write(f"{name}.py", text)
    project.write("white_list/pir_op_test_white_list", "test_x\n")
    expected = drawn(project.pytest("--optest-compat", "--optest-lists=white_list", "-s"))
    assert len(expected) == 3
    assert "TestTheirs::test ['eager', 'legacy', 'pir', 'translated']" in expected[-1]
    assert drawn(project.pytester.run(sys.executable, "test_x.py")) == expected
    assert drawn(project.pytester.run(sys.executable, "runner.py", "test_x")) == expected


IR_OF_A_FILE = """
import os, unittest
{before}
import paddle
{after}
ON_IMPORT = paddle.static.Program

class Test(unittest.TestCase):
    def test(self):
        self.assertIs(paddle.static.Program, ON_IMPORT)
        self.assertEqual(ON_IMPORT is paddle.pir.Program, {pir})
        self.assertEqual(list(paddle.get_flags("FLAGS_enable_pir_api").values()), [{pir}])
"""


def test_file_that_turns_pir_off_before_it_imports_paddle_is_alone_in_that(project):
    off = "os.environ['FLAGS_enable_pir_api'] = '0'"
    project.write("test_a.py", IR_OF_A_FILE.format(before=off, after="", pir=False))
    project.write("test_b.py", IR_OF_A_FILE.format(before="", after=off, pir=PADDLE_3))
    project.write("test_c.py", IR_OF_A_FILE.format(before=off, after="", pir=False))
    project.pytest("--optest-compat").assert_outcomes(passed=3)


def test_lists_that_are_not_there_are_refused(tmp_path):
    with pytest.raises(BadFile, match="is not a folder"):
        replace_op_test("op_test", tmp_path / "white_list")
