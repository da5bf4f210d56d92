"""Find the line of the user's own code that has led to a call."""

import os
import sysconfig
from functools import cache
from types import FrameType

import paddle

import optest

_OWN, _PACKAGE, _PLUMBING = range(3)
_KINDS = [  # the first folder that holds a file decides
    (os.path.dirname(paddle.__file__), _PLUMBING),
    (os.path.dirname(optest.__file__), _PLUMBING),
    (sysconfig.get_path("purelib"), _PACKAGE),
    (sysconfig.get_path("platlib"), _PACKAGE),
    (sysconfig.get_path("stdlib"), _PLUMBING),
]


def users_line(frame: FrameType | None) -> str:
    """The innermost that is not in an installed package, or else not in Paddle or Python."""
    in_a_package = None
    while frame and (kind := _kind_of(frame.f_code.co_filename)) != _OWN:
        in_a_package = in_a_package or (frame if kind == _PACKAGE else None)
        frame = frame.f_back
    frame = frame or in_a_package
    return f"{frame.f_code.co_filename}:{frame.f_lineno}" if frame else "inside Paddle"


@cache
def _kind_of(file: str) -> int:
    if file.startswith(("<frozen", "<decorator")):  # Paddle 2 compiles its decorators
        return _PLUMBING
    return next((kind for folder, kind in _KINDS if file.startswith(folder + os.sep)), _OWN)
