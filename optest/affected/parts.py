"""A source file as a list of parts, and the parts in which two versions of it differ."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise


class CannotTell(Exception):
    """The change may affect any operator. The chain, if any, leads from the change to the cause."""

    def __init__(self, reason: str, chain: Sequence[str] = ()) -> None:
        super().__init__(reason)
        self.reason, self.chain = reason, chain


@dataclass(eq=False)
class Part:
    """What stands at the top level of a file: a function, a class, an entry of a table."""

    file: str
    line: int
    name: str  # "" if it defines nothing that another part could name, as an `#include`
    text: str  # with its comments, and with the conditions that it stands under
    uses: set[str] = field(default_factory=set)

    def __str__(self) -> str:
        return f"{self.file}:{self.line} {self.name}".rstrip()


def differing(old: Sequence[Part], new: Sequence[Part]) -> tuple[list[Part], list[Part]]:
    """The parts that only the old version has, and those that only the new one has."""
    before, after = (Counter((part.name, part.text) for part in each) for each in (old, new))
    return (
        [part for part in old if before[part.name, part.text] > after[part.name, part.text]],
        [part for part in new if after[part.name, part.text] > before[part.name, part.text]],
    )


def pieces(text: str, start: re.Pattern[str]) -> Iterator[tuple[int, slice]]:
    """Cut the text before each match. Each piece comes with the number of its first line."""
    cuts, line = sorted({0, len(text), *(match.start() for match in start.finditer(text))}), 1
    for begin, end in pairwise(cuts):
        yield line, slice(begin, end)
        line += text.count("\n", begin, end)


def entries(file: str, text: str, start: re.Pattern[str]) -> list[Part]:
    """The parts of a table. `start` matches the beginning of an entry, and captures its name."""
    found = ((line, text[span], start.match(text[span])) for line, span in pieces(text, start))
    return [Part(file, line, (m and m[1]) or "", piece.strip()) for line, piece, m in found]


def blanked(text: str) -> str:
    """Spaces in the place of a comment or a string, so that all else keeps its position."""
    if "\n" not in text:
        return " " * len(text)
    return "\n".join(" " * len(line) for line in text.split("\n"))
