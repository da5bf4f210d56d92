"""Fail only the tests that use a name which optest's `op_test` lacks, and not their whole file.

Importing such a name gives a `StandIn`. In a test, any use of it raises. While the file is being
imported, an error would end the import, so the class or method at that line is noted instead, and
fails when its turn comes.
"""

import inspect
import sys
import traceback
import unittest
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, wraps
from types import FrameType, FunctionType
from typing import Any, NoReturn

from optest.compat.source import Owner, keeps_the_result, owner_at

__unittest = True

_RUNNERS = ("unittest.suite", "_pytest.runner")
_STEPS = ("_callSetUp", "_callTestMethod", "_callTearDown", "_callCleanup")  # of a TestCase
_used_on_import: dict[Owner, str] = {}
_used_by_this_test: ContextVar[list[str] | None] = ContextVar("used_by_this_test", default=None)


class MissingName(Exception):
    def __init__(self, name: str) -> None:
        super().__init__(f"optest's op_test has no {name!r}. See optest's docs/migrating.md.")


class StandIn:
    """For a missing name, and for any value that is made from it."""

    def __init__(self, name: str) -> None:
        self._name = name
        _watch_every_test()

    def __repr__(self) -> str:
        return f"<{self._name}, which optest's op_test lacks>"

    def __getattr__(self, attribute: str) -> "StandIn":
        if attribute.startswith("_"):  # pytest and `inspect` probe for these
            raise AttributeError(attribute)
        return self if _used_by_this_test.get() is None else self._derive()

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        is_noted = _note_use(self._name, result_stands_in=True)
        decorated = arguments[0] if len(arguments) == 1 and not keywords else None
        if isinstance(decorated, FunctionType):
            return wraps(decorated)(lambda *_, **__: _fail(self._name))
        is_a_class_of_tests = isinstance(decorated, type) and hasattr(decorated, "setUp")
        return decorated if is_noted and is_a_class_of_tests else self

    def __mro_entries__(self, bases: tuple[Any, ...]) -> tuple[type, ...]:
        """The real base may have brought every test, and unittest then falls back on `runTest`."""
        _note_use(self._name, result_stands_in=False)
        has_test_case = any(isinstance(b, type) and issubclass(b, unittest.TestCase) for b in bases)
        members = {"runTest": lambda _: _fail(self._name)}
        return (type(self._name, () if has_test_case else (unittest.TestCase,), members),)

    def __bool__(self) -> bool:
        _note_use(self._name, result_stands_in=False)
        return False

    def __iter__(self) -> Iterator["StandIn"]:
        _note_use(self._name, result_stands_in=False)
        return iter([self])

    def __str__(self) -> str:
        _note_use(self._name, result_stands_in=False)
        return repr(self)

    def __hash__(self) -> int:
        if _used_by_this_test.get() is not None:
            _fail(self._name)
        return id(self)  # pytest keeps what it finds in a module in sets

    def _derive(self, *_: Any) -> Any:
        _note_use(self._name, result_stands_in=True)
        return self

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        _fail(self._name)

    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __getitem__ = __neg__ = _derive
    __add__ = __sub__ = __mul__ = __truediv__ = __floordiv__ = __mod__ = __and__ = __or__ = _derive
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __rand__ = __ror__ = _derive
    __enter__ = __exit__ = __len__ = __index__ = __float__ = __array__ = _refuse
    __instancecheck__ = _refuse


def _fail(name: str) -> NoReturn:
    if (used := _used_by_this_test.get()) is not None:
        used.append(name)
    elif cls := _class_being_set_up():  # it may catch the error, so its tests are to fail
        _used_on_import[Owner(cls.__module__, cls.__qualname__)] = name
    raise MissingName(name)


def _class_being_set_up() -> type | None:
    frames = (frame for frame, _ in traceback.walk_stack(inspect.currentframe()))
    codes = (each for each in frames if each.f_code.co_name == "setUpClass")
    found = (value for each in codes for value in each.f_locals.values())
    return next((each for each in found if isinstance(each, type)), None)


@contextmanager
def failing_on_a_use(test: Any = None) -> Iterator[None]:
    """The test fails even if it catches the error, expects a failure, or goes on to skip itself."""
    used: list[str] = []
    token = _used_by_this_test.set(used)
    try:
        yield
    finally:
        _used_by_this_test.reset(token)
        if used and test:
            test._outcome.expecting_failure = False
        if used and not isinstance(sys.exc_info()[1], MissingName):
            raise MissingName(used[0])


def _note_use(name: str, result_stands_in: bool) -> bool:
    """Whether a class now bears the cost. It raises if no test could be made to bear it later."""
    frames = _frames_of_the_import()
    owners = [owner for frame in frames if (owner := owner_at(frame))]
    if not (owners or (frames and result_stands_in and all(map(keeps_the_result, frames)))):
        _fail(name)
    _used_on_import.update(dict.fromkeys(owners, name))
    return bool(owners)


def _frames_of_the_import() -> list[FrameType]:
    """From the use up to the body of a class or module. There are none if a test is running."""
    frames, frame = [], inspect.currentframe()
    while frame and frame.f_code is not _run_watched.__code__:
        module = frame.f_globals.get("__name__", "")
        if module in _RUNNERS:
            break
        if module != __name__:
            frames.append(frame)
        if not frame.f_code.co_flags & inspect.CO_OPTIMIZED:  # it is no function
            return frames
        frame = frame.f_back
    return []


@cache
def _watch_every_test() -> None:
    """Most users of such a name are plain `TestCase` classes, which offer no other hook."""
    run = unittest.TestCase.run
    unittest.TestCase.run = lambda self, result=None: _run_watched(run, self, result)  # type: ignore[method-assign]


def _run_watched(run: Callable[..., Any], test: unittest.TestCase, result: Any) -> Any:
    if name := name_in_the_definition(type(test), test._testMethodName):
        return _report_error(test, result or test.defaultTestResult(), name)
    vars(test).update({step: failing_on_a_use(test)(getattr(test, step)) for step in _STEPS})
    try:
        return run(test, result)
    finally:
        for step in _STEPS:
            delattr(test, step)


def _report_error(test: unittest.TestCase, result: Any, name: str) -> Any:
    """In place of the run, which would obey a `skipIf` that was decided without the name."""
    result.startTest(test)
    try:
        raise MissingName(name)
    except MissingName:
        result.addError(test, sys.exc_info())
    result.stopTest(test)
    return result


def name_in_the_definition(test_class: type, method: str) -> str:
    """A missing name that was used to define the test's method, its class, or a base class."""
    classes = test_class.__mro__
    home = next((cls for cls in classes if method in vars(cls)), None)
    for owner, name in _used_on_import.items():
        for cls in (each for each in classes if _is_defined_as(each, owner)):
            # A decorator such as `parameterized.expand` replaces the method with others.
            is_of_the_class = not callable(vars(cls).get(owner.method))
            if is_of_the_class or (cls is home and owner.method == method):
                return name
    return ""


def _is_defined_as(cls: type, owner: Owner) -> bool:
    """A function that makes classes may rename them. Their methods keep the first name."""
    if cls.__module__ != owner.module:
        return False
    methods = (each for each in vars(cls).values() if isinstance(each, FunctionType))
    names = {cls.__qualname__, *(each.__qualname__.rpartition(".")[0] for each in methods)}
    return owner.qualified_name in names
