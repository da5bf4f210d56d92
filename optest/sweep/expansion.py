"""Expand a sweep to its items: each sample, each dtype, and each edge that is valid."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from optest.dtypes import is_inexact
from optest.sweep import argument_edges, refusals, shape_edges, value_edges
from optest.sweep.items import GRAPH_CHECKS, IN_PLACE_PASS, Item, Refused, Sweep
from optest.sweep.reference import arrays_in
from optest.sweep.samples import Sample, label

Edges = Callable[[Sweep], Iterable[Item]]

STANDARD_EDGES: list[Edges] = [
    shape_edges.no_axes,
    shape_edges.sizes_0_and_1,
    shape_edges.usual_broadcasts,
    argument_edges.negative_axes,
    argument_edges.without_optional_inputs,
    value_edges.special_values,
]
FULL_EDGES: list[Edges] = [
    argument_edges.every_axis,
    argument_edges.attribute_values,
    argument_edges.one_tensor_twice,
    shape_edges.other_ranks,
    shape_edges.empty_in_other_samples,
    shape_edges.every_broadcast,
    shape_edges.equal_sizes,
    shape_edges.vector_widths,
    value_edges.special_values_in_other_dtypes,
    value_edges.sign_of_zero,
    value_edges.limits_of_attributes,
]
# These have asked the reference themselves.
VETTED_FULL_EDGES: list[Edges] = [
    shape_edges.long_reductions,
    value_edges.limits_of_inputs,
    refusals.derived_refusals,
]


def stated_items(sweep: Sweep, refused: Sequence[Sample]) -> Iterator[Item]:
    for sample in sweep.samples:
        yield sweep.item("sample", sample, needless_checks=())
    for dtype in map(np.dtype, sweep.dtypes if sweep.follows_the_dtype else ()):
        if dtype != sweep.main_dtype:
            # An integer's result may be a float, which the in-place pass must notice.
            repeated = GRAPH_CHECKS + IN_PLACE_PASS * is_inexact(dtype)
            yield Item("dtype", dtype.name, sweep.first, dtype, repeated)
    yield from (sweep.item("refused", sample, aim="refusal") for sample in refused)


def standard_edges(sweep: Sweep) -> tuple[list[Item], dict[str, str]]:
    """With them, how the reference has refused each of the others."""
    return _asking_the_reference(sweep, (item for edges in STANDARD_EDGES for item in edges(sweep)))


def full_edges(sweep: Sweep) -> tuple[list[Item], dict[str, str]]:
    samples = {("sample", label(replace(sample, name=""))) for sample in sweep.samples}
    guesses: dict[tuple[str, str], Item] = {}
    for item in (item for edges in FULL_EDGES for item in edges(sweep)):
        is_plain = item.edge in ("axis", "rank", "broadcast", "equal-sizes", "0-size")
        guesses.setdefault(("sample" if is_plain else item.edge, item.label), item)
    items, dropped = _asking_the_reference(sweep, (guesses[k] for k in guesses if k not in samples))
    return [*items, *(item for edges in VETTED_FULL_EDGES for item in edges(sweep))], dropped


def _asking_the_reference(sweep: Sweep, tries: Iterable[Item]) -> tuple[list[Item], dict[str, str]]:
    items, dropped = [], {}
    for item in tries:
        if not isinstance(results := sweep.try_reference(item), Refused):
            items.append(item)
        elif item.name not in sweep.broken:
            dropped[item.name] = results.reason
    return items, dropped


def is_nan_throughout(sweep: Sweep) -> bool:
    """Then any function with the same domain would pass."""
    results = list(map(sweep.results_of, sweep.samples))
    arrays = [[] if isinstance(each, Refused) else list(arrays_in(each)) for each in results]
    return all(each and all(a.size and np.all(a != a) for a in each) for each in arrays)
