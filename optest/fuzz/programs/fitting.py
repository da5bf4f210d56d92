"""Draw a sample of a specification in which one input has the shape of a given tensor."""

import math

from optest.generate.axes import Axes
from optest.generate.random_samples import Drawing
from optest.spec.layout import Layout
from optest.spec.patterns import Shape
from optest.spec.samples import Sample, Slot, shape_of, tensors_of

MAX_ELEMENTS = 4_096  # of one tensor
SIZES = (1, 2, 2, 3, 3, 4, 4, 4, 5, 6, 8, 8, 16)  # oneDNN has other layouts for 8 and 16 channels


class Fitting(Drawing):
    def accepts(self, sample: Sample) -> bool:
        """The reference is asked only once, at the end. A draw that it refuses is cheap."""
        return all(math.prod(shape_of(t)) <= MAX_ELEMENTS for t in tensors_of(sample).values())

    def free_slots(self, sample: Sample) -> list[Slot]:
        """Those that can take the result of another call."""
        rules = self.spec.rules
        return [each for each in rules.data_slots(sample) if not rules.is_prepared(each.name)]

    def around(self, shape: Shape) -> tuple[Sample, Slot] | None:
        layout = self.choice(self.spec.layouts)
        if self.spec.edges:
            layout = self.with_other_attributes(self.with_other_inputs(layout), follow_sizes=False)
        layout = layout.with_undeclared_twins().with_any_rank()
        if not (slots := [s for s in self.free_slots(layout.start) if s in layout.patterns]):
            return None
        slot = self.choice(slots) if self.rarely(3) else slots[0]
        if self.spec.edges:  # the given shape then overrules those that it has
            layout = layout.resized({each: self.choice(SIZES[:9]) for each in layout.dimensions})
        fitted = layout.with_shape(slot, shape, self._axes_for(layout, len(shape)))
        if fitted is None or not self.is_valid(fitted):
            return None
        if self.spec.edges:
            fitted = self.with_other_attributes(fitted, follow_sizes=True)
        tries = (each for each in (self.broadcast(fitted), fitted.sample()) if each)
        sample = next((s for s in tries if shape_of(tensors_of(s)[slot]) == shape), None)
        return (sample, slot) if sample else None

    def _axes_for(self, layout: Layout, rank: int) -> dict[str, object]:
        if not self.spec.edges or (axes := Axes.to_vary(layout)) is None:
            return {}
        count = len(axes.numbers)
        if axes.is_one_list:
            count = rank if axes.is_an_order else self.choice(range(1, max(rank, 1) + 1))
        room = axes.room(rank, count)
        numbers = [each - room * self.rarely(3) for each in self.order_of(room)]
        return axes.attrs(numbers[:count]) if count <= room else {}
