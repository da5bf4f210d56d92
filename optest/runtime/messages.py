"""What an operator raised, in one line."""

import dis
import re
import sysconfig
import traceback
from pathlib import Path

import paddle

from optest.errors import class_name
from optest.records import Problem, Stage
from optest.runtime import tensors

MAX_LENGTH = 500
RAISE = "RAISE_VARARGS"  # the instruction of a `raise` statement
_LIBRARY_FOLDERS = (
    Path(__file__).parents[1],
    Path(paddle.__file__).parent,
    *(Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib")),
)
# Paddle puts the Python and C++ stacks first, and then "(InvalidArgument) the cause (at file:1)".
_CAUSE = re.compile(r"^\s*(?:\w+: )?(?:\(\w+\)|[A-Z]\w+Error:) .*", re.MULTILINE | re.DOTALL)
# How Python and Paddle's C++ say that the arguments are not those of the function.
_CALL_DOES_NOT_FIT = re.compile(
    r"unexpected keyword argument|[Hh]as too many arguments|multiple values for argument"
    r"|\(\) (missing \d+ required|takes .* (was|were) given|takes no keyword)"
    r"|\(position \d+\) must be Tensor, but got None"
)
_NOISE = re.compile(r"\(at \S+:\d+\)|\[operator < \S+ > error\]|0x[0-9a-f]{8,}")


def problem_of(error: BaseException, kind: str = "raised", lead: str = "") -> Problem:
    exception, cause = class_name(type(error)), _cause(error)
    detail = f"{lead}raised {type(error).__name__}: {cause}{_user_frame(error)}".rstrip(": ")
    return Problem(kind, detail=detail, exception=exception, stage=_stage(error), evidence=cause)


def _stage(error: BaseException) -> Stage:
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename == tensors.__file__:
            return "fetch" if frame.f_code.co_name.startswith("from_") else "feed"
    return "call" if _CALL_DOES_NOT_FIT.search(str(error)) or _is_a_slip(error) else ""


def _is_a_slip(error: BaseException) -> bool:
    """Whether Python itself has objected to a line of the test's own code."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    if not (last and isinstance(error, TypeError | KeyError)) or _CAUSE.search(str(error)):
        return False
    code = last.tb_frame.f_code
    return _is_a_users(code.co_filename) and dis.opname[code.co_code[last.tb_lasti]] != RAISE


def _cause(error: BaseException) -> str:
    text = str(error).rpartition("Error Message Summary:")[2].lstrip("-\n ")
    cause = match[0] if (match := _CAUSE.search(text)) else text
    cause = " ".join(_NOISE.sub("", cause).split())
    return cause[:MAX_LENGTH] + "..." if len(cause) > MAX_LENGTH else cause


def _user_frame(error: BaseException) -> str:
    """Where in the test's own code it happened, as in a `python_api` or a checker."""
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if _is_a_users(frame.f_code.co_filename):
            return f" ({Path(frame.f_code.co_filename).name}:{line})"
    return ""


def _is_a_users(file: str) -> bool:
    return file.endswith(".py") and not any(map(Path(file).is_relative_to, _LIBRARY_FOLDERS))
