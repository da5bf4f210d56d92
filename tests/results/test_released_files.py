"""Files that a released optest wrote open whole. `released/` has a folder for each release."""

import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from optest.defects import FILE_NAMES
from optest.results.formats import FORMATS
from optest.results.reading import read_results
from tests.support.harness import PADDLE_3

RELEASES = sorted(Path(__file__).parents[1].joinpath("released").iterdir())


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def released(request, tmp_path):
    return shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)


def test_commands_say_what_that_release_said(optest, released):
    status, text = optest("gate", "results.jsonl")
    now, then = (
        re.sub(r"  Rerun: .*\n", "", x) for x in (text, (released / "gate.txt").read_text())
    )
    assert (status, now.endswith(then)) == (1, True)
    report = optest("report", "results.jsonl", "--format=csv")[1].splitlines()
    assert set((released / "report.csv").read_text().splitlines()) <= set(report)


def test_every_record_is_read_with_its_marks(released):
    text = (released / "results.jsonl").read_text()
    records = read_results([released / "results.jsonl"]).records
    assert len(records) == text.count('{"type":"check"')
    for mark in ("limitation", "varies", "blocked"):
        written = text.count(f'"reason":"{mark}: ') + text.count(f'"{mark}":true')
        assert sum(getattr(each, mark) for each in records) == written > 0
    assert all(each.problems for each in records if each.status == "failed" or each.limitation)


@pytest.mark.parametrize(("folder", "number"), [("6e6c3d4", "0.1.0"), ("537768f", "0.2.0")])
def test_each_release_has_its_own_number(folder, number):
    run = read_results([RELEASES[0].with_name(folder) / "results.jsonl"]).run
    assert (run.optest, run.cpu) == (number, None)


def test_every_report_can_be_made(optest, released):
    for form in FORMATS:
        status, text = optest("report", "results.jsonl", f"--format={form}")
        assert (status, "cosh" in text or form == "markdown") == (0, True)


def test_every_list_keeps_its_meaning(project, released):
    assert {path.name for path in (released / "white_lists").iterdir()} >= set(FILE_NAMES)
    shutil.copytree(released, project.path, dirs_exist_ok=True)
    project.pytest("cases.py", "-n1", "--optest-results=now.jsonl")
    then, now = (read_results([project.path / f"{name}.jsonl"]) for name in ("results", "now"))
    assert [each.outcome for each in now.tests] == [each.outcome for each in then.tests]

    def plain(results):
        return Counter(
            (r.test, r.check, r.path, r.status, r.gating, r.limitation, r.varies, r.exemptions)
            for r in results.records
            if r.check in ("output", "grad") and not r.variant and (PADDLE_3 or r.path != "prim")
        )

    assert plain(then) <= plain(now)
