"""A sweep's failure is shrunk, and its script is short, and says what is special about the call."""

import re
from dataclasses import replace

import numpy as np
import pytest

from optest.generate.witness import read, written
from optest.records import Problem, Record
from optest.repro.header import VARIES
from optest.repro.own_code import OwnCode
from optest.repro.sweeps import script_of, smallest
from optest.repro.trial import try_draft
from optest.settings import Settings
from optest.spec.registry import Registry
from tests.support.commands import optest_in, run_in

CASE = """
import os
import paddle
from optest import OpSweep


def scaled(x, weight):
    if os.environ["FAULT"] and weight.stop_gradient and not x.stop_gradient:
        return (x * weight).detach() + x - x.detach()  # as if the weight were 1
    return x * weight


class TestScaled(OpSweep):
    python_api, edges, dtypes = scaled, False, ["float64"]
    samples = [{"x": (10, 12), "weight": (10, 12)}]

    def reference(x, weight):
        return x * weight
"""


def test_repro_shrinks_a_sweep_and_says_what_is_frozen(project, monkeypatch):
    project.write("test_scaled.py", CASE)
    monkeypatch.setenv("FAULT", "yes")
    project.pytest("--optest-paths=eager")
    optest_in(project.path, "lists", "accept", ".optest", "--reason", "Its coding: is planted.")
    project.pytest("--optest-paths=eager")
    assert optest_in(project.path, "repro", ".optest", "-o", "scripts").returncode == 0
    (script,) = (project.path / "scripts").glob("*.py")
    text = script.read_text()
    assert text.startswith("# Its coding : is planted.\n") and "weight is frozen." in text
    assert len(text.splitlines()) <= 30 and "np.array([2.0])" in text, text
    assert not re.search(r"np\.array\(.*\.\d{3}|seed|set_device", text), text
    ran = run_in(project.path, script)
    assert (ran.returncode, "Not equal to tolerance" in ran.stderr) == (1, True)
    monkeypatch.setenv("FAULT", "")
    assert run_in(project.path, script).returncode == 0


@pytest.fixture
def wrong_above_ten():
    """The reference departs from Paddle there, which is the same to a check."""
    entry = next(each for each in Registry().entries("abs") if each.name == "TestAbs")
    spec = replace(entry.spec, reference=lambda x: np.minimum(abs(x), 10))
    subject = "test", "abs", "abs", "output", "eager", "cpu", "float64", ""
    wanted = Record(*subject, "failed", True, "", problems=(Problem("values", "Out"),))
    return replace(entry, spec=spec), read(spec, "TestAbs(X=array([0.3, 123.456, -2.1]))"), wanted


def test_smallest_item_and_its_script_need_no_pytest(wrong_above_ten):
    entry, item, wanted = wrong_above_ten
    item, record = smallest(entry, item, wanted.replace(varies=True), Settings())
    assert written(entry.spec, item) == "TestAbs(X=array([100.0]), item=dict(aim='output'))"
    draft, trouble = script_of(
        entry, item, record.replace(status="known", reason="A reason."), Settings()
    )
    assert not trouble and try_draft(draft).shows(draft)
    assert draft.text.startswith("# A reason.\n") and "out = paddle.abs(x)\n" in draft.text
    assert VARIES in draft.text.replace("\n#", "") and "is gone" not in draft.text


def test_candidate_that_fails_in_another_way_is_not_kept(wrong_above_ten):
    entry, item, wanted = wrong_above_ten
    other = wanted.replace(problems=(Problem("shape", "Out"),))
    assert smallest(entry, item, other, Settings()) is None


def test_function_of_the_suite_is_copied_with_all_that_it_needs():
    entries = [each for each in Registry().entries("matmul_plus") if each.name == "TestMatmulPlus"]
    own = OwnCode(entries[0].module, "", "", None)
    name, blocks = own.source_of(entries[0].spec.api.function)
    paddle = pytest.importorskip("paddle")
    exec("\n".join(blocks), scope := {"paddle": paddle, "np": np})
    one = paddle.ones([1, 1])
    assert scope[name](one, one, -3 * one, activation="relu").item() == 0
    assert "sys.path" not in "".join(blocks)
