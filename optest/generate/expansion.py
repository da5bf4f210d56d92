"""Expand a specification to its items: each sample, each dtype, and each edge that is valid."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from optest.dtypes import is_inexact
from optest.generate import (
    argument_edges,
    borders,
    crossed_values,
    further_checks,
    refusals,
    shape_edges,
    sparse_edges,
    value_edges,
)
from optest.generate.crossing import Crossing
from optest.records import Depth, Record
from optest.spec.samples import label
from optest.spec.specification import BrokenReference, Item, Refused, Specification

Edges = Callable[[Specification], Iterable[Item]]
EDGES: dict[Depth, list[Edges]] = {
    "standard": [
        shape_edges.no_axes,
        shape_edges.sizes_0_and_1,
        shape_edges.usual_broadcasts,
        argument_edges.negative_axes,
        argument_edges.without_optional_inputs,
        value_edges.special_values,
        crossed_values.in_other_samples,
        crossed_values.ties_in_a_long_input,
        crossed_values.beyond_float32,
        borders.other_indices,
        sparse_edges.usual_storages,
    ],
    "full": [
        argument_edges.attribute_values,
        shape_edges.empty_in_other_samples,
        shape_edges.every_broadcast,
        shape_edges.equal_sizes,
        shape_edges.vector_widths,
        value_edges.special_values_in_other_dtypes,
        value_edges.sign_of_zero,
        value_edges.limits_of_attributes,
        shape_edges.long_reductions,
        refusals.derived_refusals,
        argument_edges.in_place_on_a_view,
        value_edges.integer_gradients,
        sparse_edges.every_storage,
        borders.probes,
    ],
}
# These find the most for their time, so the standard depth runs them too, though on one path.
PREVIEWED: list[Edges] = [
    argument_edges.every_axis,
    argument_edges.one_tensor_twice,
    shape_edges.other_ranks,
    value_edges.limits_of_inputs,
]
ONLY_OTHER_ARGUMENTS = ("axis", "rank", "broadcast", "equal-sizes", "0-size")  # as a sample has


@dataclass(eq=False)
class Expansion:
    """The items of one specification, as far as they have been asked for."""

    spec: Specification
    # By the name in their tests' ids. Those of `Crossing` are drawn on demand, and are not here.
    items: dict[str, Item] = field(default_factory=dict)
    dropped: dict[str, str] = field(default_factory=dict)  # how the reference refuses these edges
    _depths: set[Depth] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._crossing = Crossing(self.spec)

    def names(self, depth: Depth) -> list[str]:
        return [*self.to(depth), *self._crossing.names(depth)]

    def item(self, name: str) -> Item:
        return self.items.get(name) or self._crossing.item(name)

    def to(self, depth: Depth) -> dict[str, Item]:
        if "standard" not in self._depths:
            for item in _stated_items(self.spec):
                self._add(item)
            if self.spec.has_edges_at("standard"):
                self._add_edges("standard", EDGES["standard"])
                self._add_edges("full", PREVIEWED)
        if depth == "full" and depth not in self._depths and self.spec.has_edges_at(depth):
            put_off = [*EDGES["standard"], *PREVIEWED] if self.spec.edges == "full" else []
            self._add_edges(depth, [*put_off, *EDGES[depth]])
        self._depths |= {"standard", depth}
        return self.items

    def records_of_dropped_edges(self, like: Record) -> Iterator[Record]:
        subject = like.test, like.op, like.kernel, like.check, like.path, like.place, like.dtype
        for edge, refusal in self.dropped.items():
            reason = f"the reference refuses this edge: {refusal}"
            yield Record(*subject, edge, "off", True, reason, dropped_edge=True)

    def _add(self, item: Item) -> None:
        name = item.name
        while name in self.items:  # two samples that differ only in an array's values
            name += "+"
        self.items[name] = item

    def _add_edges(self, depth: Depth, kinds: Iterable[Edges]) -> None:
        made = {label(replace(sample, name="")) for sample in self.spec.samples}
        made |= {each.label for each in self.items.values() if _is_plain(each, each.depth)}
        for item in _edges(self.spec, kinds):
            is_plain = _is_plain(item, depth)
            if depth == "full" and (item.name in self.items or (is_plain and item.label in made)):
                continue
            if why := self._refusal(item):
                self.dropped.setdefault(item.name, why)
            else:
                self._add(replace(item, depth=depth))
                made |= {item.label} if is_plain else set()

    def _refusal(self, item: Item) -> str:
        try:
            results = {} if item.aim in ("refusal", "probe") else self.spec.try_reference(item)
        except BrokenReference:
            return ""  # its test will fail, and say why
        return results.reason if isinstance(results, Refused) else ""


def _is_plain(item: Item, depth: Depth) -> bool:
    """Such an item is left out if an earlier one has the same arguments."""
    return depth == "full" and item.edge in ONLY_OTHER_ARGUMENTS


def _stated_items(spec: Specification) -> Iterator[Item]:
    for sample in spec.samples:
        yield spec.item("sample", sample, further_checks=further_checks.ALL)
    for dtype in map(np.dtype, spec.dtypes if spec.follows_the_dtype else ()):
        if dtype != spec.main_dtype:
            # An integer's result may be a float, which the in-place pass must notice.
            checks = further_checks.OF_A_DTYPE + ("check_inplace_pass",) * (not is_inexact(dtype))
            yield Item("dtype", dtype.name, spec.first, dtype, checks)
    yield from (spec.item("refused", sample, aim="refusal") for sample in spec.refuses)


def _edges(spec: Specification, kinds: Iterable[Edges]) -> Iterator[Item]:
    for edges in kinds:
        try:
            yield from edges(spec)
        except BrokenReference as error:
            yield from filter(None, [error.item])
