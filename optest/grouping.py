"""Sort items into groups."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

Member = TypeVar("Member")
Key = TypeVar("Key")


def grouped(items: Iterable[Member], key: Callable[[Member], Key]) -> dict[Key, list[Member]]:
    """The groups and their members keep the order in which they come."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)
