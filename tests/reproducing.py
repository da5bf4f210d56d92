"""Run a list entry's `repro` in a process that has Paddle and no optest."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

import numpy as np
import paddle

from optest.lists import read_lists
from optest.versions import is_in_range

LISTS = Path(__file__).parents[1] / "white_lists"
# The other process gets text, since a function of this module would bring optest with it.
RESULT = """
import sys
assert "optest" not in sys.modules
result = np.asarray(got), np.asarray(right)
"""
# Paddle's crash handler hangs on a corrupt heap.
SAFEGUARDS = "import signal; paddle.disable_signal_handler(); signal.alarm(120)"


def entries_for_this_paddle(folder):
    lists = read_lists(folder)
    entries = [*lists.known_failures, *lists.limitations]
    return [entry for entry in entries if is_in_range(paddle.__version__, entry.paddle)]


def assert_reproduces(entry, op, preamble=""):
    helpers = (LISTS / "reproduce.py").read_text()
    code = "\n".join([helpers, SAFEGUARDS, preamble, entry.repro, RESULT])
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["paddle"])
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
