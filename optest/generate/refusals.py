"""The usual ways to call an operator wrongly. Each is an item if the reference refuses it too."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from optest.generate.axes import Axes
from optest.records import Edge
from optest.spec.samples import (
    Sample,
    drawn_shapes,
    slots_with_lod,
    tensors_of,
    with_arguments,
    with_tensors,
)
from optest.spec.specification import Item, Refused, Specification

MAX_OF_A_KIND = 4


def derived_refusals(spec: Specification) -> Iterator[Item]:
    kinds: dict[Edge, Iterator[Sample]] = {
        "refused-axis": _wrong_axes(spec),
        "refused-shapes": _shapes_that_do_not_match(spec),
        "refused-index": _indices_out_of_bounds(spec),
        "refused-empty": (
            spec.layout.resized({each: 0}).sample() for each in spec.layout.dimensions
        ),
    }
    for edge, samples in kinds.items():
        items = (spec.item(edge, sample, aim="refusal") for sample in samples)
        yield from islice((item for item in items if _is_invalid(spec, item)), MAX_OF_A_KIND)


def _is_invalid(spec: Specification, item: Item) -> bool:
    results = spec.try_reference(item)
    return isinstance(results, Refused) and results.is_invalid


def _wrong_axes(spec: Specification) -> Iterator[Sample]:
    axes = Axes.of(sample := _with_indices_drawn(spec), spec.rules.takes)
    return (with_arguments(sample, wrong) for wrong in (axes.invalid() if axes else ()))


def _shapes_that_do_not_match(spec: Specification) -> Iterator[Sample]:
    """Each input in turn is one too long, which is safer for the process than one too short."""
    sample = _with_indices_drawn(spec)
    shapes = {
        s: each for s, each in drawn_shapes(sample).items() if s not in slots_with_lod(sample)
    }
    for slot, shape in list(shapes.items())[::-1] if len(tensors_of(sample)) > 1 else ():
        longer = [(*shape[:at], size + 1, *shape[at + 1 :]) for at, size in enumerate(shape)]
        tries = (with_tensors(sample, {slot: each}) for each in reversed(longer))
        yield from islice((s for s in tries if _is_invalid(spec, spec.item("sample", s))), 1)


def _indices_out_of_bounds(spec: Specification) -> Iterator[Sample]:
    """Just past the end, and further before the start than counting from the end allows."""
    sample = _with_indices_drawn(spec)
    for slot, index in tensors_of(sample).items():
        declared = spec.rules.takes.inputs.get(slot.name)
        if declared and declared.below and index.size:
            bound = spec.rules.index_bounds(spec.first, slot)[-1]
            for beyond in (bound, -bound - 1):
                (wrong := index.copy()).flat[-1] = beyond
                yield replace(with_tensors(sample, {slot: wrong}), name=f"{slot}={beyond}")


def _with_indices_drawn(spec: Specification) -> Sample:
    """The first sample. Once its shapes are wrong, no bound could be read from them."""
    inputs = Sample(spec.inputs_of(spec.item("sample", spec.first)))
    indices = spec.rules.takes.indices
    arrays = {slot: each for slot, each in tensors_of(inputs).items() if slot.name in indices}
    return with_tensors(spec.first, arrays)
