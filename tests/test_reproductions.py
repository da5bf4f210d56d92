"""Each listed failure is a fact about Paddle: its `repro` shows it without optest."""

import subprocess
import sys

import paddle
import pytest
from markdown_it import MarkdownIt

from optest.lists import read_lists
from optest.lists.known import KnownFailure
from tests.reproducing import (
    LISTS,
    answers_for_other_paddles,
    assert_reproduces,
    assert_right_outside_range,
    entries_for_this_paddle,
    is_computed,
)
from white_lists import document

THIS_PADDLE, OTHER_PADDLES = f"=={paddle.__version__}", f"!={paddle.__version__}"


def for_each_op(entries):
    cases = [pytest.param(entry, op, id=op) for entry in entries for op in entry.ops]
    return pytest.mark.parametrize(("entry", "op"), cases)


def planted(repro, error="elements differ", paddle=""):
    return KnownFailure(
        op="planted", reason="Planted.", check="output", error=error, paddle=paddle, repro=repro
    )


@for_each_op(entries_for_this_paddle(LISTS))
def test_defect_shows_without_optest(entry, op):
    assert_reproduces(entry, op)


@for_each_op(answers_for_other_paddles(LISTS))
def test_paddle_without_the_defect_gives_the_right_answer(entry, op):
    assert_right_outside_range(entry, op)


@pytest.mark.parametrize(
    ("error", "got", "right", "mistake"),
    [
        ("elements differ", "[1.0]", "[2.0]", "[[1.0]]"),
        ("elements differ", "[1]", "[2]", "['2']"),
        ("expected nan", "[0.0, np.nan]", "[np.nan, np.nan]", "[1.0, np.nan]"),
        ("got nan", "[np.nan, 1]", "[0, 1]", "[np.nan, 2]"),
        ("got 3, expected 0", "[3]", "[0]", "[1]"),
        ("declared float32", "'FLOAT32'", "'FLOAT64'", "'FLAOT64'"),
        ("but it returns bool", "'float64'", "'bool'", "'int64'"),
        ("shape is [1]", "np.ones(1)", "1.0", "[2.0]"),
    ],
)
def test_right_must_differ_as_the_error_says(error, got, right, mistake):
    assert_reproduces(planted(f"got, right = {got}, {right}", error, THIS_PADDLE), "")
    with pytest.raises(AssertionError, match="do not differ as"):
        assert_reproduces(planted(f"got, right = {got}, {mistake}", error, THIS_PADDLE), "")


@pytest.mark.parametrize(
    "repro",
    [
        "x = np.array([0.1]); got, right = x.astype('float32'), x",
        "x = np.ones(1); got, right = eager_gradient(paddle.sin, x), differences(paddle.sin, x)",
    ],
)
def test_rounding_is_no_defect(repro):
    with pytest.raises(AssertionError, match="gives the right answer"):
        assert_reproduces(planted(repro), "")


@pytest.mark.parametrize(
    ("repro", "complaint"),
    [
        ("got, right = paddle.ones([1]), [2]", "does not give `right`"),
        ("got, right = paddle.ones([1]), [[1]]", "does not give `right`"),
        ("got, right = paddle.absent(), [1]", "compute `right`"),
        ("got, right = paddle.ones([1]), [1]  # Wrong in 3.3.1 too: it is 2.", "denies it"),
    ],
)
def test_other_paddle_must_bear_out_a_typed_right(repro, complaint):
    with pytest.raises(AssertionError, match=complaint):
        assert_right_outside_range(planted(repro, paddle=OTHER_PADDLES), "")


@pytest.mark.parametrize(
    ("comment", "versions"), [("", ""), ("", ">=2"), ("# Wrong in 2.6.2 too: why.", THIS_PADDLE)]
)
def test_typed_right_needs_a_paddle_without_the_defect(comment, versions):
    with pytest.raises(AssertionError, match="compute `right`"):
        assert_reproduces(planted(f"got, right = [1], [2]  {comment}", paddle=versions), "")


@pytest.mark.parametrize(
    "line",
    [
        "right = 2.0",
        "right = [x[0], 2]",
        "right = np.exp([1.0])",
        "right = np.full_like(x, 2)",
        "right = 1 / (1 + np.exp(x))",
        "right = np.negative(got)",
        "typed = [2.0]; right = np.maximum(x, typed)",
        "formula = lambda x: 2 * x; right = formula(x)",
        "right = np.exp(x); right[0] = 2",
        "for right in [2.0]: pass",
    ],
)
def test_typed_numbers_and_formulas_are_not_computed(line):
    inputs = "x = np.ones(1); got = eager(paddle.exp, x)"
    assert is_computed(f"{inputs}; right = np.exp(x)")
    assert not is_computed(f"{inputs}\n{line}")


def test_formula_must_pass_its_control():
    repro = "got, right = controlled(lambda x: min(2 * x, 64), lambda x: {}, 100, control=3)"
    assert_reproduces(planted(repro.format("2 * x")), "")
    with pytest.raises(AssertionError, match="fails its control"):
        assert_reproduces(planted(repro.format("2 + x")), "")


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
