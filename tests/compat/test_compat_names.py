"""The helpers and methods of Paddle's newest tests, and the names that optest lacks."""

import re
import runpy
import sys
import unittest

import numpy as np
import paddle
import pytest

from optest import compat
from optest.compat.missing import MissingName
from optest.compat.module import op_test_module
from tests.support.builds import as_plug_in, built
from tests.support.harness import PADDLE_3, normal, run, tanh_case, wrap
from tests.support.in_tree import PRODUCT, X, in_tree

CPU = paddle.CPUPlace()


def test_device_helpers_on_a_cpu_build():
    assert (compat.get_device(), compat.get_devices()) == ("cpu", ["cpu"])
    assert compat.get_cuda_version() == -1
    assert compat.check_cudnn_version_and_compute_capability(8100, 8) is False


ON_A_DEVICE = """
import numpy as np
import paddle
from op_test import *

class Test(OpTest):
    def test_helpers(self):
        paddle.set_device("cpu")
        self.assertEqual((get_device(), get_devices()), ("toy_npu", ["cpu", "toy_npu"]))
        self.assertTrue(check_cudnn_version_and_compute_capability(8100, 8))
        self.assertGreater(get_cuda_version(), 12000)

    def compare_places(self, op_type):
        x = np.random.rand(10, 12).astype("float32")
        self.op_type, self.inputs, self.outputs = op_type, {"X": x}, {"Out": x}
        cpu, device = (self._get_gradient(["X"], place, "Out", set()) for place in get_places())
        self._assert_is_close(cpu, device, ["X"], 0.005, "between places")

    def test_right(self): self.compare_places("tanh")
    def test_wrong(self): self.compare_places("sigmoid")
    def test_no_gradient_kernel(self): self.compare_places("exp")
"""


@pytest.mark.skipif(not PADDLE_3, reason="the plug-in is written against the headers of Paddle 3.3")
def test_vendors_test_on_a_device(project, pytestconfig, monkeypatch):
    monkeypatch.setenv("CUSTOM_DEVICE_ROOT", str(built(pytestconfig, "toy_npu.cc", as_plug_in)))
    project.write("test_file.py", ON_A_DEVICE)
    result = project.pytest("--optest-compat")
    result.assert_outcomes(passed=2, failed=1, skipped=1)
    result.stdout.fnmatch_lines(["*between places: the gradient of X differs*", "*::test_wrong*"])


def gradient_against(expected, *more):
    def test(case):
        got = case._get_gradient(["X"], CPU, "Out", set(), *more)
        case._assert_is_close([expected], got, ["X"], 1e-6, "on the CPU")

    return in_tree(test, **tanh_case())


def test_gradient_is_of_the_mean_or_for_the_given_cotangent():
    slope, cotangent = 1 - np.tanh(X) ** 2, normal(4, 5, seed=1)
    assert gradient_against(slope / X.size).outcome == "passed"
    assert gradient_against(slope * cotangent, [cotangent]).outcome == "passed"
    ran = gradient_against(slope / X.size * 1.0001)
    assert ran.outcome == "failed"
    assert "on the CPU: the gradient of X differs in 20 of 20 elements" in ran.message


def test_gradients_come_in_the_order_asked_for_and_are_no_comparison():
    got, case = [], PRODUCT | {"inputs": {"X": X, "Y": 2 * X}}
    ran = in_tree(lambda test: got.extend(test._get_gradient(["Y", "X"], CPU, "Out", None)), **case)
    np.testing.assert_allclose(got, [X / X.size, 2 * X / X.size])
    assert ran.outcome == "skipped"


def test_gradient_without_a_kernel_is_skipped():
    half = X.astype(np.float16)
    case = {"op_type": "softmax", "inputs": {"X": half}, "outputs": {"Out": half}}
    ran = in_tree(lambda test: test._get_gradient(["X"], CPU, "Out", None), **case)
    assert (ran.outcome, "no float16 kernel" in ran.message) == ("skipped", True)


BITS = compat.convert_float_to_uint16


@pytest.mark.parametrize(
    ("dtype", "expected", "got", "outcome"),
    [
        (np.float32, [[2.0]], [[2.01]], "passed"),
        (np.float32, [[2.0]], [[2.03]], "failed"),
        (np.float32, [1e-4], [5e-3], "passed"),  # for a small value the tolerance is absolute
        (np.float64, [1e-4], [5e-3], "failed"),
        (np.float64, [0.0], [5e-6], "passed"),
        (np.uint16, [BITS([1.0])], [BITS([1.008])], "passed"),
        (np.uint16, [BITS([1.0])], [BITS([1.5])], "failed"),  # their bits differ by 0.4%
        (np.float32, [np.nan], [np.nan], "failed"),
        (np.float32, [np.inf], [1.0], "failed"),
        (np.float32, [[1.0, 1.0]], [[1.0]], "failed"),
        (np.float32, [1.0, 1.0], [1.0], "failed"),
        (np.float32, [1.0, 1.0], [1.0, 2.0], "failed"),  # though only the first has a name
        (np.float32, [], [], "error"),
    ],
)
def test_assert_is_close_alone_decides_a_test(dtype, expected, got, outcome):
    ran = in_tree(lambda case: case._assert_is_close(expected, got, ["X"], 0.01, ""), dtype=dtype)
    assert ran.outcome == outcome, ran.message


def test_dtypes_are_inferred_by_precedence():
    case = compat.OpTest()
    inputs = {"I": np.arange(2), "X": [("a", np.ones(2, "float16")), ("b", (X[0], [[5]]))]}
    case.infer_dtype_from_inputs_outputs(inputs, {"Out": BITS(X), "Mask": X > 0})
    assert (case.dtype, case.output_dtype) == (np.float64, np.uint16)
    case.infer_dtype_from_inputs_outputs({}, {})
    assert (case.dtype, compat.OpTest.dtype) == (np.float64, None)


SUM = {"op_type": "elementwise_add", "inputs": {"X": X, "Y": X}, "outputs": {"Out": 2 * X}}


def in_place(case=SUM, **keywords):
    return in_tree(lambda test: test.check_inplace_output_with_place(CPU, **keywords), **case)


def test_in_place_check_compares_the_pass_on_with_the_pass_off(monkeypatch):
    def spoilt_by_the_pass(real, case):
        with monkeypatch.context() as patch:
            if case.reuse_buffers:
                moved = {"X": type(case.inputs.values["X"])(X + 1e-6)}
                patch.setitem(vars(case), "inputs", case.inputs.with_values(moved))
            return real(case)

    ran = in_place()
    assert (ran.outcome, {record.check for record in ran.records}) == ("passed", {"inplace"})
    for path in ("legacy", "pir"):
        wrap(monkeypatch, path, "forward", spoilt_by_the_pass)
    ran = in_place()
    assert ran.outcome == "failed"
    assert "Out differs from the run without the in-place pass" in ran.message
    assert in_place(inplace_atol=1e-5).outcome == "passed"


def test_in_place_check_does_not_pass_if_nothing_ran_in_place():
    total = {"op_type": "mean", "inputs": {"X": X}, "outputs": {"Out": X.mean()}}
    assert in_place(total).outcome == "skipped"
    assert in_place(SUM | {"no_need_check_inplace": True}).outcome == "skipped"
    assert in_place(SUM | {"inputs": {"X": X, "Y": X.T}}).outcome == "failed"


def test_xpu_op_test_is_refused():
    base = type("XPUOpTest", (compat.OpTest,), {})
    ran = run(lambda case: case.check_output(), base=base, **tanh_case())
    assert (ran.outcome, "optest does not support XPUOpTest" in ran.message) == ("error", True)


# Each test or class with "uses" in its name must fail, and every other must pass.
USES = """
import unittest
import op_test
from op_test import OpTest, _private, absent, absent as test_alias

PLACE = absent()
IS_NEW = absent.version()[0] >= 3

@absent("why")
def helper(): pass

def is_able(): return not absent()

class Test(unittest.TestCase):
    def test_fine(self): self.assertEqual(op_test.get_device(), "cpu")
    def test_uses_call(self): absent()
    def test_uses_attribute(self): self.assertIsNotNone(op_test.absent.size)
    def test_uses_result(self): self.assertNotEqual(PLACE, 1)
    def test_uses_helper(self): helper()
    def test_uses_context(self):
        with absent: pass
    def test_uses_and_expects_an_error(self): self.assertRaises(Exception, absent)
    def test_uses_and_skips(self):
        try: absent()
        except: self.skipTest("no device")
    @unittest.expectedFailure
    def test_uses_and_expects_to_fail(self): absent()
    @absent
    def test_uses_decorator(self): pass
    @unittest.skipIf(not IS_NEW, "old")
    def test_uses_skip(self): pass
    @unittest.skipIf(False and absent(), "never asked")
    def test_short_circuit(self): pass

@absent(reason="why")
class Decorated_uses(unittest.TestCase):
    def test(self): pass

@unittest.skipIf(
    not absent(8100, 8), "old"
)
class Skipped_uses(OpTest):
    def test(self): pass

class Child_uses(Skipped_uses): pass

@unittest.skipUnless(is_able(), "old")
class NotSkipped_uses(unittest.TestCase):
    def test(self): pass

class Derived_uses(absent):
    def test(self): pass

class AllInherited_uses(absent): pass

class Mixed_uses(unittest.TestCase, absent):
    def test(self): pass

class SetUp_uses(OpTest):
    def setUp(self): absent()
    def test(self): pass

def make(name):
    @unittest.skipIf(absent() < 11040, "old")
    class Made(unittest.TestCase):
        def test(self): pass
    Made.__name__ = Made.__qualname__ = name
    globals()[name] = Made

make("Made_uses")
"""
FAILING, PASSING = 19, 2
MESSAGE = "optest's op_test has no 'absent'"


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Imports a test file, and runs it with unittest."""
    monkeypatch.setitem(sys.modules, "op_test", op_test_module())

    def run_file(text):
        (file := tmp_path / "test_file.py").write_text(text)
        members = runpy.run_path(str(file), run_name=tmp_path.name).values()
        classes = [each for each in members if isinstance(each, type)]
        suites = map(unittest.TestLoader().loadTestsFromTestCase, classes)
        return unittest.TestSuite(suites).run(unittest.TestResult())

    return run_file


def test_missing_name_costs_the_tests_that_use_it(load):
    result = load(USES)
    assert [test for test, text in result.errors if "uses" not in test.id().split(".", 1)[1]] == []
    assert all(MESSAGE in text for _, text in result.errors)
    assert (len(result.errors), result.testsRun) == (FAILING, FAILING + PASSING)
    assert result.skipped == result.failures == result.expectedFailures == []


def test_missing_name_costs_the_same_tests_under_pytest(project):
    project.write("test_file.py", USES)
    result = project.pytest("--optest-compat")
    result.assert_outcomes(failed=9, errors=FAILING - 9, passed=PASSING)
    failed = [line for line in project.results("test") if "uses" in line["test"]]
    assert [MESSAGE in str(line) for line in failed] == [True] * FAILING


STAR = """
import unittest
from op_test import *

class Test(unittest.TestCase):
    def test_fine(self): self.assertEqual(len(get_devices()), 1)
    @absent
    def test_uses(self): pass
"""


def test_star_import_brings_the_missing_names_too(load):
    result = load(STAR)
    ((test, text),) = result.errors
    assert (result.testsRun, test._testMethodName, MESSAGE in text) == (2, "test_uses", True)


@pytest.mark.parametrize("line", ["absent()", "if absent(): pass", "IS_OLD = not absent()"])
def test_use_that_may_concern_any_test_fails_the_file(load, line):
    with pytest.raises(MissingName, match=re.escape(MESSAGE)):
        load(f"from op_test import absent\n{line}")


def test_probes_find_nothing():
    module = op_test_module()
    assert not any(hasattr(module, name) for name in ("__path__", "__wrapped__"))
    assert not any(hasattr(module.absent, name) for name in ("__test__", "_is_coroutine"))
    assert not hasattr(compat, "absent")


CATCHES = """
import unittest
import pytest
from op_test import absent

class TestSetUpClass(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        try: absent()
        except Exception: pass
    def test_uses(self): pass

class TestOther(unittest.TestCase):
    def test_fine(self): pass

def test_uses_and_expects_an_error():
    with pytest.raises(Exception): absent()

def test_uses_and_skips():
    try: absent()
    except Exception: pytest.skip("no device")

def test_fine(): pass
"""


def test_a_missing_name_cannot_be_caught_in_a_class_setup_or_a_function(project):
    project.write("test_file.py", CATCHES)
    result = project.pytest("--optest-compat")
    result.assert_outcomes(passed=2, failed=3)
    assert "test_fine" not in result.stdout.str()


@pytest.mark.parametrize(("factor", "strict"), [(1.001, True), (-1, False), (0, True)])
def test_a_small_wrong_gradient_that_paddle_lets_through_is_a_finding(factor, strict):
    small = np.full(1000, 5e-4, "float32")

    def test(case):
        case._assert_is_close([small], [small * factor], ["X"], 0.005, "")

    ran, is_wrong = in_tree(test, strict, op_type="tanh"), factor < 1
    assert [each.finding for each in ran.records] == ["gradient under the tolerance"] * is_wrong
    assert ran.outcome == ("failed" if is_wrong and strict else "passed")
