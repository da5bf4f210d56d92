"""Patterns for a problem's `detail`: `#` stands for numbers, and a final `...` for any rest."""

import re

ANY_NUMBERS, ANY_REST = "#", "..."
MAX_LENGTH = 160

_NUMBER = r"(?:(?<!\w)[-+])?\b(?:0x[0-9a-f]+|\d+(?:\.\d*)?(?:e[-+]?\d+)?j?|nan|inf)(?!\w)"
_NUMBERS = re.compile(rf"{_NUMBER}(?:,? ?{_NUMBER})*")  # a whole shape is one token
_TOKEN = re.compile(rf"{_NUMBERS.pattern}|\w+|\S")
_GARBAGE = re.compile(r"\d{7}")  # no test has such a size: it is uninitialised memory
# Paddle's hint repeats the message, and the frame names the test's own file.
_AFTERWORD = re.compile(r" \[Hint: .*| \(\S+\.py:\d+\)$")


def matches(pattern: str, detail: str) -> bool:
    pattern = pattern.strip()
    wanted, found = _tokens(pattern.removesuffix(ANY_REST)), _tokens(detail)
    if pattern.endswith(ANY_REST):
        found = found[: len(wanted)]
    return len(wanted) == len(found) and all(
        want == have or (want == ANY_NUMBERS and _NUMBERS.fullmatch(have))
        for want, have in zip(wanted, found, strict=True)
    )


def without_numbers(detail: str) -> str:
    """The pattern of a message, whose numbers may come from the data."""
    whole = " ".join(detail.split())
    message = _AFTERWORD.sub("", whole)
    if ":" not in message:  # a bare exception, which only its frame tells from another
        message = whole
    pattern = _NUMBERS.sub(ANY_NUMBERS, message)
    if len(pattern) > MAX_LENGTH:
        return f"{pattern[:MAX_LENGTH].rpartition(' ')[0]} {ANY_REST}"
    return pattern if message == whole else f"{pattern} {ANY_REST}"


def with_numbers(detail: str) -> str:
    """The pattern of a wrong shape, whose numbers are what is wrong."""
    return _NUMBERS.sub(lambda run: ANY_NUMBERS if _GARBAGE.search(run[0]) else run[0], detail)


def _tokens(text: str) -> list[str]:
    return [token.replace(", ", ",") for token in _TOKEN.findall(" ".join(text.split()))]
