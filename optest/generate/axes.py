"""Choose the axes of a call. The edges, the refusals and the fuzzer all do it here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from optest.spec.declarations import Takes
from optest.spec.layout import Layout
from optest.spec.samples import Sample, Slot, attrs_of, shape_of, slots_with_lod, tensors_of


@dataclass(frozen=True)
class Axes:
    """The attributes of a sample that are axes, taken as one flat list of numbers."""

    values: Mapping[str, Any]  # a number or a list, by attribute
    slot: Slot  # the input whose axes they are
    rank: int  # of that input
    are_added: bool  # they are axes of the result, which has one more for each

    @classmethod
    def of(cls, sample: Sample, takes: Takes) -> "Axes | None":
        attrs, tensors = attrs_of(sample), tensors_of(sample)
        if not (tensors and (axes := takes.axes_among(attrs))):
            return None
        owners = [axis.of for axis in axes.values() if axis.of]
        slot = next(slot for slot in tensors if not owners or slot.name == owners[0])
        are_added = any(axis.added for axis in axes.values())
        return cls({n: attrs[n] for n in axes}, slot, len(shape_of(tensors[slot])), are_added)

    @classmethod
    def to_vary(cls, layout: Layout) -> "Axes | None":
        """None unless the input's shape can follow them."""
        axes = None if slots_with_lod(layout.start) else cls.of(layout.start, layout.takes)
        return axes if axes and axes.slot in layout.patterns else None

    @property
    def numbers(self) -> list[int]:
        return [int(number) for value in self.values.values() for number in np.ravel(value)]

    @property
    def is_one_list(self) -> bool:
        return [type(value) for value in self.values.values()] == [list]

    @property
    def is_an_order(self) -> bool:
        """Of all the input's axes, as `transpose` takes."""
        return self.is_one_list and len(self.numbers) == self.rank > 1 and not self.are_added

    def room(self, rank: int, count: int) -> int:
        """How many axes there are to choose `count` from, for an input of that rank."""
        return rank + count * self.are_added

    def attrs(self, numbers: Sequence[int]) -> dict[str, Any]:
        """The attributes for these numbers. A list that stands alone takes any count of them."""
        if self.is_one_list:
            return {name: list(numbers) for name in self.values}
        left = iter(numbers)
        return {
            name: list(islice(left, len(value))) if isinstance(value, list) else next(left)
            for name, value in self.values.items()
        }

    def from_the_end(self, room: int) -> dict[str, Any]:
        return self.attrs([number - room for number in self.numbers])

    def invalid(self) -> list[dict[str, Any]]:
        """Each attribute beyond either end. In a list, also an axis twice, and one too few."""
        found: list[dict[str, Any]] = []
        for name, value in self.values.items():
            room = max(self.room(self.rank, np.size(value)), 1)
            is_list = isinstance(value, list)
            wrong = [[*value[:-1], each] if is_list else each for each in (room, -room - 1)]
            if is_list and len(value) > 1:
                wrong += [[*value[:-1], value[0]], list(range(len(value) - 1))[::-1]]
            found += ({name: each} for each in wrong)
        return found
