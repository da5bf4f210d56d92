"""Reading TOML, within limits. The parsers have none, and a long dotted key takes them minutes."""

import re
from functools import lru_cache
from pathlib import Path
from typing import Any

import tomli  # it is compiled, and three times as fast as tomllib

from optest.errors import BadFile

MAX_WORD = 100  # characters of a key or a number
MAX_MARKS = 400_000  # each can cost the parser a table

# No alternative can fail once it has begun, so the time is linear.
_STRING_OR_COMMENT = re.compile(
    r'""".*?(?:"{3,5}|\Z)|"[^"\n]*"?|' r"'''.*?(?:'{3,5}|\Z)|'[^'\n]*'?|#[^\n]*", re.S
)
_LONG_WORD = re.compile(rf"(?<![^=,\[\]{{}}\n])[^=,\[\]{{}}\n]{{{MAX_WORD + 1}}}")


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    _require_within_limits(text, path)
    try:
        document: dict[str, Any] = tomli.loads(text)
    except tomli.TOMLDecodeError as error:
        raise BadFile(f"{path}: {error}") from None
    except RecursionError:
        raise BadFile(f"{path}: its arrays or tables are nested too deep") from None
    return document


@lru_cache(maxsize=1)  # each file is asked for twice in a row
def skeleton(text: str) -> str:
    """The same lines without blanks and comments, and with `_` for each string."""

    def blank(match: re.Match[str]) -> str:
        return "" if match[0].startswith("#") else "_" + "\n" * match[0].count("\n")

    without_escapes = text.replace("\\\\", "__").replace('\\"', "__")
    return _STRING_OR_COMMENT.sub(blank, without_escapes).replace(" ", "").replace("\t", "")


def _require_within_limits(text: str, path: Path) -> None:
    bare = skeleton(text)
    if match := _LONG_WORD.search(bare):
        line = bare.count("\n", 0, match.start()) + 1
        raise BadFile(
            f"{path}:{line}: a key or a number is over the limit of {MAX_WORD} characters. "
            "If it is text, put it in quotes"
        )
    if sum(map(bare.count, "[{.,")) > MAX_MARKS:
        raise BadFile(f"{path}: over the limit of {MAX_MARKS:,} values and tables. Split the file")
