"""Each listed failure is a fact about Paddle: its `repro` shows it without optest."""

import pytest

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
