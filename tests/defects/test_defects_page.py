"""docs/defects.md is kept by hand, so its counts and its scripts are checked here."""

import multiprocessing
import re
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

import paddle
import pytest

from optest.defects import read_lists
from optest.defects.known import REACHES
from optest.versions import is_in_range

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "defects.md").read_text(encoding="utf-8")
SCRIPTS = dict(re.findall(r"^### \d+\. `(.+?)`\n.*?^```python\n(.*?)^```", PAGE, re.M | re.S))
ENTRIES = read_lists(ROOT / "white_lists").rules
WHEELS = ("3.3.1", "2.6.2")
ZEROS, NANS = 255, 256  # glibc fills new memory with the complement of the low byte

# The other process gets text, since a function of this module would bring optest with it.
RUNNER = """
import ctypes, signal, sys, paddle
assert "optest" not in sys.modules
paddle.disable_signal_handler()  # it hangs on a corrupt heap
signal.alarm(120)
ctypes.CDLL(None).mallopt(-6, fill)  # M_PERTURB
paddle.seed(0)
*lines, last_line = script.splitlines()
try:
    exec("\\n".join(lines), names := {})
except Exception as error:
    raise SystemError("the script fails before its last line") from error
exec(last_line, names)
"""


def reach_by_cause(wheel):
    """A cause has the first of `REACHES` that one of its entries has."""
    entries = [entry for entry in ENTRIES if is_in_range(wheel, entry.paddle)]
    entries.sort(key=lambda entry: REACHES.index(entry.reach), reverse=True)
    return {entry.cause: entry.reach for entry in entries}


def ending(script, fill=ZEROS):
    """How the script ends, in the words of the page's comments, and the message."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["paddle"])
    with ProcessPoolExecutor(1, context) as pool:
        error = pool.submit(exec, RUNNER, {"script": script, "fill": fill}).exception()
    if error is None:
        return "passes", ""
    if isinstance(error, BrokenProcessPool):
        return "crashes", ""
    return f"raises {type(error).__name__}", str(error)


def stated_ending(script):
    comment = re.search(r"# (crashes|raises \w+)$", script)
    return comment[1] if comment else "raises AssertionError"


@pytest.mark.parametrize("reach", REACHES)
def test_counts_are_those_of_the_list(reach):
    assert f"| Reach | {' | '.join(WHEELS)} |" in PAGE
    counts = [list(reach_by_cause(wheel).values()).count(reach) for wheel in WHEELS]
    row = re.search(rf"^\| `{reach}` \| (\d+) \| (\d+) \|", PAGE, re.M)
    assert list(map(int, row.groups())) == counts


def test_page_has_25_public_defects_of_the_newest_wheel():
    assert [reach_by_cause(WHEELS[0]).get(cause) for cause in SCRIPTS] == ["public"] * 25


@pytest.mark.parametrize("cause", SCRIPTS)
def test_script_fails_as_stated_where_the_defect_is_public(cause):
    script = SCRIPTS[cause]
    assert not re.search(r"\._\w", script), "it must use the public API alone"
    how, message = ending(script)
    if reach_by_cause(paddle.__version__).get(cause) == "public":
        assert how == stated_ending(script), message
        assert ending(script, NANS) == (how, message), "it depends on uninitialised memory"
    else:  # this wheel bears out the expected value
        assert how == "passes", message


@pytest.mark.parametrize(
    ("script", "how"),
    [
        ("x = 1\nassert x == 1", "passes"),
        ("x = 1\nassert x == 2", "raises AssertionError"),
        ("assert False\nassert False", "raises SystemError"),
        ("import os\nos.abort()", "crashes"),
    ],
)
def test_endings_are_told_apart(script, how):
    assert ending(script)[0] == how


def test_uninitialised_memory_is_noticed():
    script = "import numpy as np\nassert False, np.empty(1000)[500]"
    assert ending(script, ZEROS) != ending(script, NANS)
