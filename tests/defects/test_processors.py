"""Entries that depend on the processor, and runs on two kinds of it."""

import pytest

from optest.defects import KNOWN_FAILURES
from optest.inventory import ABILITIES
from optest.runtime import inventory
from tests.support.runs import check, sound, wrong_values

OLD, NEW = ("avx2",), ABILITIES
ENTRY = '[[failure]]\nop = "relu"\ncheck = "output"\nvariant = "v"\nkind = "values"\nreason = "r"\n'
LACKS = ENTRY + 'cpu_lacks = "bfloat16"\n'
PASSED, BLOCKED = check(variant="v"), check(variant="w", status="off", blocked=True)
KNOWN = wrong_values(record={"variant": "v", "abilities": ("bfloat16",)})
FAILED = KNOWN.replace(status="failed", abilities=())
CASE = """
import numpy as np
from optest import OpTest

class Sin(OpTest):
    def test_it(self):
        x = np.linspace(0, 1, 100)
        self.op_type, self.inputs, self.outputs = "sin", {"X": x}, {"Out": np.cos(x)}
        self.check_output()
        self.check_grad(["X"], "Out")
"""


@pytest.mark.parametrize(
    ("limit", "expected"), [("", NEW), ("AVX512_CORE", NEW), ("avx2_vnni", OLD), ("SSE41", ())]
)
def test_abilities_follow_the_limit_of_onednn(monkeypatch, limit, expected):
    monkeypatch.delenv("DNNL_MAX_CPU_ISA", raising=False)
    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", limit)
    for question in ("supports_int8", "supports_bfloat16"):
        monkeypatch.setattr(inventory.core, question, lambda: True)
    assert inventory.cpu_abilities() == expected


@pytest.mark.parametrize(("key", "status"), [("cpu_lacks", "known"), ("cpu_has", "failed")])
def test_run_applies_only_the_entries_of_its_processor(project, monkeypatch, key, status):
    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", "AVX2")
    entry = ENTRY.replace("relu", "sin").replace('"v"', '""')
    project.write(f"white_lists/{KNOWN_FAILURES}", f'{entry}{key} = "bfloat16"')
    project.write("test_sin.py", CASE)
    project.pytest("--optest-paths=eager")
    assert set(project.results("run")[0]["cpu"]) <= {"avx2"}
    plain = [c for c in project.results("check") if c["path"] == "eager" and not c["variant"]]
    found = {c["check"]: (c["status"], c["abilities"]) for c in plain}
    assert found["output"] == (status, ["bfloat16"] * (status == "known"))
    assert status == "failed" or found["grad"] == ("off", ["bfloat16"])


@pytest.mark.parametrize(
    ("record", "cpu", "reason"),
    [
        (PASSED, OLD, "now passes"),
        (PASSED, NEW, None),
        (PASSED, None, None),
        (KNOWN, OLD, None),
        (KNOWN, NEW, "that these lists do not"),
        (KNOWN, None, None),
    ],
)
def test_gate_judges_an_entry_only_on_its_processor(optest, record, cpu, reason):
    optest.lists(KNOWN_FAILURES, LACKS)
    status, text = optest.gate([*sound(), record], cpu=cpu)
    assert (status, reason is None or reason in text) == (reason is not None, True)


def test_each_shard_has_its_own_processor(optest):
    optest.lists(KNOWN_FAILURES, LACKS)
    other = {"test": "cases/test_relu.py::Test::test_b"}
    first = optest.results([*sound(), PASSED], "1.jsonl", cpu=NEW)
    assert optest("gate", first, optest.results([KNOWN.replace(**other)], cpu=OLD))[0] == 0
    first = optest.results([*sound(), KNOWN], "1.jsonl", cpu=OLD)
    second = optest.results([FAILED.replace(**other)], cpu=NEW)
    assert (
        "New rules: 1."
        in optest("lists", "accept", first, second, "--lists=white_lists", "--reason=r")[1]
    )


@pytest.mark.parametrize(
    ("before", "now", "is_loss"),
    [
        (NEW, KNOWN, False),
        (OLD, KNOWN, True),
        ((), KNOWN, True),
        (None, KNOWN, True),
        (NEW, FAILED, True),
    ],
)
def test_only_the_ability_of_the_entry_explains_a_lost_pass(optest, before, now, is_loss):
    optest.lists(KNOWN_FAILURES, LACKS)
    old = optest.results([*sound(), PASSED, check(variant="w")], "old.jsonl", cpu=before)
    new = optest.results([*sound(), now, BLOCKED.replace(abilities=now.abilities)], cpu=OLD)
    for command in (["gate", new, "--baseline", old], ["diff", old, new]):
        status, text = optest(*command)
        assert (status, "two processors" in text) == (is_loss, not is_loss)


@pytest.mark.parametrize(
    ("keys", "message"),
    [('cpu_has = "avx521"', "avx512"), ('cpu_has = "avx2"\ncpu_lacks = ["avx2"]', "both has and")],
)
def test_impossible_processor_is_refused(optest, keys, message):
    optest.lists(KNOWN_FAILURES, ENTRY + keys)
    status, text = optest("lists", "check")
    assert (status, message in text) == (2, True)
