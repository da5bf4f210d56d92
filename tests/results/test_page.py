"""The HTML report, in a real browser."""

import os
import random
import re
import shlex
import subprocess
import sys
from itertools import product
from pathlib import Path

import pytest
from selenium.webdriver import ActionChains, Keys

from optest.engine.paths import path_names
from optest.inventory import Operator
from optest.records import Problem
from optest.results import lines
from optest.results.findings import PASSES_TODAY
from optest.summaries import CallSummary, TensorSummary
from tests.support.browser import Page, opened_browser
from tests.support.crashing import CASES, KNOWN, SEGFAULT
from tests.support.runs import FLOATS, INVENTORY, check, sound, wrong_values

MARKUP = "</script><img src=x onerror=\"document.title='run'\"><!-- $data"
PHONE = 360, 640
DEFECTS = """[[defect]]
name = "is-off"
reason = "The result is a little off."
reach = "public"
workaround = "Use float32."
issue = "https://example.com/7"
check = "output"
rules = [
  { op = "relu", kind = "values", sometimes = true },
  { op = "tanh", kind = "crashed", paths = "pir" },
  { op = "relu", kind = "raised", paddle = "<3" },
]
"""
NAMESAKES = INVENTORY | {
    "sum": Operator(FLOATS, legacy=("reduce_sum",)),
    "add_n": Operator(FLOATS, legacy=("sum",)),
    "cumsum": Operator(FLOATS, legacy=("cumsum",)),
    "matmul": Operator(FLOATS, legacy=("matmul_v2",)),
    "legacy_matmul": Operator(FLOATS, legacy=("matmul",)),
    "determinant": Operator(FLOATS, legacy=("determinant",)),
}
TEST_B = "cases/test_relu.py::Test::test_b"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with opened_browser(tmp_path_factory.mktemp("profile")) as opened:
        yield opened


@pytest.fixture
def page(browser, optest):
    yield Page(browser, optest)
    assert browser.get_log("browser") == []


def mixed(optest):
    """It passes the gate. One defect is wrong in relu and kills tanh, and max does not gate."""
    optest.lists("known_failures.toml", DEFECTS)
    records = [*sound(), *sound("tanh"), *sound("max"), check("api.take", kernel="")]
    records += [wrong_values(record={"test": TEST_B, "defects": ("is-off",)})]
    records += [check("tanh", path="pir", status="known", reason="not run", defects=("is-off",))]
    return [*records, wrong_values("max", "failed", record={"path": "translated", "gating": False})]


# Each filter against the records. What a filter should give is worked out here, from them alone.

KINDS = {  # worst first
    "new crash": {"status": "crashed"},
    "failed": {"status": "failed"},
    "known crash": {"status": "known", "problems": ()},
    "crash, not gating": {"status": "crashed", "gating": False},
    "known": {"status": "known"},
    "not gating": {"status": "failed", "gating": False},
    "passed": {"status": "passed"},
    "unchecked": {"status": "unchecked"},
    "limitation": {"status": "off", "limitation": True},
    "off": {"status": "off"},
    "unsupported": {"status": "unsupported"},
}
ORDER = [*list(KINDS)[:6], "partly passed", *list(KINDS)[6:10], "never tested", "unsupported"]
WRONG_KINDS = ORDER[:6]
CHECKS, PATHS = ("output", "grad"), ("legacy", "pir", "eager")
WHERE = [
    dict(zip(("check", "path", "dtype"), each, strict=True))
    for each in product(("", *CHECKS), ("", *PATHS), ("", *FLOATS))
]
# Sets each control as a reader would, and reads what the page then shows.
WITH_EACH_FILTER = """
const [settings, selector, inner] = arguments;
return settings.map((filters) => {
  const form = document.querySelector("form");
  for (const [name, value] of Object.entries(filters)) form.elements[name].value = value;
  form.querySelector("select").dispatchEvent(new Event("change", { bubbles: true }));
  return [...document.querySelectorAll(selector)].map((line) =>
    [...line.querySelectorAll(inner)].map((each) => each.textContent));
});"""


class DrawnRun:
    """Forty operators with results of every kind. Some have none, and many have only good ones."""

    def __init__(self):
        rng = random.Random(0)
        self.ops = [f"op{number:02}" for number in range(40)]
        self.kinds = {}
        for number, op in enumerate(self.ops[4:]):
            choices = [rng.choice(list(KINDS)), list(KINDS)[number % len(KINDS)]][number % 3 > 0 :]
            choices += ["passed"] * rng.choice([0, 3, 12])
            share = rng.choice([0.2, 0.6, 1])
            for name, path, dtype, test in product(CHECKS, PATHS, FLOATS, "ab"):
                if rng.random() < share:
                    self._add(op, name, path, dtype, test, rng.choice(choices))
        operator = Operator(FLOATS, legacy=("old",), gradient="kernel")
        self.inventory = dict.fromkeys(self.ops, operator)

    def _add(self, op, name, path, dtype, test, kind):
        fields = {"dtype": dtype, "test": f"t.py::{op}[{test}-{dtype}]"}
        if kind in ("failed", "known", "not gating", "limitation"):
            fields["problems"] = (Problem("raised", detail=f"raised Error: way {test}"),)
        if kind in ("known", "known crash", "limitation"):
            fields["defects"] = (f"{kind.split()[0]}-{test}",)  # one defect is wrong and crashes
        self.kinds[check(op, name, path, **fields | KINDS[kind])] = kind

    def among(self, op, **where):
        asked = {"op": op, **where}.items()
        return [r for r in self.kinds if all(v in ("", getattr(r, key)) for key, v in asked)]

    def worst_kind(self, records):
        return min(map(self.kinds.get, records), key=ORDER.index, default="never tested")

    def under_a_heading(self, op, **where):
        """None if there is no result."""
        if not (records := self.among(op, **where)):
            return None
        dtypes = [where["dtype"]] if where["dtype"] else FLOATS
        by_dtype = {self.worst_kind(r for r in records if r.dtype == d) for d in dtypes}
        cells = {
            self.worst_kind(r for r in records if (r.path, r.dtype) == pair)
            for pair in product(PATHS, FLOATS)
        }
        has_a_gap = by_dtype - {"passed", "unsupported"} or cells & {"unchecked", "limitation"}
        worst = self.worst_kind(records)
        return "partly passed" if worst == "passed" and has_a_gap else worst

    def worst(self, op, **where):
        key, headings = ("path", PATHS) if where["check"] else ("check", CHECKS)
        asked = (each for each in headings if where[key] in ("", each))
        states = {self.under_a_heading(op, **where | {key: each}) for each in asked} - {None}
        worst = min(states, key=ORDER.index, default="never tested")
        return (
            "partly passed" if worst == "passed" and states & {"unchecked", "limitation"} else worst
        )

    def crashes(self, records):
        return [each for each in records if "crash" in self.kinds[each]]


@pytest.fixture
def drawn(page):
    run = DrawnRun()
    page.of(list(run.kinds), inventory=run.inventory, lists="elsewhere")
    return run


def test_worst_result_keeps_the_operators_that_the_records_imply(page, drawn):
    page.go("operators")
    whole = [where | {"state": ""} for where in WHERE]
    worsts = [{op: drawn.worst(op, **where) for op in drawn.ops} for where in WHERE]
    shown = page.script(WITH_EACH_FILTER, whole, "tbody tr", "a, td:first-of-type .word")
    assert list(map(dict, shown)) == worsts
    assert {state for each in worsts for state in each.values()} == set(ORDER)

    settings, expected = [], []
    for where, worst in list(zip(WHERE, worsts, strict=True))[::5]:
        for state in ORDER:
            settings.append(where | {"state": state})
            expected.append([op for op in drawn.ops if worst[op] == state])
        settings.append(where | {"state": "crashed"})
        expected.append([op for op in drawn.ops if drawn.crashes(drawn.among(op, **where))])
    shown = page.script(WITH_EACH_FILTER, settings, "tbody tr", "a")
    assert [sorted(name for (name,) in rows) for rows in shown] == expected


def test_filters_about_two_paths_keep_the_operators_that_the_records_imply(page, drawn):
    def is_compared(op, path, where):
        return any(
            drawn.kinds[r] in (*WRONG_KINDS, "passed") for r in drawn.among(op, path=path, **where)
        )

    def differs(op, right, wrong, where):
        bad = (r for r in drawn.among(op, path=wrong, **where) if drawn.kinds[r] in WRONG_KINDS)
        good = [(r.test, r.check) for r in drawn.among(op, path=right) if r.status == "passed"]
        return any(not right or (r.test, r.check) in good for r in bad)

    settings, expected = [], []
    for name, dtype, right, other in product(
        ("", "grad"), ("", "float32"), ("", "legacy"), PATHS[1:]
    ):
        where = {"check": name, "dtype": dtype}
        settings.append(where | {"right": right, "wrong": other, "missing": ""})
        expected.append([op for op in drawn.ops if differs(op, right, other, where)])
        settings.append(where | {"right": right, "wrong": "", "missing": other})
        present = (op for op in drawn.ops if not right or is_compared(op, right, where))
        expected.append([op for op in present if not is_compared(op, other, where)])
    page.go("operators")
    shown = page.script(WITH_EACH_FILTER, settings, "tbody tr", "a")
    assert [sorted(name for (name,) in rows) for rows in shown] == expected
    assert len(set(map(tuple, expected))) > 20  # so the filters do tell operators apart


def test_each_cause_shows_the_failures_that_the_filters_imply(page, drawn):
    def cause_of(record):
        if record.defects:
            return record.defects[0], True
        return (
            f"Error: way {record.test[11]}" if record.problems else f"{record.op}: crash"
        ), record.gating

    def causes(operator, state, **where):
        records = drawn.among(operator, **where)
        records = [r for r in records if drawn.kinds[r] in (*WRONG_KINDS, "limitation")]
        records = drawn.crashes(records) if state == "crashed" else records
        for cause in set(map(cause_of, records)):
            its = [each for each in records if cause_of(each) == cause]
            if state in ("", "crashed", drawn.worst_kind(its)):
                yield drawn.worst_kind(its), cause[0], len({each.test for each in its})

    # A gradient that fails with its output counts as that failure, which `test_causes` is about.
    drawn.kinds = {r: k for r, k in drawn.kinds.items() if not (r.check == "grad" and r.is_failure)}
    page.of(list(drawn.kinds), inventory=drawn.inventory, lists="elsewhere")
    states = ("", "crashed", *WRONG_KINDS, "limitation")
    settings = [
        where | {"state": state, "operator": ""} for where, state in product(WHERE[::5], states)
    ]
    failing = sorted({r.op for r in drawn.kinds if drawn.kinds[r] in WRONG_KINDS})
    settings += [WHERE[0] | {"state": s, "operator": op} for op in failing for s in states[:2]]
    page.go("causes")
    shown = page.script(WITH_EACH_FILTER, settings, ".cause > summary", ".word, .name, small")
    for filters, rows in zip(settings, shown, strict=True):
        found = [(state, name, int(extent.split()[0])) for state, name, extent in rows]
        assert sorted(found) == sorted(causes(**filters)), filters


def test_every_count_leads_to_as_many_rows(page, optest):
    passes = {"passes": ("fc_fuse_pass", "other_fuse_pass"), "functions": {"take": "", "cov": ""}}
    page.of([*mixed(optest), check(path="predictor", passes=("fc_fuse_pass",))], **passes)
    counts = [(each.text, each.get_attribute("hash")) for each in page.all("a.count")]
    follow = """location.hash = arguments[0]; draw();
        return [document.querySelectorAll("tbody tr, .cause").length,
                parseInt(document.getElementById("count").textContent)]"""
    assert len(counts) > 40
    for label, address in counts:
        assert page.script(follow, address) == [int(label.split()[0])] * 2, label
    expected = {"4 in all", "3 covered forward", "1 without a case", "1 known crash"}
    assert expected | {"1 right on legacy, wrong on translated"} <= {label for label, _ in counts}
    page.go("list", name="fusion passes")
    assert page.texts("tbody tr") == ["fc_fuse_pass passed", "other_fuse_pass never matched"]


# The verdict


def test_the_verdict_is_on_top_and_only_a_failing_run_is_red(page, optest):
    page.of(mixed(optest), paddle_commit="abc123")
    assert page.find("#verdict").text == "The gate passes."
    assert "abc123" in page.find("#facts").text
    assert not page.all(".failed, .new-crash, .fails")
    page.of([*mixed(optest), check("equal", status="failed", reason="is wrong")], complete=False)
    assert page.all(".fails") and page.all(".failed")
    assert all(each in page.find("#reasons").text for each in ("is wrong", "incomplete"))


def test_a_report_without_the_lists_says_that_it_has_no_verdict(page):
    page.of(sound(), lists="elsewhere")
    assert "not asked: there is no lists folder elsewhere" in page.find("#verdict").text
    assert not page.all(".passes")


def test_the_verdict_and_the_changes_link_to_the_modern_name_and_the_failure(page, optest):
    old = optest.results([check("sum", kernel="add_n")], "old.jsonl", inventory=NAMESAKES)
    failed = wrong_values("sum", "failed", record={"kernel": "add_n"})
    page.of([failed], "--baseline", old, inventory=NAMESAKES)
    assert page.texts("#reasons pre a") == ["add_n (sum)"] * 2  # it fails, and it is a loss
    for view in ("overview", "changes"):
        page.go(view)
        page.follow("add_n (sum)")
        assert page.find("h2").text == "add_n"
        page.back()
        page.follow("Show the failure")
        assert page.causes == [("failed", "add_n output: small errors")]


# Causes


def test_an_operator_gets_only_its_own_part_of_a_shared_defect(page, optest):
    page.of([*mixed(optest), wrong_values("equal", "failed")])
    page.go("causes")
    assert [state for state, _ in page.causes] == ["failed", "known crash", "not gating"]
    for view, filters in (("operator", {"name": "relu"}), ("causes", {"search": "paddle.relu"})):
        page.go(view, **filters)
        assert page.causes == [("known", "is-off")]
        page.find(".cause summary").click()
        page.wait_for(lambda: page.texts(".failure summary") == [TEST_B])
        assert "tanh" not in page.find(".cause").text
    page.go("cause", name="is-off", operator="tanh")
    assert "Effect: crash" in page.find(".cause").text  # and in relu, a wrong result


def test_a_trigger_names_the_operator_that_the_run_has_met(page, optest):
    optest.lists("known_failures.toml", DEFECTS.replace("relu", "matmul"))
    page.of([wrong_values("matmul_v2", record={"kernel": "matmul"})], inventory=NAMESAKES)
    page.go("cause", name="is-off")
    assert page.find(".triggers").text.startswith("matmul: some calls")


def test_a_defect_has_its_trigger_workaround_and_script_on_the_page(page, optest):
    (optest.folder / "reproducers").mkdir()
    (optest.folder / "reproducers/is-off.py").write_text(script := f"import paddle\n# {MARKUP}")
    records = mixed(optest)
    optest.lists("known_failures.toml", f'{DEFECTS}witness = "TestRelu(X=(2,))"')
    page.of(records)
    page.go("cause", name="is-off")
    assert page.texts(".triggers li") == [  # and not that of another Paddle
        "relu: some calls. The output check fails: values",
        "tanh: every call. The output check fails (on pir): crashed",
    ]
    text = page.find(".cause").text
    assert all(each in text for each in ("a little off.", "Use float32.", "TestRelu(X=(2,))"))
    assert page.all("a[href='https://example.com/7']")
    page.find(".script summary").click()
    page.wait_for(lambda: page.find(".script pre").text == script)
    page.find(".script button").click()
    assert page.script("return getSelection().toString()") == script
    for key, value, count in (
        ("reach", "public", 1),
        ("effect", "wrong result", 1),
        ("effect", "error", 0),
    ):
        page.go("causes", **{key: value})
        assert len(page.causes) == count


def test_causes_that_share_a_name_keep_their_own_description_and_link(page, optest):
    entry = '[[failure]]\nop = "{0}"\ncheck = "output"\nkind = "values"\n'
    entry += 'cause = "shared"\nreason = "So it is in {0}."\n'
    optest.lists("known_failures.toml", entry.format("relu") + entry.format("tanh"))
    records = [wrong_values(op, record={"defects": ("shared",)}) for op in ("relu", "tanh")]
    paths = ({"path": "eager"}, {"path": "translated", "gating": False})
    page.of(records + [wrong_values("max", "failed", record=each) for each in paths])
    for number, (state, reasons) in enumerate(
        [
            ("failed", []),
            ("known", ["So it is in relu."]),
            ("known", ["So it is in tanh."]),
            ("not gating", []),
        ]
    ):
        page.go("causes")
        page.all(".cause > summary")[number].click()
        page.follow("Link to this cause")
        assert ([each for each, _ in page.causes], page.texts(".reason")) == ([state], reasons)


def test_a_failure_has_a_link_of_its_own_and_a_cause_keeps_its_operator(page, optest):
    other = wrong_values(record={"test": f"{TEST_B}[a&b c#]", "defects": ("is-off",)})
    page.of([*mixed(optest), other])
    page.go("operator", name="relu")
    page.find(".cause summary").click()
    page.follow("Link to this cause")
    page.browser.refresh()
    assert page.texts(".failure summary") == [TEST_B, other.test]
    for each in page.all(".failure summary"):
        each.click()  # which closes the first, and opens the other
    page.follow("Link to this failure")
    page.browser.refresh()
    assert page.texts(".failure summary") == [other.test]
    assert "50 of 100 elements differ" in page.find(".message").text
    page.follow("Show them all")
    assert len(page.all(".failure")) == 3


def test_no_failure_is_dropped_without_a_word(page):
    tests = [f"cases/test_relu.py::Test::test_{number}" for number in range(30)]
    page.of([wrong_values(status="failed", record={"test": test}) for test in tests])
    page.go("cause", name="relu output: small errors")
    more = page.find(".more")
    assert more.text == "Show more (20 left)"
    more.click()
    page.browser.refresh()
    assert sorted(page.texts(".failure summary")) == sorted(tests)


def test_a_test_that_fails_outside_its_checks_counts_for_its_operator(page):
    tests = [lines.Tested(check().test, "failed", "relu", "AssertionError: no")]
    page.of(sound(), tests=[*tests, lines.Tested("t.py::a", "crashed", "reduce_max", "signal 11")])
    page.go("operators", state="failed")
    assert page.names == ["relu"]
    page.go("operators", state="crashed")
    page.follow("max")
    assert page.causes == [("new crash", "outside any check: signal 11")]


# Operators


def test_an_operator_shows_every_dtype_and_why_it_was_not_checked(page):
    page.of([*sound(), check(path="prim", dtype="float32", status="off", reason="switched off")])
    page.go("operators", check="output", path="eager", search="relu", dtype="int8")
    assert (page.names, page.texts("tbody .word")) == (["relu"], ["unsupported"])
    page.go("operator", name="relu")
    assert re.search("It has no kernel for .* float16,", page.find("#about").text)
    assert page.texts("#check-output tbody th") == ["float32", "float64"]
    reasons = page.find("#check-output ul").text
    assert "off: switched off On prim, in float32." in reasons
    assert "never tested: no test of this run does that On legacy, translated, pir" in reasons
    assert "it has no double gradient" in page.find("#check-grad2").text


def test_gaps_are_counted_and_explained(page):
    inventory = INVENTORY | {"relu_csr": Operator(FLOATS, "sparse")}
    inventory["equal"] = Operator(FLOATS, symbolic_rule=False)
    tensors = {"X": TensorSummary("X", [2], "float64")}
    call = CallSummary(tensors, {"keep_dim": False}, {}).as_text()
    records = [*sound(), check("relu_coo"), check("reduce_max", kernel="max_raw", call=call)]
    skipped = lines.Tested("t.py::a", "skipped", "tanh", "the kernel needs AVX-512")
    page.of(records, inventory=inventory, tests=[skipped])
    sparse = next(each for each in page.texts(".card") if each.startswith("Sparse"))
    assert "2 in all\n1 covered forward\n1 not covered forward" in sparse
    for label, name, words in (
        ("1 skipped or failed before any check", "tanh", "were skipped: the kernel needs AVX-512"),
        ("1 without a symbolic shape rule", "equal", "it has no symbolic shape rule"),
        ("1 arguments that were never varied", "max (reduce_max)", "keep_dim always False"),
    ):
        page.go()
        page.follow(label)
        assert page.names == [name]
        page.follow(name)
        assert words in page.find("main").text
    page.go("operators", only="without a case", kind="dense")
    assert page.names == ["equal"]


def test_search_prefers_modern_names_and_looks_in_tests_and_messages(page):
    failed = check("matmul_v2", kernel="matmul", status="failed", reason="a Rare Message")
    records = [*sound(), failed, check("tanh", test="t.py::test[only-Here]")]
    page.of(records, inventory=NAMESAKES, functions={"mm": "matmul", "sum": "sum"})
    expected = {
        "paddle.sum": ["sum", "cumsum"],
        "sum": ["sum", "add_n", "cumsum"],
        " MATMUL ": ["matmul", "legacy_matmul"],
        "matmul_v2": ["matmul"],
        "paddle.mm": ["matmul"],
        "determinant": ["det"],
        "rare message": ["matmul"],
        "t.py::test[only-here]": ["tanh"],
        "nowhere": [],
    }
    page.go("operators")
    shown = page.script(WITH_EACH_FILTER, [{"search": each} for each in expected], "tbody tr", "a")
    assert [[name for (name,) in rows] for rows in shown] == list(expected.values())
    page.go("causes")
    searches = [{"search": each} for each in ("rare message", failed.test, "paddle.mm", "tanh")]
    assert list(map(len, page.script(WITH_EACH_FILTER, searches, ".cause", "b"))) == [1, 1, 1, 0]


# Getting around


def test_filters_carry_into_an_operator(page):
    wrong = [
        wrong_values(status="failed", record={"check": name, "path": "pir"})
        for name in ("grad", "meta")
    ]
    page.of([*sound(), *wrong])
    page.go("operators")
    page.choose(check="grad", path="pir", dtype="float64")
    page.follow("relu")
    assert page.causes == [("failed", "relu grad: small errors")]
    assert page.texts("#results table") == ["dtype pir\nfloat64\n✕\nfailed"]
    assert "The filters hide 1 cause" in page.find("#hidden").text
    page.choose(check="")
    assert len(page.causes) == 2


def test_search_reload_and_back(page):
    page.of(sound(), inventory=NAMESAKES)
    page.go("operators")
    page.find("[name=search]").send_keys("matmul")
    page.choose(state="failed")
    page.browser.refresh()
    assert page.find("[name=search]").get_attribute("value") == "matmul"
    assert "No operator fits" in page.find("#results").text
    page.back()
    assert page.names == ["matmul", "legacy_matmul"]
    page.back()
    assert "relu" in page.names


def test_back_finds_the_place_again(page):
    page.of([wrong_values(f"op{number:02}", "failed") for number in range(90)])
    page.resize(1400, 400)
    page.go("causes", page=2)
    page.all(".cause > summary")[30].click()
    page.wait_for(lambda: page.all(".failure"))
    page.script("document.querySelector('.cause[open]').scrollIntoView()")
    scroll = page.script("return scrollY")
    page.follow("op80")
    assert (page.script("return scrollY"), scroll > 500) == (0, True)
    page.back()
    assert page.texts(".cause[open] .name") == ["op80 output: small errors"]
    assert (page.script("return scrollY"), page.browser.switch_to.active_element.text) == (
        scroll,
        "op80",
    )


def test_every_view_fits_every_width_and_has_no_stray_value(page, optest):
    long = "an_operator_with_a_very_long_name_that_goes_on_and_on"
    records = [check(long, "output", path, "unsupported") for path in path_names()]
    records += [
        wrong_values(f"op{n}", "failed", record={"test": f"t.py::{long * 3}"}) for n in range(5)
    ]
    drawn = DrawnRun()
    page.of([*mixed(optest), *records, *drawn.kinds], inventory=INVENTORY | drawn.inventory)
    views = ["overview", "causes", "operators", "operators&check=output", "legend"]
    views += [f"operator&name={long}", "operator&name=relu", "cause&name=is-off"]
    measure = """return arguments[0].map((view) => {
        location.hash = `view=${view}`; draw();
        const stray = [...document.querySelectorAll("body :not(script, .count)")]
          .flatMap((each) => [...each.childNodes].map((node) => node.data ?? ""))
          .filter((text) => /^(0|true|false|null)$|undefined|NaN|object Object/.test(text));
        const { scrollWidth, clientWidth } = document.documentElement;
        const parts = [...main.querySelectorAll("th, td, select")];
        const ends = parts.map((each) => each.getBoundingClientRect().right);
        return [view, Math.max(scrollWidth, ...ends) <= clientWidth, stray];
    })"""
    for width in (1400, 1241, 781, 600, PHONE[0]):
        page.resize(width, PHONE[1])
        assert page.script(measure, views) == [[view, True, []] for view in views], width
    page.go("operators")
    assert page.find("main").location["y"] < PHONE[1] / 5
    assert page.find("tbody").location["y"] < PHONE[1] * 0.75


def test_the_keyboard_reaches_an_operator(page):
    page.of(sound(), inventory={f"op_{n}": Operator(FLOATS) for n in range(600)})
    page.go("operators")
    assert len(page.all("a, button, input, select, summary")) < 100
    page.find("[name=search]").send_keys("op_599")
    ActionChains(page.browser).send_keys(Keys.TAB * 6, Keys.ENTER).perform()
    page.wait_for(lambda: page.find("h2").text == "op_599")
    assert page.browser.switch_to.active_element.tag_name == "main"


def test_names_and_messages_stay_text(page):
    records = [check(MARKUP, kernel="", status="failed", reason=MARKUP), check("__proto__")]
    page.of([*records, check(status="off", variant=MARKUP, reason=MARKUP)], paddle_commit=MARKUP)
    assert not page.all("img, link, [src]")
    page.go("operators")
    page.follow(MARKUP)
    page.find(".cause summary").click()
    page.wait_for(lambda: page.find(".message").text == MARKUP)
    assert shlex.split(page.find(".rerun pre").text)[1] == records[0].test
    assert not page.all("img, link, [src]")
    assert not re.search(r"\?\?=|\|\|=|&&=|\.hasOwn\(", page.browser.page_source)  # of 2021
    page.go("legend")
    signs = page.texts("dt .mark")
    assert len(set(signs)) == len(signs) == len(ORDER)  # no state is told by colour alone


# Runs that are not of the whole suite


def test_a_partial_run_speaks_only_of_what_it_ran(page, optest):
    old = optest.results([*sound(), *sound("tanh")], "old.jsonl")
    records = [*sound()[1:], check(path="legacy", status="failed", reason="wrong")]
    run = {"left_out": {"cases/test_tanh.py": ["tanh"]}, "operators": ("relu",)}
    run |= {"passes": ("fc_fuse_pass",), "functions": {"relu": "relu", "cov": ""}}
    page.of(records, "--baseline", old, "--partial", **run)
    assert "partial run of 1 test for relu" in page.find("#selection").text
    assert "1 in all" in page.texts("a.count")
    assert not re.search(
        "fusion|composed|without a case|grad2|never tested", page.find("main").text
    )
    page.go("changes")
    text = page.find("#results").text
    assert "relu output on legacy: passed -> failed" in text and "tanh" not in text


def test_the_results_of_a_model_start_from_its_findings(page, optest):
    optest.lists("known_failures.toml", DEFECTS)
    new = wrong_values("max", "failed", record={"test": "model::max[x]"})
    whole = {"test": "model::the whole model", "kernel": "", "dtype": ""}
    records = [
        check("equal", test="model::equal[x]"),
        check(test="model::relu[x]", status="known", defects=("is-off",), reason=PASSES_TODAY),
        new,
        wrong_values("model", "failed", record=whole),
        check("model", path="pir", status="unchecked", reason="it has a loop", **whole),
    ]
    tests = [
        lines.Tested("model::equal[x]", "passed", "equal", times=1),
        lines.Tested("model::relu[x]", "failed", "relu", places=("layer 7",), times=3),
        lines.Tested(new.test, "failed", "max", times=1),
        lines.Tested(
            "model::while[]", "skipped", "while", "it is a loop", places=("op 9",), times=1
        ),
        lines.Tested(
            whole["test"],
            "failed",
            notes=(("eager", "Cure: turn it off"),),
            follows=(("eager", new.check_id),),
        ),
    ]
    page.of(records, tests=tests, command=("model", "net"), passes=("fc_fuse_pass",))
    assert (page.find("#verdict.fails").text, page.find("nav a").text) == (
        "2 findings.",
        "Findings",
    )
    assert page.causes == [("failed", "max output: small errors"), ("known", "is-off")]
    first, second = page.texts("#findings .cause")
    assert "Cure: turn it off" in first and "the whole model" in first
    assert all(each in second for each in ("layer 7", "made 3 times", "Use float32."))
    assert "3 of 4 distinct calls judged: 1 right, 2 wrong" in page.find("#totals").text
    assert "unchecked: it has a loop" in page.find("#whole-model").text
    assert "while[]: it is a loop At op 9." in page.find("#not-judged").text
    assert not page.all(".card, #reasons li")
    page.follow("4 distinct calls")
    assert page.texts("tbody td:first-of-type") == ["right", "wrong", "wrong", "not judged"]
    page.go("operators", state="passed")
    assert page.names == ["equal"]  # although the model has not used its float32 kernel
    page.of(records[:1], tests=tests[:1], command=("model", "net"))
    assert page.find("#verdict.passes").text == "No finding in what was judged."


WRONG_IN_EAGER = """
    def test_wrong(self):
        self.op_type, self.inputs = "sin", {"X": np.ones(3)}
        self.outputs = {"Out": np.zeros(3)}
        self.check_output()
"""
KNOWN_SIN = '[[failure]]\nop = "sin"\ncheck = "output"\nkind = "values"\nreason = "wrong sine"\n'


def test_a_copied_command_shows_a_known_failure_and_a_known_crash(page, optest):
    """The run starts in a folder below its rootdir."""
    folder = optest.folder / "below"
    folder.mkdir()
    (optest.folder / "pytest.ini").touch()
    (folder / "test_cases.py").write_text(
        f"{CASES}{WRONG_IN_EAGER}\n    def test_a(self): {SEGFAULT}"
    )
    optest.lists("known_failures.toml", KNOWN + KNOWN_SIN)

    def shell(command):
        path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
        keywords = {"cwd": folder, "env": os.environ | path, "capture_output": True, "text": True}
        done = subprocess.run(command, shell=True, **keywords)
        return done.returncode, done.stdout

    assert shell("pytest --optest-paths=eager && optest report ../.optest -o ../r.html")[0] == 0
    for cause, shown in (("wrong sine", "3 of 3 elements differ"), ("planted", "signal 11")):
        page.go("cause", name=cause)
        status, text = shell(page.find(".rerun pre").text)
        assert (status, shown in text) == (1, True), text
    assert not list(folder.rglob("*.jsonl"))  # which `optest gate` would read with a run's own
    page.go("cause", name="wrong sine")
    assert "1 of 1 failures are shown" in shell(page.find(".repro pre").text)[1]
