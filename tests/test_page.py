"""The HTML report, in a real browser."""

import os

import pytest
from selenium import webdriver
from selenium.webdriver.support.select import Select

from tests.builds import need_program
from tests.runs import check, sound

MARKUP = "</script><img src=x onerror=\"document.title='run'\"><!-- $data"
FLAGS = "headless disable-gpu disable-quic no-first-run disable-background-networking"
FLAGS += " disable-component-update disable-sync disable-dev-shm-usage window-size=1400,900"


@pytest.fixture
def browser(tmp_path):
    program, driver = need_program("chromium"), need_program("chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    as_root = ["no-sandbox"] if os.geteuid() == 0 else []
    for flag in [*FLAGS.split(), *as_root, f"user-data-dir={tmp_path / 'profile'}"]:
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as opened:
        yield opened


def test_search_filter_and_click(optest, browser):
    failure = check("tanh", "grad", "pir", "failed", dtype="float32", reason=f"bad {MARKUP}")
    records = [*sound(), *sound("tanh"), failure, check(MARKUP, kernel="", status="known")]
    results = optest.results(records, options=("--optest-seed=3",), complete=False)
    assert optest("report", results, "-o", "report.html")[0] == 0
    browser.get((optest.folder / "report.html").as_uri())

    def find(selector):
        return browser.find_element("css selector", selector)

    def names():
        return [each.text for each in browser.find_elements("css selector", "tbody th")]

    assert "2 of 4 operators" in find("#totals").text
    assert "incomplete" in find("#alerts").text
    assert names() == ["tanh", MARKUP, "equal", "max reduce_max", "relu"]  # failures come first
    find("#search").send_keys("REDUCE")
    assert names() == ["max reduce_max"]
    find("#search").clear()
    find("#search").send_keys(" ")
    Select(find("#state")).select_by_value("failed")
    assert names() == ["tanh"]
    Select(find("#dtype")).select_by_value("float64")
    assert names() == []
    Select(find("#dtype")).select_by_value("")

    find("tbody button.failed").click()
    assert "tanh: grad on pir" in find("#details").text
    assert find("#details pre").text == f"bad {MARKUP}"
    assert find(".command").text == f"pytest {failure.test} --optest-seed=3"

    signs = [each.text for each in browser.find_elements("css selector", "#legend .mark")]
    assert len(set(signs)) == 8  # no state is told by colour alone
    assert not browser.find_elements("css selector", "img, link, [src]")
    assert browser.get_log("browser") == []
