"""Files that would cost minutes or gigabytes are refused before they do, and in a few lines."""

import json
import subprocess
import sys

import pytest

from optest.defects import KNOWN_FAILURES, WHITE_LIST
from optest.defects.selectors import Selector
from optest.errors import MAX_MESSAGE
from optest.results.reading import read_results
from tests.support import checkout
from tests.support.runs import check, sound

ENTRY = '[[failure]]\nop = "relu"\ncheck = "grad"\nerror = "differ"\nreason = "why"\n'
HUGE = 1_000_000
LISTS = {
    "dotted key": (KNOWN_FAILURES, "a." * 50_000 + "a = 1", ":1: a key or a number is over"),
    "dotted header": (KNOWN_FAILURES, ENTRY + "[" + "'a' . " * 50_000 + "a]", ":6: a key or"),
    "integer": (KNOWN_FAILURES, 'a = """\n"""\nb = ' + "1" * 5000, ":3: a key or a number"),
    "hexadecimal": (KNOWN_FAILURES, "[[failure]]\nop = 0x" + "f" * 5000, ":2: a key or a number"),
    "tables": (KNOWN_FAILURES, "a = [" + "{}," * HUGE + "]", "400,000 values and tables"),
    "depth": (KNOWN_FAILURES, "a = " + "[" * 100_000, "nested too deep"),
    "quoted key": (KNOWN_FAILURES, f'{ENTRY}"{"k" * HUGE}" = 1', "Valid names: "),
    "operator": (KNOWN_FAILURES, ENTRY.replace("relu", "r" * HUGE) + "a = 1", "unknown key 'a'"),
    "check": (KNOWN_FAILURES, ENTRY.replace("grad", "g" * HUGE), "Valid names: grad"),
    "version": (KNOWN_FAILURES, f'{ENTRY}paddle = ">={"1" * 5000}"', "limit of 200 characters"),
    "test": (KNOWN_FAILURES, f'{ENTRY}test = "{"a[/" * HUGE}"', "limit of 10,000 characters"),
    "line": (WHITE_LIST, "relu\n" + "x y" * 1_400_000, "white_list:2: 'x yx y"),
    "Python": ("op_accuracy_white_list.py", "a\n" * HUGE, "limit of 1 MB"),
}


def assert_refused(outcome, message):
    status, text = outcome
    assert (status, message in text, len(text) < MAX_MESSAGE + 50) == (2, True, True), text[:2000]


@pytest.mark.parametrize("what", LISTS)
def test_list(optest, what):
    name, text, message = LISTS[what]
    optest.lists(name, text)
    assert_refused(optest("lists", "check"), message)
    assert_refused(optest("lists", "prune", optest.results(sound())), message)


def test_pytest_refuses_a_list_as_bad_usage(project):
    name, text, message = LISTS["line"]
    project.write(f"white_lists/{name}", text)
    project.write("test_case.py", "from optest import OpTest\nclass T(OpTest):\n  def test(s): ...")
    ran = project.pytest()
    assert ran.ret == pytest.ExitCode.USAGE_ERROR
    assert_refused((2, ran.stderr.str()), message)


def test_strings_and_comments_may_be_long(optest):
    long = "a." * HUGE
    optest.lists(KNOWN_FAILURES, f"{ENTRY}repro = '''\n\"{long}'''  # {long}")
    optest.lists(WHITE_LIST, f"relu  # {long}")
    assert optest("lists", "check")[0] == 0


def test_brackets_in_a_test_id_cause_no_backtracking():
    assert not Selector.is_valid("test_a.py::test" + "[" * 100 + "]#]")


def test_prune_reads_the_line_ends_that_the_gate_reads(optest):
    path = optest.lists(KNOWN_FAILURES, f"# Kept.\n{ENTRY}".replace("\n", "\r"))
    assert optest("lists", "prune", optest.results(sound()))[0] == 0
    assert path.read_text().strip() == "# Kept."


@pytest.mark.skipif(sys.platform != "linux", reason="it caps the memory of a process")
@pytest.mark.parametrize(("number", "field"), [(1, "later"), (2, "tests"), (3, "problems")])
def test_line_of_many_values_with_little_memory(optest, number, field):
    path = optest.results(sound())
    lines = path.read_text().split("\n")
    lines[number - 1] = f'{lines[number - 1][:-1]},"{field}":[{"{}," * 20_000_000}{{}}]}}'
    path.write_text("\n".join(lines))
    capped = ["sh", "-c", 'ulimit -v 1500000; OPENBLAS_NUM_THREADS=1 exec "$@"', "sh"]
    code = "from optest.cli import main; raise SystemExit(main())"
    ran = subprocess.run([*capped, sys.executable, "-c", code, "gate", path], capture_output=True)
    path.unlink()
    assert_refused((ran.returncode, ran.stderr.decode()), f":{number}: the line is over the limit")


def test_run_of_half_a_million_tests_opens(optest):
    ids = [f"cases/test_a.py::Test::test[float32-2,3,4-{n}]" for n in range(500_000)]
    assert read_results([optest.results(sound(), deselected=ids)]).deselected == set(ids)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"passed"', json.dumps("x" * HUGE), "at `$.status`"),
        ('"op":"relu"', f'"op":"{"x" * HUGE}"', ":4: the name 'xx"),
        ('"tanh":', f'"{"x" * HUGE}":', ":1: the name 'xx"),
        ("3.3.1", "1" * 5000, ":1: a Paddle version is over the limit"),
        ('"lists":""', f'"lists":"{"x" * HUGE}"', "xx: File name too long"),
    ],
    ids=["status", "operator", "inventory", "version", "folder"],
)
def test_text_in_results(optest, old, new, message):
    path = optest.results(sound())
    path.write_text(path.read_text().replace(old, new, 1))
    status, text = optest("gate", path)
    # Since Python 3.14, a name that is too long is only that of no folder.
    assert_refused((status, text), "no lists folder" if "no lists folder" in text else message)


def test_huge_test_id_is_cut_in_a_reason(optest):
    status, text = optest.gate([*sound(), check(status="failed", test="t" * HUGE, reason="bad")])
    assert (status, len(text) < HUGE / 20, "bad" in text) == (1, True, True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"- op : a\n  args : {'x' * HUGE}", "ops.yaml:2: over the limit of 20,000 characters"),
        (f"- op : a\n  args : ({'x' * 19_000})", "ops.yaml:2: args: expected a type and a name"),
        ("- [" + "a," * HUGE + "]", "ops.yaml:1: over the limit of 500,000 keys and values"),
        ("- op : ''\n  args : ()", "ops.yaml:1: op: expected a name"),
    ],
    ids=range(4),
)
def test_definitions(optest, text, message):
    path = optest.folder / checkout.NEW / "ops.yaml"
    path.parent.mkdir(parents=True)
    path.write_text(text)
    assert_refused(optest("audit", "--source=."), message)
