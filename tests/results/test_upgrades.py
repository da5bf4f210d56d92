"""A baseline that another release of optest has made."""

import pytest

from optest.defects import KNOWN_FAILURES
from optest.inventory import Operator
from optest.results import lines
from tests.support.runs import INVENTORY, check, sound, wrong_values

TEST = {"test": "cases/test_relu.py::Test::test_b", "variant": "views"}
ENTRY = '[[failure]]\nop = "relu"\ncheck = "output"\nkind = "values"\nvaries = true\nreason = "r"'
UNSUPPORTED, KNOWN = check(status="unsupported", **TEST), wrong_values(record=TEST)
SKIPPED = {"tests": [lines.Tested(TEST["test"], "skipped")]}
FEWER_KERNELS = {"inventory": INVENTORY | {"equal": Operator(("float32",), legacy=("equal",))}}


@pytest.mark.parametrize(
    ("now", "both", "new", "is_loss"),
    [
        ([UNSUPPORTED], {}, {}, False),
        ([UNSUPPORTED], {"place": "npu"}, {}, False),
        ([check(status="unchecked", **TEST)], {}, {}, False),
        ([], {}, SKIPPED, False),
        ([KNOWN], {}, {}, False),
        ([UNSUPPORTED], {}, {"optest": "0.2.0"}, True),
        ([UNSUPPORTED], {}, {"paddle_commit": "b"}, True),
        ([UNSUPPORTED], {}, FEWER_KERNELS, True),
        ([KNOWN], {"place": "npu"}, {}, True),
        ([KNOWN], {"paddle": "0.0.0"}, {}, True),
        ([KNOWN], {"inventory": {"relu": Operator((), "custom")}}, {}, True),
        ([KNOWN.replace(status="failed", gating=False)], {}, {}, True),
        ([check(status="off", **TEST)], {}, {}, True),
        ([], {}, {}, True),
        ([], {}, SKIPPED | {"paths": ("pir",)}, True),
    ],
)
def test_only_what_optest_can_have_done_is_no_loss(optest, now, both, new, is_loss):
    optest.lists(KNOWN_FAILURES, ENTRY)
    old = optest.results([*sound(), check(**TEST)], "old.jsonl", optest="0.2.0", **both)
    results = optest.results([*sound(), *now], **{"optest": "0.3.0"} | both | new)
    status, text = optest("gate", results, "--baseline", old)
    assert (status, "no longer does" in text) == (is_loss, is_loss)
    for said in (text, optest("diff", old, results)[1]):
        assert ("from optest 0.2.0 to 0.3.0" in said) != is_loss
        assert ("run the old Paddle again" in said) == bool({"paddle_commit", "inventory"} & {*new})


@pytest.mark.parametrize(("deselected", "is_loss"), [([], False), ([TEST["test"]], True)])
def test_release_may_drop_a_test_of_its_own_suite(optest, deselected, is_loss):
    old = optest.results([*sound(), check(**TEST)], "old.jsonl", optest="0.2.0", shipped=True)
    new = optest.results(sound(), optest="0.3.0", shipped=True, deselected=deselected)
    assert ("No longer compared: none" in optest("diff", old, new)[1]) != is_loss


@pytest.mark.parametrize(
    ("before", "is_regression"),
    [
        ({"status": "unsupported"}, True),
        ({"status": "known", "defects": ("old",)}, True),
        ({"status": "known", "defects": ("new",)}, False),
        ({"status": "off", "blocked": True}, False),
    ],
)
def test_defect_that_the_old_build_did_not_have_is_a_regression(optest, before, is_regression):
    now = wrong_values().replace(defects=("new",))
    then = (now if before["status"] == "known" else check()).replace(**before)
    old = optest.results([then], "old.jsonl", paddle="3.2.2")
    status, text = optest("diff", old, optest.results([now]))
    assert (status, "Regressions: none" not in text) == (int(is_regression), is_regression), text
