"""The HTML report in a real browser."""

import os
from contextlib import contextmanager
from urllib.parse import urlencode

from selenium import webdriver
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

from tests.support.builds import need_program

FLAGS = "headless disable-gpu disable-quic no-first-run disable-background-networking"
FLAGS += " disable-component-update disable-sync disable-dev-shm-usage"
FLAGS += " disable-ipc-flooding-protection"  # a test sets filters faster than a person could
# The page must do without what browsers have gained since 2020. The driver needs `hasOwn`.
AS_IN_2020 = """
for (const [owner, names] of [
  [Map, "groupBy"], [Object, "groupBy"], [window, "structuredClone"],
  [Array.prototype, "at findLast findLastIndex toSorted toReversed toSpliced with"],
  [String.prototype, "at replaceAll"], [Set.prototype, "union intersection difference isSubsetOf"],
  [Element.prototype, "replaceChildren role ariaCurrent ariaHidden"],
  [Iterator.prototype, "map filter flatMap forEach some every find reduce toArray"],
]) for (const name of names.split(" ")) delete owner[name];
"""


@contextmanager
def opened_browser(profile):
    program, driver = need_program("chromium"), need_program("chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    as_root = ["no-sandbox"] if os.geteuid() == 0 else []
    for flag in [*FLAGS.split(), *as_root, f"user-data-dir={profile}"]:
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": AS_IN_2020})
        yield browser


class Page:
    def __init__(self, browser, optest):
        self.browser, self.optest = browser, optest
        self.resize(1400, 900)

    def of(self, records, *options, **run):
        self.of_file(self.optest.results(records, **run), *options)

    def of_file(self, results, *options):
        assert self.optest("report", results, "-o", "r.html", *options)[0] == 0
        self.go()

    def go(self, view="", **filters):
        self.browser.get("about:blank")
        address = urlencode({"view": view, **filters})
        self.browser.get(f"{(self.optest.folder / 'r.html').as_uri()}#{address}")

    def resize(self, width, height):
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)

    def script(self, code, *arguments):
        return self.browser.execute_script(code, *arguments)

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def texts(self, selector):
        return [each.text for each in self.all(selector)]

    def follow(self, label):
        """Click the first such link, and wait for its view."""
        self.wait_for(lambda: self.browser.find_element("link text", label))
        self._changing(self.browser.find_element("link text", label).click)

    def back(self):
        self._changing(self.browser.back)

    def _changing(self, action):
        self.script("document.getElementById('results').dataset.old = 1")
        action()
        self.wait_for(lambda: not self.all("#results[data-old]"))

    def choose(self, **values):
        for name, value in values.items():
            Select(self.find(f"[name={name}]")).select_by_value(value)

    def wait_for(self, condition):
        WebDriverWait(self.browser, 10, 0.02, [Exception]).until(lambda _: condition())

    @property
    def names(self):
        return self.texts("tbody th a")

    @property
    def causes(self):
        """Each is its state and its name."""
        states, names = (self.texts(f".cause > summary .{each}") for each in ("word", "name"))
        return list(zip(states, names, strict=True))
