"""The errors that optest raises. Each message is complete without a traceback."""

import difflib
from collections.abc import Iterable

PADDLE_MISSING = "optest needs PaddlePaddle: pip install paddlepaddle==3.3.1, or your own build"


class CaseError(Exception):
    """The case is written wrongly, so nothing was run."""


class CheckFailed(AssertionError):
    """A gating check failed on at least one path."""

    def __init__(self, message: str, exception: str = "") -> None:
        Exception.__init__(self, message)
        self.exception = exception  # the class of what the operator raised: see `Problem`


class NotSupported(Exception):
    """Asked about a program that it has built, Paddle says that it has no such rule or pass."""


class BadFile(Exception):
    """A list or results file cannot be read or written. The message names the file."""


class BadUsage(Exception):
    """A command was asked for something that it cannot do."""


def nearest(name: str, valid: Iterable[str], cutoff: float = 0.6) -> str | None:
    by_lower_case = {candidate.lower(): candidate for candidate in valid}
    matches = difflib.get_close_matches(name.lower(), by_lower_case, n=1, cutoff=cutoff)
    return by_lower_case[matches[0]] if matches else None


def hint(name: str, valid: Iterable[str]) -> str:
    """What to tell someone who wrote `name` where one of `valid` belongs."""
    names = sorted(valid)
    if not names:
        return "It has none."
    listing = f"Valid names: {', '.join(names)}."
    match = nearest(name, names, cutoff=0.4)
    return f"Did you mean {match!r}? {listing}" if match else listing


def nearest_few(name: str, valid: Iterable[str]) -> list[str]:
    return difflib.get_close_matches(name.lower(), sorted(set(valid)), n=3)


def no_such_operator(name: str, valid: Iterable[str]) -> str:
    near = nearest_few(name, valid)
    return f"there is no operator {name!r}." + f" Similar names: {', '.join(near)}." * bool(near)
