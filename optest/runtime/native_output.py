"""Read what Paddle's C++ prints. Some of its decisions show nowhere else."""

import ctypes
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from optest.runtime.capabilities import library

STANDARD_OUTPUT, STANDARD_ERROR = 1, 2
# glog's variables, by their C++ names. It reads `GLOG_*` only once, when Paddle is loaded.
_PLAIN_LOG: list[tuple[Any, str, int]] = [
    (ctypes.c_int32, "_ZN3fLI17FLAGS_minloglevelE", 0),
    (ctypes.c_int32, "_ZN3fLI7FLAGS_vE", 0),
    (ctypes.c_bool, "_ZN3fLB17FLAGS_logtostderrE", True),
]


@contextmanager
def reading(descriptor: int, read: Callable[[str], object]) -> Iterator[None]:
    """`read` gets all that was written to that descriptor, even after an exception."""
    (sys.stdout if descriptor == STANDARD_OUTPUT else sys.stderr).flush()
    with tempfile.TemporaryFile() as file:
        original = os.dup(descriptor)
        os.dup2(file.fileno(), descriptor)
        try:
            yield
        finally:
            os.dup2(original, descriptor)
            os.close(original)
            file.seek(0)
            read(file.read().decode(errors="replace"))


@contextmanager
def reading_the_log(read: Callable[[str], object]) -> Iterator[None]:
    """As `reading`, for Paddle's log, whatever its user has silenced or sent to a file."""
    with reading(STANDARD_ERROR, read), ExitStack() as undo:
        for kind, symbol, value in _PLAIN_LOG:
            if hasattr(library(), symbol):
                variable = kind.in_dll(library(), symbol)
                undo.callback(setattr, variable, "value", variable.value)
                variable.value = value
        yield
