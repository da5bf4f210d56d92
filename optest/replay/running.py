"""Run a line's function, and record the calls of operators that it makes. It is for a sandbox."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, partial
from math import prod
from typing import Any

import numpy as np

from optest.case import Value
from optest.dtypes import Array, is_inexact
from optest.engine.compare import compare_bits
from optest.errors import CaseError
from optest.observed.smaller import HUGE, size_choices
from optest.records import Problem
from optest.replay.lines import Line, Tensor
from optest.runtime import replaying
from optest.runtime.messages import problem_of
from optest.runtime.recorder import Recorder, Sighting
from optest.runtime.state import die_plainly, eager_mode, preserved
from optest.sandbox import Move, be_silent

LARGE = 2**20  # elements of a line. Beyond them, it is run at smaller sizes if any fit together
MAX_TRIES = 12
PERIOD = 1031  # of the values. They only bring the function to its operators


@dataclass
class Ran:
    sightings: list[Sighting] = field(default_factory=list)
    error: str = ""  # what the function has raised
    smaller: str = ""  # the shapes at which it ran, if they are not the line's
    problems: tuple[Problem, ...] | None = None  # of a function that needs no operator


@dataclass(frozen=True)
class Task:
    line: Line
    place: str
    # The position at which an earlier process died. That operator is recorded, and not run.
    fatal: bytes = b""


def run(task: Task, move: Move) -> Ran:
    """Raises `CaseError` if the line cannot be run."""
    be_silent()
    line, recording = task.line, _recording()
    recording.start(task, move)
    function, first = replaying.public_function(line.function), None
    for each in _sizes_to_try(line):
        for is_second_try in (False, True):
            ran = recording.run(function, each, is_second_try)
            ran.smaller = "" if each is line else _shapes_of(each)
            # Other sizes or values would be of no use without a kernel, or after a death.
            if not ran.error or "not registered" in ran.error or recording.has_stopped:
                return ran
            first = ran if first is None or (each is line and first.smaller) else first
    if first is None or first.smaller:  # the error may be the fault of the smaller sizes
        raise CaseError("it is too large, and no smaller sizes fit together")
    return first


class _Recording:
    def __init__(self) -> None:
        die_plainly()
        self._ran = Ran()
        self._recorder = Recorder(lambda each: self._ran.sightings.append(each), self._around)
        self._recorder.__enter__().is_on = False

    def start(self, task: Task, move: Move) -> None:
        self._task, self._move, self._operators, self.has_stopped = task, move, 0, False

    def run(self, function: Callable[..., Any], line: Line, is_second_try: bool) -> Ran:
        ran = self._ran = Ran()
        plain = line.mapped(partial(_with_placeholders, _index_bound(line), is_second_try))
        with preserved(), eager_mode(self._task.place):
            try:
                given = plain.mapped(lambda each: _for_paddle(line.function, each))
                self._recorder.start_afresh()
                result = function(*given.arguments, **given.keywords)
            except Exception as error:  # a line may hold any arguments
                ran.error = problem_of(error).detail
            finally:
                self._recorder.is_on = False
        if not ran.error and all(each.is_composed for each in ran.sightings):
            ran.problems = _without_an_operator(plain, result)
        return ran

    @contextmanager
    def _around(self, *_: str) -> Iterator[None]:
        self._operators += 1
        self._move(position := str(self._operators).encode())
        if position == self._task.fatal:
            self.has_stopped = True
            raise CaseError("it is not run")
        yield


_recording = cache(_Recording)


def _sizes_to_try(line: Line) -> Iterator[Line]:
    """A number that equals a size changes with it. The line itself comes last, if it is large."""
    if (elements := _elements(line)) > LARGE:
        sizes = {size for shape in _shapes(line) for size in shape}
        smaller = {
            repr(each): each for each in (_resized(line, new) for new in size_choices(sizes))
        }
        fitting = [each for each in smaller.values() if _elements(each) <= min(elements // 2, HUGE)]
        yield from sorted(fitting, key=lambda each: _elements(each) > LARGE)[:MAX_TRIES]
    if elements <= HUGE:
        yield line


def _resized(line: Line, new: dict[int, int]) -> Line:
    def changed(leaf: Any) -> Any:
        if isinstance(leaf, Tensor):
            return replace(leaf, shape=tuple(new.get(size, size) for size in leaf.shape))
        return new.get(leaf, leaf) if type(leaf) is int else leaf

    return line.mapped(changed)


def _shapes(line: Line) -> list[tuple[int, ...]]:
    """Those of the tensors, and each list of integers, which may be that of the result."""
    lists = (v for v in (*line.arguments, *line.keywords.values()) if isinstance(v, list | tuple))
    sizes = (tuple(each for each in some if type(each) is int and each > 0) for some in lists)
    return [*(each.shape for each in line.leaves() if isinstance(each, Tensor)), *sizes]


def _elements(line: Line) -> int:
    return max(map(prod, _shapes(line)), default=0)


def _shapes_of(line: Line) -> str:
    return " ".join("x".join(map(str, shape)) for shape in _shapes(line) if shape)


def _index_bound(line: Line) -> int:
    """No specification draws the arrays in the key of `x[key]`. Any integer below this fits."""
    x, key, *_ = *line.arguments, None, None
    if not (line.function.endswith(".__getitem__") and isinstance(x, Tensor) and x.shape):
        return 1
    return max(1, x.shape[0] if isinstance(key, Tensor) else min(x.shape))


def _with_placeholders(bound: int, is_second_try: bool, tensor: Any) -> Any:
    """0 is valid for an index, and 1 for a size. A function may need a positive definite matrix."""
    if not isinstance(tensor, Tensor):
        return tensor
    if tensor.dtype.kind in "iu":
        indices = np.resize(np.arange(min(bound, PERIOD))[::-1], prod(tensor.shape))
        return (indices + is_second_try).astype(tensor.dtype).reshape(tensor.shape)
    if is_second_try and len(tensor.shape) > 1:
        return np.broadcast_to(np.eye(tensor.shape[-2], tensor.shape[-1]), tensor.shape).astype(
            tensor.dtype, "C"
        )
    values = np.random.default_rng(tensor.shape).uniform(0.1, 0.9, PERIOD)
    period = (values if is_inexact(tensor.dtype) else values < 0.5).astype(tensor.dtype)
    return np.resize(period, prod(tensor.shape)).reshape(tensor.shape)


def _for_paddle(function: str, leaf: Any) -> Any:
    if isinstance(leaf, np.ndarray):
        return replaying.tensor_for(function, leaf)
    return replaying.paddle_dtype(leaf) if isinstance(leaf, np.dtype) else leaf


def _dropout(x: Array, p: float = 0.5, axis: Any = None, training: bool = True, **more: Any) -> Any:
    is_upscaled = more.get("mode", "upscale_in_train") == "upscale_in_train"
    return x if p == 0 or (is_upscaled and not training) else None


# The right results of functions that may return without an operator, by the last part of the name.
_REFERENCES: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("astype", "cast"), lambda x, dtype: x.astype(dtype)),
    **dict.fromkeys(("detach", "contiguous"), lambda x: x),
    **dict.fromkeys(("__nonzero__", "__bool__"), bool),
    "item": np.ndarray.item,
    "tolist": np.ndarray.tolist,
    "broadcast_shape": lambda x_shape, y_shape: np.broadcast_shapes(x_shape, y_shape),
    "reshape": lambda x, shape: x.reshape(shape),
    "dropout": _dropout,
}


def _without_an_operator(line: Line, result: Any) -> tuple[Problem, ...] | None:
    """What is wrong with the result. None if there is no reference for it."""
    try:
        expected = _REFERENCES[line.function.rpartition(".")[2]](*line.arguments, **line.keywords)
    except (KeyError, TypeError, ValueError):
        return None
    if expected is None:
        return None
    return tuple(
        compare_bits("Out", Value(replaying.as_array(result)), Value(np.asarray(expected)))
    )
