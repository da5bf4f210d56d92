"""Run a list entry's `repro` in a process that has Paddle and no optest, and judge the outcome.

`got != right` holds for a mistaken `right` too, even once Paddle is fixed. So the two must differ
as the entry's error says, and `right` must be computed, or be what the other wheel gives.
"""

import ast
import multiprocessing
import re
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

import paddle

from optest.lists import read_lists
from optest.lists.entries import as_tuple
from optest.lists.known import CRASHED
from optest.versions import is_in_range
from white_lists.reproduce import agree, differing

LISTS = Path(__file__).parents[1] / "white_lists"
WHEELS = ("3.3.1", "2.6.2")
# The other process gets text, since a function of this module would bring optest with it.
RESULT = """
import sys
assert "optest" not in sys.modules
result = np.asarray(got), np.asarray(right)
"""
# Paddle's crash handler hangs on a corrupt heap.
SAFEGUARDS = "import signal; paddle.disable_signal_handler(); signal.alarm(120)"
# The comment by which a repro says that the wheel outside its range is no witness.
WRONG_THERE_TOO = re.compile(r"# Wrong in [\d.]+ too: \S")
DTYPE = re.compile(r"(expected |returns )?\b(bool|(?:b?float|u?int|complex)\d*)\b")
SHAPE = re.compile(r"\bshape\b|returns \[")
VALUE = re.compile(r"\b(got|expected) (nan|-?inf|True|False|-?\d[\d.e+j-]*)")
# Functions that only turn typed numbers into an array.
FILLER = re.compile(r"\w+\.(array|asarray|to_tensor|(full|ones|zeros)(_like)?)\(")


def all_entries(folder):
    lists = read_lists(folder)
    return [*lists.known_failures, *lists.limitations]


def entries_for_this_paddle(folder):
    return [e for e in all_entries(folder) if is_in_range(paddle.__version__, e.paddle)]


def answers_for_other_paddles(folder):
    """The entries that have a `right`, and whose range leaves this Paddle out."""
    others = [e for e in all_entries(folder) if not is_in_range(paddle.__version__, e.paddle)]
    return [entry for entry in others if "right" in _variables(ast.parse(entry.repro))]


def assert_reproduces(entry, op, preamble=""):
    assert_has_evidence(entry)
    outcome = _run(entry, op, preamble)
    if isinstance(outcome, str):
        assert entry.describes(outcome), outcome
        return
    got, right = outcome
    atol = _atol(entry)
    assert not agree(got, right, atol), f"Paddle gives the right answer: {got}"
    assert any(_differ_as(error, got, right, atol) for error in as_tuple(entry.error)), (
        f"{got!r} and {right!r} do not differ as {entry.error!r} says"
    )


def assert_right_outside_range(entry, op):
    outcome = _run(entry, op)
    if isinstance(outcome, str):
        assert is_computed(entry.repro), f"compute `right`, since this Paddle {outcome}"
    elif WRONG_THERE_TOO.search(entry.repro):
        assert not agree(*outcome, _atol(entry)), "this Paddle is right, but a comment denies it"
    else:
        assert agree(*outcome, _atol(entry)), f"this Paddle does not give `right`: {outcome}"


def assert_has_evidence(entry):
    has_witness = not all(is_in_range(wheel, entry.paddle) for wheel in WHEELS)
    if not has_witness or WRONG_THERE_TOO.search(entry.repro):
        assert is_computed(entry.repro), (
            "compute `right` from the inputs of `got`, or give its formula to `controlled`"
        )


def is_computed(repro):
    """Whether every `right` is the answer of a reference, and not typed numbers or a formula."""
    tree = ast.parse(repro)
    values = [
        value
        for node in ast.walk(tree)
        if isinstance(node, ast.Assign)
        for value in _values_of_right(node.targets[0], node.value)
    ]
    is_set = "right" in _variables(tree)
    return bool(values) == is_set and all(_is_reference(*each, tree) for each in values)


def _values_of_right(target, value):
    """Each expression that goes to `right`, and whether it yields `got` as well."""
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
        for pair in zip(target.elts, value.elts, strict=True):
            yield from _values_of_right(*pair)
    elif any(name.id == "right" for name in _names(target)):
        yield value, isinstance(target, ast.Tuple)


def _is_reference(value, is_pair, tree):
    if is_pair:  # a helper such as `controlled`, or one expression on two paths
        return isinstance(value, ast.Call | ast.GeneratorExp)
    is_typed = isinstance(value, ast.List | ast.Tuple | ast.IfExp)
    is_formula = any(isinstance(node, ast.BinOp) for node in ast.walk(value))
    if is_typed or is_formula or FILLER.match(ast.unparse(value)):
        return False
    inputs = {name.id for name in _names(value)} & (_variables(tree) - _variables(value))
    elsewhere = {name.id for name in _names(tree) - _names(value) if isinstance(name.ctx, ast.Load)}
    return bool(inputs) and inputs <= elsewhere - {"got"}


def _names(tree):
    return {node for node in ast.walk(tree) if isinstance(node, ast.Name)}


def _variables(tree):
    functions = {node.name for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)}
    return functions | {name.id for name in _names(tree) if isinstance(name.ctx, ast.Store)}


def _run(entry, op, preamble=""):
    """`got` and `right`, or a text that says how the repro ended without them."""
    helpers = (LISTS / "reproduce.py").read_text()
    code = "\n".join([helpers, SAFEGUARDS, preamble, entry.repro, RESULT])
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["paddle"])
    with ProcessPoolExecutor(1, context) as pool:
        future = pool.submit(eval, "exec(code) or result", {"code": code, "op": op})
        if (error := future.exception()) is None:
            return future.result()
    died = isinstance(error, BrokenProcessPool)
    return CRASHED if died else f"raised {type(error).__name__}: {error}"


def _atol(entry):
    """Differences are rounded to five decimals, and that rounding is no defect."""
    return 2e-5 if re.search(r"\b(differences|second_order)\(", entry.repro) else 0


def _differ_as(error, got, right, atol):
    """Whether two answers that differ do so in the way that the error states."""
    if error == CRASHED:  # corrupt memory that the process survives may give anything
        return True
    if stated := DTYPE.findall(error):
        return _are_dtypes(got, right) and all(
            str(right if is_right else got).lower().startswith(name) for is_right, name in stated
        )
    if SHAPE.search(error):
        return got.shape != right.shape or _are_sizes(got, right)
    if got.shape != right.shape or not {got.dtype.kind, right.dtype.kind} <= set("biufc"):
        return False
    wrong = differing(got, right, atol)
    sides = {"got": got[wrong], "expected": right[wrong]}
    return all(_holds(sides[side], text) for side, text in VALUE.findall(error))


def _are_dtypes(*answers):
    return all(DTYPE.fullmatch(str(answer).lower()) for answer in answers)


def _are_sizes(*answers):
    return all(answer.dtype.kind == "i" for answer in answers)


def _holds(array, text):
    """An error may give only the first digits of a number, and 0.0 for 0 or -0.0."""
    return any(str(v).startswith(text) or str(v + 0.0) == text for v in array.tolist())
