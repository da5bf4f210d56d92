"""An entry excuses the failure that was seen, at any seed, and no other."""

import re
from pathlib import Path

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from optest.defects import details
from optest.defects.known import as_listed
from optest.defects.symptom import KINDS, Symptom
from optest.records import Problem
from tests.support.failures import doubled, failing, few, nans, rounded, rule, wrong
from tests.support.runs import check


def raised(text):
    return failing(Problem("raised", detail=f"raised {text}"))


def shaped(text, kind="shape"):
    return failing(Problem(kind, "Out", text))


def stopped_early(record):
    (problem,) = record.problems
    mismatch = msgspec.structs.replace(problem.mismatch, count=10, at_least=True)
    return failing(problem.replace(mismatch=mismatch))


def entry_for(*records):
    return rule(**Symptom.narrowest(records).keys)


def half_zero(x):
    return np.where(x > 0, 0, 2 * x)


@pytest.mark.parametrize("spoil", [rounded, doubled, few, half_zero, nans, np.zeros_like])
def test_one_run_describes_other_seeds(spoil):
    entry = entry_for(wrong(spoil))
    statuses = {as_listed(wrong(spoil, seed), [entry]).status for seed in range(30)}
    assert statuses - {"passed"} == {"known"}


@pytest.mark.parametrize(
    ("seen", "other", "respect"),
    [
        (wrong(rounded), wrong(np.zeros_like), "got 'number', and this has 'zero'"),
        (wrong(rounded), wrong(doubled), "max_error 1e-05, and this is 0.5"),
        (wrong(doubled), wrong(nans), "got 'number', and this has 'nan'"),
        (wrong(half_zero), wrong(np.zeros_like), "got_some 'number', and this has only 'zero'"),
        (wrong(few), wrong(np.negative), "max_share 0.1, and this is 1"),
        (wrong(few), stopped_early(wrong(few)), "max_share 0.1, and this has too many to count"),
        (wrong(doubled), wrong(doubled, tensor="Mask"), "tensor 'Out', and this is 'Mask'"),
        (wrong(doubled), shaped("shape is [1], expected []"), "kind 'values', and this is 'shape'"),
        (raised("ValueError: bad axis 3"), raised("ValueError: bad index 3"), "the detail"),
        (raised("ValueError: bad axis 3"), raised("TypeError: bad axis 3"), "the detail"),
        (raised("ValueError"), raised("ValueError: bad axis 3"), "the detail"),
        (shaped("shape is [1], expected []"), shaped("shape is [2], expected []"), "the detail"),
        (shaped("dtype is int8", "dtype"), shaped("dtype is int16", "dtype"), "the detail"),
        (check(status="crashed"), wrong(doubled), "kind 'crashed', and this is 'values'"),
    ],
)
def test_other_failure_is_not_excused(seen, other, respect):
    entry = entry_for(seen)
    assert entry.symptom.may_crash or as_listed(seen, [entry]).status == "known"
    judged = as_listed(other, [entry])
    assert judged.status == "failed"
    assert f"expects {respect}" in judged.reason


@pytest.mark.parametrize(
    ("seen", "later"),
    [
        ("E: index 4 of [2, 3] (test_a.py:70)", "E: index -15 of [7] (test_a.py:71)"),
        ("E: got 1.5e-07. [Hint: x:4 >= 2]", "E: got nan. [Hint: y:1 >= 0]"),
        ("E (test_a.py:70)", "E (test_a.py:9)"),
        ("E: " + "1,024 rows of 3. " * 40, "E: " + "8 rows of 30. " * 40),
    ],
)
def test_numbers_of_an_exception_may_change(seen, later):
    assert as_listed(raised(later), [entry_for(raised(seen))]).status == "known"


def test_sizes_are_kept_unless_they_are_garbage_or_vary():
    garbage = shaped("declared shape [-1, 140225632276931], but it returns [3]", "declared shape")
    assert entry_for(garbage).symptom.detail == "declared shape [#], but it returns [3]"
    runs = [shaped(f"shape is [{size}], expected []") for size in (4, 5)]
    assert entry_for(*runs).symptom.detail == "shape is [#], expected []"


def test_search_that_stopped_early_bounds_no_share():
    assert entry_for(stopped_early(wrong(few))).symptom.max_share is None


def test_every_problem_needs_an_excuse():
    seen, new = wrong(doubled).problems, wrong(nans, tensor="Mask").problems
    judged = as_listed(failing(*seen, *new), [entry_for(failing(*seen))])
    assert (judged.status, judged.reason.startswith("Mask: ")) == ("failed", True)
    both = [entry_for(failing(*seen)), entry_for(failing(*new))]
    assert as_listed(failing(*seen, *new), both).status == "known"


PIECES = [*"ab1 0-+.,#e[]:(j\n", "nan", "...", " [Hint: ", " (a.py:1)", "12345678", "word " * 30]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_pattern_matches_the_text_that_it_was_made_of(text):
    assert details.matches(details.without_numbers(text), text)
    assert details.matches(details.with_numbers(text), text)


def test_every_documented_kind_can_be_listed():
    page = (Path(__file__).parents[2] / "docs" / "running.md").read_text()
    rows = page.partition("| `kind` | Meaning |")[2].partition("\n\n")[0]
    names = [n for row in rows.splitlines()[2:] for n in re.findall("`(.*?)`", row.split("|")[1])]
    assert "values" in names
    assert set(names) <= set(KINDS)
