"""Look for a simple condition that tells the calls that fail from those that pass."""

import keyword
import re
from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import Any

from optest.defects.conditions import SPARSE_TRAITS, Names, Tensor, Tensors, holds, names_of
from optest.names import loose, snake_case
from optest.records import Record

MAX_TERMS = 2
MAX_ARGUMENTS = 12  # of one kind, whose pairs are tried
BOUNDS = ("1e30", "1e4", "700", "80", "15")  # an exponential overflows at 710 and at 89


def separating(failing: Sequence[Record], passing: Sequence[Record], terms: int = MAX_TERMS) -> str:
    """It holds for all of `failing` and for none of `passing`. Empty if no simple one does."""
    if not passing:
        return ""
    by_exceptions: dict[frozenset[int], str] = {}  # the first term that lets just these through
    for term in necessary_terms(failing):
        if not (exceptions := frozenset(n for n, r in enumerate(passing) if holds(term, r))):
            return term
        by_exceptions.setdefault(exceptions, term)
    for count in range(2, terms + 1):
        for chosen in combinations(by_exceptions, count):
            if not frozenset.intersection(*chosen):
                return " and ".join(by_exceptions[each] for each in chosen)
    return ""


def necessary_terms(failing: Sequence[Record]) -> Iterator[str]:
    """Those that every failing call meets. The ones that are most often a trigger come first."""
    if not all(each.call for each in failing):
        return
    names = [names_of(each) for each in failing]
    arguments = {_spelling(n, each): v for each in names for n, v in each.arguments.items()}
    arguments.pop("", None)
    tensors = {n: each for n, each in arguments.items() if isinstance(each, Tensor | Tensors)}
    attrs = {name: each for name, each in arguments.items() if name not in tensors}
    terms = (
        *_of_storage(tensors),
        *_unusual(tensors),
        *_of_attributes(attrs),
        *_of_shapes(tensors, attrs),
    )
    yield from (term for term in terms if all(holds(term, each) for each in failing))


def _spelling(name: str, names: Names) -> str:
    """As a condition reads best. Empty if it cannot be written in one."""
    snake = snake_case(name)
    is_clear = [loose(each) for each in names.arguments].count(loose(name)) == 1
    is_free = snake == name or snake not in names
    written = snake if is_clear and is_free else name
    return written + "_" * keyword.iskeyword(written) if written.isidentifier() else ""


def _of_storage(tensors: dict[str, Any]) -> Iterator[str]:
    sparse = {n: each for n, each in tensors.items() if getattr(each, "index_dtype", "")}
    for name, tensor in sparse.items():
        yield from (f"{name}.nnz == 0", f"{name}.index_dtype == 'int32'")
        yield from (f"{name}.{word}" for word in SPARSE_TRAITS)
        yield f"{name}.storage == {tensor.storage!r}"
    yield from (f"{one}.pattern != {other}.pattern" for one, other in _pairs(sparse))


def _unusual(tensors: dict[str, Any]) -> Iterator[str]:
    """Integers are drawn from few values, so only a floating tensor's zeros and ties tell."""
    floating = [n for n, each in tensors.items() if "int" not in getattr(each, "dtype", "")]
    for name in [*tensors, "inputs", "out"]:
        yield f"{name}.empty"
    for name in [*floating, "inputs"]:
        yield from (f"{each} in {name}" for each in ("nan", "inf", "-inf"))
        yield from (f"not {name}.finite", f"{name}.negative_zero", f"{name}.frozen")
    for name, bound in product([*floating, "inputs"], BOUNDS):
        yield f"{name}.largest > {bound}"
    for name in floating:
        yield from (f"0 in {name}", f"{name}.ties")
    yield from (f"{name}.ndim == 0" for name in [*tensors, "out"])
    yield from (f"{one} is {other}" for one, other in _pairs(tensors))


def _of_attributes(attrs: dict[str, Any]) -> Iterator[str]:
    for name, value in attrs.items():
        if isinstance(value, bool):
            yield name if value else f"not {name}"
        elif isinstance(value, str):
            yield f"{name} == {value!r}"
        elif value is None or value == []:
            yield f"{name} {'is' if value is None else '=='} {value}"
        else:
            yield f"min({name}) < 0" if isinstance(value, list) else f"{name} < 0"


def _of_shapes(tensors: dict[str, Any], attrs: dict[str, Any]) -> Iterator[str]:
    for one, other in _pairs(tensors):
        yield from (f"{one}.ndim != {other}.ndim", f"{one}.shape != {other}.shape")
    axes = [name for name in attrs if re.search("ax[ie]s|dim", name)]
    for name, axis in product(tensors, axes):
        yield from (f"{size} in sizes({name}, {axis})" for size in (0, 1))
        yield from (
            f"{at} {w} axes({name}, {axis})"
            for at in (0, f"{name}.ndim - 1")
            for w in ("in", "not in")
        )
    for name, tensor in tensors.items():
        yield from (f"{name}.ndim > {rank}" for rank in reversed(range(tensor.ndim)))
        # The first calls that fail are the simplest, so most of them have a size of 1 by chance.
        yield from (f"not {name}.empty", f"{name}.size == 1", f"1 in {name}.shape")
        yield f"{name} is not None"
        yield from (f"{name}.ndim < {rank}" for rank in range(2, 5))
        yield f"{name}.size > 1000"
    for name, value in attrs.items():
        if isinstance(value, int | float | list) and not isinstance(value, bool):
            yield from (f"{name} == {value}", f"{name} != 0", f"max({name}) > 1")


def _pairs(tensors: dict[str, Any]) -> Iterator[tuple[str, str]]:
    return combinations(list(tensors)[:MAX_ARGUMENTS], 2)
