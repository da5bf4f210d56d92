"""Each listed failure is a fact about Paddle: its `repro` shows it without optest."""

import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

from optest.lists import read_lists
from tests.reproducing import LISTS, assert_reproduces, entries_for_this_paddle
from white_lists import document


@pytest.mark.parametrize(
    ("entry", "op"),
    [
        pytest.param(entry, op, id=op)
        for entry in entries_for_this_paddle(LISTS)
        for op in entry.ops
    ],
)
def test_defect_shows_without_optest(entry, op):
    assert_reproduces(entry, op)


def test_page_of_defects_is_current():
    assert document.PAGE.read_text(encoding="utf-8") == document.page(), "run `make defects`"


def test_page_has_every_entry_as_code_that_needs_only_the_helpers(tmp_path):
    helpers = (LISTS / "reproduce.py").read_text()
    snippets = [t.content for t in MarkdownIt().parse(document.page()) if t.type == "fence"]
    assert len(snippets) == len(read_lists(LISTS).known_failures)
    for number, snippet in enumerate(snippets):
        (tmp_path / f"{number}.py").write_text(f"{helpers}\n{snippet}")
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--select=F821", tmp_path]
    undefined_names = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert undefined_names.returncode == 0, undefined_names.stdout
