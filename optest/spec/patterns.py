"""Shape patterns, such as "*batch m 2*k": from shapes to named sizes, and back."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from optest.errors import CaseError
from optest.expressions import Language

Shape = tuple[int, ...]
Sizes = Mapping[str, Any]  # a number for a name, and a shape for a group

_GROUP = re.compile(r"(?P<mark>[*~])(?P<name>\w+)(?::(?P<length>\w+))?")
_SIZES = Language({"prod": math.prod, "sum": sum, "len": len, "min": min, "max": max, "abs": abs})
_names_in = cache(_SIZES.names_in)


class Misfit(Exception):
    """The shapes are not those of the patterns."""


@dataclass(frozen=True)
class Term:
    """One axis, whose `text` is an expression. Or a group of axes, whose `text` is its name."""

    text: str
    is_group: bool = False
    broadcasts: bool = False
    length: str = ""  # the size or the attribute that says how many axes the group has

    @property
    def names(self) -> list[str]:
        return _names_in(self.text)

    def shape(self, sizes: Sizes) -> Shape:
        value = sizes[self.text] if self.text in sizes else _SIZES.evaluate(self.text, sizes)
        return tuple(value) if self.is_group else (value,)


Pattern = Sequence[Term]


def parse(pattern: str, owner: str = "") -> Pattern:
    """`_` is a size that nothing else has. It gets a name from the tensor that owns it."""
    terms = []
    for position, word in enumerate(pattern.split()):
        word = re.sub(r"\b_\b", re.sub(r"\W", "_", f"_{owner}_{position}"), word)
        if group := _GROUP.fullmatch(word):
            terms.append(Term(group["name"], True, group["mark"] == "~", group["length"] or ""))
        else:
            terms.append(Term(word))
        try:
            _SIZES.parse(terms[-1].text)
        except ValueError as why:
            message = f"{word!r} in the pattern {pattern!r} is no size or group: {why}"
            raise CaseError(message) from None
    return terms


def render(pattern: Pattern, sizes: Sizes) -> Shape:
    return tuple(size for term in pattern for size in term.shape(sizes))


def bind(pairs: Sequence[tuple[Pattern, Shape]], known: Sizes) -> dict[str, Any]:
    """The sizes that give each pattern its shape. One shape may help to read another."""
    sizes = dict(known)
    for _ in range(len(pairs) + 1):
        unread = [pattern for pattern, shape in pairs if not _read(pattern, shape, sizes)]
        if not unread:
            return sizes
    names = sorted({name for term in unread[0] for name in term.names} - sizes.keys())
    raise Misfit(f"the shapes do not tell what {' and '.join(names)} are")


def _read(pattern: Pattern, shape: Shape, sizes: dict[str, Any]) -> bool:
    """Add to `sizes` what the shape tells. Returns whether every term has been read."""
    counts = [_axes_of(term, sizes, len(shape)) for term in pattern]
    if counts.count(None) > 1:
        return False
    rest = len(shape) - sum(filter(None, counts))
    if min([rest, *filter(None, counts)]) < 0 or (rest and None not in counts):
        raise Misfit(f"{list(shape)} has another number of axes than its pattern")
    is_read, start = True, 0
    for term, count in zip(pattern, counts, strict=True):
        part = shape[start : (start := start + (rest if count is None else count))]
        is_read &= (_read_group if term.is_group else _read_axis)(term, part, sizes)
    return is_read


def _axes_of(term: Term, sizes: Sizes, rank: int) -> int | None:
    if not term.is_group:
        return 1
    if term.broadcasts:
        return None
    if term.text in sizes:
        return len(sizes[term.text])
    length: int | None = sizes.get(term.length)
    return length + rank if length is not None and length < 0 else length  # as an axis may be


def _read_group(term: Term, part: Shape, sizes: dict[str, Any]) -> bool:
    before = tuple(sizes.get(term.text, part))
    if term.broadcasts:
        part = _broadcast(before, part)
    elif before != part:
        raise Misfit(f"*{term.text} is both {list(before)} and {list(part)}")
    sizes[term.text] = part
    if term.length:
        sizes[term.length] = len(part)
    return True


def _read_axis(term: Term, part: Shape, sizes: dict[str, Any]) -> bool:
    unknown = [name for name in term.names if name not in sizes]
    if len(unknown) > 1:
        return False
    tries = [part[0], *range(1, 4 * part[0] + 16), 0] if term.text not in unknown else part
    for guess in (dict.fromkeys(unknown, size) for size in tries):
        try:
            fits = term.shape({**sizes, **guess}) == part
        except (TypeError, ZeroDivisionError):  # the unknown one is a group, or a divisor
            return False
        if fits:
            sizes |= guess
            return True
        if not unknown:
            break
    raise Misfit(f"{term.text} cannot be {part[0]}")


def _broadcast(first: Shape, second: Shape) -> Shape:
    rank = max(len(first), len(second))
    pairs = list(zip(*((1,) * (rank - len(each)) + each for each in (first, second)), strict=True))
    if any(one != other and 1 not in (one, other) for one, other in pairs):
        raise Misfit(f"{list(first)} and {list(second)} do not broadcast")
    return tuple(other if one == 1 else one for one, other in pairs)
