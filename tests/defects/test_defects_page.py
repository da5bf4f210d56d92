"""docs/defects.md is kept by hand, so its counts and the stored scripts are checked here."""

import re
import statistics
from pathlib import Path

import paddle
import pytest

from optest.defects import read_lists
from optest.defects.known import REACHES
from optest.versions import is_in_range
from tests.support.commands import run_in

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "defects.md").read_text(encoding="utf-8")
WORST = re.findall(r"^\| \[`(.+?)`\]", PAGE, re.M)
SCRIPTS = {path.stem: path.read_text(encoding="utf-8") for path in ROOT.glob("reproducers/*.py")}
DEFECTS = read_lists(ROOT / "white_lists").defects
WHEELS = ("3.3.1", "2.6.2")


def names(reach, wheel):
    return {
        defect.name
        for defect, rules in DEFECTS.items()
        if defect.reach == reach and any(is_in_range(wheel, rule.paddle) for rule in rules)
    }


@pytest.mark.parametrize("reach", REACHES)
def test_counts_are_those_of_the_list(reach):
    assert f"| Reach | {' | '.join(WHEELS)} |" in PAGE
    row = re.search(rf"^\| `{reach}` \| (\d+) \| (\d+) \|", PAGE, re.M)
    assert list(map(int, row.groups())) == [len(names(reach, wheel)) for wheel in WHEELS]


def test_page_has_25_public_defects_and_the_stored_script_of_the_first():
    assert len(names("public", WHEELS[0]).intersection(WORST)) == 25
    assert f"```python\n{SCRIPTS[WORST[0]]}```" in PAGE


def test_each_script_is_of_a_defect_and_needs_no_optest():
    assert SCRIPTS.keys() <= {defect.name for defect in DEFECTS}
    imported = {m for s in SCRIPTS.values() for m in re.findall(r"^(?:from|import) (\w+)", s, re.M)}
    assert "paddle" in imported
    assert imported.isdisjoint({"optest", "optest_suite", "cases"})


def test_scripts_of_public_defects_are_short():
    public = names("public", WHEELS[0]) & SCRIPTS.keys()
    assert statistics.median(SCRIPTS[name].count("\n") for name in public) <= 25


@pytest.mark.skipif(paddle.__version__ != WHEELS[0], reason="they are written for this wheel")
@pytest.mark.parametrize("name", WORST)
def test_script_fails_as_its_comment_says(name, tmp_path):
    ran, script = run_in(tmp_path, ROOT / "reproducers" / f"{name}.py"), SCRIPTS[name]
    comment = " ".join(script.partition("\n\n")[0].replace("#", "").split())
    if "the process dies" in comment:
        assert ran.returncode < 0, ran.stderr
    else:
        error = raised[1] if (raised := re.search(r": raised (\w+)", comment)) else "AssertionError"
        assert (ran.returncode, f"\n{error}" in ran.stderr) == (1, True), ran.stderr
