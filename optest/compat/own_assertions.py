"""Notice when a test compares something by itself, with unittest's or NumPy's assertions."""

import unittest
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

_UNITTEST = [name for name in vars(unittest.TestCase) if name.startswith("assert")]
_NUMPY = ["assert_allclose", "assert_array_equal", "assert_equal", "assert_almost_equal"]
_NUMPY += ["assert_array_almost_equal", "assert_array_less", "assert_raises"]


@contextmanager
def recording_assertions(test: unittest.TestCase, seen: set[str]) -> Iterator[None]:
    """Adds the name of each assertion that is called to `seen`."""

    def watched(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any, **keywords: Any) -> Any:
            __tracebackhide__ = True
            seen.add(name)
            return function(*args, **keywords)

        return call

    originals = {name: getattr(np.testing, name) for name in _NUMPY}
    vars(np.testing).update({name: watched(name, each) for name, each in originals.items()})
    vars(test).update({name: watched(name, getattr(test, name)) for name in _UNITTEST})
    try:
        yield
    finally:
        vars(np.testing).update(originals)
        for name in _UNITTEST:
            delattr(test, name)
