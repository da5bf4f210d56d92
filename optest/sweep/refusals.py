"""The usual ways to call an operator wrongly. Each is an item if the reference refuses it too."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from optest.records import Edge
from optest.sweep.argument_edges import slot_of
from optest.sweep.items import Item, Refused, Sweep
from optest.sweep.samples import (
    Sample,
    attrs_of,
    drawn_shapes,
    shape_of,
    slots_with_lod,
    tensors_of,
    with_arguments,
    with_tensors,
)

MAX_OF_A_KIND = 4


def derived_refusals(sweep: Sweep) -> Iterator[Item]:
    kinds: dict[Edge, Iterator[Sample]] = {
        "refused-axis": _wrong_axes(sweep),
        "refused-shapes": _shapes_that_do_not_match(sweep),
        "refused-index": _indices_out_of_bounds(sweep),
        "refused-empty": (
            sweep.layout.resized({each: 0}).sample() for each in sweep.layout.dimensions
        ),
    }
    for edge, samples in kinds.items():
        items = (sweep.item(edge, sample, aim="refusal") for sample in samples)
        yield from islice((item for item in items if _is_invalid(sweep, item)), MAX_OF_A_KIND)


def _is_invalid(sweep: Sweep, item: Item) -> bool:
    results = sweep.try_reference(item)
    return isinstance(results, Refused) and results.is_invalid


def _wrong_axes(sweep: Sweep) -> Iterator[Sample]:
    """Beyond either end. In a list, also one that comes twice, and one too few."""
    sample = _with_indices_drawn(sweep)
    attrs = attrs_of(sample)
    axes = sweep.rules.takes.axes_among(attrs)
    for name in axes if tensors_of(sample) else ():
        value = attrs[name]
        rank = len(shape_of(tensors_of(sample)[slot_of(sample, axes)]))
        rank += np.size(value) * axes[name].added
        for beyond in (max(rank, 1), -max(rank, 1) - 1):
            wrong = [*value[:-1], beyond] if isinstance(value, list) else beyond
            yield with_arguments(sample, {name: wrong})
        if isinstance(value, list) and len(value) > 1:
            yield with_arguments(sample, {name: [*value[:-1], value[0]]})
            yield with_arguments(sample, {name: list(range(len(value) - 1))[::-1]})


def _shapes_that_do_not_match(sweep: Sweep) -> Iterator[Sample]:
    """Each input in turn is one too long, which is safer for the process than one too short."""
    sample = _with_indices_drawn(sweep)
    shapes = {
        s: each for s, each in drawn_shapes(sample).items() if s not in slots_with_lod(sample)
    }
    for slot, shape in list(shapes.items())[::-1] if len(tensors_of(sample)) > 1 else ():
        longer = [(*shape[:at], size + 1, *shape[at + 1 :]) for at, size in enumerate(shape)]
        tries = (with_tensors(sample, {slot: each}) for each in reversed(longer))
        yield from islice((s for s in tries if _is_invalid(sweep, sweep.item("sample", s))), 1)


def _indices_out_of_bounds(sweep: Sweep) -> Iterator[Sample]:
    """Just past the end, and further before the start than counting from the end allows."""
    sample = _with_indices_drawn(sweep)
    for slot, index in tensors_of(sample).items():
        declared = sweep.rules.takes.inputs.get(slot.name)
        if declared and declared.below and index.size:
            bound = sweep.rules.index_bounds(sweep.first, slot)[-1]
            for beyond in (bound, -bound - 1):
                (wrong := index.copy()).flat[-1] = beyond
                yield replace(with_tensors(sample, {slot: wrong}), name=f"{slot}={beyond}")


def _with_indices_drawn(sweep: Sweep) -> Sample:
    """The first sample. Once its shapes are wrong, no bound could be read from them."""
    inputs = Sample(sweep.inputs_of(sweep.item("sample", sweep.first)))
    indices = sweep.rules.takes.indices
    arrays = {slot: each for slot, each in tensors_of(inputs).items() if slot.name in indices}
    return with_tensors(sweep.first, arrays)
