"""Watch the calls that Python makes in the dynamic graph, and hand on a copy of each new one."""

import os
import sys
import sysconfig
import threading
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cache, wraps
from types import BuiltinFunctionType, FrameType
from typing import Any

import numpy as np
import paddle
from paddle.base import core

from optest.runtime import spelled_out
from optest.runtime.functions import composed_functions
from optest.runtime.spelled_out import Reader
from optest.runtime.state import grad_enabled

MAX_FORMS = 100_000  # of calls that are remembered. A new one beyond them is only counted
MAX_NUMBERS = 16  # for calls that differ only in numbers, such as a decaying rate or `x[step]`

_Tensor = core.eager.Tensor
_NO_OPERATORS = ("get_core_ops", "run_program", "pir_run_program")
_LIBRARIES = tuple(
    os.path.join(folder, "")
    for folder in (
        *map(sysconfig.get_path, ("stdlib", "purelib", "platlib")),
        os.path.dirname(paddle.__file__),
        os.path.dirname(os.path.dirname(__file__)),
    )
)


@dataclass(frozen=True)
class Sighting:
    """A call that is about to be made. `Call(op, arguments, frozen)` is what a registry takes."""

    op: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    frozen: Sequence[str] = ()
    where: str = ""  # the innermost line of the user's own code, as FILE:LINE
    in_place: bool = False
    has_views: bool = False  # an input is not contiguous
    is_composed: bool = False  # it is a Python function, whose operators are handed on as well
    is_repeat: bool = False  # the same call from the same line, with the values that it has now
    unreadable: str = ""  # why it has no arguments


class Recorder:
    """Inside `with Recorder(callback)`, the callback gets each new call before Paddle does.

    A call is new if its line, shapes, dtypes, attributes or frozen inputs are. Values change as a
    model trains, so it is handed on again the 2nd, 4th, 8th... time. Otherwise it is only counted.
    `around(name, where)` is entered for every call of an operator, new or not.
    """

    def __init__(
        self,
        callback: Callable[[Sighting], None],
        around: Callable[[str, str], AbstractContextManager[Any]] = lambda *_: nullcontext(),
    ) -> None:
        self.is_on = False
        self.calls = 0  # of operators
        self.left_out: Counter[str] = Counter()  # calls beyond the limits, by name
        self._callback, self._around = callback, around
        self._counts: dict[Hashable, dict[Hashable, int]] = {}  # by form, and then by numbers
        self._replaced: list[tuple[Any, str, Any]] = []
        self._lock, self._inside = threading.RLock(), set[int]()

    def __enter__(self) -> "Recorder":
        wrappers = {id(each[0]): self._watched(*each) for each in _targets()}
        # Paddle binds many of them to other names as it is imported, and so may the caller.
        for owner in (_Tensor, *list(sys.modules.values())):
            if not getattr(type(owner), "__module__", "").startswith("importlib"):  # a lazy one
                for name, value in list(getattr(owner, "__dict__", {}).items()):
                    if id(value) in wrappers:
                        self._replaced.append((owner, name, value))
                        setattr(owner, name, wrappers[id(value)])
        self.is_on = True
        return self

    def __exit__(self, *_: object) -> None:
        self.is_on = False
        while self._replaced:
            setattr(*self._replaced.pop())

    def start_afresh(self) -> None:
        """From now on it records, and every call is new again."""
        self._counts.clear()
        self.is_on = True

    def _watched(self, function: Any, name: str, read: Reader) -> Any:
        is_composed = "." in name

        @wraps(function)
        def watched(*arguments: Any, **keywords: Any) -> Any:
            if not self.is_on:
                return function(*arguments, **keywords)
            if (thread := threading.get_ident()) in self._inside or not paddle.in_dynamic_mode():
                return function(*arguments, **keywords)
            where = users_line(sys._getframe(1))
            with self._lock:
                self._inside.add(thread)
                try:
                    self._notice(name, read, arguments, keywords, where)
                finally:
                    self._inside.remove(thread)
            if is_composed:
                return function(*arguments, **keywords)
            self.calls += 1
            with self._around(name, where):
                return function(*arguments, **keywords)

        return watched

    def _notice(
        self, name: str, read: Reader, arguments: Any, keywords: dict[str, Any], where: str
    ) -> None:
        numbers: list[Any] = []
        given = _form((*arguments, *(e for e in keywords.items() if e[0] != "name")), numbers)
        form = name, where, grad_enabled(), given
        counts = self._counts.setdefault(form, {}) if len(self._counts) < MAX_FORMS else None
        counts, key = self._counts.get(form) if counts is None else counts, tuple(numbers)
        if counts is None or (key not in counts and len(counts) >= MAX_NUMBERS):
            self.left_out[name] += "." not in name
            return
        count = counts[key] = counts.get(key, 0) + 1
        if count & (count - 1) == 0:
            for each in _sightings(name, read, arguments, keywords):
                self._callback(replace(each, where=where, is_repeat=count > 1))


def users_line(frame: FrameType | None) -> str:
    """The innermost line that is not of an installed package, or else not of Paddle or Python."""
    in_a_package = None
    while frame:
        if (rank := _foreignness(frame.f_code.co_filename)) == 0:
            break
        in_a_package = in_a_package or (frame if rank == 1 else None)
        frame = frame.f_back
    frame = frame or in_a_package
    return f"{_short(frame.f_code.co_filename)}:{frame.f_lineno}" if frame else "inside Paddle"


@cache
def _foreignness(file: str) -> int:
    if file.startswith(("<frozen", *_LIBRARIES[-2:])):
        return 2
    return 1 if file.startswith(_LIBRARIES[1:3]) else 2 * file.startswith(_LIBRARIES[0])


_STARTED_IN = os.path.join(os.getcwd(), "")


def _short(file: str) -> str:
    return file.removeprefix(_STARTED_IN)


def _targets() -> Iterator[tuple[Any, str, Reader]]:
    """Each function to watch, with its name and what reads its arguments."""
    modules = {paddle._C_ops: spelled_out.of_c_ops, paddle._legacy_C_ops: spelled_out.of_legacy_ops}
    for module, read in modules.items():
        for name, function in vars(module).items():
            if isinstance(function, BuiltinFunctionType) and not name.startswith(_NO_OPERATORS):
                yield function, name, read
    methods = vars(_Tensor)
    for name in (f"__{r}{word}__" for word in spelled_out.OPERATORS for r in ("", "r")):
        if hasattr(methods.get(name), "__objclass__"):  # one that is written in Python calls _C_ops
            yield methods[name], name, spelled_out.of_operator
    for name in ("_getitem_dygraph", "_setitem_dygraph"):
        yield methods[name], f"__{name[1:8]}__", spelled_out.of_subscript
    yield methods["clone"], "assign", spelled_out.of_c_ops
    for name, function in composed_functions().items():
        yield function, name, spelled_out.of_function(function)


def _sightings(name: str, read: Reader, arguments: Any, keywords: Any) -> list[Sighting]:
    tensors = list(_tensors_in([*arguments, *keywords.values()]))
    is_twin = name.endswith("_") and not name.endswith("__")
    blank = Sighting(name.strip("_"), in_place=is_twin, is_composed="." in name)
    if not all(each.is_dense() for each in tensors if each._is_initialized()):
        return [replace(blank, unreadable="an input is sparse or distributed")]
    try:
        calls = read(name, arguments, keywords)
    except Exception as error:  # the arguments may be anything, and it is for Paddle to refuse them
        return [replace(blank, unreadable=f"its arguments cannot be read: {error}")]
    blank = replace(blank, has_views=not all(each.is_contiguous() for each in tensors))
    return [
        replace(blank, op=op, arguments=given, frozen=frozen if grad_enabled() else _inputs(given))
        for op, given, frozen in calls
    ]


def _inputs(given: Mapping[str, Any]) -> list[str]:
    firsts = {name: v[0] if isinstance(v, list) and v else v for name, v in given.items()}
    return [name for name, value in firsts.items() if isinstance(value, np.ndarray)]


def _tensors_in(value: Any) -> Iterator[Any]:
    if isinstance(value, _Tensor):
        yield value
    for each in value if isinstance(value, list | tuple) else ():
        yield from _tensors_in(each)


def _form(value: Any, numbers: list[Any]) -> Any:
    """What tells calls apart without a look at a tensor's values. The numbers go into `numbers`."""
    if isinstance(value, _Tensor):
        return *value.shape, value.dtype, value.stop_gradient, value.is_contiguous()
    if isinstance(value, list | tuple):
        return tuple([_form(each, numbers) for each in value])
    if value is None or isinstance(value, bool | str | core.DataType | core.VarDesc.VarType):
        return value
    if isinstance(value, int | float | complex | np.generic):
        numbers.append(value if value == value else "nan")
    elif isinstance(value, slice):
        return slice, _form((value.start, value.stop, value.step), numbers)
    elif isinstance(value, np.ndarray):
        return value.shape, value.dtype
    return type(value)
