"""Time the commands that read results, and the HTML report in a browser.

    python benchmarks/report.py RESULTS [--times N] [--screenshot FILE]

With --times, the tests of RESULTS are repeated under new names, as N shards of one run.
`--screenshot docs/report.png` renews the picture of the overview.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import msgspec
from selenium import webdriver
from tabulate import tabulate

from optest.results.lines import Collected
from optest.results.reading import read_results
from optest.results.writing import ResultsWriter

VIEWS = ("overview", "causes", "operators&search=conv", "operator&name=conv2d")
SCREEN = {"width": 1280, "height": 900, "deviceScaleFactor": 1, "mobile": False}
FLAGS = "headless disable-gpu no-first-run disable-background-networking disable-component-update"
FLAGS += " hide-scrollbars"


def repeat(source: Path, folder: Path, times: int) -> None:
    """The lists select a test by the end of its id, so they still know each copy."""
    results = read_results([source])
    for number in range(times):
        lines = [
            msgspec.structs.replace(line, test=f"copy{number}/{line.test}")
            for line in (*results.records, *results.tests)
        ]
        tests = list(dict.fromkeys(line.test for line in lines))
        writer = ResultsWriter(folder / f"{number}.jsonl", results.run, Collected(tests, [], []))
        writer.add(lines)
        writer.finish(complete=True, left_out={})


def measure(arguments: list[str]) -> tuple[float, int]:
    """Seconds of CPU time, and the peak in MB."""
    command = [Path(sys.executable).with_name("optest"), *arguments]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) in (0, 1), arguments
    return round(usage.ru_utime + usage.ru_stime, 1), usage.ru_maxrss // 1024


def seconds_to_open(page: Path, screenshot: Path | None) -> list[list[object]]:
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in FLAGS.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    rows = []
    with webdriver.Chrome(
        options, webdriver.ChromeService(shutil.which("chromedriver"))
    ) as browser:
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", SCREEN)
        for view in VIEWS:
            browser.get("about:blank")
            start = time.perf_counter()
            browser.get(f"{page.as_uri()}#view={view}")
            assert browser.find_element("id", "results").text
            rows.append([f"open {view}", round(time.perf_counter() - start, 1)])
            if screenshot and view == "overview":
                browser.save_screenshot(screenshot)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--times", type=int, default=1)
    parser.add_argument("--screenshot", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, page = Path(name), Path(name, "report.html")
        if args.times == 1:
            shutil.copy(args.results, folder / "results.jsonl")
        elif os.fork() == 0:  # a child's peak starts at its parent's, so this one stays small
            repeat(args.results, folder, args.times)
            os._exit(0)
        else:
            os.wait()
        commands = {"gate": ["gate"], "report": ["report", "-o", str(page)]}
        rows = [[label, *measure([*words, name])] for label, words in commands.items()]
        rows += seconds_to_open(page, args.screenshot)
        print(tabulate(rows, headers=["step", "seconds", "peak MB"]))
        print(f"The page has {page.stat().st_size / 2**20:.1f} MB.")


if __name__ == "__main__":
    main()
