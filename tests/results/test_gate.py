"""Each reason for which `optest gate` fails, and the runs in which it must keep quiet."""

import os

import pytest

from optest.defects import KNOWN_FAILURES, LIMITATIONS, NO_CHECK_LIST, WAIVERS, WHITE_LIST
from optest.inventory import Operator
from optest.records import Problem
from optest.results import lines
from tests.support.runs import check, sound

FAILURE = '[[failure]]\nop = "relu"\ncheck = "grad"\nerror = "differ"\nreason = "why"\n'
KNOWN = {"status": "known", "problems": (Problem("raised", detail="differ"),)}
OTHER_TEST = "cases/test_relu.py::Test::test_b"


def waiver(rule, op="relu"):
    return f'[[waiver]]\nop = "{op}"\nrule = "{rule}"\nreason = "why"\n'


def test_sound_run_passes(optest):
    tolerated = [check(path="translated", status=s, gating=False) for s in ("failed", "crashed")]
    assert optest.gate(sound() + tolerated) == (
        0,
        "The gate passes for Paddle 3.3.1 on cpu: 10 checks passed, 0 known.\n",
    )


@pytest.mark.parametrize(
    ("records", "run", "reason"),
    [
        ([*sound(), check(status="failed", reason="bad")], {}, "relu output failed on eager: bad"),
        ([*sound(), check(status="crashed")], {}, "relu output crashed on eager"),
        (sound(), {"tests": [lines.Tested("t", "failed", reason="typo")]}, "t: failed: typo"),
        (sound(), {"complete": False}, "incomplete: it stopped early"),
        (sound(), {"complete": None}, "run.jsonl:14: the run is incomplete: it was killed"),
        (sound(), {"collected": [OTHER_TEST]}, f"never reported: {OTHER_TEST}"),
        ([], {}, "compared nothing"),
        ([check(status=s) for s in ("off", "unchecked", "unsupported")], {}, "compared nothing"),
        ([check()], {}, "relu is differentiable, and has no float64 gradient"),
        (sound(dtype="float32"), {}, "relu is differentiable, and has no float64 gradient"),
        ([check(), check(check="grad", status="off")], {}, "has no float64 gradient"),
        ([check(), check(check="grad", dtype="float16", status="unsupported")], {}, "no float64"),
        ([*sound(), check(**KNOWN)], {}, "excused a failure of relu that these lists do not"),
        ([*sound(elements=99), *sound(dtype="float32")], {}, "on at least 100 elements"),
        (sound(exemptions=("tolerance",)), {}, "no tolerance waiver for relu"),
    ],
)
def test_reason_to_fail(optest, records, run, reason):
    status, text = optest.gate(records, **run)
    assert (status, text.count("FAIL: ")) == (1, 1)
    assert reason in text


def test_rules_are_judged_per_operator_not_per_test(optest):
    records = [check(), check(check="grad", test=OTHER_TEST), check("equal")]
    assert optest.gate(records)[0] == 0


def test_without_a_float64_kernel_the_widest_will_do(optest):
    inventory = {"relu": Operator(("float32",), gradient="kernel")}
    assert optest.gate(sound(dtype="float32"), inventory=inventory)[0] == 0
    assert optest.gate([check(dtype="float32")], inventory=inventory)[0] == 1


@pytest.mark.parametrize(
    ("rule", "needing"),
    [
        ("float64_grad", sound(dtype="float32")),
        ("small_input", sound(elements=3)),
        ("no_check_set", sound(exemptions=("no_check_set",))),
    ],
)
def test_waiver_holds_while_it_is_needed(optest, rule, needing):
    optest.lists(WAIVERS, waiver(rule))
    assert optest.gate(needing)[0] == 0
    assert f"(relu) no longer needs {rule}" in optest.gate(sound())[1]


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        (WHITE_LIST, "relu\n# a comment\ngone", "white_list:3: gone matches no operator"),
        (WHITE_LIST, "test_relu.py::Test::test_gone", "test_gone matches no operator"),
        (WAIVERS, waiver("tolerance", "gone"), "entry 1 (gone) matches no check"),
        (KNOWN_FAILURES, FAILURE.replace("relu", "gone"), "entry 1 (gone) matches no check"),
        (KNOWN_FAILURES, FAILURE + 'dtype = "int8"', "entry 1 (relu) matches no check"),
        (KNOWN_FAILURES, FAILURE, "entry 1 (relu) now passes on legacy"),
        (LIMITATIONS, FAILURE.replace("[failure", "[limitation"), "limitations.toml:1: entry 1"),
    ],
)
def test_stale_entry_fails_only_a_run_that_covers_it(optest, name, text, reason):
    optest.lists(name, text)
    status, output = optest.gate(sound())
    assert (status, reason in output) == (1, True)
    assert optest.gate(sound(), deselected=[OTHER_TEST])[0] == 0
    assert optest.gate(sound(), left_out={"cases/test_more.py": ["relu"]})[0] == 0


def test_file_about_other_operators_does_not_shield_this_one(optest):
    assert optest.gate([check()], left_out={"cases/test_more.py": []})[0] == 1
    assert optest.gate([check()], left_out={"cases/test_more.py": ["relu"]})[0] == 0
    assert optest.gate([check()], paths=("eager",))[0] == 0


@pytest.mark.parametrize("key", ['paddle = "<3"', 'place = "gpu"', "varies = true"])
def test_entry_that_this_run_cannot_refute(optest, key):
    optest.lists(KNOWN_FAILURES, FAILURE + key)
    assert optest.gate(sound())[0] == 0


def test_operator_whose_test_was_skipped_is_no_orphan(optest):
    optest.lists(WHITE_LIST, "relu\ntanh")
    optest.lists(KNOWN_FAILURES, FAILURE)
    skipped = [lines.Tested("t", "skipped", "tanh"), lines.Tested(OTHER_TEST, "skipped", "relu")]
    assert optest.gate(sound(), tests=skipped)[0] == 0


@pytest.mark.parametrize(
    ("keys", "stale"),
    [
        ("", None),
        ('paths = "pir"', None),
        ('paths = ["pir", "eager"]', "(relu) now passes on eager with"),
        (f'test = ["test_relu.py::Test::test_a", "{OTHER_TEST}"]', f"({OTHER_TEST}) now passes"),
        ('test = ["test_relu", "test_gone"]', "(test_gone) matches no check"),
    ],
)
def test_each_part_of_an_entry_is_judged_apart(optest, keys, stale):
    optest.lists(KNOWN_FAILURES, FAILURE + keys)
    records = [check(check="grad", path="pir", **KNOWN), *sound(), *sound(test=OTHER_TEST)]
    status, text = optest.gate(records)
    assert (stale in text) if stale else status == 0


@pytest.mark.parametrize(
    ("problems", "run", "reason"),
    [
        ([Problem("raised")], {}, None),
        ([Problem("shape")], {}, "known_failures.toml:1 expects kind 'raised', and this is"),
        ([], {}, "known_failures.toml:1 expects no crash"),
        ([], {"format": 1}, None),
    ],
)
def test_given_lists_must_excuse_what_the_run_excused(optest, problems, run, reason):
    optest.lists(KNOWN_FAILURES, FAILURE.replace('error = "differ"', 'kind = "raised"'))
    known = check(check="grad", status="known", problems=tuple(problems), test=OTHER_TEST)
    status, text = optest.gate([*sound(), known], **run)
    assert (status, reason is None or reason in text) == (reason is not None, True)


def test_entry_is_stale_although_another_excuses_its_check(optest):
    kinds = [FAILURE.replace('error = "differ"', f'kind = "{k}"') for k in ("raised", "shape")]
    optest.lists(KNOWN_FAILURES, "".join(kinds))
    known = check(check="grad", status="known", problems=(Problem("raised"),))
    text = optest.gate([*sound(), known])[1]
    assert (text.count("FAIL"), "toml:6: entry 2 (relu) now passes" in text) == (1, True)


def test_no_check_entry_off_the_white_list_is_a_warning(optest):
    optest.lists(WHITE_LIST, "test_relu")
    optest.lists(NO_CHECK_LIST, "relu\ntanh")
    status, text = optest.gate(sound() + sound("tanh"))
    assert (status, text.count("warning")) == (0, 1)
    assert "no_check_list:2: tanh has no effect" in text


@pytest.mark.parametrize("now", ["unchecked", "off", "unsupported", "absent"])
def test_baseline_shows_any_loss(optest, now):
    baseline = optest.results([*sound(), check("equal")], "old.jsonl", paddle="2.6.2")
    records = sound() + ([] if now == "absent" else [check("equal", status=now)])
    assert optest.gate(records)[0] == 0
    status, text = optest.gate(records, "--baseline", baseline)
    assert (status, f"equal output on eager: passed -> {now}" in text) == (1, True)
    assert optest("gate", baseline, "--baseline", optest.results(records))[0] == 0


@pytest.mark.parametrize(
    ("varies", "now", "is_lost"),
    [(True, KNOWN, False), (False, KNOWN, True), (True, {"status": "off"}, True)],
    ids=["listed in both runs", "newly listed", "no longer run"],
)
def test_failure_that_comes_and_goes_is_no_loss(optest, varies, now, is_lost):
    optest.lists(KNOWN_FAILURES, FAILURE + "varies = true")
    varying = {"check": "grad", "test": OTHER_TEST}
    old = optest.results([*sound(), check(**varying, varies=varies)], "old.jsonl")
    new = optest.results([*sound(), check(**varying, **now)], "new.jsonl")
    assert optest("gate", new, "--baseline", old)[0] == is_lost
    assert ("relu grad" in optest("diff", old, new)[1]) == is_lost
    assert ("Fixes: 1" in optest("diff", new, old)[1]) == (not varies)


@pytest.mark.parametrize(
    ("now", "blocked", "is_lost"),
    [(KNOWN, True, False), (KNOWN, False, True), ({}, True, True)],
    ids=["blocked by it", "turned off beside it", "blocked by something else"],
)
def test_failure_that_comes_and_goes_may_block_later_checks(optest, now, blocked, is_lost):
    optest.lists(KNOWN_FAILURES, FAILURE + "varies = true")
    plain = {"check": "grad", "test": OTHER_TEST}
    later = plain | {"variant": "views"}
    old = optest.results([*sound(), check(**plain, varies=True), check(**later)], "old.jsonl")
    new = [*sound(), check(**plain, **now), check(**later, status="off", blocked=blocked)]
    assert optest.gate(new, "--baseline", old)[0] == is_lost


def test_baseline_must_be_another_and_a_complete_run(optest):
    killed = optest.results([], "out/old.jsonl", complete=None)
    assert "the baseline is no measure" in optest.gate(sound(), "--baseline", killed)[1]
    optest.results(sound(), "out/new.jsonl")
    assert optest("gate", "out", "--baseline", killed)[0] == 2


def test_whole_misses_no_shard(optest):
    assert optest.gate(sound(), "--whole")[0] == 0
    assert optest.gate(sound(), "--whole", left_out={"cases/test_more.py": []})[0] == 1


def test_place_without_float64_leaves_that_waiver_alone(optest):
    optest.lists(WAIVERS, waiver("float64_grad"))
    inventory = {"relu": Operator(("float32",), gradient="kernel")}
    assert optest.gate(sound(dtype="float32"), inventory=inventory)[0] == 0


def test_baseline_counts_repeated_checks(optest):
    baseline = optest.results([*sound(), check()], "old.jsonl")
    assert optest.gate(sound(), "--baseline", baseline)[0] == 1


def test_shards_are_judged_as_one_run(optest):
    optest.lists(WHITE_LIST, "relu\ngone")
    outputs, gradients = check(), check(check="grad", test=OTHER_TEST)
    first = optest.results([outputs], "shards/a.jsonl", deselected=[gradients.test])
    optest.results([gradients], "shards/b.jsonl", deselected=[outputs.test])
    assert optest("gate", first)[0] == 0
    status, text = optest("gate", "shards")
    assert (status, text.count("FAIL"), "gone matches no" in text) == (1, 1, True)


def test_shards_must_be_of_one_run(optest):
    optest.results(sound(), "out/a.jsonl", id="7")
    assert optest("gate", "out", "--run-id=7")[0] == 0
    assert "is of the run '7', and not of '8'" in optest("gate", "out", "--run-id=8")[1]
    optest.results(sound("tanh"), "out/b.jsonl", id="6")
    assert optest("gate", "out")[0] == 1
    assert optest.gate(sound(), "--run-id=7")[0] == 1


def test_shard_without_an_id_that_is_left_over(optest):
    old = optest.results(sound(), "out/a.jsonl")
    optest.results(sound("tanh"), "out/b.jsonl")
    assert optest("gate", "out", "--whole")[0] == 0
    os.utime(old, (0, old.stat().st_mtime - 30 * 86_400))
    status, text = optest("gate", "out", "--whole")
    assert (status, "a.jsonl is 30 days older" in text) == (1, True)


def test_missing_lists_folder_is_no_pass(optest):
    assert optest.gate(sound(), lists="elsewhere") == (
        2,
        "optest: there is no lists folder elsewhere. Name it with --lists\n",
    )
