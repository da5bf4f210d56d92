"""Every known failure is a fact about Paddle: its `repro` shows it without optest."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import paddle
import pytest

from optest.lists import read_lists
from optest.versions import is_in_range

ENTRIES = [
    pytest.param(entry, id=f"{number}-{entry.op}")
    for number, entry in enumerate(
        read_lists(Path(__file__).parents[1] / "white_lists").known_failures, start=1
    )
    if is_in_range(paddle.__version__, entry.paddle)
]
# An expression, since a function of this module would bring optest into the process with it.
RUN = """
(exec(code, scope := {"np": __import__("numpy"), "paddle": __import__("paddle")}),
 "optest" in __import__("sys").modules,
 *(scope["np"].asarray(scope[name]) for name in ("got", "right")))[1:]
"""


@pytest.fixture(scope="module")
def context():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["paddle"])
    return context


@pytest.mark.parametrize("entry", ENTRIES)
def test_defect_shows_without_optest(context, entry):
    with ProcessPoolExecutor(1, context) as pool:
        future = pool.submit(eval, RUN.strip(), {"code": entry.repro})
        if (error := future.exception()) is not None:
            assert entry.describes(f"raised {type(error).__name__}: {error}"), error
            return
    has_optest, got, right = future.result()
    assert not has_optest
    if got.dtype.kind in "fc" and got.shape == right.shape:
        assert not np.allclose(got, right, rtol=1e-9, atol=0, equal_nan=True)
    else:
        assert not np.array_equal(got, right)
