"""The page's data, with each value stored once. `unpacked` in assets/parts.js reads it back."""

from collections.abc import Hashable
from typing import Any


def packed(data: Any) -> list[Any]:
    """A list of values, of which the last is the data.

    A list is stored as the numbers of its members. A dictionary is stored as a list of its values
    after a negative number, which stands for the list of its keys.
    """
    numbers: dict[tuple[type, Hashable], int] = {}  # with its type, since True equals 1

    def number_of(value: Any) -> int:
        if isinstance(value, dict):
            value = (~number_of(tuple(value)), *map(number_of, value.values()))
        elif isinstance(value, list | tuple):
            value = tuple(map(number_of, value))
        return numbers.setdefault((type(value), value), len(numbers))

    number_of(data)
    return [value for _, value in numbers]
