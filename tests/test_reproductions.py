"""Each listed failure is a fact about Paddle: its `repro` shows it without optest."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

import numpy as np
import paddle
import pytest

from optest.lists import read_lists
from optest.lists.tables import as_tuple
from optest.versions import is_in_range

LISTS = Path(__file__).parents[1] / "white_lists"
ENTRIES = read_lists(LISTS)
REPRODUCTIONS = [
    pytest.param(entry, op, id=f"{number}-{op}")
    for number, entry in enumerate([*ENTRIES.known_failures, *ENTRIES.limitations], start=1)
    if is_in_range(paddle.__version__, entry.paddle)
    for op in as_tuple(entry.op)
]
# The other process gets text, since a function of this module would bring optest with it.
RESULT = """
import sys
assert "optest" not in sys.modules
result = np.asarray(got), np.asarray(right)
"""


@pytest.fixture(scope="module")
def context():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["paddle"])
    return context


@pytest.mark.parametrize(("entry", "op"), REPRODUCTIONS)
def test_defect_shows_without_optest(context, entry, op):
    code = "\n".join([(LISTS / "reproduce.py").read_text(), entry.repro, RESULT])
    with ProcessPoolExecutor(1, context) as pool:
        future = pool.submit(eval, "exec(code) or result", {"code": code, "op": op})
        if (error := future.exception()) is not None:
            died = isinstance(error, BrokenProcessPool)
            text = "crashed" if died else f"raised {type(error).__name__}: {error}"
            assert entry.describes(text), repr(error)
            return
    got, right = future.result()
    if got.dtype.kind in "fc" and got.shape == right.shape:
        assert not np.allclose(got, right, rtol=1e-9, atol=0, equal_nan=True)
    else:
        assert not np.array_equal(got, right)
