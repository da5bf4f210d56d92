"""The HTML report, in a real browser."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

from optest.inventory import Operator
from tests.support.builds import need_program
from tests.support.crashing import CASES, KNOWN, SEGFAULT
from tests.support.runs import INVENTORY, check, sound, wrong_values

MARKUP = "</script><img src=x onerror=\"document.title='run'\"><!-- $data"
FLAGS = "headless disable-gpu disable-quic no-first-run disable-background-networking"
FLAGS += " disable-component-update disable-sync disable-dev-shm-usage window-size=1400,900"


KNOWN_RELU = """[[failure]]
op = "relu"
check = "output"
kind = "values"
cause = "relu-is-off"
reach = "public"
reason = "planted"

[[failure]]
op = "tanh"
check = "output"
kind = "crashed"
cause = "tanh-dies"
reason = "planted"
"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    program, driver = need_program("chromium"), need_program("chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    as_root = ["no-sandbox"] if os.geteuid() == 0 else []
    for flag in [*FLAGS.split(), *as_root, f"user-data-dir={tmp_path_factory.mktemp('profile')}"]:
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as opened:
        yield opened


class Page:
    def __init__(self, browser, optest):
        self.browser, self.optest = browser, optest

    def of(self, records, *options, **run):
        results = self.optest.results(records, **run)
        assert self.optest("report", results, "-o", "r.html", *options)[0] == 0
        self.go("")

    def go(self, view):
        self.browser.get("about:blank")
        self.browser.get(f"{(self.optest.folder / 'r.html').as_uri()}#{view}")

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def texts(self, selector):
        return [each.text for each in self.all(selector)]

    def choose(self, **values):
        for name, value in values.items():
            Select(self.find(f"[name={name}]")).select_by_value(value)

    def wait_for(self, condition):
        WebDriverWait(self.browser, 10, 0.02, [Exception]).until(lambda _: condition())

    @property
    def names(self):
        return self.texts("tbody th a")


@pytest.fixture
def page(browser, optest):
    browser.set_window_size(1400, 900)
    yield Page(browser, optest)
    assert browser.get_log("browser") == []


def mixed(optest):
    """It passes the gate, with a known failure, a known crash, and one that does not gate."""
    optest.lists("known_failures.toml", KNOWN_RELU)
    records = [*sound(), *sound("tanh"), *sound("max"), check("api.take", kernel="")]
    records += [wrong_values(record={"test": "cases/test_relu.py::Test::test_b"})]
    records += [check("tanh", path="pir", status="known", reason="planted")]
    return [*records, wrong_values("max", "failed", record={"path": "translated", "gating": False})]


def test_the_verdict_is_on_top_and_only_a_failing_run_is_red(page, optest):
    page.of(mixed(optest), paddle_commit="abc123")
    assert (page.find("#verdict").text, "abc123" in page.find("#facts").text) == (
        "The gate passes.",
        True,
    )
    assert not page.all(".failed, .crashed, .fails")
    page.of([*mixed(optest), check("equal", status="failed", reason="is wrong")], complete=False)
    assert page.all(".fails") and page.all(".failed")
    assert all(each in page.find("#verdict").text for each in ("is wrong", "incomplete"))


def test_a_report_without_the_lists_says_that_it_has_no_verdict(page):
    page.of(sound(), lists="elsewhere")
    assert "not asked: there is no lists folder elsewhere" in page.find("#verdict").text
    assert not page.all(".passes")


def test_causes_come_worst_first_and_a_known_crash_is_a_crash(page, optest):
    page.of([*mixed(optest), wrong_values("equal", "failed")])
    page.go("view=causes")
    assert page.texts(".cause .word") == ["failed", "known crash", "known", "not gating"]
    page.choose(state="crashed")
    assert page.texts(".cause summary b:not(.mark)") == ["tanh-dies"]
    page.go("view=operators&state=crashed")
    assert page.names == ["tanh"]
    page.go("view=cause&name=relu-is-off")
    command = page.texts(".command pre")[0]
    assert command.startswith("pytest cases/test_relu.py")
    page.find(".command button").click()
    assert page.browser.execute_script("return getSelection().toString()") == command


def test_no_failure_is_dropped_without_a_word(page):
    tests = [f"cases/test_relu.py::Test::test_{number}" for number in range(30)]
    page.of([wrong_values(status="failed", record={"test": test}) for test in tests])
    page.go("view=cause&name=relu+output%3A+small+errors")
    more = page.find(".cause > div > button")
    assert more.text == "Show more (20 left)"
    more.click()
    assert sorted(page.texts(".cause li summary")) == sorted(tests)


def test_every_count_leads_to_as_many_rows(page, optest):
    passes = {"passes": ("fc_fuse_pass", "other_fuse_pass"), "functions": {"take": "", "cov": ""}}
    page.of([*mixed(optest), check(path="predictor", passes=("fc_fuse_pass",))], **passes)
    counts = [(each.text, each.get_attribute("hash")) for each in page.all("a.count")]
    follow = """location.hash = arguments[0]; draw();
        return [document.querySelectorAll("tbody tr, .cause").length,
                parseInt(document.getElementById("count").textContent)]"""
    assert len(counts) > 40
    for label, address in counts:
        assert page.browser.execute_script(follow, address) == [int(label.split()[0])] * 2, label
    expected = {"4 in all", "3 covered forward", "1 without a case", "1 known crash"}
    assert expected | {"1 right on legacy, wrong on translated"} <= {label for label, _ in counts}
    page.go("view=list&name=fusion+passes")
    assert page.texts("tbody tr") == ["fc_fuse_pass passed", "other_fuse_pass never matched"]


def test_an_operator_shows_every_dtype_and_why_it_was_not_checked(page):
    page.of([*sound(), check(path="prim", dtype="float32", status="off", reason="switched off")])
    page.go("view=operators&check=output&path=eager&search=relu")
    assert page.texts("tbody td")[0].endswith("partly passed")  # float32 has no test
    page.choose(dtype="float64")
    assert page.texts("tbody .word") == ["passed"]
    page.go("view=operators&check=output&path=eager&search=relu&dtype=int8")
    assert (page.names, page.texts("tbody .word")) == (["relu"], ["unsupported"])
    page.go("view=operator&name=relu")
    assert page.texts("#check-output tbody th") == ["float32", "float64"]
    reasons = page.find("#check-output ul").text
    assert "off: switched off On prim, in float32." in reasons
    assert "never tested: no test of this run does that On legacy, translated, pir" in reasons
    assert "it has no double gradient" in page.find("#check-grad2").text


def test_a_path_that_compared_too_little_is_not_hidden_by_the_others(page):
    page.of([check(), check(path="translated", status="unchecked")])
    page.go("view=operators&search=relu&dtype=float64")
    assert page.texts("tbody .word")[0] == "partly passed"


def test_search_links_reload_and_back(page):
    names = ("a_max", "maximum", "max")
    page.of(sound(), inventory=INVENTORY | {name: Operator(("float32",)) for name in names[:2]})
    page.go("view=operators")
    page.find("[name=search]").send_keys(" MAX")
    assert page.names == list(reversed(names))
    page.choose(state="failed")
    assert "No operator fits" in page.find("#results").text
    page.browser.refresh()
    assert page.find("[name=search]").get_attribute("value") == " MAX"
    assert "No operator fits" in page.find("#results").text
    page.browser.back()
    page.wait_for(lambda: page.names == list(reversed(names)))
    page.browser.back()
    page.wait_for(lambda: "relu" in page.names)


def test_keyboard_and_small_screen(page):
    many = {f"an_operator_with_a_long_name_{n}": Operator(("float32",)) for n in range(600)}
    page.of(sound(), inventory=many)
    page.browser.set_window_size(500, 800)
    page.go("view=operators")
    assert len(page.all("a, button, input, select, summary")) < 100
    assert max(each.size["height"] for each in page.all("tbody th a")) < 30  # one line
    assert page.browser.execute_script("return document.body.scrollWidth <= innerWidth")
    page.find("[name=search]").send_keys("name_599")
    ActionChains(page.browser).send_keys(Keys.TAB * (len(page.all("select")) + 1)).perform()
    ActionChains(page.browser).send_keys(Keys.ENTER).perform()
    page.wait_for(lambda: page.find("h2").text == "an_operator_with_a_long_name_599")
    assert page.browser.switch_to.active_element.tag_name == "main"


def test_changes_and_a_partial_run(page, optest):
    old = optest.results([*sound(), *sound("tanh")], "old.jsonl")
    left_out = {"cases/test_tanh.py": ["tanh"]}
    records = [*sound()[1:], check(path="legacy", status="failed", reason="wrong")]
    page.of(records, "--baseline", old, "--partial", left_out=left_out, operators=("relu",))
    assert "partial run of 1 test for relu" in page.find("#selection").text
    assert "1 in all" in page.texts("a.count")
    page.go("view=changes")
    text = page.find("#results").text
    assert "relu output on legacy: passed -> failed" in text and "tanh" not in text


def test_names_and_messages_stay_text(page):
    records = [check(MARKUP, kernel="", status="failed", reason=MARKUP), check("__proto__")]
    page.of([*records, check(status="off", variant=MARKUP, reason=MARKUP)], paddle_commit=MARKUP)
    page.go("view=operators")
    page.find("tbody a").click()
    page.wait_for(lambda: page.find("h2").text == MARKUP)
    page.find(".cause summary").click()
    page.wait_for(lambda: page.find(".message").text == MARKUP)
    assert shlex.split(page.find(".rerun pre").text)[1] == records[0].test
    assert not page.all("img, link, [src]")
    page.go("view=legend")
    signs = page.texts("dt .mark")
    assert len(set(signs)) == len(signs) > 8  # no state is told by colour alone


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
    for cause, shown in (("wrong+sine", "3 of 3 elements differ"), ("planted", "signal 11")):
        page.go(f"view=cause&name={cause}")
        status, text = shell(page.find(".rerun pre").text)
        assert (status, shown in text) == (1, True), text
    assert not list(folder.rglob("*.jsonl"))  # which `optest gate` would read with a run's own
    page.go("view=cause&name=wrong+sine")
    assert "1 of 1 failures are shown" in shell(page.find(".repro pre").text)[1]
