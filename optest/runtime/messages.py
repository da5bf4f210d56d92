"""What an operator raised, in one line."""

import re
import sysconfig
import traceback
from pathlib import Path
from typing import Literal

import paddle

from optest.errors import class_name
from optest.records import Problem
from optest.runtime import tensors

MAX_LENGTH = 500
_LIBRARY_FOLDERS = (
    Path(__file__).parents[1],
    Path(paddle.__file__).parent,
    *(Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib")),
)
# Paddle puts the Python and C++ stacks first, and then "(InvalidArgument) the cause (at file:1)".
_CAUSE = re.compile(r"^\s*(?:\w+: )?(?:\(\w+\)|[A-Z]\w+Error:) .*", re.MULTILINE | re.DOTALL)
_NOISE = re.compile(r"\(at \S+:\d+\)|\[operator < \S+ > error\]|0x[0-9a-f]{8,}")


def problem_of(error: BaseException, kind: str = "raised", lead: str = "") -> Problem:
    exception, cause = class_name(type(error)), _cause(error)
    detail = f"{lead}raised {type(error).__name__}: {cause}{_user_frame(error)}".rstrip(": ")
    return Problem(kind, detail=detail, exception=exception, stage=_stage(error), evidence=cause)


def _stage(error: BaseException) -> Literal["", "feed", "fetch"]:
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename == tensors.__file__:
            return "fetch" if frame.f_code.co_name.startswith("from_") else "feed"
    return ""


def _cause(error: BaseException) -> str:
    text = str(error).rpartition("Error Message Summary:")[2].lstrip("-\n ")
    cause = match[0] if (match := _CAUSE.search(text)) else text
    cause = " ".join(_NOISE.sub("", cause).split())
    return cause[:MAX_LENGTH] + "..." if len(cause) > MAX_LENGTH else cause


def _user_frame(error: BaseException) -> str:
    """Where in the test's own code it happened, as in a `python_api` or a checker."""
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        path = Path(frame.f_code.co_filename)
        is_ours = any(path.is_relative_to(folder) for folder in _LIBRARY_FOLDERS)
        if path.suffix == ".py" and not is_ours:
            return f" ({path.name}:{line})"
    return ""
