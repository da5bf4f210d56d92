"""The manual's links lead somewhere, and its examples of the Python API run."""

import re
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

pytestmark = pytest.mark.same_on_every_wheel

ROOT = Path(__file__).parents[1]
FOLDERS = ("benchmarks", "cases", "docs", "examples", "optest", "tests", "white_lists")
FILES = sorted([*ROOT.glob("*.*"), *(f for name in FOLDERS for f in (ROOT / name).rglob("*.*"))])
PAGES = [each for each in FILES if each.suffix == ".md"]
SOURCES = [each for each in FILES if each.suffix in (".py", ".toml", ".js", ".cc")]


def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def anchors_of(page):
    """As GitHub makes them from the headings."""
    tokens = tokens_of(page)
    titles = (tokens[i + 1].content for i, each in enumerate(tokens) if each.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links_of(page):
    inline = (child for token in tokens_of(page) for child in token.children or ())
    return filter(None, (each.attrGet("href") or each.attrGet("src") for each in inline))


def is_broken(link, start):
    url = urlsplit(link)
    if url.scheme:
        return False
    target = start.parent / unquote(url.path) if url.path else start
    return not target.exists() or bool(url.fragment and url.fragment not in anchors_of(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    assert [link for link in links_of(page) if is_broken(link, page)] == []


def test_pages_that_the_source_names_exist():
    named = [
        (source, link)
        for source in SOURCES
        for link in re.findall(r"docs/[\w/-]+\.md(?:#[\w-]+)?", source.read_text(encoding="utf-8"))
    ]
    assert named
    assert [(source, link) for source, link in named if is_broken(link, ROOT / "README.md")] == []


def test_missing_file_and_missing_anchor_are_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# A `run`'s end\n[a](#a-runs-end) [b](#start) ![c](gone.png)\n")
    assert [link for link in links_of(page) if is_broken(link, page)] == ["#start", "gone.png"]


def examples_of(page):
    return [each.content for each in tokens_of(ROOT / "docs" / page) if each.info == "python"]


def test_example_of_judging_a_call(pytester):
    script = pytester.makepyfile("\n".join(examples_of("calls.md")[:-1]))
    ran = pytester.run(sys.executable, script)
    assert ran.ret == 0
    ran.stdout.fnmatch_lines(["*0.09003057*", "*TestMatmul: the reference raised ValueError*"])


def test_example_of_reusing_a_reference(project):
    project.write("test_mine.py", examples_of("calls.md")[-1])
    # An editable install has only the copy of the suite that it made at that time.
    (project.path / "optest_suite").symlink_to(ROOT)
    ran = project.pytest("test_mine.py::TestWideSoftmax::test[2x1000-axis=1]")
    ran.assert_outcomes(passed=1)
