"""Helpers for messages. Names from tests and kernels stay plain text wherever they are put."""

import re
from collections.abc import Sequence

MAX_LINE = 240
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Escape whatever a terminal would act on."""
    return _CONTROL.sub(lambda match: f"\\x{ord(match[0]):02x}", text)


def first_line(text: str) -> str:
    line = text.strip().partition("\n")[0]
    return line if len(line) <= MAX_LINE else f"{line[:MAX_LINE]}..."


def some(names: Sequence[str], shown: int = 5) -> str:
    """The first few names, and how many more there are."""
    more = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return ", ".join(names[:shown]) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def markdown_code(text: str) -> str:
    """A code span, in which no markup, link or mention acts. Not for a table's cell."""
    text = printable(" ".join(text.split()))
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    space = " " if "`" in text or not text else ""
    return f"{fence}{space}{text}{space}{fence}"


def spreadsheet_text(text: str) -> str:
    """Guard a cell that starts like a formula, which a spreadsheet would run."""
    return f"'{text}" if text.lstrip()[:1] in tuple("=+-@") else text
