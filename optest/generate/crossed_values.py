"""Special values in every sample, and in a long input, since each mode has code of its own.

The value edges have only the first sample. These items are like the other crossed ones.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from optest.dtypes import FLOAT64, Array, is_inexact
from optest.generate import shape_edges, value_edges
from optest.generate.random_items import ValueRecipe, with_fair_checks
from optest.generate.random_samples import Drawing
from optest.spec.drawing import Fill, Placeholder, ordinary
from optest.spec.reference import arrays_in
from optest.spec.samples import Sample
from optest.spec.specification import Item, Refused, Specification

TIED = ValueRecipe("tied")
RECIPES = {"ties": TIED, "nan": ValueRecipe(planted=(np.nan,))}
BLOCKS = 259  # elements. A kernel that works in blocks of up to 128 has several, and a rest
HAIR = 2.0**-33  # float64 tells it from a small whole number, and float32 does not


def in_other_samples(spec: Specification) -> Iterator[Item]:
    for number, sample in enumerate(spec.samples[1:], 2):
        for name, recipe in RECIPES.items():
            item = _item(spec, f"{name}-{number}", sample, recipe)
            if is_inexact(item.dtype) and spec.rules.data_slots(sample):
                yield from filter(None, [with_fair_checks(spec, item)])


def ties_in_a_long_input(spec: Specification) -> Iterator[Item]:
    for layout in islice(shape_edges.long_layouts(spec, BLOCKS), 1):
        item = _item(spec, "ties-long", layout.sample(), TIED)
        if sum(map(math.prod, layout.shapes().values())) <= Drawing.max_elements:
            yield from filter(None, [with_fair_checks(spec, item)])


def beyond_float32(spec: Specification) -> Iterator[Item]:
    """For an operator that rounds, compares or sorts. Any other would lose too little to tell."""
    item = replace(_item(spec, "hairs", spec.first, _a_hair_apart), aim="output")
    if item.dtype != FLOAT64 or not spec.rules.data_slots(spec.first):
        return
    exact = spec.try_reference(item)
    rough = spec.try_reference(replace(item, fill=lambda each: _a_hair_apart(each).round(3)))
    if isinstance(exact, Refused) or isinstance(rough, Refused):
        return
    for one, other in zip(arrays_in(exact), arrays_in(rough), strict=False):
        is_whole = one.dtype.kind != "c" and not (one % 1).any()
        if is_whole and not np.array_equal(one, other) and not value_edges.is_unfair(spec, item):
            yield item
            return


def _item(spec: Specification, label: str, sample: Sample, fill: Fill) -> Item:
    return spec.item(
        "crossed", sample, label, fill=fill, is_drawn=True, is_random=True, on_one_path=True
    )


def _a_hair_apart(tensor: Placeholder) -> Array:
    """Each lies beside -1, 0 or 1, and no two are equal."""
    values = ordinary(tensor)
    hairs = (tensor.rng.permutation(values.size) - values.size // 2 + 0.5) * HAIR
    near = np.sign(np.round(2 * values)) + hairs.reshape(values.shape)
    return np.where((near > tensor.domain[0]) & (near < tensor.domain[1]), near, values)
