"""The errors that optest raises. Each message is complete without a traceback."""

import difflib
from collections.abc import Iterable

PADDLE_MISSING = "optest needs PaddlePaddle: pip install paddlepaddle==3.3.1, or your own build"
MAX_MESSAGE = 800
MAX_QUOTED = 120


def shortened(text: str, limit: int) -> str:
    """Its two ends, which in a message say where the fault is and what it is."""
    if len(text) <= limit:
        return text
    end = limit // 2 - 20
    return f"{text[:end]}[... {len(text) - 2 * end:,} characters ...]{text[-end:]}"


def quoted(text: str) -> str:
    """A user's text, for a message."""
    return repr(shortened(text, MAX_QUOTED))


class CaseError(Exception):
    """The case is written wrongly, so nothing was run."""


class MachineFault(Exception):
    """The machine has kept a check from running, so the result says nothing about Paddle."""


class CheckFailed(AssertionError):
    """A gating check failed on at least one path."""

    def __init__(self, message: str, exception: str = "") -> None:
        Exception.__init__(self, message)
        self.exception = exception  # the class of what the operator raised: see `Problem`


class BadResult(ValueError):
    """A function has returned, but not the tensors that the case states."""


class NotSupported(Exception):
    """Asked about a program that it has built, Paddle says that it has no such rule or pass."""


class BadInput(Exception):
    """It is short even where it repeats the input, as the messages of libraries do."""

    def __init__(self, message: str) -> None:
        super().__init__(shortened(message, MAX_MESSAGE))


class BadFile(BadInput):
    """A list or results file cannot be read or written. The message names the file."""


class BadUsage(BadInput):
    """A command was asked for something that it cannot do."""


def class_name(error: type[BaseException]) -> str:
    """As a problem states it, such as "builtins:ValueError"."""
    return f"{error.__module__}:{error.__qualname__}"


def nearest(name: str, valid: Iterable[str], cutoff: float = 0.6) -> str | None:
    by_lower_case = {candidate.lower(): candidate for candidate in valid}
    matches = difflib.get_close_matches(_comparable(name), by_lower_case, n=1, cutoff=cutoff)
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
    return difflib.get_close_matches(_comparable(name), sorted(set(valid)), n=3)


def similar_names(name: str, valid: Iterable[str]) -> str:
    """A sentence to append, or "". It is for more names than `hint` could list."""
    near = [each for each in nearest_few(name, valid) if each != name]
    return f" Similar names: {', '.join(near)}." * bool(near)


def no_such_operator(name: str, valid: Iterable[str]) -> str:
    return f"there is no operator {quoted(name)}.{similar_names(name, valid)}"


def _comparable(name: str) -> str:
    """difflib takes seconds on a huge name."""
    return name[:MAX_QUOTED].lower()
