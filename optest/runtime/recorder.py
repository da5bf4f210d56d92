"""Watch the calls that Python makes in the dynamic graph, and hand on a copy of each new one."""

import sys
import threading
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import wraps
from types import BuiltinFunctionType, ModuleType
from typing import Any

import numpy as np
import paddle
from paddle.base import core, framework
from paddle.jit.dy2static.program_translator import StaticFunction

from optest.runtime import spelled_out
from optest.runtime.callers import users_line
from optest.runtime.functions import composed_functions
from optest.runtime.spelled_out import Reader
from optest.runtime.state import grad_enabled

MAX_FORMS = 100_000  # of calls that are remembered
MAX_NUMBERS = 16  # for calls that differ only in numbers, such as a decaying rate or `x[step]`
HANDED_ON = {1, 2, 4, 16, 256, 65_536}  # the times that a call is made

BACKWARD = "the backward pass"
STATIC = {  # what runs a whole program, by a name for people
    "to_static": [(each, "_perform_call") for each in StaticFunction.__subclasses__()],
    "a loaded model": [
        (module, name)
        for module in (paddle._C_ops, paddle._legacy_C_ops)
        for name in vars(module)
        if name.endswith("run_program")
    ],
    "an executor": [(paddle.static.Executor, "run")],
    "a predictor": [(paddle.inference.Predictor, "run")],
}
_BACKWARD_PASSES = [(core.eager, "run_backward"), (core.eager, "run_partial_grad")]
_IS_STATIC = "it runs a static program, which `optest model` can check once it is saved"
_TOO_MANY = f"only {MAX_NUMBERS} calls of a line are judged if they differ only in their numbers"
_Tensor = core.eager.Tensor


@dataclass(frozen=True)
class Sighting:
    """A call that is about to be made. `Call(op, arguments, frozen)` is what a registry takes."""

    op: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    frozen: Sequence[str] = ()
    where: str = ""  # the innermost line of the user's own code, as FILE:LINE
    place: str = ""  # Paddle's current device
    key: int = 0  # as in `Recorder.repeats`. The calls that one of Python's stands for share it
    in_place: bool = False
    has_views: bool = False  # its first input is not contiguous
    is_composed: bool = False  # it is a Python function, whose operators are handed on as well
    unreadable: str = ""  # why it has no arguments


@dataclass(slots=True)
class _Known:
    key: int
    times: int = 0


class Recorder:
    """Inside `with Recorder(callback)`, the callback gets each new call before Paddle does.

    A call is new if its line, shapes, dtypes, attributes or frozen inputs are. Values change as a
    model trains, so it is handed on again at growing intervals. Otherwise it is only counted.
    `around(name, where)` is entered for all that launches kernels, whether it is new or not.
    """

    def __init__(
        self,
        callback: Callable[[Sighting], None],
        around: Callable[[str, str], AbstractContextManager[Any]] = lambda *_: nullcontext(),
    ) -> None:
        self.is_on = False
        self.repeats: Counter[int] = Counter()  # of calls that were not handed on, by key
        self.lock = threading.RLock()
        self._callback, self._around = callback, around
        self._programs = 0  # that are running. `to_static` would translate the recorder as well
        self._known: dict[Hashable, dict[Hashable, _Known]] = {}  # by form, and then by numbers
        self._replaced: list[tuple[Any, str, Any]] = []
        self._noticing = 0  # the thread. What the callback itself calls is not watched

    def __enter__(self) -> "Recorder":
        wrappers = {id(each[0]): self._watched(*each) for each in _targets()}
        # Paddle binds many of them to other names as it is imported, and so may the caller.
        modules = (each for each in list(sys.modules.values()) if type(each) is ModuleType)
        for owner in (_Tensor, *modules):
            for name, value in list(vars(owner).items()):
                if id(value) in wrappers:
                    self.replace(owner, name, wrappers[id(value)])
        for what, methods in (STATIC | {BACKWARD: _BACKWARD_PASSES}).items():
            for owner, name in methods:
                self.replace(owner, name, self._watched(getattr(owner, name), what))
        self.is_on = True
        return self

    def __exit__(self, *_: object) -> None:
        self.is_on = False
        while self._replaced:
            setattr(*self._replaced.pop())

    def replace(self, owner: Any, name: str, value: Any) -> None:
        """Set an attribute until the recorder is left."""
        self._replaced.append((owner, name, vars(owner)[name]))
        setattr(owner, name, value)

    def start_afresh(self) -> None:
        """From now on it records, and every call is new again."""
        self._known.clear()
        self.repeats.clear()
        self.is_on = True

    def _watched(self, function: Any, name: str, read: Reader | None = None) -> Any:
        def make(arguments: Any, keywords: dict[str, Any], where: str) -> Any:
            if name != BACKWARD:
                with self.lock:
                    self._noticing = threading.get_ident()
                    try:
                        self._notice(name, read, arguments if read else (), keywords, where)
                    finally:
                        self._noticing = 0
            if "." in name:  # it is composed of others
                return function(*arguments, **keywords)
            self._programs += name in STATIC
            try:
                with self._around(name, where):
                    return function(*arguments, **keywords)
            finally:
                self._programs -= name in STATIC

        @wraps(function)
        def watched(*arguments: Any, **keywords: Any) -> Any:
            if self._programs or not self.is_on:
                return function(*arguments, **keywords)
            if self._noticing == threading.get_ident() or (read and not paddle.in_dynamic_mode()):
                return function(*arguments, **keywords)
            return make(arguments, keywords, users_line(sys._getframe(1)))

        return watched

    def _notice(
        self, name: str, read: Reader | None, arguments: Any, keywords: dict[str, Any], where: str
    ) -> None:
        numbers: list[Any] = []
        named = [each for each in keywords.items() if each[0] != "name"] if read else []
        form = name, where, grad_enabled(), _form((*arguments, *named), numbers)
        why_not, key = "" if read else _IS_STATIC, tuple(numbers)
        if form not in self._known and len(self._known) >= MAX_FORMS:
            form, key, why_not = (name, where, False, ()), (), f"there are over {MAX_FORMS:,} calls"
        alike = self._known.setdefault(form, {})
        if key not in alike and len(alike) >= MAX_NUMBERS:
            key, why_not = ("others",), _TOO_MANY
        known = alike.get(key) or alike.setdefault(key, _Known(hash(repr((form, key)))))
        known.times += 1
        if known.times not in HANDED_ON:
            self.repeats[known.key] += 1
            return
        blank = Sighting(
            name.strip("_"),
            where=where,
            place=paddle.get_device(),
            key=known.key,
            in_place=name.endswith("_") and not name.endswith("__"),
            is_composed="." in name,
            unreadable=why_not,
        )
        found = _read(blank, name, read, arguments, keywords) if read and not why_not else [blank]
        for each in found:
            self._callback(each)


def _targets() -> Iterator[tuple[Any, str, Reader]]:
    """Each function to watch, with its name and what reads its arguments."""
    for module, eager, read in (
        (paddle._C_ops, core.eager.ops, spelled_out.of_c_ops),
        (paddle._legacy_C_ops, core.eager.ops.legacy, spelled_out.of_legacy_ops),
    ):
        for name in dir(eager):
            is_an_operator = not name.startswith("get_core_ops") and "run_program" not in name
            if is_an_operator and isinstance(function := vars(module)[name], BuiltinFunctionType):
                yield function, name, read
    yield core.eager._run_custom_op, "_run_custom_op", spelled_out.of_c_ops
    methods = vars(_Tensor)
    for name in (f"__{r}{word}__" for word in spelled_out.OPERATORS for r in ("", "r")):
        if hasattr(methods.get(name), "__objclass__"):  # one that is written in Python calls _C_ops
            yield methods[name], name, spelled_out.of_operator
    yield methods["_getitem_dygraph"], "__getitem__", spelled_out.of_subscript
    yield methods["_setitem_dygraph"], "__setitem__", spelled_out.of_subscript
    yield methods["clone"], "assign", spelled_out.of_c_ops
    for name, function in composed_functions():
        yield function, name, spelled_out.of_function(function)


def _read(
    blank: Sighting, name: str, read: Reader, arguments: Any, keywords: Any
) -> list[Sighting]:
    tensors = [t for t in _tensors_in([*arguments, *keywords.values()]) if t._is_initialized()]
    if not all(each.is_dense() for each in tensors):
        return [replace(blank, unreadable="an input is sparse or distributed")]
    if framework._dygraph_tracer()._amp_level != core.AmpLevel.O0:  # never on the CPU
        return [replace(blank, unreadable="auto_cast chooses its dtypes where Python cannot see")]
    try:
        calls = [(op, _as_data(given), cold) for op, given, cold in read(name, arguments, keywords)]
    except Exception as error:  # the arguments may be anything, and it is for Paddle to refuse them
        return [replace(blank, unreadable=f"its arguments cannot be read: {error}")]
    blank = replace(blank, has_views=bool(tensors) and not tensors[0].is_contiguous())
    return [
        replace(blank, op=op, arguments=given, frozen=frozen if grad_enabled() else _inputs(given))
        for op, given, frozen in calls
    ]


def _as_data(value: Any) -> Any:
    """Another process must be able to read it, which has none of the caller's classes."""
    if isinstance(value, dict):
        return {name: _as_data(each) for name, each in value.items()}
    if isinstance(value, list):
        return list(map(_as_data, value))
    if value is None or "Place" in type(value).__name__:  # the run chooses its own place
        return None
    if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
        return np.asarray(value) if isinstance(value, np.ndarray) else value
    if isinstance(value, str | np.dtype):
        return "".join(value) if isinstance(value, str) else value
    for kind in (bool, int, float, complex):
        if isinstance(value, kind):
            return kind(value)  # type: ignore[arg-type]
    raise TypeError(f"one is a {type(value).__name__}")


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
    if isinstance(value, (list, tuple)):
        return tuple([_form(each, numbers) for each in value])
    if value is None or isinstance(value, (bool, str, core.DataType, core.VarDesc.VarType)):
        return value
    if isinstance(value, (int, float, complex, np.number)):
        numbers.append(value if value == value else "nan")
    elif isinstance(value, slice):
        return slice, _form((value.start, value.stop, value.step), numbers)
    elif isinstance(value, np.ndarray):
        return value.shape, value.dtype
    return type(value)
